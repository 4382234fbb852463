use alloc::string::String;

use crate::{LumpName, MAX_LUMPS, ReadError};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct Error {
    pub file: String,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("not a WAD file")]
    NotAWad,
    #[error("the file is cut short or damaged: its directory lies past its end")]
    DirectoryPastEnd,
    #[error("more than {MAX_LUMPS} lumps in all")]
    TooManyLumps,
    #[error("the file is cut short or damaged: lump {0} lies past its end")]
    LumpPastEnd(LumpName),
    #[error("lump {0} is too short")]
    LumpTooShort(LumpName),
    #[error("not enough memory for {0} bytes")]
    OutOfMemory(usize),
    #[error("cannot be read: {0}")]
    Read(#[from] ReadError),
}
