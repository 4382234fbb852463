use alloc::vec::Vec;

use doom_world::{Catalog, Id, TextureId};
use wad::{Library, LumpId, Picture};

use crate::cache::{Block, Cache};
use crate::texture::{self, WallTexture};
use crate::{Error, Showing};

/// A floor or ceiling: 64 rows of 64 palette indices.
pub type Flat = [u8; 4096];

/// A column of a wall or a post of a picture is read as this many texels, wherever it ends.
pub const TEXELS: usize = 128;

/// Pictures, flats and compiled textures, read from the WADs when first drawn and kept within a budget.
///
/// An in-place pack has them ready: it ends with a lump for each texture as a wall, then one for each with its holes.
pub struct Graphics {
    cache: Cache,
    /// All that was ever read or compiled, in bytes.
    loaded: usize,
    /// In an audit, a column of the value that stands for all that vanilla leaves undefined.
    undefined: Option<&'static [u8; TEXELS]>,
}

impl Graphics {
    pub fn new(budget_bytes: usize) -> Self {
        Self { cache: Cache::new(budget_bytes), loaded: 0, undefined: None }
    }

    pub(crate) fn for_audit(budget_bytes: usize, undefined: &'static [u8; TEXELS]) -> Self {
        Self { undefined: Some(undefined), ..Self::new(budget_bytes) }
    }

    /// What is read where vanilla would read beyond a lump.
    pub(crate) fn filler(&self) -> u8 {
        self.undefined.map_or(0, |column| column[0])
    }

    /// Gives all memory back to the heap, for a level that needs it.
    pub fn clear(&mut self) {
        self.cache.clear();
    }

    /// `None` if the lump is not a picture.
    #[inline]
    pub fn picture(&mut self, library: &Library, id: LumpId) -> Result<Option<Picture<'_>>, wad::Error> {
        self.lump(library, id).map(Picture::parse)
    }

    /// A lump too short for a flat is drawn as colour 0.
    #[inline]
    pub fn flat(&mut self, library: &Library, id: LumpId) -> Result<&Flat, wad::Error> {
        Ok(self.lump(library, id)?.first_chunk().unwrap_or(&[0; _]))
    }

    #[inline]
    pub(crate) fn wall(
        &mut self,
        library: &Library,
        catalog: &Catalog,
        id: TextureId,
    ) -> Result<WallTexture<'_>, Error> {
        let (key, undefined) = (library.ids().len() + id.index(), self.undefined);
        self.get_or(
            key,
            || ready(library, catalog, key),
            |graphics| texture::compile_wall(graphics, library, catalog, id),
        )
        .map(|compiled| WallTexture::new(compiled, undefined))
    }

    /// A texture with its holes, for the middle of a two-sided line.
    #[inline]
    pub(crate) fn masked(
        &mut self,
        library: &Library,
        catalog: &Catalog,
        id: TextureId,
    ) -> Result<Option<Picture<'_>>, Error> {
        let key = library.ids().len() + catalog.textures.len() + id.index();
        self.get_or(
            key,
            || ready(library, catalog, key),
            |graphics| texture::compile_masked(graphics, library, catalog, id),
        )
        .map(Picture::parse)
    }

    /// A texture as an in-place pack holds it.
    pub fn compiled(
        &mut self,
        library: &Library,
        catalog: &Catalog,
        texture: Showing,
    ) -> Result<Vec<u8>, Error> {
        let block = match texture {
            Showing::Wall(id) => texture::compile_wall(self, library, catalog, id)?,
            Showing::WithHoles(id) => texture::compile_masked(self, library, catalog, id)?,
        };
        Ok(block.bytes().into())
    }

    pub(crate) fn allocate(&mut self, size: usize) -> Option<Block> {
        self.loaded = self.loaded.wrapping_add(size);
        self.cache.allocate(size, self.filler())
    }

    pub(crate) fn loaded_bytes(&self) -> usize {
        self.loaded
    }

    pub(crate) fn budget_bytes(&self) -> usize {
        self.cache.budget()
    }

    #[inline]
    fn lump(&mut self, library: &Library, id: LumpId) -> Result<&[u8], wad::Error> {
        self.get_or(id.index(), || library.in_place(id), |graphics| graphics.read(library, id))
    }

    #[inline]
    fn get_or<E>(
        &mut self,
        key: usize,
        in_place: impl FnOnce() -> Option<&'static [u8]>,
        load: impl FnOnce(&mut Self) -> Result<Block, E>,
    ) -> Result<&[u8], E> {
        if !self.cache.holds(key) {
            core::hint::cold_path();
            if let Some(bytes) = in_place() {
                return Ok(bytes);
            }
            self.load(key, load)?;
        }
        Ok(self.cache.get(key))
    }

    #[cold]
    #[inline(never)]
    fn load<E>(&mut self, key: usize, load: impl FnOnce(&mut Self) -> Result<Block, E>) -> Result<(), E> {
        load(self).map(|block| self.cache.insert(key, block))
    }

    fn read(&mut self, library: &Library, id: LumpId) -> Result<Block, wad::Error> {
        library.check(id)?;
        let size = library.size(id);
        let block = self.allocate(size.saturating_add(TEXELS));
        let mut block = block.ok_or_else(|| library.error(id, wad::Cause::OutOfMemory(size)))?;
        library.read_at(id, 0, &mut block.bytes_mut()[..size])?;
        Ok(block)
    }
}

/// A texture that no level of the pack shows is left out, and is black should a save bring it.
#[inline(never)]
fn ready(library: &Library, catalog: &Catalog, key: usize) -> Option<&'static [u8]> {
    let bytes = library.in_place(library.id(key.checked_sub(2 * catalog.textures.len())?)?)?;
    Some(if bytes.is_empty() { &[0; TEXELS] } else { bytes })
}
