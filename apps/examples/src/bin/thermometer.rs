//! Prints the temperature twice a second. It shows how to call a driver that `libtock` does not know.

#![no_std]
#![no_main]

use libtock::syscall::Driver;
use libtock::time::{self, Duration};
use libtock::{ErrorCode, println};

libtock::main!(main);

const TEMPERATURE: Driver = Driver(0x60000);
const READ: usize = 1;
const MEASURED: usize = 0;

fn main() -> libtock::Result<()> {
    loop {
        TEMPERATURE.command(READ, 0, 0)?;
        let [hundredths, status, _] = TEMPERATURE.wait_for(MEASURED);
        ErrorCode::check(status)?;
        let sign = if hundredths.cast_signed() < 0 { "-" } else { "" };
        let hundredths = hundredths.cast_signed().unsigned_abs();
        println!("{sign}{}.{:02} C", hundredths / 100, hundredths % 100);
        time::sleep(Duration::from_millis(500));
    }
}
