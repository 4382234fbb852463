//! A mounted FAT or exFAT volume. All use of `hadris-fat` is in here.
//!
//! No node stays pinned: an entry never moves, so its id holds until it is removed.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;
use core::ops::Range;
use core::task::{Context, Poll, ready};

use hadris_fat::async_::FatFs;
use hadris_fat::exfat::async_::ExFatFs;
use hadris_fs::{Attributes, DirCursor, ErrorKind, Extent, MountOptions, Name, OpenMode, SetAttr};
use hadris_storage::{BlockIndex, BlockSize};
use kernel::hil::block::BLOCK;

use super::Error;
use super::disk::{Disk, bytes};
use super::partition::{self, Format};

pub(super) use hadris_fs::NodeId;

/// A stretch of a file that lies in one piece.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub start: u32,
    pub len: u32,
    /// Its offset on the card. Without one it was never written, and reads as zeros.
    pub place: Option<core::num::NonZeroU64>,
}

/// Where a file's byte at `offset` is on the card, and how many follow it there, itself included.
pub(super) fn run_at(runs: &[Run], offset: u32) -> Option<(Option<u64>, usize)> {
    let run = runs[..runs.partition_point(|run| run.start <= offset)].last()?;
    let skip = Some(offset - run.start).filter(|&skip| skip < run.len)?;
    Some((run.place.map(|place| place.get() + u64::from(skip)), (run.len - skip) as usize))
}

/// A file or a folder.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Node {
    pub id: NodeId,
    pub is_folder: bool,
    /// Only the first 4 GiB of a file can be reached.
    pub len: u32,
}

impl Node {
    fn new(id: NodeId, metadata: &hadris_fs::Metadata) -> Self {
        Self {
            id,
            is_folder: metadata.file_type().is_dir(),
            len: metadata.len().try_into().unwrap_or(u32::MAX),
        }
    }
}

pub(super) struct Entry {
    pub name: String,
    pub node: Node,
    pub is_system: bool,
    /// Where the listing goes on.
    pub next: u32,
}

enum Driver {
    Fat(Box<FatFs<Partition>>),
    ExFat(Box<ExFatFs<Partition>>),
}

/// Runs the same code on either driver.
macro_rules! on_driver {
    ($volume:expr, $driver:ident => $body:expr) => {
        match &mut $volume.driver {
            Driver::Fat($driver) => $body,
            Driver::ExFat($driver) => $body,
        }
    };
}

pub(super) struct Volume {
    driver: Driver,
    offset: u64,
    /// The serial number and the size, which tell whether a card that comes back is the same.
    pub identity: (u32, u64),
}

impl Volume {
    pub async fn mount(disk: &'static Disk) -> Result<Self, Error> {
        let card_blocks = disk.attach().await?;
        let found = partition::find(disk, card_blocks).await?;
        let offset = bytes(found.blocks.start);
        let (device, options) =
            (Partition { disk, blocks: found.blocks }, MountOptions::new().with_node_limit(4));
        let refusal = |error: hadris_fs::MountError<_, _>| explain(error.into_error());
        let (serial, driver) = match found.format {
            Format::Ntfs => return Err(Error::Ntfs),
            Format::Fat => {
                let driver = Box::new(FatFs::mount(device, options).await.map_err(refusal)?);
                (driver.info().volume_serial().unwrap_or(0), Driver::Fat(driver))
            }
            Format::ExFat => {
                let driver = Box::new(ExFatFs::mount(device, options).await.map_err(refusal)?);
                (driver.volume_serial(), Driver::ExFat(driver))
            }
        };
        Ok(Self { driver, offset, identity: (serial, card_blocks) })
    }

    pub fn root(&mut self) -> Node {
        Node { id: on_driver!(self, driver => driver.root()), is_folder: true, len: 0 }
    }

    pub async fn find(&mut self, folder: NodeId, name: &str) -> Result<Node, Error> {
        let id = on_driver!(self, driver => driver.lookup(folder, Name::new(name)).await).map_err(explain)?;
        self.release(id).await
    }

    pub async fn create(&mut self, folder: NodeId, name: &str, is_folder: bool) -> Result<Node, Error> {
        let (name, attributes) = (Name::new(name), &SetAttr::new());
        let made = on_driver!(self, driver => match is_folder {
            true => driver.mkdir(folder, name, attributes).await,
            false => driver.create(folder, name, attributes).await,
        });
        self.release(made.map_err(explain)?).await
    }

    /// Describes a pinned node, and drops the pin.
    async fn release(&mut self, id: NodeId) -> Result<Node, Error> {
        let metadata = on_driver!(self, driver => driver.stat(id).await);
        on_driver!(self, driver => driver.forget(id, 1));
        Ok(Node::new(id, &metadata.map_err(explain)?))
    }

    pub async fn remove(&mut self, folder: NodeId, name: &str, is_folder: bool) -> Result<(), Error> {
        on_driver!(self, driver => match is_folder {
            true => driver.rmdir(folder, Name::new(name)).await,
            false => driver.unlink(folder, Name::new(name)).await,
        })
        .map_err(explain)
    }

    /// The folder's first entry at or after `position`.
    pub async fn entry(&mut self, folder: NodeId, position: u32) -> Result<Option<Entry>, Error> {
        let entry =
            on_driver!(self, driver => driver.readdir(folder, DirCursor::from_raw(position.into())).await)
                .map_err(explain)?;
        Ok(entry.map(|entry| Entry {
            name: String::from_utf8_lossy(entry.name().as_bytes()).into_owned(),
            node: Node::new(entry.node(), entry.metadata()),
            is_system: entry.metadata().attributes().contains(Attributes::SYSTEM),
            next: entry.next_cursor().into_raw() as u32,
        }))
    }

    /// At most `most` of the file's runs, from the one that holds `offset`.
    pub async fn runs(&mut self, file: NodeId, offset: u32, most: usize) -> Result<Rc<[Run]>, Error> {
        let mut extents = alloc::vec![Extent::new(0, 0); most];
        let count = on_driver!(self, driver => driver.extents(file, offset.into(), &mut extents).await)
            .map_err(explain)?;
        let run = |extent: &Extent| {
            let start = u32::try_from(extent.file_offset()).ok()?;
            let place = (self.offset + extent.offset()).try_into().ok().filter(|_| !extent.is_unwritten());
            Some(Run { start, len: extent.len().min((u32::MAX - start).into()) as u32, place })
        };
        Ok(extents[..count].iter().map_while(run).collect())
    }

    /// Writes all of `source` to the file `name`, which grows as needed.
    pub async fn write(
        &mut self,
        folder: NodeId,
        name: &str,
        offset: u32,
        source: &[u8],
    ) -> Result<(), Error> {
        on_driver!(self, driver => {
            let file = driver.lookup(folder, Name::new(name)).await.map_err(explain)?;
            let mut result = driver.open(file, OpenMode::Write).await;
            if result.is_ok() {
                let mut done = 0;
                while result.is_ok() && done < source.len() {
                    result = match driver.write(file, u64::from(offset) + done as u64, &source[done..]).await {
                        Ok(0) => Err(ErrorKind::NoSpace.into()),
                        written => written.map(|len| done += len),
                    };
                }
                result = result.and(driver.close(file).await);
            }
            driver.forget(file, 1);
            result.map_err(explain)
        })
    }

    /// Leaves the volume as a clean unmount would.
    pub async fn sync(&mut self) -> Result<(), Error> {
        on_driver!(self, driver => driver.sync().await).map_err(explain)
    }
}

fn explain(error: hadris_fs::Error<Error>) -> Error {
    error.device_error().copied().unwrap_or(match error.kind() {
        ErrorKind::NotFound => Error::NotFound,
        ErrorKind::NotADirectory => Error::NotFolder,
        ErrorKind::IsADirectory => Error::IsFolder,
        ErrorKind::DirectoryNotEmpty => Error::NotEmpty,
        ErrorKind::NoSpace | ErrorKind::FileTooLarge => Error::Full,
        ErrorKind::ReadOnly => Error::Forbidden,
        ErrorKind::NameTooLong => Error::BadName,
        _ => Error::Damaged,
    })
}

/// The part of the disk that a driver may touch.
struct Partition {
    disk: &'static Disk,
    blocks: Range<u64>,
}

type Polled = Poll<Result<(), hadris_fs::Error<Error>>>;

impl Partition {
    /// Calls `step` with the offset on the card and the bytes done so far, until all `len` are.
    fn transfer(
        &self,
        done: &mut usize,
        first: BlockIndex,
        len: usize,
        mut step: impl FnMut(u64, usize) -> Poll<Result<usize, Error>>,
    ) -> Polled {
        let start = self.blocks.start.saturating_add(first.get());
        if start.saturating_add(len.div_ceil(BLOCK) as u64) > self.blocks.end {
            return Poll::Ready(Err(ErrorKind::Corrupt.into()));
        }
        while *done < len {
            *done += ready!(step(bytes(start) + *done as u64, *done))
                .map_err(|error| hadris_fs::Error::device(error, "card"))?;
        }
        Poll::Ready(Ok(()))
    }
}

impl hadris_io::ErrorType for Partition {
    type Error = Error;
}

impl hadris_storage::async_::BlockDevice for Partition {
    /// Bytes done.
    type State = usize;

    fn block_size(&self) -> BlockSize {
        const { BlockSize::new(BLOCK as u32).unwrap() }
    }

    fn block_count(&self) -> u64 {
        self.blocks.end - self.blocks.start
    }

    fn writable(&self) -> bool {
        true
    }

    fn poll_read_blocks(
        &mut self,
        done: &mut usize,
        _: &mut Context,
        first: BlockIndex,
        target: &mut [u8],
    ) -> Polled {
        self.transfer(done, first, target.len(), |offset, done| {
            let target = &mut target[done..];
            self.disk.poll_read(offset, target.len(), |piece| target[..piece.len()].copy_from_slice(piece))
        })
    }

    fn poll_write_blocks(
        &mut self,
        done: &mut usize,
        _: &mut Context,
        first: BlockIndex,
        source: &[u8],
    ) -> Polled {
        self.transfer(done, first, source.len(), |offset, done| self.disk.poll_write(offset, &source[done..]))
    }

    /// The files task drops no transfer halfway.
    fn cancel(&mut self, _: &mut usize) {}
}
