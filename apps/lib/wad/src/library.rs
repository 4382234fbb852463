use alloc::{borrow::Cow, boxed::Box, collections::BTreeMap, string::String, vec::Vec};

use crate::directory::{Directory, Lump, zeroed};
use crate::{Array, Cause, Error, InPlace, LumpId, LumpName, Source, in_place};

/// The lumps that lie between a pair of markers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Flats,
    Patches,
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
            Self::Patches => (names("P_START", "PP_START"), names("P_END", "PP_END")),
            Self::Sprites => (names("S_START", "SS_START"), names("S_END", "SS_END")),
        }
    }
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
    directory: Directory,
    /// The in-place pack that all lumps lie in, if that is what this library is.
    pack: Option<&'static [u8]>,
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
        match source.in_place().filter(|bytes| bytes.starts_with(&in_place::MAGIC)) {
            None if self.pack.is_none() => self.directory.read(&source).map_err(fail)?,
            Some(pack) if self.files.is_empty() => {
                (self.directory, self.pack) = (in_place::open(pack).map_err(fail)?, Some(pack));
            }
            _ => return Err(fail(Cause::PackWithOthers)),
        }
        self.files.push(File { name: file_name.into(), source: Box::new(source), end: self.ids().len() });
        Ok(())
    }

    pub fn is_in_place(&self) -> bool {
        self.pack.is_some()
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.name.as_str())
    }

    /// Every lump, in load order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LumpId> + ExactSizeIterator + use<> {
        (0..self.directory.lumps.len() as u16).map(LumpId)
    }

    pub fn id(&self, index: usize) -> Option<LumpId> {
        (index < self.ids().len()).then_some(LumpId(index as u16))
    }

    pub fn find(&self, name: impl Into<LumpName>) -> Option<LumpId> {
        self.find_all(name).last().copied()
    }

    /// Every lump of this name, in load order.
    pub fn find_all(&self, name: impl Into<LumpName>) -> &[LumpId] {
        let name = name.into();
        let by_name = &self.directory.by_name;
        let from_name = &by_name[by_name.partition_point(|&id| self.name(id) < name)..];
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
            let lump = self.lump(id);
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
        self.lump(id).name
    }

    /// The size that the directory claims. Only a read checks it against the file.
    pub fn size(&self, id: LumpId) -> usize {
        self.lump(id).size as usize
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

    /// The lump where it lies, if this is an in-place pack.
    pub fn in_place(&self, id: LumpId) -> Option<&'static [u8]> {
        let lump = self.lump(id);
        self.pack?.get(lump.offset as usize..)?.get(..lump.size as usize)
    }

    /// The lump where it lies, or else a copy.
    pub fn bytes(&self, id: LumpId) -> Result<Array<u8>, Error> {
        self.in_place(id).map_or_else(|| self.read(id).map(Cow::Owned), |bytes| Ok(Cow::Borrowed(bytes)))
    }

    /// The value that an in-place pack has under this name. `None` if this is no such pack.
    pub fn laid_out<T: InPlace>(&self, name: impl Into<LumpName>) -> Option<T> {
        T::lying_in(self.in_place(self.find(name)?)?)
    }

    /// Fills all of `buffer` from `offset` within the lump.
    pub fn read_at(&self, id: LumpId, offset: usize, buffer: &mut [u8]) -> Result<(), Error> {
        self.check(id)?;
        let lump = self.lump(id);
        if offset.saturating_add(buffer.len()) > lump.size as usize {
            return Err(self.error(id, Cause::LumpTooShort(lump.name)));
        }
        if buffer.is_empty() {
            return Ok(());
        }
        let read = self.file(id).source.read_at(lump.offset + offset as u32, buffer);
        read.map_err(|cause| self.error(id, cause.into()))
    }

    /// The first of PLAYPAL's palettes: red, green and blue for each index.
    pub fn palette(&self) -> Option<[[u8; 3]; 256]> {
        let mut colours = [[0; 3]; 256];
        self.read_at(self.find("PLAYPAL")?, 0, colours.as_flattened_mut()).ok().map(|()| colours)
    }

    /// Fails if the lump does not lie within its file. An empty lump may point anywhere.
    pub fn check(&self, id: LumpId) -> Result<(), Error> {
        let lump = self.lump(id);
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

    fn lump(&self, id: LumpId) -> &Lump {
        &self.directory.lumps[id.index()]
    }

    fn file(&self, id: LumpId) -> &File {
        &self.files[self.file_index(id)]
    }
}
