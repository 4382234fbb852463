//! The serial driver: a second UART, for one process at a time.
//!
//! Its pins are the UART's only while the port is open. A write goes out straight from the process's buffer.

use core::ops::Range;

use heapless::Deque;
use kernel::cells::OptionalCell;
use kernel::grant::GrantKernelData;
use kernel::hil::uart::{Connector, Uart, UartClient};
use kernel::process::Ending;
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

pub const DRIVER: Driver = Driver { number: 0xA0007, upcalls: 2, read_only: 1, read_write: 1 };

const OPEN: usize = 1;
const WRITE: usize = 2;
const READ: usize = 3;
const CLOSE: usize = 4;

const WRITTEN: u8 = 0;
const RECEIVED: u8 = 1;
/// Of both kinds.
const BUFFER: u8 = 0;

/// What is offered to the UART at once.
const PIECE: usize = 32;

#[derive(Default)]
pub struct App {
    /// What is left of the buffer.
    writing: Option<Range<usize>>,
    received: Deque<u8, 512>,
}

pub struct Serial<'a> {
    uart: &'a dyn Uart<'a>,
    connector: &'a dyn Connector,
    apps: Grant<App>,
    owner: OptionalCell<ProcessId>,
}

impl<'a> Serial<'a> {
    pub fn new(uart: &'a dyn Uart<'a>, connector: &'a dyn Connector, apps: Grant<App>) -> Self {
        Self { uart, connector, apps, owner: OptionalCell::empty() }
    }

    fn open(&self, baud: usize, process: ProcessId) -> Result<(), ErrorCode> {
        if self.owner.get().is_some() {
            return Err(ErrorCode::BUSY);
        }
        self.apps.enter(process, |app, _| *app = App::default())?;
        self.connector.connect(baud.try_into().map_err(|_| ErrorCode::INVAL)?)?;
        self.owner.set(process);
        Ok(())
    }

    fn close(&self) {
        self.owner.take();
        self.connector.disconnect();
    }

    fn with_owner<R>(&self, act: impl FnOnce(&mut App, &GrantKernelData) -> R) -> Option<R> {
        self.apps.enter_existing(self.owner.get()?, act)
    }

    fn go_on_writing(&self, app: &mut App, kernel_data: &GrantKernelData) {
        let Some(rest) = &mut app.writing else { return };
        let mut room = [0; PIECE];
        // The rest is also empty if the process has taken its buffer back.
        while let piece @ [_, ..] = kernel_data.read_only(BUFFER).part(rest.clone()).copy_to(&mut room) {
            let sent = self.uart.transmit(piece);
            rest.start += sent;
            if sent < piece.len() {
                return;
            }
        }
        kernel_data.schedule_upcall(WRITTEN, [rest.start, 0, 0]);
        app.writing = None;
    }

    fn write(&self, len: usize, app: &mut App, kernel_data: &GrantKernelData) -> Result<(), ErrorCode> {
        if app.writing.is_some() {
            return Err(ErrorCode::BUSY);
        }
        app.writing = Some(0..len);
        self.go_on_writing(app, kernel_data);
        Ok(())
    }
}

fn read(app: &mut App, kernel_data: &GrantKernelData) -> usize {
    let count = kernel_data.read_write(BUFFER).copy_from(app.received.make_contiguous());
    (0..count).for_each(|_| _ = app.received.pop_front());
    count
}

impl UartClient for Serial<'_> {
    fn ready_to_transmit(&self) {
        self.with_owner(|app, kernel_data| self.go_on_writing(app, kernel_data));
    }

    fn received(&self, byte: u8) {
        self.with_owner(|app, kernel_data| {
            _ = app.received.push_back(byte);
            kernel_data.update_upcall(RECEIVED, [app.received.len(), 0, 0]);
        });
    }
}

impl SyscallDriver for Serial<'_> {
    fn command(&self, command: usize, argument: usize, _: usize, process: ProcessId) -> CommandReturn {
        match command {
            0 => CommandReturn::success(),
            OPEN => self.open(argument, process).into(),
            WRITE | READ | CLOSE if self.owner.get() != Some(process) => ErrorCode::RESERVE.into(),
            WRITE => self.apps.enter(process, |app, data| self.write(argument, app, data)).flatten().into(),
            READ => self.apps.enter(process, read).into(),
            CLOSE => {
                self.close();
                CommandReturn::success()
            }
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }

    fn process_ended(&self, process: ProcessId, _: Ending) {
        if self.owner.get() == Some(process) {
            self.close();
        }
    }
}
