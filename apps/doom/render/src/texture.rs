//! Compiles a texture's patches into the two forms that are drawn.
//!
//! Vanilla reads 128 texels of a column however short it is, so both forms keep the bytes that
//! such a read sees beyond the column's end.

use alloc::vec::Vec;

use doom_world::{Catalog, OutOfMemory, Placement, TextureId, table::filled};
use wad::{Library, Picture, PictureHeader, Post};

use crate::cache::Block;
use crate::graphics::TEXELS;
use crate::{Error, Graphics};

/// Between a column's start and its first texel.
const POST_HEADER: usize = 3;
const END_OF_COLUMN: u8 = 0xff;
/// More than a column of 255 rows can hold. A damaged one may seem to have any number.
const MAX_POSTS: usize = 256;

/// The columns of a solid wall, a power of two of them.
#[derive(Clone, Copy)]
pub struct WallTexture<'a> {
    columns: &'a [[u8; TEXELS]],
    undefined: Option<&'a [u8; TEXELS]>,
}

impl<'a> WallTexture<'a> {
    #[inline]
    pub fn new(compiled: &'a [u8], undefined: Option<&'a [u8; TEXELS]>) -> Self {
        Self { columns: compiled.as_chunks().0, undefined }
    }

    /// What shows where vanilla leaves open which column does.
    #[inline]
    pub fn undefined(self) -> &'a [u8; TEXELS] {
        self.undefined.unwrap_or(&self.columns[0])
    }

    #[inline]
    pub fn column(self, x: i32) -> &'a [u8; TEXELS] {
        &self.columns[x as usize & self.columns.len().wrapping_sub(1)]
    }
}

/// A column of a patch where it lies in a texture.
struct Piece<'a> {
    x: usize,
    y: i32,
    patch: Picture<'a>,
    column: usize,
}

impl<'a> Piece<'a> {
    /// The patch's lump from the start of this column on.
    fn bytes(&self) -> &'a [u8] {
        self.patch
            .column_offset(self.column)
            .and_then(|offset| self.patch.bytes().get(offset..))
            .unwrap_or(&[])
    }

    /// Each post's row and texels, cut to `height`. Vanilla moves a post that starts above the
    /// top down to it, and cuts off its end instead of its start.
    fn posts(&self, height: usize) -> impl Iterator<Item = (usize, &'a [u8])> {
        self.patch.column(self.column).take(MAX_POSTS).filter_map(move |Post { top, pixels, .. }| {
            let top = self.y + i32::from(top);
            let rows = top.max(0)..(top + pixels.len() as i32).min(height as i32);
            (!rows.is_empty()).then(|| (rows.start as usize, &pixels[..rows.len()]))
        })
    }
}

/// A texture as the patches that it is made of.
struct Patchwork<'a> {
    library: &'a Library,
    placements: &'a [Placement],
    width: usize,
    height: usize,
}

impl<'a> Patchwork<'a> {
    fn new(library: &'a Library, catalog: &'a Catalog, id: TextureId) -> Self {
        let texture = &catalog.textures[id];
        Self {
            library,
            placements: catalog.placements(id),
            width: texture.width.into(),
            height: texture.height.into(),
        }
    }

    /// Vanilla repeats a texture at the largest power of two within its width.
    fn period(&self) -> usize {
        1 << self.width.ilog2()
    }

    fn for_each_piece(&self, graphics: &mut Graphics, mut visit: impl FnMut(Piece)) -> Result<(), Error> {
        for placement in self.placements {
            let Some(patch) = graphics.picture(self.library, placement.patch)? else { continue };
            let left = i32::from(placement.x);
            for x in left.max(0)..(left + i32::from(patch.header.width)).min(self.width as i32) {
                visit(Piece { x: x as usize, y: placement.y.into(), patch, column: (x - left) as usize });
            }
        }
        Ok(())
    }

    /// For each column, whether several patches cover it.
    fn shared_columns(&self, graphics: &mut Graphics) -> Result<Vec<bool>, Error> {
        let (mut covered, mut shared) = (filled(false, self.width)?, filled(false, self.width)?);
        self.for_each_piece(graphics, |piece| {
            shared[piece.x] = core::mem::replace(&mut covered[piece.x], true)
        })?;
        Ok(shared)
    }
}

/// A column under one patch is that patch's bytes as they lie in its lump, posts or not.
/// The others are composed one after the other, and each runs on into the next.
pub fn compile_wall(
    graphics: &mut Graphics,
    library: &Library,
    catalog: &Catalog,
    id: TextureId,
) -> Result<Block, Error> {
    let patchwork = Patchwork::new(library, catalog, id);
    let shared = patchwork.shared_columns(graphics)?;
    let height = patchwork.height.min(TEXELS);
    let (mut starts, mut end) = (filled(None, shared.len())?, 0);
    for (start, _) in starts.iter_mut().zip(shared).filter(|(_, shared)| *shared) {
        *start = Some(end);
        end += height;
    }

    let mut composite = filled(graphics.filler(), end)?;
    let mut block = graphics.allocate(patchwork.period() * TEXELS).ok_or(OutOfMemory)?;
    let columns = block.bytes_mut().as_chunks_mut().0;
    let fill = |column: &mut [u8; TEXELS], bytes: &[u8]| {
        let length = bytes.len().min(TEXELS);
        column[..length].copy_from_slice(&bytes[..length]);
    };
    patchwork.for_each_piece(graphics, |piece| match (starts[piece.x], columns.get_mut(piece.x)) {
        (Some(start), _) => {
            for (top, texels) in piece.posts(height) {
                composite[start + top..][..texels.len()].copy_from_slice(texels);
            }
        }
        (None, Some(column)) => fill(column, piece.bytes().get(POST_HEADER..).unwrap_or(&[])),
        (None, None) => {}
    })?;
    for (column, start) in columns.iter_mut().zip(starts) {
        start.inspect(|&start| fill(column, &composite[start..]));
    }
    Ok(block)
}

/// Gives a picture. A column under one patch keeps that patch's posts, wherever the patch lies.
/// Vanilla cannot draw the others; here they get the posts of all their patches.
pub fn compile_masked(
    graphics: &mut Graphics,
    library: &Library,
    catalog: &Catalog,
    id: TextureId,
) -> Result<Block, Error> {
    let mut patchwork = Patchwork::new(library, catalog, id);
    patchwork.width = patchwork.period();
    let shared = patchwork.shared_columns(graphics)?;
    let emit = |piece: &Piece, put: &mut dyn FnMut(&[u8])| {
        if shared[piece.x] {
            for (top, texels) in piece.posts(patchwork.height.min(END_OF_COLUMN.into())) {
                [&[top as u8, texels.len() as u8, 0], texels, &[0]].into_iter().for_each(&mut *put);
            }
        } else if let Some(last) = piece.patch.column(piece.column).take(MAX_POSTS).last() {
            let after_column =
                piece.patch.bytes().len().saturating_sub(last.offset + last.pixels.len().max(TEXELS) + 2);
            put(&piece.bytes()[..piece.bytes().len() - after_column]);
        }
    };

    // Each column's size, and then the place where its next bytes go.
    let mut cursors = filled(1_usize, patchwork.width)?;
    patchwork.for_each_piece(graphics, |piece| {
        emit(&piece, &mut |bytes| cursors[piece.x] = cursors[piece.x].saturating_add(bytes.len()));
    })?;
    let mut end = PictureHeader::SIZE + size_of::<u32>() * patchwork.width;
    for cursor in &mut cursors {
        (*cursor, end) = (end, end.saturating_add(*cursor));
    }

    let mut block = graphics.allocate(end.saturating_add(TEXELS)).ok_or(OutOfMemory)?;
    let picture = block.bytes_mut();
    picture.fill(END_OF_COLUMN);
    picture[..2].copy_from_slice(&(patchwork.width as u16).to_le_bytes());
    for (offset, &cursor) in picture[PictureHeader::SIZE..].as_chunks_mut().0.iter_mut().zip(&cursors) {
        *offset = (cursor as u32).to_le_bytes();
    }
    patchwork.for_each_piece(graphics, |piece| {
        emit(&piece, &mut |bytes| {
            picture[cursors[piece.x]..][..bytes.len()].copy_from_slice(bytes);
            cursors[piece.x] += bytes.len();
        });
    })?;
    Ok(block)
}
