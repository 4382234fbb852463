//! The first page of each sector of the store. Its fields are programmed in order, at different times.

use core::mem::offset_of;
use core::ops::Range;

use bytemuck::{Pod, Zeroable, bytes_of};

use crate::CRC;
use crate::nor::PAGE;

/// Bytes in a path, from the root.
pub const MAX_PATH: usize = 76;
pub const MAX_BLOCKS: usize = 80;
/// In place of a sector, for a block that was never written.
pub const HOLE: u16 = u16::MAX;

const VERSION: u8 = 1;
/// A torn write cannot turn one version and its complement into another.
pub const MARK: [u8; 6] = [b'H', b'C', b'F', b'S', VERSION, !VERSION];

pub const TAKEN: Range<usize> = offset_of!(Label, taken)..offset_of!(Label, checksum);
/// Zeros here end a head.
pub const NUMBERS: Range<usize> = offset_of!(Label, checksum)..offset_of!(Label, path);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Label {
    /// Says that an erase ran to its end.
    mark: [u8; 6],
    /// Zeroed before any data goes in.
    taken: u16,
    /// From here on, only in a file's head. It covers the rest of the page.
    checksum: u32,
    pub sequence: u32,
    pub len: u32,
    /// Padded with zeros.
    path: [u8; MAX_PATH],
    /// The sector of each of the file's blocks.
    pub blocks: [u16; MAX_BLOCKS],
}

const _: () = assert!(size_of::<Label>() == PAGE);

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Blank,
    /// Not ours, or torn.
    Unmarked,
    OtherVersion,
    Erased,
    Taken,
    Head,
}

impl Label {
    /// Becomes the head of an empty file.
    pub fn begin(&mut self, path: &str) {
        (self.mark, self.taken, self.len) = (MARK, 0, 0);
        self.path.fill(0);
        self.path[..path.len()].copy_from_slice(path.as_bytes());
        self.blocks.fill(HOLE);
    }

    pub fn seal(&mut self, sequence: u32) {
        self.sequence = sequence;
        self.checksum = self.right_checksum();
    }

    pub fn kind(&self) -> Kind {
        let is_blank_from = |start: usize| bytes_of(self)[start..].iter().all(|&byte| byte == 0xFF);
        match self.mark {
            MARK if is_blank_from(MARK.len()) => Kind::Erased,
            MARK if self.len > 0 && self.checksum == self.right_checksum() => Kind::Head,
            MARK => Kind::Taken,
            [.., version, complement] if self.mark[..4] == MARK[..4] && version == !complement => {
                Kind::OtherVersion
            }
            _ if is_blank_from(0) => Kind::Blank,
            _ => Kind::Unmarked,
        }
    }

    pub fn path(&self) -> &str {
        crate::padded_text(&self.path)
    }

    pub fn sectors(&self) -> impl Iterator<Item = usize> {
        self.blocks.iter().filter(|&&sector| sector != HOLE).map(|&sector| sector.into())
    }

    fn right_checksum(&self) -> u32 {
        CRC.checksum(&bytes_of(self)[offset_of!(Self, sequence)..])
    }
}
