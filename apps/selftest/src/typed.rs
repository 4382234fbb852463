//! What is typed on the console, without waiting for it.

use core::cell::Cell;

use libtock::Result;
use libtock::event::{ProcessLocal, Signal};
use libtock::syscall::Driver;

const CONSOLE: Driver = Driver(1);
/// The number of the command and of its upcall.
const READ: usize = 2;
const READ_BUFFER: usize = 1;

static BYTE: ProcessLocal<Cell<[u8; 1]>> = ProcessLocal(Cell::new([0]));
static RECEIVED: Signal = Signal::new(CONSOLE, READ);

pub struct Typed(());

impl Typed {
    pub fn open() -> Result<Self> {
        RECEIVED.listen()?;
        // SAFETY: the byte is static, and a cell may change at any time.
        unsafe { CONSOLE.allow_read_write(READ_BUFFER, BYTE.as_ptr()) }?;
        CONSOLE.command(READ, 1, 0).map(|_| Self(()))
    }

    pub fn next(&self) -> Result<Option<u8>> {
        let Some([byte]) = RECEIVED.take().map(|_| BYTE.get()) else { return Ok(None) };
        CONSOLE.command(READ, 1, 0).map(|_| Some(byte))
    }
}
