//! The console, arguments and the clock.

#![no_std]
#![no_main]

use libtock::time::{self, Duration};
use libtock::{println, process};

libtock::main!(main);

fn main() {
    println!("Hello from a process, with the arguments {:?}", process::arguments());
    for count in (1..=3).rev() {
        println!("{count}...");
        time::sleep(Duration::from_millis(500));
    }
    println!("Goodbye");
}
