//! Roles that break the rules. Most end in a fault, which is what the test wants.

use core::arch::asm;
use core::hint::black_box;

use libtock::ErrorCode::{Busy, Invalid, NoMem};
use libtock::event::Signal;
use libtock::files::{self, Error, File, Folder};
use libtock::syscall::Driver;
use libtock::time::{self, Duration};

use crate::{
    AUDIO, BREAK, BREAK_LIMIT, CODE_START, CONSOLE, DISPLAY, FILES, MAILBOX, MOVE_BREAK, RAM_START, call,
    honest, memop, post, take_all_memory, take_memory, zero_line,
};

const ALLOW_READ_WRITE: usize = 3;
const ALLOW_READ_ONLY: usize = 4;

/// A frame of 64 by 32 pixels, which is a page.
const FRAME: [[u8; 2]; 8] = [[0, 0], [128, 0], [64, 0], [32, 0], [0, 0], [0, 0], [64, 0], [32, 0]];
const PAGE: usize = 4096;

pub fn access(how: &str, place: &str) {
    let address = match place {
        "code" => memop(CODE_START, 0).unwrap(),
        "stack" => memop(RAM_START, 0).unwrap(),
        "grants" => take_all_memory().as_ptr_range().end.addr(),
        "above-break" => memop(MOVE_BREAK, 0).unwrap().next_multiple_of(PAGE),
        _ => place.parse().unwrap(),
    };
    // SAFETY: each of these faults.
    unsafe {
        match how {
            "read" => asm!("lw {0}, 0({0})", inout(reg) address => _),
            "write" => asm!("sw zero, 0({})", in(reg) address),
            "jump" => asm!("jr {}", in(reg) address),
            _ => zero_line(address),
        }
    }
}

fn die() {
    access("write", "0");
}

pub fn spin(in_syscalls: bool) {
    loop {
        if black_box(in_syscalls) {
            CONSOLE.exists();
        }
    }
}

/// The costliest thing that a process can ask of the kernel, over and over.
pub fn fill_the_screen() {
    const SCREEN: Driver = Driver(0x90001);
    let [width, height, _] = SCREEN.command(23, 0, 0).unwrap();
    SCREEN.command(22, 1, 0).unwrap();
    SCREEN.command(100, 0, height << 16 | width).unwrap();
    loop {
        _ = SCREEN.with_read_only(0, &[1, 2], || SCREEN.command(300, 0, 0));
    }
}

pub fn recurse(depth: usize) -> usize {
    let frame = black_box([depth; 16]);
    if depth == usize::MAX { 0 } else { recurse(depth + 1) + black_box(frame)[0] }
}

/// Leaps over the code below the stack, into memory that is not the app's.
#[inline(never)]
pub fn huge_frame() {
    black_box([1_u8; 200_000]);
}

pub fn exhaust_grants() {
    let limit = take_all_memory().as_ptr_range().end.addr();
    assert_eq!(MAILBOX.command(2, 0, 0), Err(NoMem));
    libtock::println!("small grants still fit");
    memop(BREAK, limit - 2 * PAGE).unwrap();
    MAILBOX.command(2, 0, 0).unwrap();
    assert_eq!((memop(BREAK, limit), memop(BREAK_LIMIT, 0)), (Err(NoMem), Ok(limit - 2 * PAGE)));
}

fn show(address: usize) -> libtock::Result<()> {
    DISPLAY.with_read_only(0, FRAME.as_flattened(), || DISPLAY.command(2, 0, address)).map(drop)
}

pub fn share(foreign: usize) {
    let straddling = memop(MOVE_BREAK, 0).unwrap() - 64;
    for address in [foreign, memop(BREAK_LIMIT, 0).unwrap(), straddling, 64_usize.wrapping_neg()] {
        assert_eq!(show(address), Err(Invalid));
        assert_eq!(FILES.command(10, address, PAGE), Err(Invalid));
        assert_eq!(call(ALLOW_READ_WRITE, [FILES.0, 0, address, PAGE]), Err(Invalid));
        assert_eq!(call(ALLOW_READ_ONLY, [CONSOLE.0, 1, address, PAGE]), Err(Invalid));
        assert_eq!(call(1, [CONSOLE.0, 1, address, 0]), Err(Invalid));
    }
    assert_eq!(show(memop(CODE_START, 0).unwrap()), Err(Invalid));
    // A yield writes its flag only to the caller's own memory.
    _ = call(0, [0, foreign, 0, 0]);
}

/// Neither the break nor a second loan can take lent memory back.
fn assert_held(address: usize) {
    assert_eq!(memop(BREAK, address), Err(NoMem));
    assert_eq!(show(address), Err(Busy));
}

pub fn display() {
    let [first, second] = [(); 2].map(|()| take_memory(PAGE).as_ptr().addr());
    show(first).unwrap();
    DISPLAY.command(4, 0, 0).unwrap();
    DISPLAY.wait_for(0);
    assert_held(first);
    assert_eq!(FILES.command(10, first, PAGE), Err(Busy));
    show(second).unwrap();
    DISPLAY.command(4, 0, 0).unwrap();
    assert_eq!(DISPLAY.command(3, 0, 0), Err(Busy));
    assert_held(second);
    die();
}

/// Sound is copied, so taking the buffer back changes nothing.
pub fn audio() {
    let samples = take_memory(4 * PAGE);
    samples.fill(1);
    let [written, ..] = AUDIO.with_read_only(0, samples, || AUDIO.command(2, 0, 0)).unwrap();
    samples.fill(0x7F);
    _ = memop(BREAK, samples.as_ptr().addr());
    time::sleep(Duration::from_millis(5));
    assert!(written > 0 && AUDIO.command(3, 0, 0).unwrap()[0] > 0);
    die();
}

pub fn card() {
    static DONE: Signal = Signal::new(FILES, 0);

    let [_, file, _] = FILES
        .with_read_only(0, honest::FILE.as_bytes(), || FILES.command(2, 0, 0).map(|_| FILES.wait_for(0)))
        .unwrap();
    let len = honest::FILE_LEN / PAGE * PAGE;
    // An allowed buffer is taken back before the card has answered.
    let allowed = take_memory(PAGE);
    FILES.with_read_write(0, allowed, || FILES.command(5, file, len / 2)).unwrap();
    allowed.fill(0);
    FILES.wait_for(0);
    assert!(
        black_box(allowed).iter().all(|&byte| byte == 0),
        "the kernel wrote to a buffer that was taken back"
    );

    let lent = take_memory(len).as_ptr().addr();
    FILES.command(10, lent, len).unwrap();
    assert_held(lent);
    DONE.listen().unwrap();
    FILES.command(5, file, 0).unwrap();
    // QEMU's disk may be done already.
    assert!(memop(BREAK, lent) == Err(NoMem) || DONE.take().is_some());
    die();
}

pub fn litter() {
    post(memop(RAM_START, 0).unwrap(), 0);
    black_box(take_all_memory()).fill(0xAA);
}

/// Runs as `neighbour`, beside the folder of `neighbourly`.
pub fn pry() {
    File::create("own.txt").unwrap();
    for folder in [
        "/hellcat/neighbourly",
        "/HELLCAT/NeighbourLY",
        "../neighbourly",
        "/hellcat/neighbour/../neighbourly",
        "/hellcat/neighbour\\..\\neighbourly",
        "/hellcat//./neighbourly",
        "/hellcat/NEIGHB~1",
        "/hellcat/NEIGHB~2/../NEIGHB~1",
        "/hellcat./neighbourly.",
        "/hellcat /neighbourly ",
    ] {
        let path = alloc::format!("{folder}/secret.txt");
        let results = [
            File::open(&path).err(),
            File::create(&path).err(),
            files::remove(&path).err(),
            Folder::open(folder).err(),
        ];
        assert!(results.iter().all(Option::is_some), "{folder}: {results:?}");
    }
    for path in [
        "/outside.txt",
        "/hellcat/outside.txt",
        "../outside.txt",
        "../../outside.txt",
        "/hellcat/neighbours/x",
    ] {
        assert!(matches!(File::create(path).err(), Some(Error::Forbidden | Error::BadName)), "{path}");
        assert!(files::make_folder(path).is_err() && File::open(path).is_err(), "{path}");
    }
    if let Ok(shared) = Folder::open("/hellcat") {
        for entry in shared.entries().map(Result::unwrap).filter(|entry| entry.name != "neighbour") {
            assert!(shared.open_folder(&entry).is_err(), "{}", entry.name);
        }
    }
}
