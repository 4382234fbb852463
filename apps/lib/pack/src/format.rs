//! What a pack holds, in order: a header, its files, their blocks, and the blocks' data. All is little-endian.

use bytemuck::{Pod, Zeroable};
use twox_hash::XxHash32;

use crate::codec::Method;

const _: () = assert!(cfg!(target_endian = "little"));

pub const MAGIC: [u8; 8] = *b"HCPACKED";
pub const VERSION: u32 = 1;
pub const MAX_FILES: usize = 256;
pub const MAX_NAME: usize = 120;
/// Freedoom has about 2,000.
pub const MAX_BLOCKS: usize = 1 << 16;
/// The most that a block unpacks to.
pub const MAX_BLOCK: usize = 64 << 10;
/// Noise grows a little when it is packed.
pub const MAX_PACKED_BLOCK: usize = MAX_BLOCK + MAX_BLOCK / 8;

/// Whether a file that starts with these bytes is a pack.
pub fn is_pack(head: &[u8]) -> bool {
    head.starts_with(&MAGIC)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub magic: [u8; 8],
    pub version: u32,
    pub files: u32,
    pub blocks: u32,
    /// Of the two tables.
    pub checksum: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct FileEntry {
    /// UTF-8, padded with zeros.
    pub name: [u8; MAX_NAME],
    /// How many blocks it has. They follow those of the file before.
    pub blocks: u32,
    /// Of the whole file, unpacked.
    pub checksum: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BlockEntry {
    /// Where it ends in its file.
    pub end: u32,
    /// Where its packed bytes end among those of all blocks.
    pub packed_end: u32,
    /// Of its packed bytes.
    pub checksum: u32,
    pub method: Method,
}

impl FileEntry {
    pub fn name(&self) -> Option<&str> {
        let name = str::from_utf8(&self.name).ok()?.trim_end_matches('\0');
        is_name(name).then_some(name)
    }
}

/// A name can stand in a path, after a colon, and on a command line.
pub fn is_name(name: &str) -> bool {
    (1..=MAX_NAME).contains(&name.len()) && !name.contains(|it: char| it.is_control() || "/:\"".contains(it))
}

/// XXH32. The tables of a fast CRC would fill the F101's data cache, which makes it several times slower.
pub fn checksum(bytes: &[u8]) -> u32 {
    XxHash32::oneshot(0, bytes)
}

pub fn checksum_of_tables(files: &[FileEntry], blocks: &[BlockEntry]) -> u32 {
    XxHash32::oneshot(checksum(bytemuck::cast_slice(files)), bytemuck::cast_slice(blocks))
}
