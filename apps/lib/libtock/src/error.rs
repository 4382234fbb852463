//! Why a system call failed.

use core::fmt;

pub type Result<T> = core::result::Result<T, ErrorCode>;

/// Tock's errors, in the order of their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorCode {
    Fail = 1,
    Busy,
    Already,
    Off,
    Reserve,
    Invalid,
    Size,
    Cancel,
    NoMem,
    NoSupport,
    NoDevice,
    Uninstalled,
    NoAck,
}

const ERRORS: [(ErrorCode, &str); 13] = [
    (ErrorCode::Fail, "it failed"),
    (ErrorCode::Busy, "the device is busy"),
    (ErrorCode::Already, "that is already so"),
    (ErrorCode::Off, "the device is off"),
    (ErrorCode::Reserve, "this app may not do that"),
    (ErrorCode::Invalid, "an argument is invalid"),
    (ErrorCode::Size, "a size is wrong"),
    (ErrorCode::Cancel, "it was cancelled"),
    (ErrorCode::NoMem, "there is not enough memory"),
    (ErrorCode::NoSupport, "that is not supported"),
    (ErrorCode::NoDevice, "this board has no such driver"),
    (ErrorCode::Uninstalled, "the device is not there"),
    (ErrorCode::NoAck, "the device did not answer"),
];

impl ErrorCode {
    /// Reads an upcall's status, which is zero or an error's number.
    pub fn check(status: usize) -> Result<()> {
        if status == 0 { Ok(()) } else { Err(Self::from_number(status)) }
    }

    pub(crate) fn from_number(number: usize) -> Self {
        ERRORS.get(number.wrapping_sub(1)).map_or(Self::Fail, |&(error, _)| error)
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(ERRORS[*self as usize - 1].1)
    }
}

impl core::error::Error for ErrorCode {}
