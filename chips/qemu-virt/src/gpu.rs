//! The display, on virtio-gpu. The device only shows a frame buffer, so each flip composes one.

use core::cell::{Cell, RefCell};
use core::ptr::NonNull;

use kernel::cells::OptionalCell;
use kernel::debug;
use kernel::dma::Coherent;
use kernel::hil::display::{
    Display, DisplayClient, Geometry, Layer, MAX_OVERLAYS, PixelFormat, Size, Surface,
};
use kernel::hil::time::{Alarm, AlarmClient};
use virtio_drivers::device::gpu::VirtIOGpu;

use crate::Transport;
use crate::compose::{Band, Plane};
use crate::hal::Hal;

const BLANKS_A_SECOND: u32 = 60;

/// A frame is composed in bands, each followed by a pause half as long for processes and other devices.
const BAND_LINES: usize = 64;

/// What becomes of the pictures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    Shown,
    /// Composed, but not handed over: that waits for the host, whose delays would count on QEMU's own clock.
    Hidden,
    /// The CRC-32 of each is printed.
    Traced,
}

pub struct Gpu<'a> {
    device: RefCell<VirtIOGpu<Hal, Transport>>,
    frame_buffer: NonNull<[u32]>,
    size: Size,
    blank: &'a dyn Alarm<'a>,
    output: Output,
    /// The picture, then the overlays.
    planes: [Cell<Option<Plane>>; 1 + MAX_OVERLAYS],
    backlight: Cell<u8>,
    flipping: Cell<bool>,
    next_line: Cell<usize>,
    client: OptionalCell<&'a dyn DisplayClient>,
}

impl<'a> Gpu<'a> {
    /// `blank` stands in for the vertical blank, and this must be its client.
    ///
    /// # Panics
    /// If the device refuses.
    pub fn new(transport: Transport, size: Size, blank: &'a dyn Alarm<'a>, output: Output) -> Self {
        let mut device = VirtIOGpu::new(transport).expect("virtio-gpu");
        let bytes = device.change_resolution(size.width.into(), size.height.into()).expect("a frame buffer");
        let len = usize::from(size.width) * usize::from(size.height);
        Self {
            frame_buffer: NonNull::slice_from_raw_parts(NonNull::from(bytes).cast(), len),
            device: RefCell::new(device),
            size,
            blank,
            output,
            planes: Default::default(),
            backlight: Cell::new(u8::MAX),
            flipping: Cell::new(false),
            next_line: Cell::new(0),
            client: OptionalCell::empty(),
        }
    }

    /// Composes the next band, and shows the frame after the last. Returns whether it has.
    fn compose(&self) -> bool {
        let mut device = self.device.borrow_mut();
        // SAFETY: the frame buffer is whole pages that live as long as `device`, whose borrow guards it.
        let frame = unsafe { &mut *self.frame_buffer.as_ptr() };
        let (width, height, top) =
            (usize::from(self.size.width), usize::from(self.size.height), self.next_line.get());
        let bottom = height.min(top + BAND_LINES);
        let mut band = Band { pixels: &mut frame[top * width..bottom * width], width, top };
        if self.planes[0].get().is_none_or(|picture| picture.geometry.destination.size != self.size) {
            band.pixels.fill(0);
        }
        for (layer, plane) in self.planes.iter().enumerate() {
            let Some(plane) = plane.get() else { continue };
            // SAFETY: the client keeps what it has staged until a later flip is done.
            let rows = unsafe { plane.rows() };
            if layer == 0 { band.scale(&plane.geometry, rows) } else { band.blend(&plane.geometry, rows) }
        }
        band.dim(self.backlight.get());
        self.next_line.set(bottom % height);
        if bottom == height
            && self.output == Output::Shown
            && let Err(error) = device.flush()
        {
            debug!("virtio-gpu: {error}");
        }
        bottom == height
    }

    fn redraw_at_blank(&self) {
        self.next_line.set(0);
        let period = u64::from(self.blank.frequency() / BLANKS_A_SECOND);
        self.blank.set_alarm((self.blank.now() + 1).next_multiple_of(period));
    }
}

impl AlarmClient for Gpu<'_> {
    fn alarm(&self) {
        let start = self.blank.now();
        if self.output != Output::Traced && !self.compose() {
            let end = self.blank.now();
            self.blank.set_alarm(end + (end - start) / 2);
        } else if self.flipping.take() {
            self.client.map(DisplayClient::flip_done);
        }
    }
}

impl<'a> Display<'a> for Gpu<'a> {
    fn set_client(&self, client: &'a dyn DisplayClient) {
        self.client.set(client);
    }

    fn size(&self) -> Size {
        self.size
    }

    fn overlays(&self) -> usize {
        MAX_OVERLAYS
    }

    fn supports(&self, layer: Layer, geometry: &Geometry) -> bool {
        (layer == Layer::Picture) == (geometry.format == PixelFormat::Rgb565)
    }

    fn stage(&self, layer: Layer, surface: Option<&Surface>) {
        let plane = surface.map(|surface| Plane {
            address: surface.buffer().start_device_read(&Coherent),
            geometry: *surface.geometry(),
        });
        match layer {
            Layer::Picture => self.planes[0].set(plane),
            Layer::Overlay(number) => self.planes[1 + number].set(plane),
        }
        if let Some(picture) = plane.filter(|_| self.output == Output::Traced && layer == Layer::Picture) {
            let mut crc = crc32fast::Hasher::new();
            // SAFETY: the surface is borrowed for this call.
            let rows = unsafe { picture.rows() };
            (0..picture.geometry.size.height.into()).for_each(|row| crc.update(rows(row)));
            debug!("picture {:08x}", crc.finalize());
        }
    }

    fn flip(&self) {
        self.flipping.set(true);
        self.redraw_at_blank();
    }

    fn set_backlight(&self, level: u8) {
        self.backlight.set(level);
        self.redraw_at_blank();
    }
}
