//! The panel: one picture, which the hardware scales, and see-through windows above it.
//!
//! Showing a [`Frame`] moves it to the [`Display`], since the hardware reads it in place. It comes back when a
//! flip has replaced it. An app in the background keeps its picture, and its flips wait until it is in front.
//!
//! An app with memory for only one frame shows it once, and then draws on it with [`Display::redraw`].

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::cell::Cell;
use core::mem::ManuallyDrop;
use core::time::Duration;

pub use embedded_graphics::geometry::{Point, Size};
pub use embedded_graphics::primitives::Rectangle;

use crate::event::{ProcessLocal, Signal, wait_until};
pub use crate::frame::{Argb4444, Argb8888, Format, Frame, Rgb565};
use crate::syscall::Driver;
use crate::{ErrorCode, Result};

const DISPLAY: Driver = Driver(0xA0002);
const DESCRIBE: usize = 1;
const SHOW: usize = 2;
const HIDE: usize = 3;
const FLIP: usize = 4;
const BACKLIGHT: usize = 5;

const REDRAW: Driver = Driver(0xA0008);
const TIME_TO_ROW: usize = 1;
const BEGIN: usize = 2;
const END: usize = 3;

static FLIPPED: Signal = Signal::new(DISPLAY, 0);
/// Of the frame to show. It stays allowed, which spares two system calls for each frame.
static DESCRIPTION: ProcessLocal<Cell<[u8; 16]>> = ProcessLocal(Cell::new([0; 16]));
static TAKEN: ProcessLocal<Cell<bool>> = ProcessLocal(Cell::new(false));

/// The frames of one layer. Those on loan are never freed, even if the display is dropped.
struct Layer<F> {
    number: usize,
    /// What the next flip puts here, which may be nothing.
    staged: Option<Option<ManuallyDrop<Frame<F>>>>,
    shown: Option<ManuallyDrop<Frame<F>>>,
    returned: VecDeque<Frame<F>>,
}

impl<F: Format> Layer<F> {
    fn new(number: usize) -> Self {
        Self { number, staged: None, shown: None, returned: VecDeque::new() }
    }

    /// A frame that is refused comes back at once.
    fn show(&mut self, frame: Frame<F>, destination: Rectangle) -> Result<()> {
        let (address, geometry) = frame.description();
        let (Point { x, y }, Size { width, height }) = (destination.top_left, destination.size);
        let place = [x as u32, y as u32, width, height].map(|value| u16::try_from(value).unwrap_or(u16::MAX));
        DESCRIPTION.set(bytemuck::cast([geometry, place]));
        let lent = DISPLAY.command(SHOW, self.number, address);
        match lent {
            Ok(_) => self.staged = Some(Some(ManuallyDrop::new(frame))),
            Err(_) => self.returned.push_back(frame),
        }
        lent.map(drop)
    }

    fn hide(&mut self) -> Result<()> {
        DISPLAY.command(HIDE, self.number, 0)?;
        self.staged = Some(None);
        Ok(())
    }

    fn flipped(&mut self) {
        if let Some(staged) = self.staged.take() {
            self.returned.extend(core::mem::replace(&mut self.shown, staged).map(ManuallyDrop::into_inner));
        }
    }
}

/// `O` is the format of the overlay windows.
///
/// Each layer can be changed once between flips, and a call that changes one first waits for the flip under
/// way. To never wait, ask [`is_flipping`](Self::is_flipping) first.
pub struct Display<O = Argb4444> {
    size: Size,
    flipping: bool,
    picture: Layer<Rgb565>,
    windows: usize,
    /// As far as the highest window that has been used.
    overlays: Vec<Layer<O>>,
}

impl Display {
    /// There is one, so a second call fails.
    pub fn take() -> Result<Self> {
        Self::take_with_overlay_format()
    }
}

impl<O: Format> Display<O> {
    pub fn take_with_overlay_format() -> Result<Self> {
        let [width, height, windows] = DISPLAY.command(DESCRIBE, 0, 0)?;
        FLIPPED.listen()?;
        // SAFETY: a static lasts for good.
        unsafe { DISPLAY.allow_read_only(0, DESCRIPTION.as_ptr()) }?;
        if TAKEN.replace(true) {
            return Err(ErrorCode::Already);
        }
        let size = Size::new(width as u32, height as u32);
        Ok(Self { size, flipping: false, picture: Layer::new(0), windows, overlays: Vec::new() })
    }

    /// The whole panel.
    pub fn bounds(&self) -> Rectangle {
        Rectangle::new(Point::zero(), self.size)
    }

    /// How many overlay windows there are.
    pub fn overlays(&self) -> usize {
        self.windows
    }

    fn overlay(&mut self, number: usize) -> Result<&mut Layer<O>> {
        if number >= self.windows {
            return Err(ErrorCode::Invalid);
        }
        self.overlays.extend((self.overlays.len()..=number).map(|window| Layer::new(window + 1)));
        Ok(&mut self.overlays[number])
    }

    /// From the next flip on, shows `frame` scaled to `destination`.
    pub fn show(&mut self, frame: Frame, destination: Rectangle) -> Result<()> {
        self.wait_for_flip();
        self.picture.show(frame, destination)
    }

    /// From the next flip on, shows `frame` in an overlay window. A higher number is on top.
    pub fn show_overlay(&mut self, number: usize, frame: Frame<O>, top_left: Point) -> Result<()> {
        self.wait_for_flip();
        let size = Size::new(frame.width().into(), frame.height().into());
        self.overlay(number)?.show(frame, Rectangle::new(top_left, size))
    }

    pub fn hide(&mut self) -> Result<()> {
        self.wait_for_flip();
        self.picture.hide()
    }

    pub fn hide_overlay(&mut self, number: usize) -> Result<()> {
        self.wait_for_flip();
        self.overlay(number)?.hide()
    }

    /// Makes all changes appear together at the next vertical blank, and does not wait for that.
    pub fn flip(&mut self) -> Result<()> {
        self.wait_for_flip();
        DISPLAY.command(FLIP, 0, 0)?;
        self.flipping = true;
        Ok(())
    }

    /// Shows `frame` on the whole panel, and flips.
    pub fn present(&mut self, frame: Frame) -> Result<()> {
        self.show(frame, self.bounds())?;
        self.flip()
    }

    /// Draws on the picture while it is being shown, after the flip under way. It fails if none is. `draw` gets
    /// the frame's pixels and its tag, and not the frame, which must outlive its loan.
    ///
    /// The panel shows what has been drawn so far, so start when [`time_to_row`](Self::time_to_row) says that
    /// the beam has left the part that changes.
    pub fn redraw<T>(&mut self, draw: impl FnOnce(&mut [u16], &mut u32) -> T) -> Result<T> {
        self.wait_for_flip();
        let frame: &mut Frame = self.picture.shown.as_mut().ok_or(ErrorCode::Off)?;
        REDRAW.command(BEGIN, 0, 0)?;
        let mut tag = frame.tag;
        let drawn = draw(frame.pixels_mut(), &mut tag);
        frame.tag = tag;
        REDRAW.command(END, 0, 0).map(|_| drawn)
    }

    /// How long until the display next reads this row of the panel. It is zero while the panel is dark.
    pub fn time_to_row(&self, row: u32) -> Result<Duration> {
        let [microseconds, ..] = REDRAW.command(TIME_TO_ROW, row as usize, 0)?;
        Ok(Duration::from_micros(microseconds as u64))
    }

    pub fn is_flipping(&mut self) -> bool {
        if self.flipping && FLIPPED.take().is_some() {
            self.flipping = false;
            self.picture.flipped();
            self.overlays.iter_mut().for_each(Layer::flipped);
        }
        self.flipping
    }

    pub fn wait_for_flip(&mut self) {
        wait_until(|| !self.is_flipping());
    }

    /// The picture that came back first, if any has. Never waits.
    pub fn take_picture(&mut self) -> Option<Frame> {
        self.is_flipping();
        self.picture.returned.pop_front()
    }

    /// The frame that came back first from this window, if any has. Never waits.
    pub fn take_overlay(&mut self, number: usize) -> Option<Frame<O>> {
        self.is_flipping();
        self.overlays.get_mut(number)?.returned.pop_front()
    }

    /// A picture to draw into: after the flip under way, one that has come back, or else a new one.
    pub fn next_picture(&mut self, width: u16, height: u16) -> Result<Frame> {
        self.wait_for_flip();
        let fitting = self.take_picture().filter(|frame| (frame.width(), frame.height()) == (width, height));
        fitting.map_or_else(|| Frame::new(width, height), Ok)
    }

    /// From 0, which is off, to 255. Only for the app in front.
    pub fn set_backlight(&self, level: u8) -> Result<()> {
        DISPLAY.command(BACKLIGHT, level.into(), 0).map(drop)
    }
}
