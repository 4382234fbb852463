//! The store's sectors: what each is used for, and a supply of erased ones, taken in a ring to spread the wear.

use core::ops::Range;

use super::label::{MARK, NUMBERS, TAKEN};
use crate::nor::{Nor, SECTOR};
use crate::{Error, Result, name_hash};

pub const MAX_SECTORS: usize = 384;
/// Kept erased, so that a write of 128 KiB waits for no erase.
const SUPPLY: usize = 36;
/// Between looks at an erase. Reads that come closer together leave it suspended.
const IDLE_PAUSE_US: u16 = 2000;
/// Half a second for each sector of the supply.
const MOST_PAUSES: usize = SUPPLY * 250;

#[derive(Clone, Copy, PartialEq)]
pub struct Use(u8);

impl Use {
    /// Outside the store, or it has failed.
    pub const NONE: Self = Self(0);
    pub const ERASED: Self = Self(1);
    /// Free once it is erased.
    pub const DIRTY: Self = Self(2);
    pub const DATA: Self = Self(3);
    /// Data that the write under way will make dirty.
    pub const REPLACED: Self = Self(4);
    /// A head that a power cut has left beside its successor.
    pub const OUTDATED: Self = Self(5);
    const FIRST_HEAD: u8 = 6;

    /// The other values are heads, by the hash of their paths, which spares most reads in a search.
    pub fn head(path: &str) -> Self {
        Self((name_hash(path) as u8).max(Self::FIRST_HEAD))
    }

    pub fn is_head(self) -> bool {
        self.0 >= Self::FIRST_HEAD
    }
}

pub struct Sectors {
    pub nor: Nor,
    pub uses: [Use; MAX_SECTORS],
    start: u32,
    pub count: usize,
    /// The one that was taken last.
    pub latest: usize,
    erasing: Option<u16>,
}

impl Sectors {
    pub fn new(nor: Nor, addresses: Range<u32>) -> Self {
        let count = (addresses.len() / SECTOR).min(MAX_SECTORS);
        Self { nor, uses: [Use::NONE; MAX_SECTORS], start: addresses.start, count, latest: 0, erasing: None }
    }

    pub fn address(&self, sector: usize, offset: usize) -> u32 {
        self.start + (sector * SECTOR + offset) as u32
    }

    fn count_of(&self, wanted: Use) -> usize {
        self.uses.iter().filter(|&&found| found == wanted).count()
    }

    /// Gives an empty sector for data. One that fails is passed over until the next mount.
    pub async fn take(&mut self) -> Result<usize> {
        loop {
            if let Some(sector) = self.next(Use::ERASED) {
                (self.latest, self.uses[sector]) = (sector, Use::DATA);
                self.zero(sector, TAKEN).await?;
                return Ok(sector);
            }
            let sector = self.next(Use::DIRTY).ok_or(Error::FlashFailed)?;
            self.start_erase(sector).await;
            self.settle().await?;
        }
    }

    pub async fn zero(&mut self, sector: usize, part: Range<usize>) -> Result<()> {
        self.nor.buffer()[..part.len()].fill(0);
        self.nor.program(self.address(sector, part.start), part.len()).await
    }

    /// Makes the flash ready to be programmed.
    pub async fn settle(&mut self) -> Result<()> {
        self.nor.finish_erase().await?;
        if let Some(sector) = self.erasing.take().map(usize::from) {
            self.nor.buffer()[..MARK.len()].copy_from_slice(&MARK);
            let marked = self.nor.program(self.address(sector, 0), MARK.len()).await;
            self.uses[sector] = if marked.is_ok() { Use::ERASED } else { Use::NONE };
        }
        self.nor.claim().await
    }

    /// Erases ahead, until there is a supply or the flash `is_wanted`.
    pub async fn restock(&mut self, is_wanted: &impl Fn() -> bool) -> Result<()> {
        for _ in 0..MOST_PAUSES {
            if self.count_of(Use::ERASED) >= SUPPLY || self.next(Use::DIRTY).is_none() {
                break;
            }
            self.nor.pause(IDLE_PAUSE_US, is_wanted).await;
            if is_wanted() {
                break;
            }
            if self.nor.is_erasing().await? {
                continue;
            }
            let was_erasing = self.erasing.is_some();
            self.settle().await?;
            if let Some(sector) = self.next(Use::DIRTY).filter(|_| !was_erasing) {
                self.start_erase(sector).await;
            }
        }
        Ok(())
    }

    /// A cut leaves an erase half done, so the label is wiped first: what remains must not pass for one.
    async fn start_erase(&mut self, sector: usize) {
        let is_wiped = self.zero(sector, 0..NUMBERS.end).await.is_ok();
        if is_wiped && self.nor.start_erase(self.address(sector, 0)).await.is_ok() {
            self.erasing = Some(sector as u16);
        } else {
            self.uses[sector] = Use::NONE;
        }
    }

    fn next(&self, wanted: Use) -> Option<usize> {
        (self.latest + 1..self.count).chain(0..=self.latest).find(|&sector| self.uses[sector] == wanted)
    }
}
