//! Why a file operation failed.

use core::fmt;

use crate::ErrorCode;

/// Up to `FlashForeign`, in the order of the files driver's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    NoCard,
    Unformatted,
    Ntfs,
    CardFailed,
    Damaged,
    OtherCard,
    Full,
    NotFound,
    IsFolder,
    NotFolder,
    NotEmpty,
    Forbidden,
    BadName,
    TooManyOpen,
    BadRequest,
    FlashFull,
    FlashFailed,
    FlashVersion,
    FlashForeign,
    Kernel(ErrorCode),
}

const ERRORS: [(Error, &str); 19] = [
    (Error::NoCard, "there is no card"),
    (Error::Unformatted, "the card is not formatted; format it as FAT32 or exFAT"),
    (Error::Ntfs, "the card is NTFS; format it as FAT32 or exFAT"),
    (Error::CardFailed, "the card keeps failing; put it in again or try another"),
    (Error::Damaged, "the card's file system is damaged; repair it on a computer"),
    (Error::OtherCard, "the file is not on this card as it was"),
    (Error::Full, "the card is full"),
    (Error::NotFound, "there is no such file or folder"),
    (Error::IsFolder, "it is a folder"),
    (Error::NotFolder, "it is not a folder"),
    (Error::NotEmpty, "the folder is not empty"),
    (Error::Forbidden, "this app may not do that there"),
    (Error::BadName, "a card cannot hold that name"),
    (Error::TooManyOpen, "too many files are open"),
    (Error::BadRequest, "the request is invalid"),
    (Error::FlashFull, "there is no room for it in the flash"),
    (Error::FlashFailed, "the flash does not answer, or does not keep what is written"),
    (Error::FlashVersion, "the files in the flash are from another version of Hellcat"),
    (Error::FlashForeign, "the flash holds another system's files"),
];

impl Error {
    /// What went wrong, in words for the user.
    pub fn message(self) -> &'static str {
        ERRORS.iter().find(|&&(error, _)| error == self).map_or("the files driver refused", |&(_, text)| text)
    }

    /// Reads an upcall's status.
    pub(super) fn check(status: usize) -> Result<(), Self> {
        let Some(index) = status.checked_sub(1) else { return Ok(()) };
        Err(ERRORS.get(index).map_or(Self::BadRequest, |&(error, _)| error))
    }
}

impl From<ErrorCode> for Error {
    fn from(error: ErrorCode) -> Self {
        Self::Kernel(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Kernel(error) => error.fmt(f),
            _ => f.write_str(self.message()),
        }
    }
}

impl core::error::Error for Error {}
