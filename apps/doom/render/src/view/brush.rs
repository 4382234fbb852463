//! Puts pixels into the frame. A *strip* is the columns that share cache lines.

use core::ops::Range;

use doom_world::Fixed;

use super::bits::{self, runs_of_ones};
use super::{Extent, Projection, pixels};
use crate::canvas::LINE_PIXELS;
use crate::colors::{Shade, Shades};
use crate::graphics::TEXELS;
use crate::{Canvas, Flat, Resolution};

pub const MAX_STRIPS: usize = Resolution::Double.width() / LINE_PIXELS;
const BAND_ROWS: u16 = 168;

/// For each step of the fuzz, whether it copies from the row below or the row above.
const FUZZ_LOOKS_DOWN: &[u8; 50] = b"v^v^vv^vv^vvv^vvv^^^^v^^vvvv^v^vv^^vv^^^^vvvv^vv^v";
const FUZZ_COLORMAP: usize = 6;

pub struct Brush<'a, const STRIDE: usize> {
    /// The window's rows, whole. Its columns start at `left`.
    rows: &'a mut [[u16; STRIDE]],
    left: usize,
    shades: &'a Shades,
    indices: &'a Shades,
    /// Fuzz reads its neighbour's palette index, which no pixel gives back. So these strips, a bit
    /// each, are painted as indices and converted at the end.
    indexed_strips: u32,
    /// Whether a cache line that is about to be filled may be zeroed instead of fetched.
    zeroes_lines: bool,
    /// For each strip, the rows from the first to the last that columns have been painted in.
    claimed: [Extent; MAX_STRIPS],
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
            shades: canvas.shades,
            indices: canvas.indices,
            indexed_strips,
            zeroes_lines,
            claimed: [if zeroes_lines { Extent::default() } else { projection.all_rows() }; MAX_STRIPS],
        }
    }

    /// Cuts some columns where strips that are painted as indices begin and end.
    #[inline]
    pub fn by_shades(&self, mut columns: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<STRIDE> {
        let changes = self.indexed_strips ^ self.indexed_strips >> 1;
        core::iter::from_fn(move || {
            let strip = columns.start / LINE_PIXELS;
            let last_alike = strip + (changes >> strip).trailing_zeros() as usize;
            let part = columns.start..columns.end.min((last_alike + 1) * LINE_PIXELS);
            columns.start = part.end;
            (!part.is_empty()).then_some(part)
        })
    }

    #[inline]
    pub fn shades_at(&self, column: usize) -> &'a Shades {
        if self.indexed_strips >> (column / LINE_PIXELS) & 1 == 0 { self.shades } else { self.indices }
    }

    /// Has `paint` do the extents of the columns from `start` on. At 640x400 a column has more
    /// lines than the cache, so it is given them in parts: band by band, a strip at a time.
    #[inline(always)]
    pub fn in_bands(
        &mut self,
        start: usize,
        extents: &[Extent],
        mut paint: impl FnMut(&mut Self, usize, &[Extent]),
    ) {
        if STRIDE == Resolution::Original.stride() {
            return paint(self, start, extents);
        }
        for top in (0..self.rows.len() as u16).step_by(BAND_ROWS.into()) {
            for columns in by_strip(start..start + extents.len()) {
                let mut part = [Extent::default(); LINE_PIXELS];
                let part = &mut part[..columns.len()];
                for (part, whole) in part.iter_mut().zip(&extents[columns.start - start..]) {
                    *part = Extent { top: whole.top.max(top), bottom: whole.bottom.min(top + BAND_ROWS) };
                }
                let mut column = columns.start;
                for alike in part.chunk_by(|one, other| one.is_empty() == other.is_empty()) {
                    if !alike[0].is_empty() {
                        paint(self, column, alike);
                    }
                    column += alike.len();
                }
            }
        }
    }

    /// Call this before painting these extents, which lie in one strip from `start` on. It zeroes
    /// the lines that no column has reached, so it must not follow a span.
    #[inline]
    pub fn claim_columns(&mut self, start: usize, extents: &[Extent]) {
        let strip = start / LINE_PIXELS;
        let Some(&first) = extents.first() else { return };
        let claimed = &mut self.claimed[strip];
        let before = if claimed.is_empty() { Extent { bottom: first.top, ..first } } else { *claimed }.rows();
        let grow =
            |hull: Range<usize>, it: &Extent| hull.start.min(it.top.into())..hull.end.max(it.bottom.into());
        let after = extents.iter().fold(before.clone(), grow);
        *claimed = Extent { top: after.start as u16, bottom: after.end as u16 };
        let mut zero = |rows: Range<usize>| {
            self.rows[rows].iter_mut().for_each(|row| pixels::zero(&mut row.as_chunks_mut().0[strip]))
        };
        zero(after.start..before.start);
        zero(before.end..after.end);
    }

    /// Lets columns follow spans, at the price of fetching their lines.
    pub fn claim_all(&mut self) {
        self.claimed.fill(Extent { top: 0, bottom: self.rows.len() as u16 });
    }

    #[inline]
    pub fn pen(&mut self) -> Pen<'_, STRIDE> {
        Pen { rows: self.rows, left: self.left }
    }

    /// Paints down a column with whatever palette indices come.
    #[inline]
    pub fn column_of(
        &mut self,
        column: usize,
        rows: Extent,
        shade: &Shade,
        indices: impl Iterator<Item = u8>,
    ) {
        for (row, index) in self.rows[rows.rows()].iter_mut().zip(indices) {
            row[self.left + column] = shade[usize::from(index)];
        }
    }

    /// Smears and darkens a column, which must be in an indexed strip. `phase` moves on with each pixel.
    #[inline(never)]
    pub fn fuzz(&mut self, column: usize, rows: Extent, phase: &mut usize) {
        let (column, darken) = (self.left + column, &self.indices.lit[FUZZ_COLORMAP]);
        let (first, end) = (rows.rows().start.max(1), rows.rows().end.min(self.rows.len() - 1));
        let Some([above, here, below @ ..]) = self.rows.get_mut(first - 1..end + 1) else { return };
        let (mut above, mut here, mut at) = (above[column], &mut here[column], *phase);
        for below in below {
            let neighbour = if FUZZ_LOOKS_DOWN[at] == b'v' { below[column] } else { above };
            above = darken[usize::from(neighbour as u8)];
            *core::mem::replace(&mut here, &mut below[column]) = above;
            at = if at + 1 == FUZZ_LOOKS_DOWN.len() { 0 } else { at + 1 };
        }
        *phase = at;
    }

    /// Paints along a row. `position` and `step` hold both coordinates, packed.
    #[inline(always)]
    pub fn span(
        &mut self,
        row: usize,
        columns: Range<usize>,
        texels: &Flat,
        colormap: usize,
        position: u32,
        step: u32,
    ) {
        let line = &mut self.rows[row];
        if self.zeroes_lines && columns.len() >= LINE_PIXELS {
            let covered = columns.start.div_ceil(LINE_PIXELS)..columns.end / LINE_PIXELS;
            line.as_chunks_mut().0.get_mut(covered).unwrap_or_default().iter_mut().for_each(pixels::zero);
        }
        if self.indexed_strips == 0 {
            let line = &mut line[self.left + columns.start..self.left + columns.end];
            pixels::span(line, texels, &self.shades.lit[colormap], position, step);
        } else {
            self.span_in_parts(row, columns, texels, colormap, position, step);
        }
    }

    #[inline(never)]
    fn span_in_parts(
        &mut self,
        row: usize,
        columns: Range<usize>,
        texels: &Flat,
        colormap: usize,
        mut position: u32,
        step: u32,
    ) {
        for part in self.by_shades(columns) {
            let shade = &self.shades_at(part.start).lit[colormap];
            position = pixels::span(&mut self.rows[row][self.left..][part], texels, shade, position, step);
        }
    }

    /// Converts the strips that were painted as indices.
    #[inline(never)]
    pub fn finish(self) {
        let palette = &self.shades.palette;
        for strips in runs_of_ones(self.indexed_strips) {
            for row in self.rows.iter_mut() {
                let lines = &mut row[self.left..].as_chunks_mut::<LINE_PIXELS>().0[strips.clone()];
                for pixels in lines.iter_mut() {
                    pixels.iter_mut().for_each(|pixel| *pixel = palette[usize::from(*pixel as u8)]);
                }
            }
        }
    }
}

/// As much of a brush as columns need, by value: the compiler reloads a brush after each of them.
pub struct Pen<'a, const STRIDE: usize> {
    rows: &'a mut [[u16; STRIDE]],
    left: usize,
}

impl<const STRIDE: usize> Pen<'_, STRIDE> {
    /// Paints down a column. Its texels repeat after 128.
    #[inline(always)]
    pub fn column(
        &mut self,
        column: usize,
        rows: Extent,
        texels: &[u8; TEXELS],
        shade: &Shade,
        first: Fixed,
        step: Fixed,
    ) {
        pixels::column(self.rows, self.left + column, rows, texels, shade, first, step);
    }
}

/// Cuts some columns where one strip meets the next.
#[inline]
pub fn by_strip(columns: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    const { assert!(LINE_PIXELS == u32::BITS as usize) };
    bits::by_word(columns)
}
