use wad::{Cause, Library, LumpId, Picture};

use crate::cache::{Block, Cache};

/// A floor or ceiling: 64 rows of 64 palette indices.
pub type Flat = [u8; 4096];

/// Spare bytes after each lump. A post is read as 128 texels wherever it ends.
const SLACK: usize = 128;

/// Pictures, flats and compiled textures, read from the WADs when first drawn and kept within a budget.
pub struct Graphics {
    cache: Cache,
}

impl Graphics {
    pub fn new(budget_bytes: usize) -> Self {
        Self { cache: Cache::new(budget_bytes) }
    }

    /// Gives all memory back to the heap, for a level that needs it.
    pub fn clear(&mut self) {
        self.cache.clear();
    }

    /// `None` if the lump is not a picture.
    #[inline]
    pub fn picture(&mut self, library: &Library, id: LumpId) -> Result<Option<Picture<'_>>, wad::Error> {
        self.lump(library, id, SLACK).map(Picture::parse)
    }

    /// A lump too short for a flat is drawn as colour 0.
    #[inline]
    pub fn flat(&mut self, library: &Library, id: LumpId) -> Result<&Flat, wad::Error> {
        let bytes = self.lump(library, id, 0)?;
        Ok(bytes.first_chunk().unwrap_or(&[0; _]))
    }

    #[inline]
    fn lump(&mut self, library: &Library, id: LumpId, slack: usize) -> Result<&[u8], wad::Error> {
        if !self.cache.holds(id.index()) {
            self.read(library, id, slack)?;
        }
        Ok(self.cache.get(id.index()))
    }

    #[cold]
    fn read(&mut self, library: &Library, id: LumpId, slack: usize) -> Result<(), wad::Error> {
        library.check(id)?;
        let size = library.size(id);
        let mut block = self.allocate(library, id, size + slack)?;
        library.read_at(id, 0, &mut block.bytes_mut()[..size])?;
        self.cache.insert(id.index(), block);
        Ok(())
    }

    fn allocate(&mut self, library: &Library, id: LumpId, size: usize) -> Result<Block, wad::Error> {
        self.cache.allocate(size).ok_or_else(|| library.error(id, Cause::OutOfMemory(size)))
    }
}
