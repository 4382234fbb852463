//! What the game needs from the system that it runs on.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::fmt;

use doom_world::{Observer, table::filled};
use wad::{ReadError, Source};

use crate::{Error, Link, Problem, packs};

/// A path that does not start with a slash lies in the game's own folder.
pub trait Host: Observer {
    /// Writes a line to the console.
    fn print(&mut self, line: fmt::Arguments);

    /// `None` if there is no such file.
    fn open(&mut self, path: &str) -> Result<Option<Box<dyn Source>>, ReadError>;

    /// The paths of the files in the top folder.
    fn root_files(&mut self) -> Result<Vec<String>, ReadError>;

    /// Starts to write into a file, which is made if need be. One write is under way at a time. One of no bytes
    /// comes before each, so that making the file need not be waited for.
    fn write(&mut self, path: &str, offset: u32, bytes: Vec<u8>);

    /// How the write went, once it is over. With `wait`, this returns only then.
    fn written(&mut self, wait: bool) -> Option<Result<(), ReadError>>;

    /// What does the work of [`Observer::keep_alive`] while a read unpacks.
    fn keeper(&self) -> Box<dyn Fn()> {
        Box::new(|| {})
    }

    /// Opens the serial port with a new link on it, and serves that until the game drops it or asks for another.
    fn open_link(&mut self) -> Result<Link, ReadError> {
        Err(ReadError("there is no serial port"))
    }
}

pub(crate) struct File(Box<dyn Source>);

impl File {
    pub fn find(host: &mut dyn Host, path: &str) -> Result<Option<Self>, Error> {
        let found =
            packs::find_member(host, path).transpose().map_or_else(|| host.open(path), |it| it.map(Some));
        Ok(found.map_err(|error| Error::in_file(path, error))?.map(Self))
    }

    pub fn open(host: &mut dyn Host, path: &str) -> Result<Self, Error> {
        Self::find(host, path)?.ok_or_else(|| Error::in_file(path, Problem::Absent))
    }

    /// Up to `length` bytes: fewer where the file ends.
    pub fn part(&self, offset: u32, length: usize) -> Result<Vec<u8>, Problem> {
        let mut bytes = filled(0, self.size().saturating_sub(offset.into()).min(length as u64) as usize)?;
        if !bytes.is_empty() {
            self.read_at(offset, &mut bytes)?;
        }
        Ok(bytes)
    }

    pub fn whole(&self, limit: usize) -> Result<Vec<u8>, Problem> {
        if self.size() > limit as u64 { Err(Problem::TooLarge(limit >> 10)) } else { self.part(0, limit) }
    }
}

impl Source for File {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u32, buffer: &mut [u8]) -> Result<(), ReadError> {
        self.0.read_at(offset, buffer)
    }

    fn in_place(&self) -> Option<&'static [u8]> {
        self.0.in_place()
    }
}

/// Passes each warning on once, and only so many in all.
pub(crate) struct Terse<'a> {
    host: &'a mut dyn Host,
    said: Vec<String>,
}

impl<'a> Terse<'a> {
    const LIMIT: usize = 32;

    pub fn new(host: &'a mut dyn Host) -> Self {
        Self { host, said: Vec::new() }
    }
}

impl Observer for Terse<'_> {
    fn warn(&mut self, message: fmt::Arguments) {
        if self.said.len() == Self::LIMIT {
            return;
        }
        let text = alloc::fmt::format(message);
        if !self.said.contains(&text) {
            self.host.warn(message);
            self.said.push(text);
            if self.said.len() == Self::LIMIT {
                self.host.warn(format_args!("further warnings are left out"));
            }
        }
    }

    fn keep_alive(&mut self) {
        self.host.keep_alive();
    }
}
