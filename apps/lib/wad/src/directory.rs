//! Where each lump lies, and the index by name.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};

use crate::{Array, Cause, InPlace, LumpName, Parts, Source, in_place};

/// How many lumps a library holds, over all its files. Freedoom has under 4,000.
pub const MAX_LUMPS: usize = u16::MAX as usize;

/// A lump's place in load order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct LumpId(pub(crate) u16);

impl LumpId {
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// An entry as a WAD holds it.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    offset: u32,
    size: u32,
    name: [u8; 8],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Lump {
    pub name: LumpName,
    pub offset: u32,
    pub size: u32,
}

#[derive(Default)]
pub struct Directory {
    pub lumps: Array<Lump>,
    /// Every lump, by name and then in load order.
    pub by_name: Array<LumpId>,
}

impl InPlace for Directory {
    fn parts(&mut self, parts: &mut impl Parts) {
        parts.array(&mut self.lumps);
        parts.array(&mut self.by_name);
    }
}

impl Directory {
    /// Puts a WAD's lumps after those already here. On failure nothing has changed.
    pub fn read(&mut self, source: &dyn Source) -> Result<(), Cause> {
        let mut header = [[0; 4]; 3];
        if source.size() < size_of_val(&header) as u64 {
            return Err(Cause::NotAWad);
        }
        source.read_at(0, header.as_flattened_mut())?;
        let [tag, count, offset] = header;
        let (count, offset) = (u32::from_le_bytes(count), u32::from_le_bytes(offset));
        if header.as_flattened().starts_with(&in_place::MAGIC) {
            return Err(Cause::NotInPlace);
        }
        if !matches!(&tag, b"IWAD" | b"PWAD") {
            return Err(Cause::NotAWad);
        }
        if u64::from(offset) + u64::from(count) * size_of::<Entry>() as u64 > source.size() {
            return Err(Cause::DirectoryPastEnd);
        }
        if count as usize > MAX_LUMPS - self.lumps.len() {
            return Err(Cause::TooManyLumps);
        }
        let mut entries = zeroed::<Entry>(count as usize)?;
        source.read_at(offset, bytemuck::cast_slice_mut(&mut entries))?;
        self.extend(entries.iter().map(|entry| Lump {
            name: LumpName::from_bytes(&entry.name),
            offset: u32::from_le(entry.offset),
            size: u32::from_le(entry.size),
        }))
    }

    pub fn extend(&mut self, more: impl ExactSizeIterator<Item = Lump>) -> Result<(), Cause> {
        let (lumps, by_name, count) = (self.lumps.to_mut(), self.by_name.to_mut(), more.len());
        let reserved = lumps.try_reserve_exact(count).and(by_name.try_reserve_exact(count));
        reserved.map_err(|_| Cause::OutOfMemory(count * size_of::<Lump>()))?;
        by_name.extend((lumps.len()..lumps.len() + count).map(|index| LumpId(index as u16)));
        lumps.extend(more);
        by_name.sort_unstable_by_key(|&id| (lumps[id.index()].name, id));
        Ok(())
    }
}

pub fn zeroed<T: Clone + Default>(count: usize) -> Result<Vec<T>, Cause> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).map_err(|_| Cause::OutOfMemory(count * size_of::<T>()))?;
    items.resize(count, T::default());
    Ok(items)
}
