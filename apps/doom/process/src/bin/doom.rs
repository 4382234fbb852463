//! Doom for the YuzukiNeko.

#![no_std]
#![no_main]

use doom_process::{Error, Profile};

libtock::main!(main, stack = 160 << 10, heap = 2 << 20..=usize::MAX);

fn main() -> Result<(), Error> {
    doom_process::run(Profile::Full)
}
