use crate::Flat;
use crate::canvas::LINE_PIXELS;
use crate::colors::Shade;
use crate::graphics::TEXELS;
use crate::view::Extent;

/// Paints down a column. The top seven bits of `position` pick the texel.
#[inline]
pub fn column<const STRIDE: usize>(
    rows: &mut [[u16; STRIDE]],
    column: usize,
    extent: Extent,
    texels: &[u8; TEXELS],
    shade: &Shade,
    mut position: u32,
    step: u32,
) {
    for row in &mut rows[extent.rows()] {
        row[column] = shade[usize::from(texels[(position >> 25) as usize])];
        position = position.wrapping_add(step);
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
