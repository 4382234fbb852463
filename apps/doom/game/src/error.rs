use alloc::string::String;

use doom_world::{Flaw, Level, OutOfMemory};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Usage(String),
    #[error("{0}: {1}")]
    File(String, Problem),
    #[error("there is no game WAD on the card: copy doom1.wad or a Freedoom WAD to its top folder")]
    NoGame,
    #[error("{0}")]
    Card(wad::ReadError),
    #[error("{0}")]
    Link(String),
    #[error("{0} cannot go on: {1}")]
    Stuck(Level, Flaw),
    #[error(transparent)]
    Wad(#[from] wad::Error),
    #[error(transparent)]
    World(#[from] doom_world::Error),
    #[error(transparent)]
    Render(#[from] doom_render::Error),
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
}

impl Error {
    pub(crate) fn in_file(file: &str, problem: impl Into<Problem>) -> Self {
        Self::File(file.into(), problem.into())
    }
}

/// What is wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("there is no such file")]
    Absent,
    #[error("there is no saved game for these WADs in it")]
    NoSave,
    #[error("it was written by another version of this program")]
    OtherVersion,
    #[error("cannot be read: {0}")]
    Unreadable(#[from] wad::ReadError),
    #[error("cannot be written: {0}")]
    Unwritable(wad::ReadError),
    #[error("larger than the limit of {0} KiB")]
    TooLarge(usize),
    #[error("this is not a WAD, a DeHackEd patch or a demo")]
    Unrecognised,
    #[error("this WAD is for {0}, not for Doom")]
    OtherGame(&'static str),
    #[error("this is only an add-on: it needs {0} on the card as well")]
    AddOn(&'static str),
    #[error("this demo is not from Doom 1.4 to 1.9 (its version byte is {0})")]
    DemoVersion(u8),
    #[error(transparent)]
    Flawed(#[from] Flaw),
}

impl From<OutOfMemory> for Problem {
    fn from(error: OutOfMemory) -> Self {
        Self::Flawed(error.into())
    }
}
