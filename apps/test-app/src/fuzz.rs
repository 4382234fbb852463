//! Seeded random system calls, made so that most get past the first checks.

use core::hint::black_box;

use fastrand::Rng;
use libtock::{ErrorCode, println};

use crate::{CONSOLE, DISPLAY, FILES, call, take_memory};

const COMMAND: usize = 2;

const DRIVERS: [usize; 14] =
    [0, 1, 3, 4, 8, 0x20003, 0x60000, 0x90001, 0x90002, 0xA0001, 0xA0002, 0xA0003, 0xA0004, 0xA0005];
const RARE_COMMANDS: [usize; 14] = [8, 9, 10, 11, 12, 14, 22, 23, 24, 26, 100, 101, 200, 300];

const AREA: usize = 16 * 1024;
const PATH: &str = "fuzz.bin";
/// 32 by 16 pixels, doubled.
const FRAME: [u8; 16] = [0, 0, 64, 0, 32, 0, 16, 0, 0, 0, 0, 0, 64, 0, 32, 0];

extern "C" fn upcall(_: usize, _: usize, _: usize, _: usize) {}

pub fn run(calls: usize) {
    // What is lent is never also allowed: writing to a frame on the panel is a fault on the machine model.
    let (allowed, lent) = (take_memory(AREA), take_memory(AREA).as_ptr().addr());
    let mut random = Rng::with_seed(7);
    allowed.fill_with(|| random.alphanumeric() as u8);
    let (allowed, mut reached) = (black_box(allowed).as_ptr().addr(), 0);
    let value = |random: &mut Rng| match random.u8(..10) {
        0..=3 => random.usize(..4),
        4 | 5 => random.usize(..80),
        6 => random.usize(..12) << 16 | random.usize(..12),
        7 => lent + 1024 * random.usize(..AREA / 1024),
        8 => !random.usize(..4),
        _ => random.usize(..),
    };
    for _ in 0..calls {
        let driver =
            if random.u8(..50) == 0 { random.usize(..) } else { DRIVERS[random.usize(..DRIVERS.len())] };
        let [arg1, arg2] = [(); 2].map(|()| value(&mut random));
        let slot = random.usize(..3);
        let (class, arguments) = match random.u8(..100) {
            0..78 => {
                let command =
                    if random.u8(..4) == 0 { RARE_COMMANDS[random.usize(..14)] } else { random.usize(..8) };
                // A write far past a file's end would fill the card, which takes minutes.
                let arg2 = if (driver, command) == (FILES.0, 6) { arg2 % 100_000 } else { arg2 };
                (COMMAND, [driver, command, arg1, arg2])
            }
            78..84 => (random.usize(3..5), [driver, slot, allowed + random.usize(..AREA / 2), arg2 % 64]),
            84..86 => (4, [DISPLAY.0, 0, FRAME.as_ptr().addr(), FRAME.len()]),
            86 => (4, [FILES.0, 0, PATH.as_ptr().addr(), PATH.len()]),
            87..90 => (1, [driver, slot, [0, upcall as *const () as usize, lent][slot], arg2]),
            90..94 => ([3, 4, 7, 8, arg1 | 8][random.usize(..5)], [driver, slot, arg1 % AREA, arg2]),
            94 => (5, [random.usize(2..13), arg1, 0, 0]),
            95 => (6, [arg1 | 2, 0, 0, 0]),
            _ => {
                libtock::event::poll();
                (COMMAND, [driver, 0, 0, 0])
            }
        };
        let result = call(class, arguments);
        reached += usize::from(class == COMMAND && result != Err(ErrorCode::NoDevice));
    }
    while CONSOLE.command(1, 0, 0).is_err() {}
    println!("\n{reached} of {calls} calls reached a capsule");
    assert!(reached >= calls / 2);
}
