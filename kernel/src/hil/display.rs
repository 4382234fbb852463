//! A display that scans out a scaled picture with see-through windows above it, on black.

use core::fmt;

use crate::ErrorCode;
use crate::dma::DmaBuffer;

/// The most overlay windows that any display has.
pub const MAX_OVERLAYS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub width: u16,
    pub height: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rectangle {
    pub x: u16,
    pub y: u16,
    pub size: Size,
}

/// A little-endian pixel, named from its top bit. Alpha is not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelFormat {
    Rgb565,
    Argb4444,
    Argb8888,
}

impl PixelFormat {
    pub const fn bytes(self) -> usize {
        match self {
            Self::Rgb565 | Self::Argb4444 => 2,
            Self::Argb8888 => 4,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// At the bottom, and scaled to its destination.
    Picture,
    /// Not scaled. A higher number is on top; windows that overlap need not blend with each other.
    Overlay(usize),
}

/// How pixels lie in a buffer, and where they go on the panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    pub format: PixelFormat,
    pub size: Size,
    /// Bytes from one row to the next.
    pub stride: u16,
    pub destination: Rectangle,
}

/// Pixels to show. Making one checks all that a driver may rely on.
pub struct Surface {
    buffer: DmaBuffer,
    geometry: Geometry,
}

impl Surface {
    /// Checks that nothing is empty, that the stride is a multiple of 4 and holds a row, that the buffer holds
    /// every row, and that the destination lies on the panel.
    pub fn new(buffer: DmaBuffer, geometry: Geometry, panel: Size) -> Result<Self, (ErrorCode, DmaBuffer)> {
        let Geometry { format, size, stride, destination } = geometry;
        let spans = |start: u16, len: u16, limit: u16| len > 0 && start < limit && len <= limit - start;
        let stride = usize::from(stride);
        let valid = size.width > 0
            && size.height > 0
            && stride.is_multiple_of(4)
            && stride >= usize::from(size.width) * format.bytes()
            && spans(destination.x, destination.size.width, panel.width)
            && spans(destination.y, destination.size.height, panel.height);
        if !valid {
            Err((ErrorCode::INVAL, buffer))
        } else if buffer.len() < stride * usize::from(size.height) {
            Err((ErrorCode::SIZE, buffer))
        } else {
            Ok(Self { buffer, geometry })
        }
    }

    pub fn buffer(&self) -> &DmaBuffer {
        &self.buffer
    }

    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    pub fn into_buffer(self) -> DmaBuffer {
        self.buffer
    }
}

pub trait Display<'a> {
    fn set_client(&self, client: &'a dyn DisplayClient);

    /// The panel's size in pixels, known from the start.
    fn size(&self) -> Size;

    /// How many overlay windows there are, at most [`MAX_OVERLAYS`].
    fn overlays(&self) -> usize;

    /// Whether the hardware can show this on that layer: its format, its size and its scale.
    fn supports(&self, layer: Layer, geometry: &Geometry) -> bool;

    /// Says what a layer shows from the next flip on, and cleans the cache for it. `None` hides the layer.
    ///
    /// The caller stages only what [`supports`](Self::supports) accepts and only between flips, and keeps the
    /// surface until a flip that replaces it is done.
    fn stage(&self, layer: Layer, surface: Option<&Surface>);

    /// Makes all that was staged appear together at a vertical blank, and then calls the client. One flip is
    /// under way at a time. If the panel is still starting, the flip waits for it.
    fn flip(&self);

    /// From 0, which is off, to 255. It starts at a level that the board picks.
    fn set_backlight(&self, level: u8);
}

/// A display that reads its picture row by row, over and over, and knows where it is.
pub trait Beam {
    /// Until it next comes to this row of the panel, rounded up. The row past the last is the vertical blank.
    /// `None` while the panel is not being refreshed.
    fn microseconds_to(&self, row: u16) -> Option<u32>;
}

pub trait DisplayClient {
    /// The hardware no longer reads the surfaces that the flip replaced.
    fn flip_done(&self);
}

/// Tells the user something, on a panel that no process has.
pub trait Notice {
    fn show(&self, text: fmt::Arguments);
}
