//! The in-place pack: lumps and a ready-made directory, to be used in read-only memory with no copy.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};

use crate::directory::{Directory, Lump};
use crate::{Cause, InPlace, LumpName, MAX_LUMPS, ReadError, Source};

pub const MAGIC: [u8; 8] = *b"HCINPLAC";
/// Covers the layout of every value that a pack holds.
const VERSION: u32 = 1;
/// A pack and each lump in it start on a cache line.
pub const ALIGNMENT: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    length: u32,
    directory: u32,
    /// Of all that follows the header.
    checksum: u32,
}

/// Bytes that stay where they are for good.
#[derive(Clone, Copy)]
pub struct Rom(pub &'static [u8]);

impl Rom {
    /// Stands in for read-only memory on a system that has files instead. The copy is never freed.
    pub fn leak(bytes: &[u8]) -> Self {
        let room = alloc::vec![0; bytes.len() + ALIGNMENT].leak();
        let start = room.as_ptr().align_offset(ALIGNMENT);
        let copy = &mut room[start..][..bytes.len()];
        copy.copy_from_slice(bytes);
        Self(copy)
    }
}

impl Source for Rom {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u32, buffer: &mut [u8]) -> Result<(), ReadError> {
        self.0.read_at(offset, buffer)
    }

    fn in_place(&self) -> Option<&'static [u8]> {
        Some(self.0)
    }
}

/// Writes a pack that holds these lumps in order.
pub fn build(lumps: impl IntoIterator<Item = (LumpName, impl AsRef<[u8]>)>) -> Result<Vec<u8>, Cause> {
    let (mut pack, mut entries) = (alloc::vec![0; size_of::<Header>()], Vec::new());
    let mut append = |bytes: &[u8]| {
        pack.resize(pack.len().next_multiple_of(ALIGNMENT), 0);
        pack.extend_from_slice(bytes);
        u32::try_from(pack.len()).map(|end| end - bytes.len() as u32).or(Err(Cause::OutOfMemory(pack.len())))
    };
    for (name, bytes) in lumps {
        entries.push(Lump { name, offset: append(bytes.as_ref())?, size: bytes.as_ref().len() as u32 });
    }
    if entries.len() > MAX_LUMPS {
        return Err(Cause::TooManyLumps);
    }
    let mut directory = Directory::default();
    directory.extend(entries.into_iter())?;
    let directory = append(&directory.lay_out())?;

    let length = pack.len() as u32;
    let (header, body) = pack.split_at_mut(size_of::<Header>());
    let checksum = crc32fast::hash(body);
    header.copy_from_slice(bytemuck::bytes_of(&Header {
        magic: MAGIC,
        version: VERSION,
        length,
        directory,
        checksum,
    }));
    Ok(pack)
}

/// Checks a pack, which may be followed by anything.
pub(crate) fn open(bytes: &'static [u8]) -> Result<Directory, Cause> {
    let header = bytes.get(..size_of::<Header>()).ok_or(Cause::DamagedPack)?;
    let Header { version, length, directory, checksum, .. } = bytemuck::pod_read_unaligned(header);
    if version != VERSION {
        return Err(Cause::PackVersion(version));
    }
    let body = bytes.get(header.len()..length as usize).filter(|body| crc32fast::hash(body) == checksum);
    body.and(bytes.get(directory as usize..length as usize))
        .and_then(Directory::lying_in)
        .ok_or(Cause::DamagedPack)
}
