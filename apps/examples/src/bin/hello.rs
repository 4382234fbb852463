//! The console, arguments and the clock.

#![no_std]
#![no_main]

use libtock::time::{self, Duration};
use libtock::{console, println, process};

libtock::main!(main);

fn main() -> libtock::Result<()> {
    println!("Hello from a process, with the arguments {:?}", process::arguments());
    println!("Type a digit to count down from");
    let mut typed = [0_u8];
    while !typed[0].is_ascii_digit() {
        console::read(&mut typed)?;
    }
    for count in (1..=typed[0] - b'0').rev() {
        println!("{count}...");
        time::sleep(Duration::from_millis(500));
    }
    println!("Goodbye");
    Ok(())
}
