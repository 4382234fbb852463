//! Why a file operation failed.

use hadris_fs::ErrorKind;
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

impl From<hadris_fs::Error<Error>> for Error {
    fn from(error: hadris_fs::Error<Error>) -> Self {
        error.device_error().copied().unwrap_or(match error.kind() {
            ErrorKind::NotFound => Self::NotFound,
            ErrorKind::NotADirectory => Self::NotFolder,
            ErrorKind::IsADirectory => Self::IsFolder,
            ErrorKind::DirectoryNotEmpty => Self::NotEmpty,
            ErrorKind::NoSpace | ErrorKind::FileTooLarge => Self::Full,
            ErrorKind::ReadOnly => Self::Forbidden,
            ErrorKind::NameTooLong => Self::BadName,
            _ => Self::Damaged,
        })
    }
}
