//! What the driver needs from whatever holds the files.

use kernel::ProcessId;
use kernel::dma::DmaBuffer;
use kernel::task::until;

use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Read,
    /// Makes the file, and the folders on the way, if they are missing.
    Write,
    List,
}

/// An entry of a listing.
pub struct Listed<'a> {
    pub name: &'a str,
    pub len: u32,
    pub is_folder: bool,
    /// What [`Backend::open_listed`] takes.
    pub position: u32,
}

/// A handle, and its file's length.
pub type Opened = (usize, u32);

/// One call runs at a time, and none is dropped halfway. A backend checks paths and the owners of handles.
#[expect(async_fn_in_trait, reason = "the kernel has one thread")]
pub trait Backend {
    /// Mounts the card if it is new, and tells what is wrong with it.
    async fn mount(&mut self) -> Result<()> {
        Err(Error::NoCard)
    }

    async fn open(&mut self, owner: ProcessId, path: &str, mode: Mode) -> Result<Opened>;

    /// Opens the entry at `position` of a listing without a search: a file to read, or a folder to list.
    async fn open_listed(&mut self, owner: ProcessId, folder: usize, position: u32) -> Result<Opened>;

    fn close(&mut self, owner: ProcessId, handle: usize) -> Result<()>;

    /// Offers entries from `position` on to `take`, until it declines one. Returns where to go on, if anywhere.
    async fn list(
        &mut self,
        owner: ProcessId,
        folder: usize,
        position: u32,
        take: impl FnMut(Listed) -> bool,
    ) -> Result<Option<u32>>;

    /// Passes up to `len` bytes to `take`, piece by piece, each with its place among them. Returns how many.
    async fn read(
        &mut self,
        owner: ProcessId,
        file: usize,
        offset: u32,
        len: usize,
        take: impl FnMut(usize, &[u8]),
    ) -> Result<usize>;

    /// Fills `target`, as far as the file goes.
    async fn read_into(
        &mut self,
        owner: ProcessId,
        file: usize,
        offset: u32,
        mut target: DmaBuffer,
    ) -> Result<usize> {
        self.read(owner, file, offset, target.len(), |at, piece| _ = target.write(at, piece)).await
    }

    /// Writes `len` bytes, which `fetch` copies out piece by piece. Returns the file's length.
    async fn write(
        &mut self,
        owner: ProcessId,
        file: usize,
        offset: u32,
        len: usize,
        fetch: impl FnMut(usize, &mut [u8]) -> Result<()>,
    ) -> Result<u32>;

    /// Also makes the folders on the way. It is no error if the folder is there already.
    async fn make_folder(&mut self, owner: ProcessId, path: &str) -> Result<()>;

    /// Removes a file, or an empty folder.
    async fn remove(&mut self, owner: ProcessId, path: &str) -> Result<()>;

    /// Does its own chores until it `is_wanted`.
    async fn idle(&mut self, is_wanted: impl Fn() -> bool) {
        until(|| is_wanted().then_some(())).await;
    }
}

/// A free place in a table of open files, if `owner` may have one more. Those of ended processes are freed.
pub fn free_handle<T>(
    table: &mut [Option<T>],
    owner_of: impl Fn(&T) -> ProcessId,
    owner: ProcessId,
    most_for_one: usize,
) -> Result<usize> {
    for slot in &mut *table {
        slot.take_if(|open| !owner_of(open).is_alive());
    }
    let held = table.iter().flatten().filter(|open| owner_of(open) == owner).count();
    table.iter().position(Option::is_none).filter(|_| held < most_for_one).ok_or(Error::TooManyOpen)
}
