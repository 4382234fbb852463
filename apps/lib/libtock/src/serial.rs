//! The board's second UART: 8 data bits, no parity and one stop bit.

use alloc::vec::Vec;

use crate::event::Signal;
use crate::syscall::Driver;
use crate::{Result, wait_until};

const SERIAL: Driver = Driver(0xA0007);
const OPEN: usize = 1;
const WRITE: usize = 2;
const READ: usize = 3;
const CLOSE: usize = 4;
const BUFFER: usize = 0;

static WRITTEN: Signal = Signal::new(SERIAL, 0);
static RECEIVED: Signal = Signal::new(SERIAL, 1);

/// While it is open, a byte that arrives ends a `wait`, and so does the end of a write.
pub struct Serial {
    outgoing: Vec<u8>,
    writing: bool,
}

impl Serial {
    /// `BUSY` if some app has the port, and `INVAL` if the board cannot make this rate.
    pub fn open(baud: u32) -> Result<Self> {
        WRITTEN.listen()?;
        RECEIVED.listen()?;
        SERIAL.command(OPEN, baud as usize, 0)?;
        Ok(Self { outgoing: Vec::new(), writing: false })
    }

    pub fn is_writing(&mut self) -> bool {
        self.writing = self.writing && WRITTEN.take().is_none();
        self.writing
    }

    /// Starts to send what `fill` puts in an empty buffer. Sleeps only while the write before goes on.
    pub fn write_with<T>(&mut self, fill: impl FnOnce(&mut Vec<u8>) -> T) -> Result<T> {
        self.reclaim()?;
        self.outgoing.clear();
        let filled = fill(&mut self.outgoing);
        // SAFETY: the buffer is neither changed nor freed until `reclaim` has taken it back.
        unsafe { SERIAL.allow_read_only(BUFFER, self.outgoing.as_slice()) }?;
        SERIAL.command(WRITE, self.outgoing.len(), 0)?;
        self.writing = true;
        Ok(filled)
    }

    /// Takes what has arrived, as far as it fits. Never sleeps.
    pub fn read<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b [u8]> {
        let [count, ..] = SERIAL.with_read_write(BUFFER, buffer, || SERIAL.command(READ, 0, 0))?;
        Ok(&buffer[..count])
    }

    fn reclaim(&mut self) -> Result<()> {
        wait_until(|| !self.is_writing());
        // SAFETY: an empty buffer lends nothing.
        unsafe { SERIAL.allow_read_only(BUFFER, &[]) }
    }
}

impl Drop for Serial {
    fn drop(&mut self) {
        _ = self.reclaim();
        _ = SERIAL.command(CLOSE, 0, 0);
    }
}
