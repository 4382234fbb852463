//! The speeds that the cost model assumes, as this board has them.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::hint::black_box;

use libtock::files::{self, File, Folder};
use libtock::println;
use libtock::time::{self, Duration};

/// Far more than the data cache holds.
const LINES: usize = 16 * 1024;
/// Odd, so that it visits every line, and too long for a prefetcher.
const SCATTER: usize = 4099;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line(usize);

fn cycles() -> usize {
    let cycles;
    // SAFETY: the kernel lets processes read the cycle counter.
    unsafe { core::arch::asm!("rdcycle {}", out(reg) cycles, options(nostack)) }
    cycles
}

pub fn megahertz() -> usize {
    let (start, first) = (time::now(), cycles());
    // The counter may stop while the core sleeps.
    while time::now() < start + Duration::from_millis(20) {}
    cycles().wrapping_sub(first) / (time::now() - start).as_micros() as usize
}

/// Cycles a visit, along a chain that moves on by `step` lines within the first `len`. Each address depends on
/// the load before it, so that misses cannot overlap.
fn chase(lines: &mut [Line], len: usize, step: usize, dirty: bool) -> usize {
    lines.iter_mut().zip(step..).for_each(|(line, next)| line.0 = next % len);
    let round = |_| {
        let (start, mut index) = (cycles(), 0);
        for _ in 0..LINES {
            let line = &mut lines[index];
            index = line.0;
            if dirty {
                line.0 = black_box(index);
            }
        }
        black_box(index);
        cycles().wrapping_sub(start)
    };
    // The best round is one that no interrupt fell into. They come in bursts while devices start, and a burst
    // outlasts several rounds of hits.
    let end = time::now() + Duration::from_millis(20);
    let rounds = (0..).take_while(|&count| count < 3 || time::now() < end);
    (rounds.map(round).min().unwrap_or(0) + LINES / 2) / LINES
}

pub fn memory() -> libtock::Result<()> {
    let lines = &mut vec![Line(0); LINES];
    let (hit, dirty_hit) = (chase(lines, 16, 1, false), chase(lines, 16, 1, true));
    let miss = chase(lines, LINES, SCATTER, false).saturating_sub(hit);
    let stream = chase(lines, LINES, 1, false).saturating_sub(hit);
    let write_back = chase(lines, LINES, SCATTER, true).saturating_sub(dirty_hit + miss);
    println!("memory: a miss costs {miss} cycles (cost model: 190)");
    println!("memory: a miss in a stream costs {stream} cycles (cost model: 79)");
    println!("memory: a write-back costs {write_back} cycles (cost model: 40)");
    Ok(())
}

/// Reads the game, if there is one, and writes a file into the store.
pub fn flash() -> files::Result<()> {
    const PATH: &str = "flash:test";
    let game = match Folder::open("flash:/") {
        Err(files::Error::NotFound) => None,
        root => read_largest(&root?)?,
    };
    let (written, mut read) = (Vec::from_iter((0..5000_u32).map(|at| (at % 251) as u8)), vec![0; 5000]);
    let file = File::create(PATH);
    if matches!(file, Err(files::Error::FlashForeign)) {
        println!("flash: it answers, and is left alone since it holds another system's files");
        return Ok(());
    }
    file?.write_at(0, &written)?;
    File::open(PATH)?.read_at(0, &mut read)?;
    files::remove(PATH)?;
    if read != written {
        return Err(files::Error::FlashFailed);
    }
    println!("flash: a file was written and read back; {}", game.as_deref().unwrap_or("it holds no game"));
    Ok(())
}

pub fn card() -> files::Result<()> {
    match read_largest(&Folder::open("card:/")?)? {
        Some(report) => println!("card: {report} (cost model: 20000)"),
        None => println!("card: it works; put a WAD in its root to measure its speed"),
    }
    Ok(())
}

/// Reads the front of the largest file in the folder, and tells how fast that went.
fn read_largest(folder: &Folder) -> files::Result<Option<String>> {
    let entries = folder.entries().flatten();
    let Some(largest) = entries.filter(|entry| !entry.is_folder).max_by_key(|entry| entry.len) else {
        return Ok(None);
    };
    let (file, buffer) = (folder.open_entry(&largest)?, &mut vec![0; 1 << 20]);
    file.read_at(0, &mut [0])?;
    let start = time::now();
    let len: usize = (0..4).map(|piece| file.read_at(piece << 20, buffer)).sum::<files::Result<_>>()?;
    let rate = 1000 * len as u128 / (time::now() - start).as_micros().max(1);
    Ok(Some(format!("read {len} bytes of {} at {rate} kB/s", largest.name)))
}
