//! `music-bench SECONDS WAD...` plays the start of every track, and prints what a second of it costs in
//! cycles: alone, and with eight effects. Each period starts with cold caches, as if a game had run between.

#![no_std]
#![no_main]

extern crate alloc;

use alloc::string::ToString;
use alloc::{vec, vec::Vec};
use core::arch::asm;
use core::hint::black_box;

use libtock::files::{self, File};
use libtock::{println, process};
use mixer::{Clip, Mixer, Placement};
use music::{Bank, Music, SAMPLE_RATE, Song};
use wad::{Library, ReadError, Source};

libtock::main!(main, stack = 32 << 10, heap = 2 << 20..=2 << 20);

/// The board's.
const PERIOD: usize = 512;
const DATA_CACHE: usize = 16 << 10;
const LINE: usize = 64;

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("the arguments are SECONDS and some WADs with music")]
    Usage,
    #[error(transparent)]
    Files(#[from] files::Error),
    #[error(transparent)]
    Wad(#[from] wad::Error),
    #[error(transparent)]
    Music(#[from] music::Error),
}

struct OnCard(File);

impl Source for OnCard {
    fn size(&self) -> u64 {
        self.0.len().into()
    }

    fn read_at(&self, offset: u32, buffer: &mut [u8]) -> Result<(), ReadError> {
        self.0.read_at(offset, buffer).map(drop).map_err(|_| ReadError("the card failed"))
    }
}

fn cycles_of(work: impl FnOnce()) -> u64 {
    let cycles = || {
        let count: u32;
        // SAFETY: the kernel lets processes read the cycle counter.
        unsafe { asm!("rdcycle {}", out(reg) count) };
        count
    };
    let start = cycles();
    work();
    cycles().wrapping_sub(start).into()
}

/// Thousands of cycles a second: for the music, and for it and the effects.
fn measure(mut music: Music, seconds: usize) -> [u64; 2] {
    let other_data = vec![0u8; DATA_CACHE];
    let clips: [Clip; mixer::CHANNELS] = core::array::from_fn(|_| {
        Clip::new(Vec::from_iter((0..11_025).map(|index| (7 * index) as u8)), 11_025)
    });
    let (mut mixer, mut period) = (Mixer::default(), [0; PERIOD]);
    let (mut alone, mut effects, mut periods) = (0, 0, 0);
    while music.is_playing() && periods * PERIOD < seconds * SAMPLE_RATE as usize {
        for (channel, clip) in clips.iter().enumerate() {
            if !mixer.is_playing(channel) {
                mixer.play(channel, clip.clone(), Placement { volume: 127, pan: Placement::CENTRE });
            }
        }
        black_box(black_box(&other_data).iter().step_by(LINE).max());
        // SAFETY: it only empties the instruction cache.
        unsafe { asm!("fence.i") };
        alone += cycles_of(|| music.render(&mut period));
        effects += cycles_of(|| period.as_chunks_mut().0.iter_mut().for_each(|block| mixer.mix(block)));
        black_box(&period);
        periods += 1;
    }
    [alone, alone + effects]
        .map(|cycles| cycles * u64::from(SAMPLE_RATE / 1000) / (periods * PERIOD).max(1) as u64)
}

fn main() -> Result<(), Error> {
    let arguments = process::arguments();
    let (seconds, paths) = arguments.split_first().ok_or(Error::Usage)?;
    let seconds = seconds.parse().map_err(|_| Error::Usage)?;
    let mut costs = Vec::new();
    for path in paths {
        let library = Library::open(path, OnCard(File::open(path)?))?;
        let genmidi = library.read(library.find("GENMIDI").ok_or(Error::Usage)?)?;
        for id in library.ids().filter(|&id| library.name(id).to_string().starts_with("D_")) {
            let mut music = Music::new(Bank::new(genmidi.clone())?);
            music.play(Song::new(library.read(id)?)?, false);
            let [alone, together] = measure(music, seconds);
            println!("{path} {}: {alone}k alone, {together}k with effects", library.name(id));
            costs.push([alone, together]);
        }
    }
    for (index, what) in ["music alone", "music and eight effects"].into_iter().enumerate() {
        let column = || costs.iter().map(|cost| cost[index]);
        let worst = column().max().ok_or(Error::Usage)?;
        println!(
            "{what}: {}k cycles a second on average, {worst}k at worst",
            column().sum::<u64>() / costs.len() as u64
        );
    }
    Ok(())
}
