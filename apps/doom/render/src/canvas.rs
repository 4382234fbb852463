use crate::colors::Shades;
use crate::{HEIGHT, Paints, Rect, Surface, WIDTH};

/// Pixels in a 64-byte cache line.
pub(crate) const LINE_PIXELS: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Resolution {
    /// 320x200.
    #[default]
    Original,
    /// 640x400.
    Double,
}

impl Resolution {
    /// Pixels to a unit of the 320x200 screen, in each direction.
    pub const fn scale(self) -> usize {
        match self {
            Self::Original => 1,
            Self::Double => 2,
        }
    }

    pub const fn width(self) -> usize {
        WIDTH as usize * self.scale()
    }

    pub const fn height(self) -> usize {
        HEIGHT as usize * self.scale()
    }

    /// Pixels from one row to the next. An odd number of cache lines spreads a column over all
    /// cache sets; the bare width would reach half of them and thrash.
    pub const fn stride(self) -> usize {
        self.width() + LINE_PIXELS
    }

    /// Pixels in a frame, padding included.
    pub const fn frame_len(self) -> usize {
        self.stride() * self.height()
    }
}

/// A pixel of the 320x200 screen, and its palette index.
#[derive(Clone, Copy)]
pub struct Dot(u32);

impl Dot {
    pub fn new(x: usize, y: usize, index: u8) -> Self {
        Self(((y * Resolution::Original.stride() + x) as u32) << 8 | u32::from(index))
    }

    /// Its place in a frame of 320x200, and its index.
    fn split(self) -> (usize, u8) {
        (self.0 as usize >> 8, self.0 as u8)
    }
}

/// A frame being drawn. As a [`Surface`] it is 320x200 at any resolution.
pub struct Canvas<'a> {
    pub(crate) pixels: &'a mut [u16],
    pub(crate) resolution: Resolution,
    pub(crate) shades: &'a Shades,
    /// The same colormaps, giving palette indices.
    pub(crate) indices: &'a Shades,
    pub(crate) zeroes_lines: bool,
}

impl<'a> Canvas<'a> {
    /// `pixels` must hold at least [`Resolution::frame_len`].
    pub fn new(pixels: &'a mut [u16], resolution: Resolution, paints: Paints<'a>) -> Self {
        let Paints { pixels: shades, indices } = paints;
        Self {
            pixels: &mut pixels[..resolution.frame_len()],
            resolution,
            shades,
            indices,
            zeroes_lines: false,
        }
    }

    /// Lets the 3D view take cache lines of the frame with `cbo.zero` instead of reading them from
    /// memory. Allow it only where that instruction is known to work.
    pub fn zeroing_lines(self, allowed: bool) -> Self {
        let aligned = self.pixels.as_ptr().addr().is_multiple_of(size_of::<[u16; LINE_PIXELS]>());
        Self { zeroes_lines: allowed && aligned, ..self }
    }

    pub fn resolution(&self) -> Resolution {
        self.resolution
    }

    /// The finished pixels, a [`Resolution::stride`] to the row.
    pub fn pixels(&mut self) -> &mut [u16] {
        self.pixels
    }

    /// Draws single pixels, which is the quickest way to draw small letters again and again.
    pub fn put_dots(&mut self, dots: &[Dot]) {
        let (dots, stride) = (dots.iter().map(|dot| dot.split()), Resolution::Original.stride());
        if self.resolution == Resolution::Double {
            return dots.for_each(|(at, index)| self.plot((at % stride) as i32, (at / stride) as i32, index));
        }
        let (pixels, palette) = (&mut *self.pixels, &self.shades.palette);
        dots.for_each(|(at, index)| pixels[at] = palette[usize::from(index)]);
    }

    /// Writes each index as a square of pixels, `step` pixels after the one before.
    #[inline(always)]
    fn put_doubled(&mut self, x: usize, y: usize, step: usize, indices: &[u8]) {
        let stride = self.resolution.stride();
        for (at, &index) in (2 * (y * stride + x)..).step_by(2 * step).zip(indices) {
            let pixel = self.shades.palette[usize::from(index)];
            self.pixels[at..][..2].fill(pixel);
            self.pixels[at + stride..][..2].fill(pixel);
        }
    }
}

impl Surface for Canvas<'_> {
    fn bounds(&self) -> Rect {
        Rect::new(0, 0, WIDTH, HEIGHT)
    }

    fn put_column(&mut self, x: usize, y: usize, indices: &[u8]) {
        if self.resolution == Resolution::Double {
            return self.put_doubled(x, y, self.resolution.stride(), indices);
        }
        let (rows, palette) =
            (self.pixels.as_chunks_mut::<{ Resolution::Original.stride() }>().0, &self.shades.palette);
        rows[y..].iter_mut().zip(indices).for_each(|(row, &index)| row[x] = palette[usize::from(index)]);
    }

    fn put_row(&mut self, x: usize, y: usize, indices: &[u8]) {
        if self.resolution == Resolution::Double {
            return self.put_doubled(x, y, 1, indices);
        }
        let palette = &self.shades.palette;
        for (pixel, &index) in self.pixels[y * self.resolution.stride() + x..].iter_mut().zip(indices) {
            *pixel = palette[usize::from(index)];
        }
    }
}
