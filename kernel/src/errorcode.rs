//! Why an operation failed.

/// The errors of Tock's system call interface, with its names and numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum ErrorCode {
    /// No better reason is known.
    FAIL = 1,
    /// Try again later.
    BUSY = 2,
    /// The state asked for is already set.
    ALREADY = 3,
    /// The component is powered down.
    OFF = 4,
    /// A reservation or a permission is needed first.
    RESERVE = 5,
    /// An argument is invalid.
    INVAL = 6,
    /// An argument is too large or too small.
    SIZE = 7,
    /// The operation was cancelled.
    CANCEL = 8,
    /// There is no memory for it.
    NOMEM = 9,
    /// The operation is not supported.
    NOSUPPORT = 10,
    /// There is no such device.
    NODEVICE = 11,
    /// The device is not physically there.
    UNINSTALLED = 12,
    /// The other side did not answer.
    NOACK = 13,
}

impl ErrorCode {
    /// A result as an upcall's argument: zero, or the error's number.
    pub fn status(result: Result<(), Self>) -> usize {
        result.err().map_or(0, |error| error as usize)
    }
}
