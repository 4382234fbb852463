//! Text on the board's console.

use core::fmt::{self, Write};

use crate::event::Signal;
use crate::syscall::Driver;
use crate::{ErrorCode, Result};

const CONSOLE: Driver = Driver(1);
/// The number of the command, of its buffer and of its upcall.
const WRITE: usize = 1;
const READ: usize = 2;
const READ_BUFFER: usize = 1;

static READ_DONE: Signal = Signal::new(CONSOLE, READ);

/// Sleeps only if the kernel's buffer is full.
pub fn write(bytes: &[u8]) -> Result<()> {
    CONSOLE.with_read_only(WRITE, bytes, || {
        CONSOLE.command(WRITE, bytes.len(), 0)?;
        CONSOLE.wait_for(WRITE);
        Ok(())
    })
}

/// Sleeps until the buffer is full. From the first call on, what is typed goes to this app while it is in front.
pub fn read(buffer: &mut [u8]) -> Result<()> {
    let len = buffer.len();
    READ_DONE.listen()?;
    CONSOLE.with_read_write(READ_BUFFER, buffer, || {
        CONSOLE.command(READ, len, 0)?;
        ErrorCode::check(READ_DONE.wait()[0])
    })
}

/// Gathers the pieces of a line, so that another app's text does not come between them.
#[derive(Default)]
struct Gathered(heapless::Vec<u8, 256>);

impl Write for Gathered {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for piece in text.as_bytes().chunks(self.0.capacity()) {
            while self.0.extend_from_slice(piece).is_err() {
                write(&self.0).map_err(|_| fmt::Error)?;
                self.0.clear();
            }
        }
        Ok(())
    }
}

#[doc(hidden)]
pub fn print(text: fmt::Arguments) {
    let mut gathered = Gathered::default();
    // With no console there is nowhere to report that.
    _ = gathered.write_fmt(text);
    _ = write(&gathered.0);
}

#[macro_export]
macro_rules! print {
    ($($argument:tt)*) => {
        $crate::console::print(format_args!($($argument)*))
    };
}

#[macro_export]
macro_rules! println {
    () => {
        $crate::print!("\n")
    };
    ($($argument:tt)*) => {
        $crate::print!("{}\n", format_args!($($argument)*))
    };
}
