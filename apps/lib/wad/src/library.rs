use alloc::{boxed::Box, collections::BTreeMap, string::String, vec::Vec};

use crate::{Cause, Error, LumpName, Source};

/// How many lumps a library holds, over all its files. Freedoom has under 4,000.
pub const MAX_LUMPS: usize = u16::MAX as usize;

/// A lump's place in load order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct LumpId(u16);

impl LumpId {
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The lumps that lie between a pair of markers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Flats,
    Sprites,
}

impl Section {
    /// Add-ons double the letter, so that the original executables overlook the marker.
    const fn markers(self) -> ([LumpName; 2], [LumpName; 2]) {
        const fn names(plain: &str, doubled: &str) -> [LumpName; 2] {
            [LumpName::new(plain), LumpName::new(doubled)]
        }
        match self {
            Self::Flats => (names("F_START", "FF_START"), names("F_END", "FF_END")),
            Self::Sprites => (names("S_START", "SS_START"), names("S_END", "SS_END")),
        }
    }
}

/// A directory entry as the file holds it.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Entry {
    offset: u32,
    size: u32,
    name: [u8; 8],
}

struct Lump {
    name: LumpName,
    offset: u32,
    size: u32,
}

struct File {
    name: String,
    source: Box<dyn Source>,
    /// One past the id of its last lump.
    end: usize,
}

/// WADs in load order. Where two lumps share a name, the later one counts.
#[derive(Default)]
pub struct Library {
    files: Vec<File>,
    lumps: Vec<Lump>,
    /// Every lump, by name and then in load order.
    by_name: Vec<LumpId>,
}

impl Library {
    /// A library of one file.
    pub fn open(file_name: &str, source: impl Source + 'static) -> Result<Self, Error> {
        let mut library = Self::default();
        library.add(file_name, source)?;
        Ok(library)
    }

    /// Reads a WAD's directory and puts its lumps after those already here.
    /// On failure the library is unchanged.
    pub fn add(&mut self, file_name: &str, source: impl Source + 'static) -> Result<(), Error> {
        let fail = |cause| Error { file: file_name.into(), cause };
        let directory = read_directory(&source, MAX_LUMPS - self.lumps.len()).map_err(fail)?;
        let out_of_memory = |_| fail(Cause::OutOfMemory(size_of_val(&*directory)));
        self.lumps.try_reserve_exact(directory.len()).map_err(out_of_memory)?;
        self.by_name.try_reserve_exact(directory.len()).map_err(out_of_memory)?;

        for entry in &directory {
            self.by_name.push(LumpId(self.lumps.len() as u16));
            self.lumps.push(Lump {
                name: LumpName::from_bytes(&entry.name),
                offset: u32::from_le(entry.offset),
                size: u32::from_le(entry.size),
            });
        }
        self.by_name.sort_unstable_by_key(|&id| (self.lumps[id.index()].name, id));
        self.files.push(File { name: file_name.into(), source: Box::new(source), end: self.lumps.len() });
        Ok(())
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.name.as_str())
    }

    /// Every lump, in load order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LumpId> + ExactSizeIterator + use<> {
        (0..self.lumps.len() as u16).map(LumpId)
    }

    pub fn find(&self, name: impl Into<LumpName>) -> Option<LumpId> {
        self.find_all(name).last().copied()
    }

    /// Every lump of this name, in load order.
    pub fn find_all(&self, name: impl Into<LumpName>) -> &[LumpId] {
        let name = name.into();
        let from_name = &self.by_name[self.by_name.partition_point(|&id| self.name(id) < name)..];
        &from_name[..from_name.iter().take_while(|&&id| self.name(id) == name).count()]
    }

    /// The lumps after `id` in the same file, such as those of a map after its marker.
    pub fn following(&self, id: LumpId) -> impl Iterator<Item = LumpId> + use<> {
        (id.0 + 1..self.file(id).end as u16).map(LumpId)
    }

    /// The lumps of a section over all files. A later lump takes the place of an earlier one of
    /// the same name, which keeps animations in order.
    pub fn section(&self, section: Section) -> Vec<LumpId> {
        let mut merged = Vec::new();
        let mut places = BTreeMap::new();
        for id in self.section_in_load_order(section) {
            let place = *places.entry(self.name(id)).or_insert(merged.len());
            match merged.get_mut(place) {
                Some(earlier) => *earlier = id,
                None => merged.push(id),
            }
        }
        merged
    }

    /// The lumps of a section over all files, replaced ones included. Inner markers are left out.
    pub fn section_in_load_order(&self, section: Section) -> impl Iterator<Item = LumpId> {
        let (starts, ends) = section.markers();
        let mut open_until = 0;
        self.ids().filter(move |&id| {
            let lump = &self.lumps[id.index()];
            if starts.contains(&lump.name) {
                open_until = self.file(id).end;
                return false;
            }
            if ends.contains(&lump.name) {
                open_until = 0;
            }
            id.index() < open_until && lump.size > 0
        })
    }

    pub fn name(&self, id: LumpId) -> LumpName {
        self.lumps[id.index()].name
    }

    /// The size that the directory claims. Only a read checks it against the file.
    pub fn size(&self, id: LumpId) -> usize {
        self.lumps[id.index()].size as usize
    }

    pub fn file_name(&self, id: LumpId) -> &str {
        &self.file(id).name
    }

    /// The place in load order of the file that holds the lump.
    pub fn file_index(&self, id: LumpId) -> usize {
        self.files.partition_point(|file| file.end <= id.index())
    }

    pub fn read(&self, id: LumpId) -> Result<Vec<u8>, Error> {
        self.check(id)?;
        let mut bytes = zeroed(self.size(id)).map_err(|cause| self.error(id, cause))?;
        self.read_at(id, 0, &mut bytes)?;
        Ok(bytes)
    }

    /// Fills all of `buffer` from `offset` within the lump.
    pub fn read_at(&self, id: LumpId, offset: usize, buffer: &mut [u8]) -> Result<(), Error> {
        self.check(id)?;
        let lump = &self.lumps[id.index()];
        if offset.saturating_add(buffer.len()) > lump.size as usize {
            return Err(self.error(id, Cause::LumpTooShort(lump.name)));
        }
        if buffer.is_empty() {
            return Ok(());
        }
        let read = self.file(id).source.read_at(lump.offset + offset as u32, buffer);
        read.map_err(|cause| self.error(id, cause.into()))
    }

    /// Fails if the lump does not lie within its file. An empty lump may point anywhere.
    pub fn check(&self, id: LumpId) -> Result<(), Error> {
        let lump = &self.lumps[id.index()];
        let end = lump.offset.checked_add(lump.size);
        if lump.size == 0 || end.is_some_and(|end| u64::from(end) <= self.file(id).source.size()) {
            return Ok(());
        }
        Err(self.error(id, Cause::LumpPastEnd(lump.name)))
    }

    /// An error that names the lump's file.
    pub fn error(&self, id: LumpId, cause: Cause) -> Error {
        Error { file: self.file_name(id).into(), cause }
    }

    fn file(&self, id: LumpId) -> &File {
        &self.files[self.file_index(id)]
    }
}

fn read_directory(source: &dyn Source, room: usize) -> Result<Vec<Entry>, Cause> {
    let mut header = [[0; 4]; 3];
    if source.size() < size_of_val(&header) as u64 {
        return Err(Cause::NotAWad);
    }
    source.read_at(0, header.as_flattened_mut())?;
    let [tag, count, offset] = header;
    let (count, offset) = (u32::from_le_bytes(count), u32::from_le_bytes(offset));
    if !matches!(&tag, b"IWAD" | b"PWAD") {
        return Err(Cause::NotAWad);
    }
    if u64::from(offset) + u64::from(count) * size_of::<Entry>() as u64 > source.size() {
        return Err(Cause::DirectoryPastEnd);
    }
    if count as usize > room {
        return Err(Cause::TooManyLumps);
    }
    let mut directory = zeroed(count as usize)?;
    source.read_at(offset, bytemuck::cast_slice_mut(&mut directory))?;
    Ok(directory)
}

fn zeroed<T: Clone + Default>(count: usize) -> Result<Vec<T>, Cause> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).map_err(|_| Cause::OutOfMemory(count * size_of::<T>()))?;
    items.resize(count, T::default());
    Ok(items)
}
