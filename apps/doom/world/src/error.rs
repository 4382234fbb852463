use alloc::string::String;
use core::fmt;

use wad::LumpName;

use crate::OutOfMemory;

/// Why a game or a level cannot be loaded, or cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Wad(#[from] wad::Error),
    #[error("{file}: {lump}: {flaw}")]
    Flawed { file: String, lump: LumpName, flaw: Flaw },
    #[error("{file}: there is no {lump}")]
    Missing { file: String, lump: LumpName },
}

impl Error {
    pub fn flawed(library: &wad::Library, lump: wad::LumpId, flaw: impl Into<Flaw>) -> Self {
        Self::Flawed { file: library.file_name(lump).into(), lump: library.name(lump), flaw: flaw.into() }
    }

    /// Finds a lump that the game cannot do without.
    pub fn require(library: &wad::Library, name: impl Into<LumpName>) -> Result<wad::LumpId, Self> {
        let lump = name.into();
        let file = || library.file_names().next().unwrap_or_default().into();
        library.find(lump).ok_or_else(|| Self::Missing { file: file(), lump })
    }
}

/// What is wrong with a map or another lump.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("{0}")]
    Unreadable(wad::Cause),
    #[error("too large for the memory")]
    OutOfMemory,
    #[error("this is a {0} map, and only maps for the original Doom can be played")]
    Format(&'static str),
    #[error("this level is not in the pack")]
    NotPacked,
    #[error("it has no {0}")]
    Lacks(&'static str),
    #[error("it has more than {1} {0}")]
    TooMany(&'static str, usize),
    #[error("damaged: {0} refers to {1} that does not exist")]
    Dangling(&'static str, &'static str),
    #[error("damaged: {0}")]
    Damaged(&'static str),
    #[error("a patched animation calls itself without end")]
    EndlessAnimation,
}

impl From<OutOfMemory> for Flaw {
    fn from(_: OutOfMemory) -> Self {
        Self::OutOfMemory
    }
}

impl From<wad::Error> for Flaw {
    fn from(error: wad::Error) -> Self {
        Self::Unreadable(error.cause)
    }
}

/// Whoever waits while the engine loads something.
pub trait Observer {
    /// Reports something that was skipped or repaired.
    fn warn(&mut self, message: fmt::Arguments);

    /// Called every few milliseconds of work that reads no file, so that sound can be refilled.
    fn keep_alive(&mut self) {}
}

/// Ignores all warnings.
impl Observer for () {
    fn warn(&mut self, _: fmt::Arguments) {}
}
