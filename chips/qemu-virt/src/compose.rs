//! Does in software what a display engine does: scales the picture, and blends the windows over it.

use core::{ptr, slice};

use kernel::hil::display::{Geometry, PixelFormat};

/// The pixels of a surface that the display's client is keeping.
#[derive(Clone, Copy)]
pub struct Plane {
    pub address: usize,
    pub geometry: Geometry,
}

impl Plane {
    /// # Safety
    /// The surface must still be kept, and the result be gone before a process runs.
    pub unsafe fn rows(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let Geometry { format, size, stride, .. } = self.geometry;
        let (stride, len) = (usize::from(stride), usize::from(size.width) * format.bytes());
        // SAFETY: a surface's buffer holds all its rows, and nothing writes to it while the kernel runs.
        let bytes = unsafe {
            slice::from_raw_parts(
                ptr::with_exposed_provenance(self.address),
                stride * usize::from(size.height),
            )
        };
        bytes.chunks_exact(stride).map(move |row| &row[..len])
    }
}

/// Rows of opaque ARGB8888.
pub struct Screen<'a> {
    pub pixels: &'a mut [u32],
    pub width: usize,
}

impl Screen<'_> {
    /// Each pixel takes the nearest of the picture's.
    pub fn scale<'a>(&mut self, geometry: &Geometry, rows: impl Iterator<Item = &'a [u8]>) {
        let (to, from) = (geometry.destination, geometry.size);
        let (width, step) =
            (usize::from(to.size.width), (u32::from(from.width) << 16) / u32::from(to.size.width));
        let start = |y: usize| (usize::from(to.y) + y) * self.width + usize::from(to.x);
        let first_line = |row: usize| (row * usize::from(to.size.height)).div_ceil(from.height.into());
        for (index, row) in rows.enumerate() {
            let (first, end, row) = (first_line(index), first_line(index + 1), row.as_chunks().0);
            if first == end {
                continue;
            }
            for (x, pixel) in (0..).zip(&mut self.pixels[start(first)..][..width]) {
                *pixel = widen_rgb565(u16::from_le_bytes(row[((x * step) >> 16) as usize]));
            }
            for y in first + 1..end {
                self.pixels.copy_within(start(first)..start(first) + width, start(y));
            }
        }
    }

    pub fn blend<'a>(&mut self, geometry: &Geometry, rows: impl Iterator<Item = &'a [u8]>) {
        let lines = self.pixels.chunks_exact_mut(self.width).skip(geometry.destination.y.into());
        for (line, row) in lines.zip(rows) {
            let line = line[geometry.destination.x.into()..].iter_mut();
            if geometry.format == PixelFormat::Argb8888 {
                line.zip(row.as_chunks().0)
                    .for_each(|(pixel, &upper)| over(pixel, u32::from_le_bytes(upper)));
            } else {
                let visible = line.zip(row.as_chunks::<2>().0).filter(|(_, [_, high])| high >> 4 != 0);
                visible.for_each(|(pixel, &upper)| over(pixel, widen_argb4444(u16::from_le_bytes(upper))));
            }
        }
    }

    /// As a backlight at this level would.
    pub fn dim(&mut self, level: u8) {
        if level < u8::MAX {
            self.pixels.iter_mut().for_each(|pixel| over(pixel, u32::from(!level) << 24));
        }
    }
}

fn widen_rgb565(pixel: u16) -> u32 {
    let pixel = u32::from(pixel);
    let red_blue = (pixel & 0xF800) << 8 | (pixel & 0x1F) << 3;
    let green = (pixel & 0x07E0) << 5;
    red_blue | (red_blue >> 5 & 0x07_0007) | green | (green >> 6 & 0x0300)
}

fn widen_argb4444(pixel: u16) -> u32 {
    let pixel = u32::from(pixel);
    let bytes = (pixel & 0xFF00) << 8 | pixel & 0xFF;
    ((bytes << 4 | bytes) & 0x0F0F_0F0F) * 0x11
}

/// Red and blue are weighed together, in one multiplication.
fn over(lower: &mut u32, upper: u32) {
    let alpha = (upper >> 24) + (upper >> 31);
    let mix = |mask: u32| ((upper & mask) * alpha + (*lower & mask) * (256 - alpha)) >> 8 & mask;
    *lower = mix(0xFF_00FF) | mix(0xFF00);
}
