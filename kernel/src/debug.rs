//! The kernel's own messages: [`debug!`](crate::debug!) prints a line on the console.

use core::fmt::{self, Write};

use crate::cells::OptionalCell;
use crate::statics::kernel_local;

kernel_local! { static WRITER: OptionalCell<&'static dyn DebugWriter> = OptionalCell::empty(); }

pub trait DebugWriter {
    /// Queues text without waiting. What does not fit is dropped.
    fn write(&self, bytes: &[u8]);

    /// Sends all that is queued by polling, for a panic or the end of a run.
    fn flush(&self);
}

/// Returns the writer that it replaces. With none, messages are dropped.
pub fn set_writer(writer: Option<&'static dyn DebugWriter>) -> Option<&'static dyn DebugWriter> {
    WRITER.with(|cell| {
        let before = cell.get();
        cell.insert(writer);
        before
    })
}

/// See [`DebugWriter::flush`].
pub fn flush() {
    WRITER.with(|cell| cell.map(DebugWriter::flush));
}

#[doc(hidden)]
pub fn print_line(text: fmt::Arguments) {
    struct Text(&'static dyn DebugWriter);

    impl Write for Text {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.write(text.as_bytes());
            Ok(())
        }
    }

    WRITER.with(|cell| cell.map(|writer| writeln!(Text(writer), "{text}")));
}

/// Prints a line on the console, like `println!`.
#[macro_export]
macro_rules! debug {
    ($($argument:tt)*) => {
        $crate::debug::print_line(format_args!($($argument)*))
    };
}
