//! An I2C bus with 7-bit addresses, from the controller's side.
//!
//! A transfer writes the first `write_len` bytes of its buffer and then, after a repeated start, reads
//! `read_len` bytes into the front of the same buffer. Either length may be zero; both zero probes the address.

use crate::ErrorCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    AddressNak,
    DataNak,
    ArbitrationLost,
    /// The bus is stuck, or a step took too long.
    Bus,
    /// A length is greater than the buffer's.
    Overrun,
    Busy,
}

impl From<Error> for ErrorCode {
    fn from(error: Error) -> Self {
        match error {
            Error::AddressNak | Error::DataNak => Self::NOACK,
            Error::ArbitrationLost => Self::RESERVE,
            Error::Bus => Self::FAIL,
            Error::Overrun => Self::SIZE,
            Error::Busy => Self::BUSY,
        }
    }
}

/// Whether a transfer started.
pub type Started = Result<(), (Error, &'static mut [u8])>;

/// A whole bus.
pub trait I2CMaster<'a> {
    fn set_master_client(&self, client: &'a dyn I2CClient);

    fn write_read(
        &self,
        address: u8,
        buffer: &'static mut [u8],
        write_len: usize,
        read_len: usize,
    ) -> Started;
}

/// One part on a bus that may be shared.
pub trait I2CDevice<'a> {
    fn set_client(&self, client: &'a dyn I2CClient);

    fn write_read(&self, buffer: &'static mut [u8], write_len: usize, read_len: usize) -> Started;

    fn write(&self, buffer: &'static mut [u8], len: usize) -> Started {
        self.write_read(buffer, len, 0)
    }

    fn read(&self, buffer: &'static mut [u8], len: usize) -> Started {
        self.write_read(buffer, 0, len)
    }
}

pub trait I2CClient {
    fn command_complete(&self, buffer: &'static mut [u8], status: Result<(), Error>);
}
