//! Tock's low-level debug driver: prints numbers for a process that has no memory to spare, or no stack yet.

use core::fmt::Write;

use heapless::String;
use kernel::{CommandReturn, Driver, ErrorCode, ProcessId, SyscallDriver};

use crate::terminal::Terminal;

pub const DRIVER: Driver = Driver { number: 8, upcalls: 0, read_only: 0, read_write: 0 };

const ALERT: usize = 1;
const PRINT_ONE: usize = 2;
const PRINT_TWO: usize = 3;

const PANIC: usize = 1;
const WRONG_LOCATION: usize = 2;

pub struct LowLevelDebug<'a>(pub &'a Terminal<'a>);

impl SyscallDriver for LowLevelDebug<'_> {
    fn command(&self, command: usize, arg1: usize, arg2: usize, process: ProcessId) -> CommandReturn {
        let (name, mut line) = (process.name(), String::<96>::new());
        let written = match (command, arg1) {
            (0, _) => return CommandReturn::success(),
            (ALERT, PANIC) => writeln!(line, "{name}: alert: it has panicked"),
            (ALERT, WRONG_LOCATION) => writeln!(line, "{name}: alert: it was linked for another address"),
            (ALERT, _) => writeln!(line, "{name}: alert {arg1:#x}"),
            (PRINT_ONE, _) => writeln!(line, "{name}: {arg1:#x}"),
            (PRINT_TWO, _) => writeln!(line, "{name}: {arg1:#x} {arg2:#x}"),
            _ => return ErrorCode::NOSUPPORT.into(),
        };
        if written.is_err() || line.len() > self.0.room() {
            return ErrorCode::BUSY.into();
        }
        self.0.print(line.bytes());
        CommandReturn::success()
    }
}
