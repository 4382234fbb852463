//! The game in the flash: a pack behind a label that gives the kernel its name and length.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use pack::Pack;

use super::{FLASH_LEN, SECTOR};
use crate::card::name_of;
use crate::pack::{Contents, checked, is_compressed};

/// Where the label's sector is. The pack follows it.
pub const LABEL: usize = 0x48_0000;
/// Where the kernel keeps saves and settings.
pub const STORE: Range<usize> = 0xE8_0000..FLASH_LEN;
const ROOM: usize = STORE.start - LABEL - SECTOR;

const MAGIC: &[u8; 8] = b"HCFLFILE";
const VERSION: u32 = 1;
const NAME_BYTES: usize = 48;
const ENDING: &str = ".pack";

pub struct Game {
    /// What the board calls the pack.
    pub name: String,
    pack: Vec<u8>,
}

/// The pack that this flash has a label for.
pub fn installed(flash: &[u8]) -> Option<&[u8]> {
    let length = flash[LABEL..].strip_prefix(MAGIC)?.strip_prefix(&VERSION.to_le_bytes())?.first_chunk()?;
    flash[LABEL + SECTOR..STORE.start].get(..u32::from_le_bytes(*length) as usize)
}

/// Whether this file is a pack that the flash has room for.
pub fn fits(file: &Path) -> bool {
    is_compressed(file) && file.metadata().is_ok_and(|file| file.len() <= ROOM as u64)
}

/// What the board calls the pack whose first file this is.
pub fn name_for(file: &Path) -> Result<String> {
    let name = name_of(file)?;
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    Ok(format!("{}{ENDING}", &stem[..stem.floor_char_boundary(NAME_BYTES - ENDING.len())]))
}

impl Game {
    /// One pack as it is, or any files packed. That takes a while, so `earlier` is used if it holds just these.
    pub fn of(files: &[PathBuf], earlier: Option<&[u8]>) -> Result<Self> {
        let pack = match files {
            [file] if is_compressed(file) => checked(file)?,
            _ => {
                let contents = Contents::read(files)?;
                let holds_them =
                    |pack: &&[u8]| Pack::open(pack.to_vec(), || {}).is_ok_and(|it| contents.are_in(it));
                earlier.filter(holds_them).map_or_else(|| contents.compress(), |pack| Ok(pack.into()))?
            }
        };
        ensure!(
            pack.len() <= ROOM,
            "{} is {} KiB too large for the flash: its pack has {} KiB, and there is room for {} KiB",
            files[0].display(),
            (pack.len() - ROOM).div_ceil(1024),
            pack.len().div_ceil(1024),
            ROOM / 1024
        );
        Ok(Self { name: name_for(&files[0])?, pack })
    }

    /// What belongs at [`LABEL`].
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes =
            [&MAGIC[..], &VERSION.to_le_bytes(), &(self.pack.len() as u32).to_le_bytes()].concat();
        bytes.extend(self.name.bytes().chain(std::iter::repeat(0)).take(NAME_BYTES));
        bytes.resize(SECTOR, 0xFF);
        bytes.extend(&self.pack);
        bytes
    }
}
