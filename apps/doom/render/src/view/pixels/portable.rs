use core::ops::Range;

use doom_world::Fixed;

use crate::Flat;
use crate::canvas::LINE_PIXELS;
use crate::colors::Shade;
use crate::graphics::TEXELS;
use crate::view::grid::Grid;

/// Paints down a column. Its texels repeat after 128.
#[inline]
pub fn column<G: Grid>(
    rows: &mut [G::Row],
    column: usize,
    extent: Range<usize>,
    texels: &[u8; TEXELS],
    shade: &Shade,
    mut position: Fixed,
    step: Fixed,
) {
    for row in &mut rows[extent] {
        row.as_mut()[column] = shade[usize::from(texels[position.to_int() as usize % TEXELS])];
        position += step;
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
pub fn zero(line: &mut [u16; LINE_PIXELS]) {
    line.fill(0);
}
