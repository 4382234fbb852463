//! The board's I2C bus for apps.

use crate::event::Signal;
use crate::syscall::Driver;
use crate::{ErrorCode, Result};

const I2C: Driver = Driver(0x20003);
const WRITE_READ: usize = 3;
const BUFFER: usize = 1;

static DONE: Signal = Signal::new(I2C, 0);

/// Writes the first `write_len` bytes of `buffer` to the part at a 7-bit address, and then reads `read_len`
/// bytes into its front. Either length may be zero. Sleeps until it is done.
pub fn write_read(address: u8, buffer: &mut [u8], write_len: usize, read_len: usize) -> Result<()> {
    DONE.listen()?;
    I2C.with_read_write(BUFFER, buffer, || {
        I2C.command(WRITE_READ, write_len.saturating_mul(256) | usize::from(address), read_len)?;
        ErrorCode::check(DONE.wait()[0])
    })
}
