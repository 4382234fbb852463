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
    #[error("the pack is cut short or damaged; make it again with `hellcat pack --in-place`")]
    DamagedPack,
    #[error("the pack has the unknown version {0}; make it again with `hellcat pack --in-place`")]
    PackVersion(u32),
    #[error("an in-place pack is for the small board; this one takes a WAD or a compressed pack")]
    NotInPlace,
    #[error("an in-place pack goes with no other WAD; pack them together")]
    PackWithOthers,
    #[error("not enough memory for {0} bytes")]
    OutOfMemory(usize),
    #[error("cannot be read: {0}")]
    Read(#[from] ReadError),
}
