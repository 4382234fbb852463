//! Why a file operation failed.

use kernel::ErrorCode;

/// An upcall carries the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{self:?}")]
pub enum Error {
    NoCard = 1,
    /// No FAT or exFAT volume was found.
    Unformatted = 2,
    Ntfs = 3,
    /// The card failed a transfer several times over.
    CardFailed = 4,
    Damaged = 5,
    /// An open file's card was swapped, or the file was changed while the card was out.
    OtherCard = 6,
    Full = 7,
    NotFound = 8,
    IsFolder = 9,
    NotFolder = 10,
    NotEmpty = 11,
    Forbidden = 12,
    BadName = 13,
    TooManyOpen = 14,
    /// A bad handle, buffer or range.
    BadRequest = 15,
    /// The store in flash has no room, or the file would be too long for it.
    FlashFull = 16,
    /// The flash does not answer, or does not keep what is written.
    FlashFailed = 17,
    /// The store is in another version's format, and is left as it is.
    FlashVersion = 18,
    /// The flash holds some other system's data, and is left as it is.
    FlashForeign = 19,
}

impl From<ErrorCode> for Error {
    fn from(error: ErrorCode) -> Self {
        match error {
            ErrorCode::UNINSTALLED | ErrorCode::BUSY => Self::NoCard,
            ErrorCode::INVAL | ErrorCode::SIZE => Self::BadRequest,
            _ => Self::CardFailed,
        }
    }
}
