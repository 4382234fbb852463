//! Puts pixels into the frame. A *strip* is the columns that share cache lines.

use core::ops::Range;

use super::Projection;
use super::bits::{self, runs_of_ones};
use super::grid::{Extent, Grid};
use super::pixels::{self, Column};
use crate::canvas::LINE_PIXELS;
use crate::colors::{Shade, Shades};
use crate::{Canvas, Flat, Resolution};

pub const MAX_STRIPS: usize = Resolution::Double.width() / LINE_PIXELS;
const BAND_ROWS: i32 = 168;

/// For each step of the fuzz, whether it copies from the row below or the row above.
const FUZZ_LOOKS_DOWN: &[u8; 50] = b"v^v^vv^vv^vvv^vvv^^^^v^^vvvv^v^vv^^vv^^^^vvvv^vv^v";
const FUZZ_COLORMAP: usize = 6;

pub struct Brush<'a, G: Grid> {
    /// The window's rows, whole. Its columns start at `left`.
    rows: &'a mut [G::Row],
    left: usize,
    shades: &'a Shades,
    indices: &'a Shades,
    /// Fuzz reads its neighbour's palette index, which no pixel gives back. So these strips, a bit
    /// each, are painted as indices and converted at the end.
    indexed_strips: u32,
    /// From the first of them to the last.
    indexed_columns: Range<usize>,
    fuzz_phase: usize,
    /// The cache lines that a span of this length fills may be zeroed instead of fetched.
    shortest_to_zero: usize,
    /// For each strip, the rows from the first to the last that columns have been painted in.
    claimed: [G::Extent; MAX_STRIPS],
}

impl<'a, G: Grid> Brush<'a, G> {
    #[inline]
    pub fn new(canvas: &'a mut Canvas, projection: &Projection, fuzz_phase: usize) -> Self {
        let [left, top] = [projection.window.x, projection.window.y]
            .map(|units| units as usize * canvas.resolution.scale());
        let zeroes_lines = canvas.zeroes_lines && left == 0;
        Self {
            rows: &mut bytemuck::cast_slice_mut(canvas.pixels)[top..][..projection.height],
            left,
            shades: canvas.shades,
            indices: canvas.indices,
            indexed_strips: 0,
            indexed_columns: 0..0,
            fuzz_phase,
            shortest_to_zero: if canvas.zeroes_lines { LINE_PIXELS } else { usize::MAX },
            claimed: [Extent::new(if zeroes_lines { 0..0 } else { projection.all_rows() }); MAX_STRIPS],
        }
    }

    /// Call this before painting anything.
    #[inline]
    pub fn paint_as_indices(&mut self, strips: u32) {
        self.indexed_strips = strips;
        let [first, end] = [strips.trailing_zeros(), u32::BITS - strips.leading_zeros()];
        self.indexed_columns = first as usize * LINE_PIXELS..end as usize * LINE_PIXELS;
    }

    /// Cuts some columns where strips that are painted as indices begin and end.
    #[inline]
    pub fn by_shades(&self, mut columns: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<G> {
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
        extents: &[G::Extent],
        mut paint: impl FnMut(&mut Self, usize, &[G::Extent]),
    ) {
        if G::RESOLUTION == Resolution::Original {
            return paint(self, start, extents);
        }
        for top in (0..self.rows.len() as i32).step_by(BAND_ROWS as usize) {
            for columns in by_strip(start..start + extents.len()) {
                let mut part = [G::Extent::default(); LINE_PIXELS];
                let part = &mut part[..columns.len()];
                for (part, whole) in part.iter_mut().zip(&extents[columns.start - start..]) {
                    *part = Extent::new(whole.top().max(top)..whole.bottom().min(top + BAND_ROWS));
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
    pub fn claim_columns(&mut self, start: usize, extents: &[G::Extent]) {
        let strip = start / LINE_PIXELS;
        let Some(&first) = extents.first() else { return };
        let claimed = &mut self.claimed[strip];
        let before = if claimed.is_empty() { first.rows().start..first.rows().start } else { claimed.rows() };
        let grow =
            |hull: Range<usize>, it: &G::Extent| hull.start.min(it.rows().start)..hull.end.max(it.rows().end);
        let after = extents.iter().fold(before.clone(), grow);
        *claimed = Extent::new(after.start as i32..after.end as i32);
        let mut zero = |rows: Range<usize>| {
            self.rows[rows]
                .iter_mut()
                .for_each(|row| pixels::zero_line(&mut row.as_mut().as_chunks_mut().0[strip]))
        };
        zero(after.start..before.start);
        zero(before.end..after.end);
    }

    /// Lets columns follow spans, at the price of fetching their lines.
    pub fn claim_all(&mut self) {
        self.claimed.fill(Extent::new(0..self.rows.len() as i32));
    }

    /// Visits the columns from `start` on, one for each item.
    #[inline(always)]
    pub fn for_each_column<T>(
        &mut self,
        start: usize,
        items: impl Iterator<Item = T>,
        visit: impl FnMut(T, &mut Column<G>),
    ) {
        pixels::for_each_column(self.rows, self.left + start, items, visit);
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
            row.as_mut()[self.left + column] = shade[usize::from(index)];
        }
    }

    /// Smears and darkens a column, which must be in an indexed strip.
    #[inline(never)]
    pub fn fuzz(&mut self, column: usize, rows: Range<usize>) {
        let (column, darken) = (self.left + column, &self.indices.lit[FUZZ_COLORMAP]);
        let (first, end) = (rows.start.max(1), rows.end.min(self.rows.len() - 1));
        let Some([above, here, below @ ..]) = self.rows.get_mut(first - 1..end + 1) else { return };
        let (mut above, mut here, mut at) =
            (above.as_mut()[column], &mut here.as_mut()[column], self.fuzz_phase);
        for below in below.iter_mut().map(AsMut::as_mut) {
            let neighbour = if FUZZ_LOOKS_DOWN[at] == b'v' { below[column] } else { above };
            above = darken[usize::from(neighbour as u8)];
            *core::mem::replace(&mut here, &mut below[column]) = above;
            at = if at + 1 == FUZZ_LOOKS_DOWN.len() { 0 } else { at + 1 };
        }
        self.fuzz_phase = at;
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
        let pixels = &mut self.rows[row].as_mut()[self.left + columns.start..self.left + columns.end];
        if pixels.len() >= self.shortest_to_zero {
            pixels::zero(pixels);
        }
        if columns.start >= self.indexed_columns.end || columns.end <= self.indexed_columns.start {
            pixels::span(pixels, texels, &self.shades.lit[colormap], position, step);
        } else {
            core::hint::cold_path();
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
            position =
                pixels::span(&mut self.rows[row].as_mut()[self.left..][part], texels, shade, position, step);
        }
    }

    /// Converts the strips that were painted as indices, and gives the fuzz's phase.
    #[inline(never)]
    pub fn finish(&mut self) -> usize {
        let palette = &self.shades.palette;
        for strips in runs_of_ones(self.indexed_strips) {
            for row in self.rows.iter_mut() {
                let lines = &mut row.as_mut()[self.left..].as_chunks_mut::<LINE_PIXELS>().0[strips.clone()];
                for pixels in lines.iter_mut() {
                    pixels.iter_mut().for_each(|pixel| *pixel = palette[usize::from(*pixel as u8)]);
                }
            }
        }
        self.fuzz_phase
    }
}

/// Cuts some columns where one strip meets the next.
#[inline]
pub fn by_strip(columns: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    const { assert!(LINE_PIXELS == u32::BITS as usize) };
    bits::by_word(columns)
}
