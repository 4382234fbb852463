//! Files on a FAT or exFAT card, as the files driver's backend.
//!
//! An open file is a path first, and a place on the card only as a cache. So it outlives a card that is pulled
//! and put back. Every change ends with the volume clean, so there is nothing to flush.

mod disk;
mod partition;
mod shortcut;
mod volume;

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use capsules_files::{Backend, Error, Files, Listed, Mode, Opened, free_handle};
use kernel::ProcessId;
use kernel::dma::DmaBuffer;
use kernel::hil::block::{BLOCK, BlockClient};

use self::disk::Disk;
use self::shortcut::{Known, Shortcut};
use self::volume::{Node, NodeId, Run, Volume, run_at};
use crate::Slot;

pub(crate) type Path = capsules_files::Path<String>;

/// Open files and folders, of all apps together.
pub const MAX_OPEN: usize = 24;
/// Runs kept for a file. With more, a read outside them walks the file's chain again.
const MAX_RUNS: usize = 128;
/// The piece of a write that is held in the kernel at one time.
const WRITE_PIECE: usize = 16 * 1024;

/// A path may say that it means the card, also where there is nothing else.
fn parse(path: &str, owner: ProcessId) -> Result<Path, Error> {
    Path::parse(path.strip_prefix("card:").unwrap_or(path), &owner.name())
}

struct Open {
    owner: ProcessId,
    path: Path,
    mode: Mode,
    volume: (u32, u64),
    /// The length to expect when the card comes back. Unknown once an app has written to the file.
    len: Option<u32>,
    node: Option<Node>,
    runs: Rc<[Run]>,
}

pub(crate) struct Card {
    disk: &'static Disk,
    volume: Result<Volume, Error>,
    open: [Option<Open>; MAX_OPEN],
}

impl Backend for Card {
    async fn mount(&mut self) -> Result<(), Error> {
        if !self.disk.is_attached() {
            self.open.iter_mut().flatten().for_each(Open::forget_place);
            self.volume = Err(Error::NoCard);
            self.volume = Box::pin(Volume::mount(self.disk)).await;
        }
        self.volume().map(drop)
    }

    async fn open(&mut self, owner: ProcessId, path: &str, mode: Mode) -> Result<Opened, Error> {
        let path = parse(path, owner)?;
        let node = match mode {
            Mode::Write => self.make(owner, &path, false).await?,
            Mode::Read | Mode::List => self.find(path.names()).await?,
        };
        self.add(owner, &path, mode, node)
    }

    async fn open_listed(&mut self, owner: ProcessId, folder: usize, position: u32) -> Result<Opened, Error> {
        let id = self.locate(owner, folder).await?.id;
        let entry = self.volume()?.entry(id, position).await?.ok_or(Error::NotFound)?;
        let path = self.handle(owner, folder)?.path.clone().join(&entry.name, &owner.name())?;
        self.add(owner, &path, if entry.node.is_folder { Mode::List } else { Mode::Read }, entry.node)
    }

    fn close(&mut self, owner: ProcessId, handle: usize) -> Result<(), Error> {
        self.handle(owner, handle)?;
        self.open[handle] = None;
        Ok(())
    }

    /// What a file manager hides is left out: names that start with a dot, and the system's folders.
    async fn list(
        &mut self,
        owner: ProcessId,
        folder: usize,
        mut position: u32,
        mut take: impl FnMut(Listed) -> bool,
    ) -> Result<Option<u32>, Error> {
        let id = self.locate(owner, folder).await?.id;
        while let Some(entry) = self.volume()?.entry(id, position).await? {
            let Node { len, is_folder, .. } = entry.node;
            let is_hidden = entry.name.starts_with('.') || entry.is_system && is_folder;
            if !is_hidden && !take(Listed { name: &entry.name, len, is_folder, position }) {
                return Ok(Some(position));
            }
            position = entry.next;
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
    ) -> Result<usize, Error> {
        let len = self.readable(owner, file, offset, len).await?;
        let mut done = 0;
        while done < len {
            let (place, part) = self.next_part(owner, file, offset, done..len).await?;
            done = part.end;
            self.copy(place, part, &mut take).await?;
        }
        Ok(len)
    }

    /// By DMA straight from the card where blocks line up with it.
    async fn read_into(
        &mut self,
        owner: ProcessId,
        file: usize,
        offset: u32,
        target: DmaBuffer,
    ) -> Result<usize, Error> {
        let len = self.readable(owner, file, offset, target.len()).await?;
        let mut target = Some(target);
        let mut done = 0;
        while done < len {
            let (place, mut part) = self.next_part(owner, file, offset, done..len).await?;
            if let Some(place) = place.filter(|&place| place as usize % 4 == done % 4) {
                let to_next_block = (place as usize).wrapping_neg() % BLOCK;
                if to_next_block == 0 && part.len() >= BLOCK {
                    done += self.disk.read_direct(place, &mut target, part).await?;
                    continue;
                }
                if to_next_block > 0 {
                    part.end = part.end.min(done + to_next_block);
                }
            }
            done = part.end;
            let target = target.as_mut().ok_or(Error::BadRequest)?;
            self.copy(place, part, &mut |at, piece| _ = target.write(at, piece)).await?;
        }
        Ok(len)
    }

    async fn write(
        &mut self,
        owner: ProcessId,
        file: usize,
        offset: u32,
        len: usize,
        fetch: impl FnMut(usize, &mut [u8]) -> Result<(), Error>,
    ) -> Result<u32, Error> {
        let node = self.locate(owner, file).await?;
        let open = self.handle(owner, file)?;
        if open.mode != Mode::Write {
            return Err(Error::Forbidden);
        }
        let end = u32::try_from(len).ok().and_then(|len| offset.checked_add(len)).ok_or(Error::Full)?;
        let path = open.path.clone();
        self.changing(node.id);
        self.start_change(owner);
        let written = self.write_pieces(&path, offset, len, fetch).await;
        self.finish_change(written).await.map(|()| if len == 0 { node.len } else { node.len.max(end) })
    }

    async fn make_folder(&mut self, owner: ProcessId, path: &str) -> Result<(), Error> {
        let node = self.make(owner, &parse(path, owner)?, true).await?;
        if node.is_folder { Ok(()) } else { Err(Error::NotFolder) }
    }

    async fn remove(&mut self, owner: ProcessId, path: &str) -> Result<(), Error> {
        let path = parse(path, owner)?;
        let (folders, name) = path.split().ok().filter(|_| path.is_own).ok_or(Error::Forbidden)?;
        let folder = self.find(folders).await?.id;
        let node = self.volume()?.find(folder, name).await?;
        self.changing(node.id);
        self.start_change(owner);
        let removed = self.volume()?.remove(folder, name, node.is_folder).await;
        self.finish_change(removed).await
    }
}

impl Card {
    pub fn new(files: &'static Files, slot: Slot) -> Self {
        let disk = &*Box::leak(Box::new(Disk::new(files, slot)));
        slot.device.set_client(disk);
        slot.alarm.set_alarm_client(disk);
        disk.medium_changed();
        Self { disk, volume: Err(Error::NoCard), open: [const { None }; MAX_OPEN] }
    }

    /// The path of an open folder, if it is in the app's own.
    pub fn own_folder(&mut self, owner: ProcessId, handle: usize) -> Option<&str> {
        let open = self.handle(owner, handle).ok()?;
        (open.mode == Mode::List && open.path.is_own).then(|| open.path.text())
    }

    fn volume(&mut self) -> Result<&mut Volume, Error> {
        self.volume.as_mut().map_err(|error| *error)
    }

    async fn write_pieces(
        &mut self,
        path: &Path,
        offset: u32,
        len: usize,
        mut fetch: impl FnMut(usize, &mut [u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (folders, name) = path.split()?;
        let folder = self.find(folders).await?.id;
        let mut piece = Vec::with_capacity(len.min(WRITE_PIECE));
        for done in (0..len).step_by(WRITE_PIECE) {
            piece.resize(WRITE_PIECE.min(len - done), 0);
            fetch(done, &mut piece)?;
            self.volume()?.write(folder, name, offset + done as u32, &piece).await?;
        }
        Ok(())
    }

    async fn find(&mut self, names: impl Iterator<Item = &str>) -> Result<Node, Error> {
        self.mount().await?;
        let volume = self.volume()?;
        let mut node = volume.root();
        for name in names {
            node = volume.find(node.id, name).await?;
        }
        Ok(node)
    }

    /// Finds `path`, and makes what is missing of it.
    async fn make(&mut self, owner: ProcessId, path: &Path, is_folder: bool) -> Result<Node, Error> {
        let (folders, last) = path.split().ok().filter(|_| path.is_own).ok_or(Error::Forbidden)?;
        self.mount().await?;
        let mut node = self.volume()?.root();
        for (name, is_folder) in folders.map(|name| (name, true)).chain([(last, is_folder)]) {
            node = match self.volume()?.find(node.id, name).await {
                Err(Error::NotFound) => {
                    self.start_change(owner);
                    let made = self.volume()?.create(node.id, name, is_folder).await;
                    self.finish_change(made).await?
                }
                found => found?,
            };
        }
        Ok(node)
    }

    fn changing(&mut self, id: NodeId) {
        for open in self.open.iter_mut().flatten().filter(|open| open.node.is_some_and(|node| node.id == id))
        {
            open.forget_place();
            open.len = None;
        }
    }

    fn start_change(&self, owner: ProcessId) {
        let known = self.open.iter().enumerate().filter_map(|(handle, open)| {
            let open = open.as_ref().filter(|open| open.owner == owner && open.mode == Mode::Read)?;
            Some(Known { handle, len: open.node?.len, runs: open.runs.clone() })
        });
        self.disk.shortcut.replace(Some(Shortcut::new(owner, known.collect())));
    }

    /// Leaves the volume clean, also after a change that failed for lack of room.
    async fn finish_change<T>(&mut self, result: Result<T, Error>) -> Result<T, Error> {
        let synced = async { self.volume()?.sync().await }.await;
        self.disk.shortcut.take();
        result.and_then(|value| synced.map(|()| value))
    }

    fn add(&mut self, owner: ProcessId, path: &Path, mode: Mode, node: Node) -> Result<Opened, Error> {
        match (mode == Mode::List, node.is_folder) {
            (true, false) => return Err(Error::NotFolder),
            (false, true) => return Err(Error::IsFolder),
            _ => {}
        }
        let volume = self.volume()?.identity;
        // No app may take them all.
        let handle = free_handle(&mut self.open, |open| open.owner, owner, MAX_OPEN * 2 / 3)?;
        let len = Some(node.len).filter(|_| mode == Mode::Read);
        // A copy has no spare capacity.
        let path = path.clone();
        self.open[handle] =
            Some(Open { owner, path, mode, volume, len, node: Some(node), runs: Rc::default() });
        Ok((handle, node.len))
    }

    fn handle(&mut self, owner: ProcessId, handle: usize) -> Result<&mut Open, Error> {
        self.open
            .get_mut(handle)
            .and_then(Option::as_mut)
            .filter(|open| open.owner == owner)
            .ok_or(Error::BadRequest)
    }

    /// Finds an open file on the card, anew if the card or the file has changed.
    async fn locate(&mut self, owner: ProcessId, handle: usize) -> Result<Node, Error> {
        self.mount().await?;
        let volume = self.volume()?.identity;
        let open = self.handle(owner, handle)?;
        if let Some(node) = open.node {
            return Ok(node);
        }
        if open.volume != volume {
            return Err(Error::OtherCard);
        }
        let path = open.path.clone();
        let node = self.find(path.names()).await?;
        let open = self.handle(owner, handle)?;
        if open.len.is_some_and(|len| len != node.len) || node.is_folder != (open.mode == Mode::List) {
            return Err(Error::OtherCard);
        }
        Ok(*open.node.insert(node))
    }

    /// How many of `len` bytes at `offset` the file has.
    async fn readable(
        &mut self,
        owner: ProcessId,
        file: usize,
        offset: u32,
        len: usize,
    ) -> Result<usize, Error> {
        let node = self.locate(owner, file).await?;
        if node.is_folder {
            Err(Error::IsFolder)
        } else {
            Ok(len.min(node.len.saturating_sub(offset) as usize))
        }
    }

    /// Narrows `wanted`, a part of a read at `offset`, to what lies in one piece, and tells where that is.
    async fn next_part(
        &mut self,
        owner: ProcessId,
        file: usize,
        offset: u32,
        wanted: Range<usize>,
    ) -> Result<(Option<u64>, Range<usize>), Error> {
        let offset = offset + wanted.start as u32;
        let open = self.handle(owner, file)?;
        if run_at(&open.runs, offset).is_none() {
            let id = open.node.ok_or(Error::NoCard)?.id;
            // Most files fit the table whole, wherever the first read is.
            let from = if open.runs.is_empty() { 0 } else { offset };
            for from in [from, offset] {
                let runs = self.volume()?.runs(id, from, MAX_RUNS).await?;
                let open = self.handle(owner, file)?;
                open.runs = runs;
                if run_at(&open.runs, offset).is_some() {
                    break;
                }
            }
        }
        let (place, left) = run_at(&self.handle(owner, file)?.runs, offset).ok_or(Error::Damaged)?;
        Ok((place, wanted.start..wanted.start + wanted.len().min(left)))
    }

    async fn copy(
        &self,
        place: Option<u64>,
        part: Range<usize>,
        take: &mut dyn FnMut(usize, &[u8]),
    ) -> Result<(), Error> {
        match place {
            Some(place) => self.disk.read(place, part.len(), |at, piece| take(part.start + at, piece)).await,
            None => {
                part.clone().step_by(BLOCK).for_each(|at| take(at, &[0; BLOCK][..BLOCK.min(part.end - at)]));
                Ok(())
            }
        }
    }
}

impl Open {
    fn forget_place(&mut self) {
        self.node = None;
        self.runs = Rc::default();
    }
}
