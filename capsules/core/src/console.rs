//! Tock's console driver: text out for every process, and text in for the one in front.
//!
//! A write is done when it is in the terminal's queue. What is typed goes to the process console, until the
//! process in front has asked to read. Ctrl-C always goes to the process console.

use core::ops::Range;

use heapless::Deque;
use kernel::cells::OptionalCell;
use kernel::grant::GrantKernelData;
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

use crate::terminal::{Terminal, TerminalClient, TextClient};

pub const DRIVER: Driver = Driver { number: 1, upcalls: 3, read_only: 2, read_write: 2 };

pub(crate) const CONTROL_C: u8 = 3;

const WRITE: usize = 1;
const READ: usize = 2;
const ABORT_READ: usize = 3;

const WRITTEN: u8 = 1;
const READ_DONE: u8 = 2;
/// Of both kinds.
const BUFFER: u8 = 1;

/// A write of up to this many bytes is never interleaved with another process's.
const PIECE: usize = 256;

#[derive(Default)]
pub struct App {
    /// What is left of each buffer.
    writing: Option<Range<usize>>,
    reading: Option<Range<usize>>,
    has_read: bool,
    typed_ahead: Deque<u8, 64>,
}

impl App {
    fn go_on_reading(&mut self, kernel_data: &GrantKernelData) {
        let Some(rest) = &mut self.reading else { return };
        while rest.start < rest.end
            && let Some(byte) = self.typed_ahead.pop_front()
        {
            kernel_data.read_write(BUFFER).part(rest.start..).copy_from(&[byte]);
            rest.start += 1;
        }
        if rest.start == rest.end {
            self.end_read(Ok(()), kernel_data);
        }
    }

    fn end_read(&mut self, result: Result<(), ErrorCode>, kernel_data: &GrantKernelData) {
        if let Some(rest) = self.reading.take() {
            kernel_data.schedule_upcall(READ_DONE, [ErrorCode::status(result), rest.start, 0]);
        }
    }
}

pub struct Console<'a> {
    terminal: &'a Terminal<'a>,
    apps: Grant<App>,
    process_console: OptionalCell<&'a dyn TextClient>,
}

impl<'a> Console<'a> {
    pub fn new(terminal: &'a Terminal<'a>, apps: Grant<App>) -> Self {
        Self { terminal, apps, process_console: OptionalCell::empty() }
    }

    pub fn set_process_console(&self, client: &'a dyn TextClient) {
        self.process_console.set(client);
    }

    /// Queues one piece, if there is one and it fits. Returns whether another is ready.
    fn write_piece(&self, app: &mut App, kernel_data: &GrantKernelData) -> bool {
        let Some(rest) = &mut app.writing else { return false };
        let piece = kernel_data.read_only(BUFFER).part(rest.clone()).part(..PIECE);
        if piece.len() > self.terminal.room() {
            return false;
        }
        self.terminal.print(piece.iter());
        rest.start += piece.len();
        // The piece is also short if the process has taken its buffer back.
        if rest.start == rest.end || piece.len() < PIECE {
            kernel_data.schedule_upcall(WRITTEN, [rest.start, 0, 0]);
            app.writing = None;
        }
        app.writing.is_some()
    }

    #[inline(never)]
    fn act(&self, command: usize, len: usize, process: ProcessId) -> Result<(), ErrorCode> {
        self.apps.enter(process, |app, kernel_data| {
            match command {
                WRITE if app.writing.is_none() => {
                    app.writing = Some(0..len);
                    while self.write_piece(app, kernel_data) {}
                }
                READ if app.reading.is_none() => {
                    app.has_read = true;
                    app.reading = Some(0..len.min(kernel_data.read_write(BUFFER).len()));
                    app.go_on_reading(kernel_data);
                }
                ABORT_READ => app.end_read(Err(ErrorCode::CANCEL), kernel_data),
                _ => return Err(ErrorCode::BUSY),
            }
            Ok(())
        })?
    }
}

impl TerminalClient for Console<'_> {
    fn has_room(&self) {
        let mut more = true;
        while core::mem::take(&mut more) {
            self.apps.each(|_, app, kernel_data| more |= self.write_piece(app, kernel_data));
        }
    }
}

impl TextClient for Console<'_> {
    fn typed(&self, byte: u8) {
        let offer = |app: &mut App, kernel_data: &GrantKernelData| {
            if app.has_read {
                _ = app.typed_ahead.push_back(byte);
                app.go_on_reading(kernel_data);
            }
            app.has_read
        };
        let front = self.apps.front().filter(|_| byte != CONTROL_C);
        if front.and_then(|front| self.apps.enter_existing(front, offer)) != Some(true) {
            self.process_console.map(|client| client.typed(byte));
        }
    }
}

impl SyscallDriver for Console<'_> {
    fn command(&self, command: usize, len: usize, _: usize, process: ProcessId) -> CommandReturn {
        match command {
            0 => CommandReturn::success(),
            WRITE | READ | ABORT_READ => self.act(command, len, process).into(),
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }
}
