use core::ops::Range;

use doom_world::Fixed;

use crate::Flat;
use crate::canvas::LINE_PIXELS;
use crate::colors::Shade;
use crate::graphics::TEXELS;
use crate::view::grid::Grid;

/// A column of the frame.
pub struct Column<'a, G: Grid> {
    rows: &'a mut [G::Row],
    x: usize,
}

#[inline]
pub fn for_each_column<G: Grid, T>(
    rows: &mut [G::Row],
    left: usize,
    items: impl Iterator<Item = T>,
    mut visit: impl FnMut(T, &mut Column<G>),
) {
    for (item, x) in items.zip(left..) {
        visit(item, &mut Column { rows, x });
    }
}

impl<G: Grid> Column<'_, G> {
    /// The texels repeat after 128.
    #[inline]
    pub fn paint(
        &mut self,
        rows: Range<usize>,
        texels: &[u8; TEXELS],
        shade: &Shade,
        mut position: Fixed,
        step: Fixed,
    ) {
        for row in &mut self.rows[rows] {
            row.as_mut()[self.x] = shade[usize::from(texels[position.to_int() as usize % TEXELS])];
            position += step;
        }
    }
}

/// The top six bits of each half of `position` pick the texel. Gives the position after the last pixel.
#[inline]
pub fn span(pixels: &mut [u16], texels: &Flat, shade: &Shade, mut position: u32, step: u32) -> u32 {
    for pixel in pixels {
        *pixel = shade[usize::from(texels[(position >> 4 & 0xfc0 | position >> 26) as usize])];
        position = position.wrapping_add(step);
    }
    position
}

#[inline]
pub fn zero_line(line: &mut [u16; LINE_PIXELS]) {
    line.fill(0);
}
