//! Reads part of a file a byte at a time, so that a save is never all in memory.

use core::ops::Range;

use doom_world::Flaw;
use wad::{ReadError, Source};

use crate::{Problem, host::File};

const PIECE_SIZE: usize = 128;

/// A read that fails ends it.
pub struct Stream {
    file: File,
    part: Range<u32>,
    read: u32,
    piece: [u8; PIECE_SIZE],
    failure: Option<ReadError>,
}

impl Stream {
    pub fn new(file: File, part: Range<u32>) -> Self {
        Self { file, part, read: 0, piece: [0; _], failure: None }
    }

    /// What looks like a flaw in the bytes may have been a failure to read them.
    pub fn explain(&self, flaw: Flaw) -> Problem {
        self.failure.map_or(flaw.into(), Problem::Unreadable)
    }

    pub fn rewind(&mut self) {
        self.read = 0;
    }
}

impl Iterator for Stream {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        let (rest, within) = (self.part.start + self.read..self.part.end, self.read as usize % PIECE_SIZE);
        if within == 0 && !rest.is_empty() {
            self.failure = self.file.read_at(rest.start, &mut self.piece[..rest.len().min(PIECE_SIZE)]).err();
        }
        (!rest.is_empty() && self.failure.is_none()).then(|| self.read += 1).and(Some(self.piece[within]))
    }
}
