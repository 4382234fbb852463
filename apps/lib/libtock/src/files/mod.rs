//! Files on the card and in the flash.
//!
//! An app reads everything but other apps' folders, and writes only in its own, `/hellcat/NAME/`. A path that
//! does not start with `/` is taken from there. Letter case does not matter.
//!
//! Without a card, new files go into the flash, and stay there. `flash:` or `card:` before a path rules out the other.
//!
//! Calls wait for the card; [`while_waiting`] keeps other work going meanwhile. An open file outlives a card
//! that is pulled: it fails with [`Error::NoCard`] until the same card is back.

mod error;
mod request;

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;

pub use self::error::Error;
use self::request::{Buffer, FILES, call};
pub use self::request::{background_result, sync, while_waiting};
use crate::event::Signal;

pub type Result<T> = core::result::Result<T, Error>;

const MOUNT: usize = 1;
const OPEN: usize = 2;
const OPEN_LISTED: usize = 3;
const CLOSE: usize = 4;
const READ: usize = 5;
const WRITE: usize = 6;
const LIST: usize = 7;
const MAKE: usize = 8;
const REMOVE: usize = 9;
const CARD_CHANGES: usize = 11;

const TO_READ: usize = 0;
const TO_WRITE: usize = 1;
const TO_LIST: usize = 2;

const A_FOLDER: usize = 0;
const A_FILE: usize = 1;

const LINE: usize = 64;
/// Up to here one card command and a copy beat the three commands that DMA into the app's buffer needs.
const MOST_COPIED: usize = 32 * 1024;
const LISTING_BYTES: usize = 2048;

static CARD_CHANGED: Signal = Signal::new(FILES, 1);

/// Tells whether there is a card that can be used, and if not, why.
pub fn card() -> Result<()> {
    call(MOUNT, 0, 0, Buffer::None).map(drop)
}

/// How often a card has come or gone. From the first call on, that also ends a `wait`.
pub fn card_changes() -> u32 {
    _ = CARD_CHANGED.listen();
    FILES.command(CARD_CHANGES, 0, 0).map_or(0, |[count, ..]| count as u32)
}

/// Makes the folder and those on the way, as far as they are missing.
pub fn make_folder(path: &str) -> Result<()> {
    call(MAKE, A_FOLDER, 0, Buffer::Out(path.as_bytes())).map(drop)
}

/// Starts what [`File::create`] does, which takes a slow card seconds. It ends as a write in the background does.
pub fn create_in_background(path: &str) -> Result<()> {
    request::start_in_background(MAKE, A_FILE, 0, path.into(), Rc::default())
}

/// Removes a file, or an empty folder.
pub fn remove(path: &str) -> Result<()> {
    call(REMOVE, 0, 0, Buffer::Out(path.as_bytes())).map(drop)
}

/// One of the 16 that an app may have open.
struct Handle(usize);

impl Drop for Handle {
    fn drop(&mut self) {
        _ = call(CLOSE, self.0, 0, Buffer::None);
    }
}

pub struct File {
    handle: Handle,
    len: Rc<Cell<u32>>,
}

impl File {
    pub fn open(path: &str) -> Result<Self> {
        call(OPEN, TO_READ, 0, Buffer::Out(path.as_bytes())).map(Self::new)
    }

    /// Opens a file to read and write. It is made if it is missing, and keeps its content if not.
    pub fn create(path: &str) -> Result<Self> {
        call(OPEN, TO_WRITE, 0, Buffer::Out(path.as_bytes())).map(Self::new)
    }

    fn new([handle, len]: [usize; 2]) -> Self {
        Self { handle: Handle(handle), len: Rc::new(Cell::new(len as u32)) }
    }

    pub fn len(&self) -> u32 {
        self.len.get()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fills `buffer`, as far as the file goes, and returns how far that was.
    ///
    /// A large read is fastest when the buffer's address and `offset` are equal modulo 4.
    pub fn read_at(&self, offset: u32, buffer: &mut [u8]) -> Result<usize> {
        if let Some(read) = request::overtake(self.handle.0, offset, buffer) {
            return read;
        }
        let read = |done: usize, buffer| {
            call(READ, self.handle.0, offset.saturating_add(done as u32) as usize, buffer)
                .map(|[len, _]| done + len)
        };
        if buffer.len() <= MOST_COPIED {
            return read(0, Buffer::In(buffer));
        }
        let (head, rest) = buffer.split_at_mut(buffer.as_ptr().addr().wrapping_neg() % LINE);
        let (lines, tail) = rest.split_at_mut(rest.len() / LINE * LINE);
        let mut done = 0;
        for (len, part) in [
            (head.len(), Buffer::In(head)),
            (lines.len(), Buffer::Lent(lines)),
            (tail.len(), Buffer::In(tail)),
        ] {
            if len > 0 {
                done = read(done, part)?;
            }
        }
        Ok(done)
    }

    /// Writes all of `data`. The file grows as needed, and a gap before `offset` becomes zeros.
    pub fn write_at(&self, offset: u32, data: &[u8]) -> Result<()> {
        call(WRITE, self.handle.0, offset as usize, Buffer::Out(data))
            .map(|[len, _]| self.len.set(len as u32))
    }

    /// Starts a write and returns. [`background_result`] or [`sync`] tells how it ended. Reads of other files
    /// can overtake it. Any other use of files, dropping this one included, waits for it first.
    pub fn write_in_background(&self, offset: u32, data: Vec<u8>) -> Result<()> {
        request::start_in_background(WRITE, self.handle.0, offset as usize, data, self.len.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub len: u32,
    pub is_folder: bool,
    position: u32,
}

pub struct Folder(Handle);

impl Folder {
    pub fn open(path: &str) -> Result<Self> {
        call(OPEN, TO_LIST, 0, Buffer::Out(path.as_bytes())).map(|[handle, _]| Self(Handle(handle)))
    }

    /// In the card's order, without names that start with a dot and without the system's folders.
    pub fn entries(&self) -> impl Iterator<Item = Result<Entry>> {
        let (mut listing, mut unread, mut next) = (vec![0; LISTING_BYTES], 0..0, Some(0));
        core::iter::from_fn(move || {
            if unread.is_empty() {
                match call(LIST, self.0.0, next.take()?, Buffer::In(&mut listing)) {
                    Ok([len, position]) => {
                        (unread, next) = (0..len, Some(position).filter(|&position| position != 0))
                    }
                    Err(error) => return Some(Err(error)),
                }
            }
            let (&[p0, p1, p2, p3, l0, l1, l2, l3, n0, n1, is_folder], rest) =
                listing[unread.clone()].split_first_chunk()?;
            let (name, rest) = rest.split_at_checked(u16::from_le_bytes([n0, n1]).into())?;
            unread.start = unread.end - rest.len();
            Some(Ok(Entry {
                name: String::from_utf8_lossy(name).into_owned(),
                len: u32::from_le_bytes([l0, l1, l2, l3]),
                is_folder: is_folder != 0,
                position: u32::from_le_bytes([p0, p1, p2, p3]),
            }))
        })
    }

    /// Opens one of this folder's files to read, without searching for its name again.
    pub fn open_entry(&self, entry: &Entry) -> Result<File> {
        if entry.is_folder { Err(Error::IsFolder) } else { self.open_listed(entry).map(File::new) }
    }

    /// The same for one of its folders.
    pub fn open_folder(&self, entry: &Entry) -> Result<Self> {
        if entry.is_folder {
            self.open_listed(entry).map(|[handle, _]| Self(Handle(handle)))
        } else {
            Err(Error::NotFolder)
        }
    }

    fn open_listed(&self, entry: &Entry) -> Result<[usize; 2]> {
        call(OPEN_LISTED, self.0.0, entry.position as usize, Buffer::None)
    }
}
