//! The header of the Tock Binary Format, version 2.

use crate::loader::LoadError;

/// The longest name of an app, in bytes.
pub const MAX_NAME: usize = 32;

/// The types of the header's entries.
pub mod entry {
    pub const MAIN: u16 = 1;
    pub const WRITEABLE_FLASH_REGIONS: u16 = 2;
    pub const PACKAGE_NAME: u16 = 3;
    pub const FIXED_ADDRESSES: u16 = 5;
    pub const KERNEL_VERSION: u16 = 8;
    pub const PROGRAM: u16 = 9;
    /// Hellcat's own, which Tock's tools skip: how much RAM the app would take if it were free.
    pub const WANTED_RAM: u16 = 0x8001;
}

const VERSION: u16 = 2;
const BASE_LEN: usize = 16;
const CHECKSUM_WORD: usize = 3;
const ENABLED: u32 = 1;
const NOT_FIXED: u32 = u32::MAX;
const KERNEL_MAJOR: u32 = 2;
const NEWEST_KERNEL_MINOR: u32 = 3;

/// A header whose checksum is right. Its content is still untrusted.
#[derive(Clone, Copy)]
pub struct Header<'a>(&'a [u8]);

/// What a header says about its app. Offsets count from the start of the header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    pub entry: usize,
    /// Where the app's own bytes start.
    pub binary_start: usize,
    /// Where the footers start.
    pub binary_end: usize,
    pub minimum_ram: usize,
    pub wanted_ram: usize,
    /// The address that `binary_start` must have.
    pub fixed_code: Option<usize>,
    pub fixed_ram: Option<usize>,
}

impl<'a> Header<'a> {
    /// Reads the header at the front of `bytes`.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, LoadError> {
        let first = word(bytes, 0).filter(|&first| first as u16 == VERSION).ok_or(LoadError::NotTbf)?;
        let len = (first >> 16) as usize;
        let header = Self(bytes.get(..len).ok_or(LoadError::Damaged)?);
        let sound = len >= BASE_LEN
            && len.is_multiple_of(4)
            && header.total_len() >= len
            && word(header.0, CHECKSUM_WORD) == Some(checksum(header.0));
        if sound { Ok(header) } else { Err(LoadError::Damaged) }
    }

    /// The length of the header, the app and the footers together.
    pub fn total_len(self) -> usize {
        word(self.0, 1).unwrap_or(0) as usize
    }

    /// Names are also folder names and console words, so they are ASCII letters, digits, `-` and `_`.
    pub fn name(self) -> Result<&'a str, LoadError> {
        let plain = |name: &&str| {
            (1..=MAX_NAME).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        let name = self.entry(entry::PACKAGE_NAME).and_then(|name| str::from_utf8(name).ok());
        name.filter(plain).ok_or(LoadError::BadName)
    }

    pub fn layout(self) -> Result<Layout, LoadError> {
        let program = self.entry(entry::PROGRAM).or(self.entry(entry::MAIN)).ok_or(LoadError::Damaged)?;
        let field = |index| word(program, index).map(|value| value as usize).ok_or(LoadError::Damaged);
        let after_header = |offset: usize| offset.saturating_add(self.0.len());
        let fixed =
            |index| self.word_of(entry::FIXED_ADDRESSES, index).filter(|&address| address != NOT_FIXED);
        let layout = Layout {
            entry: after_header(field(0)?),
            binary_start: after_header(field(1)?),
            binary_end: field(3).unwrap_or(self.total_len()),
            minimum_ram: field(2)?,
            wanted_ram: self.word_of(entry::WANTED_RAM, 0).unwrap_or(0) as usize,
            fixed_ram: fixed(0).map(|address| address as usize),
            fixed_code: fixed(1).map(|address| address as usize),
        };
        let too_new = |version: u32| version & 0xFFFF != KERNEL_MAJOR || version >> 16 > NEWEST_KERNEL_MINOR;
        if !(layout.binary_start..layout.binary_end).contains(&layout.entry)
            || layout.binary_end > self.total_len()
        {
            Err(LoadError::Damaged)
        } else if word(self.0, 2).unwrap_or(0) & ENABLED == 0 {
            Err(LoadError::Disabled)
        } else if self.word_of(entry::KERNEL_VERSION, 0).is_some_and(too_new) {
            Err(LoadError::KernelVersion)
        } else {
            Ok(layout)
        }
    }

    /// The offset and the length of each.
    pub(crate) fn writeable_flash_regions(self) -> impl Iterator<Item = (usize, usize)> {
        let regions = self.entry(entry::WRITEABLE_FLASH_REGIONS).unwrap_or_default().chunks_exact(8);
        regions.filter_map(|region| Some((word(region, 0)? as usize, word(region, 1)? as usize)))
    }

    fn word_of(self, kind: u16, index: usize) -> Option<u32> {
        word(self.entry(kind)?, index)
    }

    fn entry(self, kind: u16) -> Option<&'a [u8]> {
        let mut rest = &self.0[BASE_LEN..];
        loop {
            let head = word(rest, 0)?;
            let len = (head >> 16) as usize;
            if head as u16 == kind {
                return rest.get(4..4 + len);
            }
            rest = rest.get(4 + len.next_multiple_of(4)..)?;
        }
    }
}

/// The room that [`write_header`] needs. An app's own bytes start at this offset.
pub const HEADER_ROOM: usize = 128;

/// Makes the header of a position-independent app of `total_len` bytes, whose entry point is at offset `entry`.
///
/// # Panics
/// If the name is longer than [`MAX_NAME`].
pub fn write_header(
    name: &str,
    total_len: u32,
    entry: u32,
    minimum_ram: u32,
    wanted_ram: u32,
) -> [u8; HEADER_ROOM] {
    let layout = Layout {
        entry: entry as usize,
        binary_start: HEADER_ROOM,
        binary_end: total_len as usize,
        minimum_ram: minimum_ram as usize,
        wanted_ram: wanted_ram as usize,
        ..Layout::default()
    };
    header_for(name, &layout)
}

/// Makes the header of an app that starts at [`HEADER_ROOM`] and has no footers.
///
/// # Panics
/// If the name is longer than [`MAX_NAME`].
pub fn header_for(name: &str, layout: &Layout) -> [u8; HEADER_ROOM] {
    assert!(name.len() <= MAX_NAME);
    let head = |kind: u16, len: usize| u32::from(kind) | (len as u32) << 16;
    let addresses = layout.fixed_ram.zip(layout.fixed_code);
    let fixed = addresses.map(|(ram, code)| [head(entry::FIXED_ADDRESSES, 8), ram as u32, code as u32]);
    let fixed = fixed.as_slice().as_flattened();
    // The base, five entries' heads, and their ten words.
    let len = BASE_LEN + 5 * 4 + 10 * 4 + size_of_val(fixed) + name.len().next_multiple_of(4);
    let [entry, padding, total_len, minimum_ram, wanted_ram] =
        [layout.entry - len, HEADER_ROOM - len, layout.binary_end, layout.minimum_ram, layout.wanted_ram]
            .map(|value| value as u32);
    let words = [
        &[head(VERSION, len), total_len, ENABLED, 0][..],
        &[head(entry::MAIN, 12), entry, padding, minimum_ram],
        &[head(entry::PROGRAM, 20), entry, padding, minimum_ram, total_len, 0],
        &[head(entry::KERNEL_VERSION, 4), KERNEL_MAJOR],
        &[head(entry::WANTED_RAM, 4), wanted_ram],
        fixed,
        &[head(entry::PACKAGE_NAME, name.len())],
    ];
    let mut header = [0; HEADER_ROOM];
    let bytes = words.into_iter().flatten().flat_map(|word| word.to_le_bytes()).chain(name.bytes());
    header.iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte);
    let sum = checksum(&header);
    header[4 * CHECKSUM_WORD..][..4].copy_from_slice(&sum.to_le_bytes());
    header
}

fn checksum(header: &[u8]) -> u32 {
    (0..header.len() / 4)
        .filter(|&index| index != CHECKSUM_WORD)
        .filter_map(|index| word(header, index))
        .fold(0, |sum, word| sum ^ word)
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    bytes.as_chunks().0.get(index).copied().map(u32::from_le_bytes)
}
