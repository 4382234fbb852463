//! Tock's I2C driver: one transfer at a time, for any process, to any part but the kernel's own.

use kernel::cells::{OptionalCell, TakeCell};
use kernel::hil::i2c::{Error, I2CClient, I2CMaster};
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

pub const DRIVER: Driver = Driver { number: 0x20003, upcalls: 1, read_only: 0, read_write: 2 };

const WRITE: usize = 1;
const READ: usize = 2;
const WRITE_READ: usize = 3;

const DONE: u8 = 0;
const BUFFER: u8 = 1;

/// Below and above lie the general call, which can reset every part, and other special codes.
const ADDRESSES: core::ops::RangeInclusive<usize> = 0x08..=0x77;

pub struct I2CMasterDriver<'a> {
    bus: &'a dyn I2CMaster<'a>,
    reserved: &'a [u8],
    buffer: TakeCell<'static, [u8]>,
    /// Whose transfer is under way, and how much it reads.
    transfer: OptionalCell<(ProcessId, usize)>,
    apps: Grant<()>,
}

impl<'a> I2CMasterDriver<'a> {
    /// `reserved` are the addresses of the kernel's parts. `buffer` limits the length of a transfer.
    pub fn new(
        bus: &'a dyn I2CMaster<'a>,
        reserved: &'a [u8],
        buffer: &'static mut [u8],
        apps: Grant<()>,
    ) -> Self {
        Self { bus, reserved, buffer: TakeCell::new(buffer), transfer: OptionalCell::empty(), apps }
    }

    fn start(
        &self,
        process: ProcessId,
        address: usize,
        write_len: usize,
        read_len: usize,
    ) -> Result<(), ErrorCode> {
        if !ADDRESSES.contains(&address) {
            return Err(ErrorCode::INVAL);
        }
        if self.reserved.contains(&(address as u8)) {
            return Err(ErrorCode::RESERVE);
        }
        self.apps.enter(process, |(), kernel_data| {
            let shared = kernel_data.read_write(BUFFER);
            if write_len.max(read_len) > shared.len() {
                return Err(ErrorCode::SIZE);
            }
            let buffer = self.buffer.take().ok_or(ErrorCode::BUSY)?;
            shared.part(..write_len).copy_to(buffer);
            self.transfer.set((process, read_len));
            self.bus.write_read(address as u8, buffer, write_len, read_len).map_err(|(error, buffer)| {
                self.buffer.replace(buffer);
                error.into()
            })
        })?
    }
}

impl I2CClient for I2CMasterDriver<'_> {
    fn command_complete(&self, buffer: &'static mut [u8], status: Result<(), Error>) {
        if let Some((process, read_len)) = self.transfer.take() {
            self.apps.enter_existing(process, |(), kernel_data| {
                // After a failure the buffer may still hold another process's bytes.
                if status.is_ok() {
                    kernel_data.read_write(BUFFER).part(..read_len).copy_from(buffer);
                }
                kernel_data.schedule_upcall(DONE, [ErrorCode::status(status.map_err(Into::into)), 0, 0]);
            });
        }
        self.buffer.replace(buffer);
    }
}

impl SyscallDriver for I2CMasterDriver<'_> {
    fn command(&self, command: usize, arg1: usize, len: usize, process: ProcessId) -> CommandReturn {
        match command {
            0 => CommandReturn::success(),
            WRITE => self.start(process, arg1, len, 0).into(),
            READ => self.start(process, arg1, 0, len).into(),
            WRITE_READ => self.start(process, arg1 & 0xFF, arg1 >> 8, len).into(),
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }
}
