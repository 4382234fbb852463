//! The store as the files driver's backend.
//!
//! It keeps paths, not folders: in an app's own folder, whatever is not a file can be listed as a folder. A file is
//! there from its first write.

use core::ops::Range;

use capsules_files::{Backend, Listed, Mode, Opened, free_handle};
use kernel::ProcessId;

use crate::nor::Nor;
use crate::store::{Content, MAX_PATH, Store};
use crate::{Error, Result};

type Text = heapless::String<MAX_PATH, u8>;
type Path = capsules_files::Path<Text>;

struct Open {
    owner: ProcessId,
    path: Path,
    mode: Mode,
}

/// `OPEN` files and folders can be open at once.
pub struct FlashFiles<const OPEN: usize> {
    store: Store,
    open: [Option<Open>; OPEN],
    /// Whether the part answers, once it has been asked.
    started: Option<Result<()>>,
}

impl<const OPEN: usize> FlashFiles<OPEN> {
    /// The store takes the whole sectors at these `addresses`, up to 384, whatever they hold.
    pub fn new(nor: Nor, addresses: Range<u32>) -> Self {
        Self { store: Store::new(nor, addresses), open: [const { None }; OPEN], started: None }
    }

    /// The part, for reads outside the store.
    pub async fn nor(&mut self) -> Result<&mut Nor> {
        if self.started.is_none() {
            self.started = Some(self.store.nor().start().await);
        }
        self.started.transpose().map(|_| self.store.nor())
    }

    /// Mounts the store if need be.
    pub async fn content(&mut self) -> Result<Content> {
        self.nor().await?;
        self.store.mount().await
    }

    /// The path of an open folder.
    pub fn folder(&self, owner: ProcessId, handle: usize) -> Result<&str> {
        let open = opened(&self.open, owner, handle)?;
        if open.mode == Mode::List { Ok(open.path.text()) } else { Err(Error::NotFolder) }
    }

    /// Enters a path into the table. It leaves again unless `check` is passed.
    fn add(&mut self, owner: ProcessId, path: Path, mode: Mode) -> Result<usize> {
        // No app may take them all, where there are enough to share.
        let handle = free_handle(&mut self.open, |open| open.owner, owner, OPEN - OPEN / 4)?;
        self.open[handle] = Some(Open { owner, path, mode });
        Ok(handle)
    }

    /// Keeps a new handle if its path leads to what its mode needs.
    async fn check(&mut self, owner: ProcessId, handle: usize) -> Result<Opened> {
        let found = self.find(owner, handle).await;
        let Open { mode, path, .. } = opened(&self.open, owner, handle)?;
        let checked = found.and_then(|len| match (mode, len) {
            (Mode::List, Some(_)) => Err(Error::NotFolder),
            (Mode::Write, _) if !path.is_own => Err(Error::Forbidden),
            (Mode::Write, _) if path.names().count() == 2 => Err(Error::IsFolder),
            (Mode::List, None) if !path.is_own && !path.text().is_empty() => Err(Error::NotFound),
            (Mode::Read, None) => Err(Error::NotFound),
            _ => Ok((handle, len.unwrap_or(0))),
        });
        checked.inspect_err(|_| self.open[handle] = None)
    }

    /// The length of an open file, if it is there.
    async fn find(&mut self, owner: ProcessId, handle: usize) -> Result<Option<u32>> {
        self.content().await?;
        let path = &opened(&self.open, owner, handle)?.path;
        Ok(self.store.find(path.text()).await?.map(|_| self.store.found().1))
    }

    /// Finds the folder's first entry from sector `from` on, and returns its sector. A folder in it is listed
    /// with its first file.
    async fn next_entry(
        &mut self,
        owner: ProcessId,
        folder: usize,
        mut from: usize,
    ) -> Result<Option<usize>> {
        self.content().await?;
        let open = opened(&self.open, owner, folder)?;
        if open.mode != Mode::List {
            return Err(Error::NotFolder);
        }
        while let Some(sector) = self.store.next_head(from).await?.filter(|_| open.path.is_own) {
            from = sector + 1;
            let Some((name, is_folder)) = entry_of(open.path.text(), self.store.found().0) else { continue };
            if name.starts_with('.') {
                continue;
            } else if !is_folder {
                return Ok(Some(sector));
            }
            let (hash, mut first) = (crate::name_hash(name), 0);
            while let Some(other) = self.store.next_head(first).await? {
                let entry = entry_of(open.path.text(), self.store.found().0);
                first = other + 1;
                if entry.is_some_and(|(name, is_folder)| is_folder && crate::name_hash(name) == hash) {
                    break;
                }
            }
            if first == from {
                return Ok(Some(sector));
            }
        }
        Ok(None)
    }

    /// The entry that was found last.
    fn entry(&self, owner: ProcessId, folder: usize, sector: usize) -> Result<Listed<'_>> {
        let (path, len) = self.store.found();
        let (name, is_folder) = entry_of(self.folder(owner, folder)?, path).ok_or(Error::NotFound)?;
        Ok(Listed { name, len: if is_folder { 0 } else { len }, is_folder, position: sector as u32 })
    }
}

impl<const OPEN: usize> Backend for FlashFiles<OPEN> {
    async fn open(&mut self, owner: ProcessId, path: &str, mode: Mode) -> Result<Opened> {
        let handle = self.add(owner, Path::parse(path, &owner.name())?, mode)?;
        self.check(owner, handle).await
    }

    async fn open_listed(&mut self, owner: ProcessId, folder: usize, position: u32) -> Result<Opened> {
        let sector = self.next_entry(owner, folder, position as usize).await?.ok_or(Error::NotFound)?;
        let Listed { name, len, is_folder, .. } = self.entry(owner, folder, sector)?;
        let path = opened(&self.open, owner, folder)?.path.clone().join(name, &owner.name())?;
        self.add(owner, path, if is_folder { Mode::List } else { Mode::Read }).map(|handle| (handle, len))
    }

    fn close(&mut self, owner: ProcessId, handle: usize) -> Result<()> {
        opened(&self.open, owner, handle)?;
        self.open[handle] = None;
        Ok(())
    }

    async fn list(
        &mut self,
        owner: ProcessId,
        folder: usize,
        mut position: u32,
        mut take: impl FnMut(Listed) -> bool,
    ) -> Result<Option<u32>> {
        while let Some(sector) = self.next_entry(owner, folder, position as usize).await? {
            if !take(self.entry(owner, folder, sector)?) {
                return Ok(Some(position));
            }
            position = sector as u32 + 1;
        }
        Ok(None)
    }

    async fn read(
        &mut self,
        owner: ProcessId,
        file: usize,
        offset: u32,
        len: usize,
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<usize> {
        let file_len = match (self.find(owner, file).await?, opened(&self.open, owner, file)?.mode) {
            (_, Mode::List) => return Err(Error::IsFolder),
            (None, Mode::Read) => return Err(Error::NotFound),
            (found, _) => found.unwrap_or(0),
        };
        let (len, mut done) = (len.min(file_len.saturating_sub(offset) as usize), 0);
        while done < len {
            let piece = self.store.read(offset as usize + done, len - done).await?;
            take(done, piece);
            done += piece.len();
        }
        Ok(len)
    }

    async fn write(
        &mut self,
        owner: ProcessId,
        file: usize,
        offset: u32,
        len: usize,
        mut fetch: impl FnMut(usize, &mut [u8]) -> Result<()>,
    ) -> Result<u32> {
        self.content().await?;
        let open = opened(&self.open, owner, file)?;
        if open.mode != Mode::Write {
            return Err(Error::Forbidden);
        }
        let end = len.checked_add(offset as usize).ok_or(Error::FlashFull)?;
        self.store.write(open.path.text(), offset as usize..end, &mut fetch).await
    }

    async fn make_folder(&mut self, owner: ProcessId, path: &str) -> Result<()> {
        if !Path::parse(path, &owner.name())?.is_own {
            return Err(Error::Forbidden);
        }
        let (handle, _) = self.open(owner, path, Mode::List).await?;
        self.close(owner, handle)
    }

    async fn remove(&mut self, owner: ProcessId, path: &str) -> Result<()> {
        self.content().await?;
        let path = Path::parse(path, &owner.name())?;
        if !path.is_own {
            return Err(Error::Forbidden);
        }
        let (removed, mut from) = (self.store.remove(path.text()).await, 0);
        while removed == Err(Error::NotFound)
            && let Some(sector) = self.store.next_head(from).await?
        {
            if entry_of(path.text(), self.store.found().0).is_some() {
                return Err(Error::NotEmpty);
            }
            from = sector + 1;
        }
        removed
    }

    async fn idle(&mut self, is_wanted: impl Fn() -> bool) {
        self.store.idle(is_wanted).await;
    }
}

fn opened(table: &[Option<Open>], owner: ProcessId, handle: usize) -> Result<&Open> {
    table.get(handle).and_then(Option::as_ref).filter(|open| open.owner == owner).ok_or(Error::BadRequest)
}

/// The name in `folder` that leads to the file at `path`, and whether it is a folder's.
fn entry_of<'a>(folder: &str, path: &'a str) -> Option<(&'a str, bool)> {
    let (_, rest) =
        path.split_at_checked(folder.len()).filter(|(start, _)| start.eq_ignore_ascii_case(folder))?;
    let rest = rest.strip_prefix('/')?;
    Some(rest.split_once('/').map_or((rest, false), |(name, _)| (name, true)))
}
