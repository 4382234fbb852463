//! Doom for `boards/small`.

#![no_std]
#![no_main]

use doom_process::{Error, Profile};

libtock::main!(main, stack = 12 << 10, heap = 200 << 10..=usize::MAX);

fn main() -> Result<(), Error> {
    doom_process::run(Profile::Small)
}
