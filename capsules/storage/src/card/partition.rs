//! Finds the volume on a card: behind an MBR, behind a GPT, or on the whole card.

use core::ops::Range;

use kernel::hil::block::BLOCK;

use super::Error;
use super::disk::{Disk, bytes};

const MBR_ENTRIES: u64 = 446;
const MBR_GUARDS_GPT: u8 = 0xEE;
const MBR_EFI_SYSTEM: u8 = 0xEF;
/// C12A7328-F81F-11D2-BA4B-00A0C93EC93B, as it lies on the card.
const GPT_EFI_SYSTEM: u128 = 0x3BC9_3EC9_A000_4BBA_11D2_F81F_C12A_7328;
const MOST_GPT_ENTRIES: u32 = 128;

/// In rising order of how likely it is to be what the user means.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// A Mac puts one first on a GPT card, and hides it.
    EfiSystem,
    /// Partitioning can leave the boot sector of an older volume behind.
    WholeCard,
    Partition,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Fat,
    ExFat,
    Ntfs,
}

pub(super) struct Found {
    pub format: Format,
    pub blocks: Range<u64>,
}

struct Search<'a> {
    disk: &'a Disk,
    card_blocks: u64,
    best: Option<((bool, bool, Place, u64), Found)>,
}

/// The largest FAT or exFAT volume, or failing that an NTFS one.
pub(super) async fn find(disk: &Disk, card_blocks: u64) -> Result<Found, Error> {
    let mut search = Search { disk, card_blocks, best: None };
    search.consider(Place::WholeCard, 0, card_blocks).await?;
    for index in 0..4 {
        let entry: [u8; 16] = disk.read_array(MBR_ENTRIES + 16 * index).await?;
        let (start, len) =
            (u32::from_le_bytes(field(&entry, 8)).into(), u32::from_le_bytes(field(&entry, 12)).into());
        match entry[4] {
            0 => {}
            MBR_GUARDS_GPT => search.consider_gpt().await?,
            MBR_EFI_SYSTEM => search.consider(Place::EfiSystem, start, len).await?,
            _ => search.consider(Place::Partition, start, len).await?,
        }
    }
    search.best.map(|(_, found)| found).ok_or(Error::Unformatted)
}

impl Search<'_> {
    async fn consider_gpt(&mut self) -> Result<(), Error> {
        let header: [u8; 88] = self.disk.read_array(bytes(1)).await?;
        let table = u64::from_le_bytes(field(&header, 72));
        let (count, entry_len) =
            (u32::from_le_bytes(field(&header, 80)), u32::from_le_bytes(field(&header, 84)));
        if !header.starts_with(b"EFI PART") || table >= self.card_blocks {
            return Ok(());
        }
        for index in 0..count.min(MOST_GPT_ENTRIES) {
            let entry: [u8; 48] =
                self.disk.read_array(bytes(table) + u64::from(index) * u64::from(entry_len)).await?;
            let (start, last) =
                (u64::from_le_bytes(field(&entry, 32)), u64::from_le_bytes(field(&entry, 40)));
            let len = last.saturating_add(1).saturating_sub(start);
            match u128::from_le_bytes(field(&entry, 0)) {
                0 => {}
                GPT_EFI_SYSTEM => self.consider(Place::EfiSystem, start, len).await?,
                _ => self.consider(Place::Partition, start, len).await?,
            }
        }
        Ok(())
    }

    async fn consider(&mut self, place: Place, start: u64, len: u64) -> Result<(), Error> {
        let len = len.min(self.card_blocks.saturating_sub(start));
        if len == 0 {
            return Ok(());
        }
        if let Some(format) = format_of(&self.disk.read_array(bytes(start)).await?) {
            let rank = (place != Place::EfiSystem, format != Format::Ntfs, place, len);
            if self.best.as_ref().is_none_or(|(best, _)| rank > *best) {
                self.best = Some((rank, Found { format, blocks: start..start + len }));
            }
        }
        Ok(())
    }
}

/// Tells a volume by the start of its boot sector.
fn format_of(boot: &[u8; 17]) -> Option<Format> {
    let sector_len = usize::from(u16::from_le_bytes(field(boot, 11)));
    let (sectors_per_cluster, fats) = (boot[13], boot[16]);
    match &boot[3..11] {
        b"EXFAT   " => Some(Format::ExFat),
        b"NTFS    " => Some(Format::Ntfs),
        _ => (sector_len >= BLOCK
            && sector_len.is_power_of_two()
            && sectors_per_cluster.is_power_of_two()
            && fats > 0)
            .then_some(Format::Fat),
    }
}

fn field<const N: usize>(record: &[u8], offset: usize) -> [u8; N] {
    core::array::from_fn(|index| record[offset + index])
}
