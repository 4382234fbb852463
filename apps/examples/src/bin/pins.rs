//! Lists the parts on the I2C bus, and then copies the board's button, or pin 1 being low, to pin 0.

#![no_std]
#![no_main]

use libtock::gpio::{Pin, Pull};
use libtock::{buttons, i2c, println};

libtock::main!(main);

const OUTPUT: Pin = Pin(0);
const INPUT: Pin = Pin(1);

fn main() -> libtock::Result<()> {
    for address in (0x08..=0x77).filter(|&address| i2c::write_read(address, &mut [], 0, 0).is_ok()) {
        println!("a part answers at {address:#04x}");
    }
    OUTPUT.make_output()?;
    INPUT.make_input(Pull::Up)?;
    INPUT.watch()?;
    buttons::watch(0)?;
    loop {
        OUTPUT.write(buttons::is_pressed(0)? || !INPUT.read()?)?;
        libtock::wait();
    }
}
