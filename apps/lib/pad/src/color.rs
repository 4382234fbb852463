use alloc::vec::Vec;

use embedded_graphics::{pixelcolor::raw::RawU16, prelude::*};

/// A see-through pixel: four bits each of alpha, red, green and blue. Alpha is not premultiplied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Argb4444(pub u16);

impl Argb4444 {
    pub const CLEAR: Self = Self(0);
    pub(crate) const WHITE: Self = Self(0xffff);
    pub(crate) const AMBER: Self = Self(0xffb0);

    pub fn opaque(rgb: [u8; 3]) -> Self {
        Self(rgb.into_iter().fold(0xf, |pixel, value| pixel << 4 | u16::from(value >> 4)))
    }

    /// The same colour, at the nearest opacity that four bits can give.
    pub(crate) fn with_opacity(self, percent: u32) -> Self {
        let alpha = (percent.min(100) * 15 + 50) / 100;
        Self((alpha as u16) << 12 | self.0 & 0x0fff)
    }
}

impl PixelColor for Argb4444 {
    type Raw = RawU16;
}

/// A picture to show on a button in place of its label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub size: Size,
    /// Row by row.
    pub pixels: Vec<Argb4444>,
}
