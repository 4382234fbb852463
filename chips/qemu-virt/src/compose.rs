//! Does in software what a display engine does: scales the picture, and blends the windows over it.

use core::{ptr, slice};

use kernel::hil::display::{Geometry, PixelFormat, Rectangle};

/// The pixels of a surface that the display's client is keeping.
#[derive(Clone, Copy)]
pub struct Plane {
    pub address: usize,
    pub geometry: Geometry,
}

impl Plane {
    /// # Safety
    /// The surface must still be kept, and the result be gone before a process runs.
    pub unsafe fn rows<'a>(self) -> impl Fn(usize) -> &'a [u8] {
        let Geometry { format, size, stride, .. } = self.geometry;
        let (stride, len) = (usize::from(stride), usize::from(size.width) * format.bytes());
        let start = ptr::with_exposed_provenance(self.address);
        // SAFETY: a surface's buffer holds all its rows, and nothing writes to it while the kernel runs.
        let bytes = unsafe { slice::from_raw_parts(start, stride * usize::from(size.height)) };
        move |row| &bytes[row * stride..][..len]
    }
}

/// Some lines of the panel, in XRGB8888.
pub struct Band<'a> {
    pub pixels: &'a mut [u32],
    pub width: usize,
    pub top: usize,
}

impl Band<'_> {
    /// The part of each line that lies in `area`, with the line's number counted from the area's top.
    fn lines(&mut self, area: Rectangle) -> impl Iterator<Item = (usize, &mut [u32])> {
        (self.top..).zip(self.pixels.chunks_exact_mut(self.width)).filter_map(move |(y, line)| {
            let y = y.checked_sub(area.y.into()).filter(|&y| y < area.size.height.into())?;
            Some((y, &mut line[area.x.into()..][..area.size.width.into()]))
        })
    }

    /// Each pixel takes the nearest of the picture's.
    pub fn scale<'a>(&mut self, geometry: &Geometry, rows: impl Fn(usize) -> &'a [u8]) {
        let (from, to) = (geometry.size, geometry.destination.size);
        let step = (u32::from(from.width) << 16) / u32::from(to.width);
        let mut above: Option<(usize, &[u32])> = None;
        for (y, line) in self.lines(geometry.destination) {
            let row = y * usize::from(from.height) / usize::from(to.height);
            if let Some((_, same)) = above.filter(|&(other, _)| other == row) {
                line.copy_from_slice(same);
            } else {
                let source = rows(row).as_chunks().0;
                for (x, pixel) in (0..).zip(&mut *line) {
                    *pixel = widen_rgb565(u16::from_le_bytes(source[((x * step) >> 16) as usize]));
                }
            }
            above = Some((row, line));
        }
    }

    pub fn blend<'a>(&mut self, geometry: &Geometry, rows: impl Fn(usize) -> &'a [u8]) {
        for (y, line) in self.lines(geometry.destination) {
            if geometry.format == PixelFormat::Argb8888 {
                line.iter_mut()
                    .zip(rows(y).as_chunks().0)
                    .for_each(|(pixel, &upper)| over(pixel, u32::from_le_bytes(upper)));
            } else {
                let visible =
                    line.iter_mut().zip(rows(y).as_chunks::<2>().0).filter(|(_, [_, high])| high >> 4 != 0);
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
