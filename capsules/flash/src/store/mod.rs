//! Apps' files in flash. `docs/flash.md` has the format.
//!
//! Nothing is changed in place. A write puts its blocks into fresh sectors, and then a new *head* into the label of
//! the last: the file's path, length and sectors. So a power cut leaves the file as it was, or as it was to be.
//!
//! Data is kept inverted, so that zeros need no programming.

mod label;
mod sectors;

use core::ops::Range;

use bytemuck::{Zeroable, bytes_of, bytes_of_mut};
use kernel::task::until;

pub use self::label::MAX_PATH;
use self::label::{HOLE, Kind, Label, MAX_BLOCKS, NUMBERS};
use self::sectors::{Sectors, Use};
use crate::nor::{Nor, PAGE, SECTOR};
use crate::{Error, Result};

/// The data in one sector.
const BLOCK: usize = SECTOR - PAGE;
pub const MAX_FILE: usize = MAX_BLOCKS * BLOCK;
/// Sectors that no file may grow into, so that a full store can still be overwritten.
const RESERVE: usize = 16;
/// Sectors that are tried for one block.
const TRIES: u8 = 3;

/// What a mount found.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Content {
    Blank,
    /// Some other system's.
    Foreign,
    Ours,
    OtherVersion,
}

pub struct Store {
    sectors: Sectors,
    /// The head that was read last.
    head: Label,
    sequence: u32,
    /// `None` until a mount, and after a failure.
    content: Option<Content>,
}

impl Store {
    pub fn new(nor: Nor, addresses: Range<u32>) -> Self {
        Self { sectors: Sectors::new(nor, addresses), head: Label::zeroed(), sequence: 0, content: None }
    }

    pub fn nor(&mut self) -> &mut Nor {
        &mut self.sectors.nor
    }

    /// Reads the labels, unless that is done. The other methods need this first.
    pub async fn mount(&mut self) -> Result<Content> {
        if self.content.is_none() {
            let content = self.survey().await?;
            if content == Content::Ours {
                self.find_data().await?;
            }
            self.content = Some(content);
        }
        self.content.filter(|&content| content != Content::OtherVersion).ok_or(Error::FlashVersion)
    }

    async fn survey(&mut self) -> Result<Content> {
        self.nor().finish_erase().await?;
        self.sectors.uses.fill(Use::NONE);
        let mut content = Content::Blank;
        for sector in 0..self.sectors.count {
            self.read_label(sector).await?;
            let (found, usage) = match self.head.kind() {
                Kind::Blank => (Content::Blank, Use::DIRTY),
                Kind::Unmarked => (Content::Foreign, Use::DIRTY),
                Kind::OtherVersion => (Content::OtherVersion, Use::NONE),
                Kind::Erased => (Content::Ours, Use::ERASED),
                Kind::Taken => (Content::Ours, Use::DIRTY),
                Kind::Head => (Content::Ours, self.weigh_head(sector).await?),
            };
            self.sectors.uses[sector] = usage;
            if found > content {
                content = found;
            }
        }
        Ok(content)
    }

    /// Of two heads with one path, the later counts.
    async fn weigh_head(&mut self, sector: usize) -> Result<Use> {
        let (usage, sequence) = (Use::head(self.head.path()), self.head.sequence);
        if sequence >= self.sequence {
            (self.sequence, self.sectors.latest) = (sequence, sector);
        }
        for other in 0..sector {
            if self.sectors.uses[other] == usage {
                let address = self.sectors.address(other, 0);
                let rival: &Label = bytemuck::from_bytes(self.sectors.nor.read(address, PAGE).await?);
                if rival.path().eq_ignore_ascii_case(self.head.path()) {
                    if rival.sequence > sequence {
                        return Ok(Use::OUTDATED);
                    }
                    self.sectors.uses[other] = Use::OUTDATED;
                }
            }
        }
        Ok(usage)
    }

    /// Ends the outdated heads, and then follows the others to their sectors.
    async fn find_data(&mut self) -> Result<()> {
        while let Some(sector) = self.sectors.uses.iter().position(|&usage| usage == Use::OUTDATED) {
            self.sectors.settle().await?;
            // A flash that cannot be written can still be read.
            _ = self.sectors.zero(sector, NUMBERS).await;
            self.sectors.uses[sector] = Use::DIRTY;
        }
        let mut from = 0;
        while let Some(own) = self.next_head(from).await? {
            let (uses, others) = (&mut self.sectors.uses, || self.head.sectors().filter(|&at| at != own));
            if self.head.len as usize <= MAX_FILE && others().all(|at| uses.get(at) == Some(&Use::DIRTY)) {
                others().for_each(|at| uses[at] = Use::DATA);
            } else {
                uses[own] = Use::DIRTY;
            }
            from = own + 1;
        }
        Ok(())
    }

    /// The path and the length of the file that was found last.
    pub fn found(&self) -> (&str, u32) {
        (self.head.path(), self.head.len)
    }

    /// Finds the first file whose head is in sector `from` or later, and returns that sector.
    pub async fn next_head(&mut self, from: usize) -> Result<Option<usize>> {
        let Some(sector) = (from..self.sectors.count).find(|&sector| self.sectors.uses[sector].is_head())
        else {
            return Ok(None);
        };
        self.read_head(sector).await.map(|()| Some(sector))
    }

    /// Returns the sector of the file's head. A file that is not there reads as an empty one.
    pub async fn find(&mut self, path: &str) -> Result<Option<usize>> {
        let usage = Use::head(path);
        for sector in 0..self.sectors.count {
            if self.sectors.uses[sector] == usage {
                self.read_head(sector).await?;
                if self.head.path().eq_ignore_ascii_case(path) {
                    return Ok(Some(sector));
                }
            }
        }
        self.head.begin(path);
        Ok(None)
    }

    /// The first of `len` bytes at `offset` of the file that was found last, which must have them.
    pub async fn read(&mut self, offset: usize, len: usize) -> Result<&[u8]> {
        let len = len.min(BLOCK - offset % BLOCK).min(self.nor().buffer().len());
        match self.head.blocks[offset / BLOCK] {
            HOLE => self.nor().buffer()[..len].fill(0),
            sector => {
                let address = self.sectors.address(sector.into(), PAGE + offset % BLOCK);
                invert(self.nor().read(address, len).await?);
            }
        }
        Ok(&self.nor().buffer()[..len])
    }

    /// Gives a part of the file the bytes that `fetch` copies out, all of them or none. Returns the file's length.
    pub async fn write(
        &mut self,
        path: &str,
        part: Range<usize>,
        fetch: &mut impl FnMut(usize, &mut [u8]) -> Result<()>,
    ) -> Result<u32> {
        let old_head = self.find(path).await?;
        if part.is_empty() {
            return Ok(self.head.len);
        }
        let blocks = part.start / BLOCK..part.end.div_ceil(BLOCK);
        self.check_room(blocks.clone())?;
        self.content = None;
        self.sectors.settle().await?;
        for block in blocks {
            self.replace_block(block, &part, fetch).await?;
        }

        self.sequence = self.sequence.saturating_add(1);
        self.head.len = self.head.len.max(part.end as u32);
        self.head.seal(self.sequence);
        self.sectors.nor.buffer()[..PAGE].copy_from_slice(bytes_of(&self.head));
        self.sectors.nor.program(self.sectors.address(self.sectors.latest, 0), PAGE).await?;
        self.sectors.uses[self.sectors.latest] = Use::head(path);
        self.end_head(old_head).await.map(|()| self.head.len)
    }

    pub async fn remove(&mut self, path: &str) -> Result<()> {
        let head = self.find(path).await?.ok_or(Error::NotFound)?;
        self.content = None;
        self.sectors.settle().await?;
        self.head.sectors().for_each(|sector| self.sectors.uses[sector] = Use::REPLACED);
        self.end_head(Some(head)).await
    }

    /// Keeps erased sectors at hand until it `is_wanted`. A store that has never been written is left alone.
    pub async fn idle(&mut self, is_wanted: impl Fn() -> bool) {
        if self.content == Some(Content::Ours) {
            // The next write meets the same trouble, and reports it.
            _ = self.sectors.restock(&is_wanted).await;
        }
        until(|| is_wanted().then_some(())).await;
    }

    fn check_room(&self, blocks: Range<usize>) -> Result<()> {
        let blocks = self.head.blocks.get(blocks).ok_or(Error::FlashFull)?;
        let growth = blocks.iter().filter(|&&sector| sector == HOLE).count();
        let needed = blocks.len().max(if growth > 0 { growth + RESERVE } else { 0 });
        // Failed sectors count, so that a failing flash is not called full.
        let held = self.sectors.uses.iter().filter(|&&usage| usage == Use::DATA || usage.is_head()).count();
        if held + needed <= self.sectors.count { Ok(()) } else { Err(Error::FlashFull) }
    }

    async fn replace_block(
        &mut self,
        block: usize,
        part: &Range<usize>,
        fetch: &mut impl FnMut(usize, &mut [u8]) -> Result<()>,
    ) -> Result<()> {
        for _ in 0..TRIES {
            match self.copy_block(block, part, fetch).await {
                Err(Error::FlashFailed) => continue,
                copied => copied?,
            }
            let old = core::mem::replace(&mut self.head.blocks[block], self.sectors.latest as u16);
            if old != HOLE {
                self.sectors.uses[usize::from(old)] = Use::REPLACED;
            }
            return Ok(());
        }
        Err(Error::FlashFailed)
    }

    /// Fills a fresh sector with the block as it is to be.
    async fn copy_block(
        &mut self,
        block: usize,
        part: &Range<usize>,
        fetch: &mut impl FnMut(usize, &mut [u8]) -> Result<()>,
    ) -> Result<()> {
        self.sectors.take().await?;
        for page in 0..BLOCK / PAGE {
            let start = block * BLOCK + page * PAGE;
            self.read(start, PAGE).await?;
            let bytes = &mut self.sectors.nor.buffer()[..PAGE];
            let new = part.start.max(start)..part.end.min(start + PAGE);
            if !new.is_empty() {
                fetch(new.start - part.start, &mut bytes[new.start - start..new.end - start])?;
            }
            if bytes.iter().any(|&byte| byte != 0) {
                invert(bytes);
                self.sectors
                    .nor
                    .program(self.sectors.address(self.sectors.latest, (page + 1) * PAGE), PAGE)
                    .await?;
            }
        }
        Ok(())
    }

    /// The last step of a change, which frees the sectors that it has replaced.
    async fn end_head(&mut self, head: Option<usize>) -> Result<()> {
        if let Some(sector) = head {
            self.sectors.zero(sector, NUMBERS).await?;
            if self.sectors.uses[sector].is_head() {
                self.sectors.uses[sector] = Use::DATA;
            }
        }
        self.sectors
            .uses
            .iter_mut()
            .filter(|usage| **usage == Use::REPLACED)
            .for_each(|usage| *usage = Use::DIRTY);
        self.content = Some(Content::Ours);
        Ok(())
    }

    /// What the mount checked must still hold, since the head's numbers are about to be trusted.
    async fn read_head(&mut self, sector: usize) -> Result<()> {
        self.read_label(sector).await?;
        if self.head.kind() != Kind::Head {
            self.content = None;
            return Err(Error::FlashFailed);
        }
        Ok(())
    }

    async fn read_label(&mut self, sector: usize) -> Result<()> {
        let address = self.sectors.address(sector, 0);
        bytes_of_mut(&mut self.head).copy_from_slice(self.sectors.nor.read(address, PAGE).await?);
        Ok(())
    }
}

fn invert(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = !*byte);
}
