//! A TMP102 thermometer behind Tock's temperature driver. `docs/capsules.md` walks through this file.

use kernel::cells::TakeCell;
use kernel::hil::i2c::{Error, I2CClient, I2CDevice};
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

pub const DRIVER: Driver = Driver { number: 0x60000, upcalls: 1, read_only: 0, read_write: 0 };

/// With the part's ADD0 pin at ground.
pub const ADDRESS: u8 = 0x48;
pub const BUFFER_LEN: usize = 2;

const READ: usize = 1;
/// Its arguments are hundredths of a degree Celsius, and a status.
const MEASURED: u8 = 0;

const TEMPERATURE_REGISTER: u8 = 0;

#[derive(Default)]
pub struct App {
    waiting: bool,
}

pub struct Tmp102<'a> {
    part: &'a dyn I2CDevice<'a>,
    /// Empty while the bus has it.
    buffer: TakeCell<'static, [u8]>,
    apps: Grant<App>,
}

impl<'a> Tmp102<'a> {
    pub fn new(part: &'a dyn I2CDevice<'a>, buffer: &'static mut [u8], apps: Grant<App>) -> Self {
        Self { part, buffer: TakeCell::new(buffer), apps }
    }

    /// A reading that is under way serves everyone who asks.
    fn measure(&self) -> Result<(), ErrorCode> {
        let Some(buffer) = self.buffer.take() else { return Ok(()) };
        buffer[0] = TEMPERATURE_REGISTER;
        self.part.write_read(buffer, 1, BUFFER_LEN).map_err(|(error, buffer)| {
            self.buffer.replace(buffer);
            error.into()
        })
    }
}

impl I2CClient for Tmp102<'_> {
    fn command_complete(&self, buffer: &'static mut [u8], status: Result<(), Error>) {
        // The part counts in 256ths of a degree.
        let hundredths = isize::from(i16::from_be_bytes([buffer[0], buffer[1]])) * 100 / 256;
        let arguments = match status {
            Ok(()) => [hundredths.cast_unsigned(), 0, 0],
            Err(error) => [0, ErrorCode::from(error) as usize, 0],
        };
        self.buffer.replace(buffer);
        self.apps.each(|_, app, kernel_data| {
            if core::mem::take(&mut app.waiting) {
                kernel_data.schedule_upcall(MEASURED, arguments);
            }
        });
    }
}

impl SyscallDriver for Tmp102<'_> {
    fn command(&self, command: usize, _: usize, _: usize, process: ProcessId) -> CommandReturn {
        match command {
            0 => CommandReturn::success(),
            READ => self.apps.enter(process, |app, _| self.measure().map(|()| app.waiting = true)).into(),
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }
}
