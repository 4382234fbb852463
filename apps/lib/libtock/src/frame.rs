//! Pixels in memory that the display can borrow.

use alloc::vec::Vec;
use core::convert::Infallible;
use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
pub use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;

use crate::{ErrorCode, Result};

/// A cache line. The display borrows only whole ones.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// A pixel format, named from the top bit. Alpha is not premultiplied.
pub trait Format {
    type Pixel: Pod;
    #[doc(hidden)]
    const NUMBER: u16;
}

pub enum Argb4444 {}
pub enum Argb8888 {}

impl Format for Rgb565 {
    type Pixel = u16;
    const NUMBER: u16 = 0;
}

impl Format for Argb4444 {
    type Pixel = u16;
    const NUMBER: u16 = 1;
}

impl Format for Argb8888 {
    type Pixel = u32;
    const NUMBER: u16 = 2;
}

/// A picture that starts on a cache line. One in RGB565 is also an `embedded-graphics` target.
pub struct Frame<F = Rgb565> {
    lines: Vec<Line>,
    width: u16,
    height: u16,
    stride_bytes: u16,
    /// The app's own note, such as what it last drew here. It starts as zero.
    pub tag: u32,
    format: PhantomData<F>,
}

impl<F: Format> Frame<F> {
    /// All zeros: black, or clear.
    pub fn new(width: u16, height: u16) -> Result<Self> {
        Self::with_stride(width, height, usize::from(width).next_multiple_of(4 / size_of::<F::Pixel>()))
    }

    /// With `stride` pixels from one row to the next, which must be a multiple of 4 bytes.
    pub fn with_stride(width: u16, height: u16, stride: usize) -> Result<Self> {
        let bytes = u16::try_from(stride.saturating_mul(size_of::<F::Pixel>())).ok();
        let fits = width > 0 && height > 0 && stride >= width.into();
        let stride_bytes = bytes.filter(|bytes| fits && bytes.is_multiple_of(4)).ok_or(ErrorCode::Size)?;
        let len = (usize::from(stride_bytes) * usize::from(height)).div_ceil(size_of::<Line>());
        let mut lines = Vec::new();
        lines.try_reserve_exact(len).map_err(|_| ErrorCode::NoMem)?;
        lines.resize(len, Line::zeroed());
        Ok(Self { lines, width, height, stride_bytes, tag: 0, format: PhantomData })
    }

    pub fn width(&self) -> u16 {
        self.width
    }

    pub fn height(&self) -> u16 {
        self.height
    }

    /// Pixels from one row to the next.
    pub fn stride(&self) -> usize {
        usize::from(self.stride_bytes) / size_of::<F::Pixel>()
    }

    /// `stride() * height()` of them.
    pub fn pixels(&self) -> &[F::Pixel] {
        &bytemuck::cast_slice(&self.lines)[..self.stride() * usize::from(self.height)]
    }

    pub fn pixels_mut(&mut self) -> &mut [F::Pixel] {
        let len = self.stride() * usize::from(self.height);
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..len]
    }

    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [F::Pixel]> {
        let (stride, width) = (self.stride(), usize::from(self.width));
        self.pixels_mut().chunks_exact_mut(stride).map(move |row| &mut row[..width])
    }

    /// Its address, and what else the display driver is told of it.
    pub(crate) fn description(&self) -> (usize, [u16; 4]) {
        (self.lines.as_ptr().expose_provenance(), [F::NUMBER, self.stride_bytes, self.width, self.height])
    }
}

impl<F> OriginDimensions for Frame<F> {
    fn size(&self) -> Size {
        Size::new(self.width.into(), self.height.into())
    }
}

impl DrawTarget for Frame<Rgb565> {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        pixels: I,
    ) -> core::result::Result<(), Infallible> {
        let (bounds, stride, target) = (self.bounding_box(), self.stride(), self.pixels_mut());
        for Pixel(point, color) in pixels.into_iter().filter(|pixel| bounds.contains(pixel.0)) {
            target[point.y as usize * stride + point.x as usize] = color.into_storage();
        }
        Ok(())
    }

    fn fill_solid(&mut self, area: &Rectangle, color: Rgb565) -> core::result::Result<(), Infallible> {
        let Rectangle { top_left, size } = area.intersection(&self.bounding_box());
        for row in self.rows_mut().skip(top_left.y as usize).take(size.height as usize) {
            if let Some(run) =
                row.get_mut(top_left.x as usize..).and_then(|rest| rest.get_mut(..size.width as usize))
            {
                run.fill(color.into_storage());
            }
        }
        Ok(())
    }
}
