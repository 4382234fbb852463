//! Puts pixels into the frame. A *strip* is the columns that share cache lines.

use core::ops::Range;

use doom_world::Fixed;

use super::solid::words;
use super::{Extent, Projection, line};
use crate::canvas::LINE_PIXELS;
use crate::colors::Shade;
use crate::graphics::TEXELS;
use crate::{Canvas, Flat, Resolution, Shades};

pub const MAX_STRIPS: usize = Resolution::Double.width() / LINE_PIXELS;
const ROW_WORDS: usize = Resolution::Double.height().div_ceil(32);

/// For each step of the fuzz, whether it copies from the row below or the row above.
const FUZZ_LOOKS_DOWN: &[u8; 50] = b"v^v^vv^vv^vvv^vvv^^^^v^^vvvv^v^vv^^vv^^^^vvvv^vv^v";
const FUZZ_COLORMAP: usize = 6;

pub struct Brush<'a, const STRIDE: usize> {
    /// The window's rows, whole. Its columns start at `left`.
    rows: &'a mut [[u16; STRIDE]],
    left: usize,
    shades: &'a Shades,
    /// Fuzz reads its neighbour's palette index, which no pixel gives back. So these strips, a bit
    /// each, are painted as indices and converted at the end.
    indexed_strips: u32,
    /// For each strip, a bit for each row whose cache line has not been written yet. The first
    /// write to such a line zeroes it instead of fetching it.
    untouched: [[u32; MAX_STRIPS]; ROW_WORDS],
}

impl<'a, const STRIDE: usize> Brush<'a, STRIDE> {
    #[inline]
    pub fn new(canvas: &'a mut Canvas, projection: &Projection, indexed_strips: u32) -> Self {
        let [left, top] = [projection.window.x, projection.window.y]
            .map(|units| units as usize * canvas.resolution.scale());
        let zeroes_lines = canvas.zeroes_lines && left == 0;
        Self {
            rows: &mut canvas.pixels.as_chunks_mut().0[top..][..projection.height],
            left,
            shades: &canvas.shades,
            indexed_strips,
            untouched: [[if zeroes_lines { u32::MAX } else { 0 }; MAX_STRIPS]; ROW_WORDS],
        }
    }

    #[inline]
    pub fn shades_at(&self, column: usize) -> &'a Shades {
        if self.indexed_strips >> (column / LINE_PIXELS) & 1 == 0 {
            self.shades
        } else {
            self.shades.as_indices()
        }
    }

    /// Call this before painting these extents, which lie in one strip from `start` on.
    #[inline(never)]
    pub fn claim_columns(&mut self, start: usize, extents: &[Extent]) {
        let strip = start / LINE_PIXELS;
        let (top, bottom) =
            extents.iter().fold((u16::MAX, 0), |(top, bottom), it| (top.min(it.top), bottom.max(it.bottom)));
        for (word, bits) in words(top.into()..bottom.into()) {
            let mut fresh = self.untouched[word][strip] & bits;
            self.untouched[word][strip] ^= fresh;
            while fresh != 0 {
                line::zero(
                    &mut self.rows[32 * word + fresh.trailing_zeros() as usize].as_chunks_mut().0[strip],
                );
                fresh &= fresh - 1;
            }
        }
    }

    /// Paints down a column. Its texels repeat after 128.
    #[inline]
    pub fn column(
        &mut self,
        column: usize,
        rows: Range<usize>,
        texels: &[u8; TEXELS],
        shade: &Shade,
        first: Fixed,
        step: Fixed,
    ) {
        let top_bits = |texel: Fixed| (texel.0 as u32) << 9;
        paint_column(
            &mut self.rows[rows],
            self.left + column,
            texels,
            shade,
            top_bits(first),
            top_bits(step),
        );
    }

    /// Paints down a column with whatever palette indices come.
    #[inline]
    pub fn column_of(
        &mut self,
        column: usize,
        rows: Range<usize>,
        shade: &Shade,
        indices: impl Iterator<Item = u8>,
    ) {
        for (row, index) in self.rows[rows].iter_mut().zip(indices) {
            row[self.left + column] = shade[usize::from(index)];
        }
    }

    /// Smears and darkens a column, which must be in an indexed strip. `phase` moves on with each pixel.
    #[inline(never)]
    pub fn fuzz(&mut self, column: usize, rows: Range<usize>, phase: &mut usize) {
        let (column, darken) = (self.left + column, &self.shades.as_indices().lit[FUZZ_COLORMAP]);
        for row in rows.start.max(1)..rows.end.min(self.rows.len() - 1) {
            let neighbour = if FUZZ_LOOKS_DOWN[*phase] == b'v' { row + 1 } else { row - 1 };
            self.rows[row][column] = darken[usize::from(self.rows[neighbour][column] as u8)];
            *phase = if *phase + 1 == FUZZ_LOOKS_DOWN.len() { 0 } else { *phase + 1 };
        }
    }

    /// Paints along a row. `position` and `step` hold both coordinates, packed.
    #[inline]
    pub fn span(
        &mut self,
        row: usize,
        columns: Range<usize>,
        texels: &Flat,
        colormap: usize,
        mut position: u32,
        step: u32,
    ) {
        let strips = columns.start / LINE_PIXELS..columns.end.div_ceil(LINE_PIXELS);
        let lines = &mut self.rows[row].as_chunks_mut().0[strips.clone()];
        for (line, untouched) in lines.iter_mut().zip(&mut self.untouched[row / 32][strips]) {
            if *untouched >> (row % 32) & 1 != 0 {
                *untouched ^= 1 << (row % 32);
                line::zero(line);
            }
        }

        let mut start = columns.start;
        while start < columns.end {
            let end = if self.indexed_strips == 0 {
                columns.end
            } else {
                columns.end.min((start | (LINE_PIXELS - 1)) + 1)
            };
            let shade = &self.shades_at(start).lit[colormap];
            position = paint_span(
                &mut self.rows[row][self.left + start..self.left + end],
                texels,
                shade,
                position,
                step,
            );
            start = end;
        }
    }

    /// Converts the strips that were painted as indices.
    pub fn finish(self) {
        let mut strips = self.indexed_strips;
        while strips != 0 {
            let (first, count) =
                (strips.trailing_zeros(), (strips >> strips.trailing_zeros()).trailing_ones());
            strips &= u32::MAX << (first + count);
            for row in self.rows.iter_mut() {
                let lines = &mut row[self.left..].as_chunks_mut::<LINE_PIXELS>().0[first as usize..]
                    [..count as usize];
                for pixels in lines.as_flattened_mut().as_chunks_mut::<8>().0 {
                    *pixels = pixels.map(|index| self.shades.palette[usize::from(index as u8)]);
                }
            }
        }
    }
}

/// Five instructions a pixel with XThead's indexed loads.
#[inline(never)]
fn paint_column<const STRIDE: usize>(
    rows: &mut [[u16; STRIDE]],
    column: usize,
    texels: &[u8; TEXELS],
    shade: &Shade,
    mut position: u32,
    step: u32,
) {
    assert!(column < STRIDE);
    unrolled(rows, |row| {
        row[column] = shade[usize::from(texels[(position >> 25) as usize])];
        position = position.wrapping_add(step);
    });
}

/// Gives the position after the last pixel.
#[inline(never)]
fn paint_span(pixels: &mut [u16], texels: &Flat, shade: &Shade, mut position: u32, step: u32) -> u32 {
    unrolled(pixels, |pixel| {
        *pixel = shade[usize::from(texels[(position >> 4 & 0xfc0 | position >> 26) as usize])];
        position = position.wrapping_add(step);
    });
    position
}

/// A plain loop would add two instructions to each pixel's five or seven.
#[inline(always)]
fn unrolled<T>(items: &mut [T], mut visit: impl FnMut(&mut T)) {
    let (blocks, rest) = items.as_chunks_mut::<8>();
    blocks.iter_mut().for_each(|block| block.iter_mut().for_each(&mut visit));
    rest.iter_mut().for_each(visit);
}
