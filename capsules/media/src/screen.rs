//! Tock's screen driver, on top of the display driver.
//!
//! Each process draws into a canvas of its own in free memory, and a copy of that is flipped in. Pixels arrive
//! as big-endian RGB565. The canvas starts at the panel's size, so that it matches the touchscreen.
//!
//! That is megabytes to draw and to copy, so both are done in steps, which take a third of the time at most.

use core::ops::Range;

use kernel::dma::DmaBuffer;
use kernel::grant::GrantKernelData;
use kernel::hil::display::{Rectangle, Size};
use kernel::hil::time::{Alarm, AlarmClient};
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

use crate::display::DisplayDriver;

pub const DRIVER: Driver = Driver { number: 0x90001, upcalls: 1, read_only: 1, read_write: 0 };

const HAS_SETUP: usize = 1;
const SET_POWER: usize = 2;
const SET_BRIGHTNESS: usize = 3;
const INVERT_ON: usize = 4;
const INVERT_OFF: usize = 5;
const SET_INVERT: usize = 6;
const RESOLUTION_COUNT: usize = 11;
const RESOLUTION_AT: usize = 12;
const FORMAT_COUNT: usize = 13;
const FORMAT_AT: usize = 14;
const ROTATION: usize = 21;
const SET_ROTATION: usize = 22;
const RESOLUTION: usize = 23;
const SET_RESOLUTION: usize = 24;
const FORMAT: usize = 25;
const SET_FORMAT: usize = 26;
const SET_FRAME: usize = 100;
const WRITE: usize = 200;
const FILL: usize = 300;

const DONE: u8 = 0;
const PIXELS: u8 = 0;

const RGB_565: usize = 2;
/// The panel's size, a half and a quarter.
const RESOLUTIONS: usize = 3;
const FULL_BRIGHTNESS: usize = 100;

/// About 2 ms at worst, which is a cache miss for each.
const PIXELS_A_STEP: usize = 4096;
const BYTES_A_STEP: usize = 64 * 1024;
const SHORTEST_PAUSE_US: u32 = 100;

/// A write or a fill that is under way.
struct Drawing {
    /// Those still to draw, counted row by row from the frame's corner.
    pixels: Range<usize>,
    fill: Option<[u8; 2]>,
}

#[derive(Default)]
pub struct App {
    resolution: usize,
    /// In quarter turns clockwise.
    rotation: usize,
    inverted: bool,
    /// Where pixels go, in rotated coordinates.
    frame: Rectangle,
    canvas: Option<DmaBuffer>,
    drawing: Option<Drawing>,
    /// Whether the canvas has changed since the last copy began.
    changed: bool,
    /// The next picture, and how many of its bytes are done.
    copy: Option<(DmaBuffer, usize)>,
}

pub struct Screen<'a> {
    display: &'a DisplayDriver<'a>,
    pause: &'a dyn Alarm<'a>,
    apps: Grant<App>,
}

impl<'a> Screen<'a> {
    /// It must be the alarm's client.
    pub fn new(display: &'a DisplayDriver<'a>, pause: &'a dyn Alarm<'a>, apps: Grant<App>) -> Self {
        Self { display, pause, apps }
    }

    fn size(&self, resolution: usize, rotation: usize) -> Size {
        let Size { width, height } = self.display.size();
        let (width, height) = (width >> resolution, height >> resolution);
        if rotation.is_multiple_of(2) {
            Size { width, height }
        } else {
            Size { width: height, height: width }
        }
    }

    /// Draws up to `limit` pixels, and schedules the upcall after the last.
    fn draw(&self, app: &mut App, kernel_data: &GrantKernelData, limit: usize) -> Option<()> {
        let (Drawing { pixels, fill }, canvas) =
            (app.drawing.as_mut()?, app.canvas.as_mut()?.bytes()?.as_chunks_mut().0);
        let Size { width, height } = self.size(app.resolution, 0);
        let (width, height) = (usize::from(width), usize::from(height));
        let (frame, mut written) = (app.frame, kernel_data.read_only(PIXELS).part(2 * pixels.start..).iter());
        for pixel in pixels.by_ref().take(limit) {
            let x = usize::from(frame.x) + pixel % usize::from(frame.size.width);
            let y = usize::from(frame.y) + pixel / usize::from(frame.size.width);
            let (x, y) = match app.rotation {
                0 => (x, y),
                1 => (width - 1 - y, x),
                2 => (width - 1 - x, height - 1 - y),
                _ => (y, height - 1 - x),
            };
            if let Some([high, low]) = fill.or_else(|| Some([written.next()?, written.next()?])) {
                canvas[y * width + x] = [low, high];
            }
        }
        if pixels.start == pixels.end {
            (app.drawing, app.changed) = (None, true);
            kernel_data.schedule_upcall(DONE, [0; 3]);
        }
        Some(())
    }

    /// Copies some more of the canvas, and shows the copy when it is whole.
    fn copy(&self, process: ProcessId, app: &mut App) -> Option<()> {
        let (size, canvas) = (self.size(app.resolution, 0), app.canvas.as_mut()?.bytes()?);
        if app.copy.is_none() && app.changed && !self.display.is_waiting(process) {
            app.copy = Some((self.display.allocate(size).ok()?, 0));
            app.changed = false;
        }
        let (picture, done) = app.copy.as_mut()?;
        let step = *done..canvas.len().min(*done + BYTES_A_STEP);
        let bytes = &mut picture.bytes()?[step.clone()];
        bytes.copy_from_slice(&canvas[step.clone()]);
        if app.inverted {
            bytes.iter_mut().for_each(|byte| *byte = !*byte);
        }
        *done = step.end;
        let (picture, _) = app.copy.take_if(|(_, done)| *done == canvas.len())?;
        self.display.present(process, self.display.fill_panel(picture, size).ok()?);
        Some(())
    }

    /// Draws the first few pixels at once, so that a small drawing needs no pause.
    fn start_drawing(
        &self,
        app: &mut App,
        kernel_data: &GrantKernelData,
        len: usize,
        fill: Option<[u8; 2]>,
    ) -> Result<(), ErrorCode> {
        if app.canvas.is_none() {
            app.canvas = Some(self.display.allocate(self.size(app.resolution, 0))?);
        }
        let area = usize::from(app.frame.size.width) * usize::from(app.frame.size.height);
        app.drawing = Some(Drawing { pixels: 0..len.min(area), fill });
        self.draw(app, kernel_data, PIXELS_A_STEP / 16);
        Ok(())
    }

    fn wake(&self) {
        if !self.pause.is_armed() {
            self.pause.set_alarm_in_us(SHORTEST_PAUSE_US);
        }
    }

    /// The commands that end with an upcall.
    fn act(
        &self,
        command: usize,
        [arg1, arg2]: [usize; 2],
        process: ProcessId,
        app: &mut App,
        kernel_data: &GrantKernelData,
    ) -> Result<(), ErrorCode> {
        let shared = kernel_data.read_only(PIXELS);
        match command {
            _ if app.drawing.is_some() => return Err(ErrorCode::BUSY),
            SET_POWER => self.display.set_backlight(process, if arg1 == 0 { 0 } else { u8::MAX })?,
            SET_BRIGHTNESS => self
                .display
                .set_backlight(process, (arg1.min(FULL_BRIGHTNESS) * 255 / FULL_BRIGHTNESS) as u8)?,
            INVERT_ON | INVERT_OFF | SET_INVERT => {
                app.inverted = command == INVERT_ON || (command == SET_INVERT && arg1 != 0);
                app.changed = app.canvas.is_some();
            }
            SET_ROTATION if arg1 < 4 => (app.rotation, app.frame) = (arg1, Rectangle::default()),
            SET_RESOLUTION => {
                let fits = |size: Size| [size.width, size.height].map(usize::from) == [arg1, arg2];
                let resolution =
                    (0..RESOLUTIONS).find(|&resolution| fits(self.size(resolution, app.rotation)));
                app.resolution = resolution.ok_or(ErrorCode::INVAL)?;
                (app.frame, app.canvas, app.copy, app.changed) = Default::default();
            }
            SET_FORMAT if arg1 == RGB_565 => {}
            SET_FRAME => {
                let [x, y, width, height] = [arg1 >> 16, arg1, arg2 >> 16, arg2].map(|value| value as u16);
                let limit = self.size(app.resolution, app.rotation);
                if x.saturating_add(width) > limit.width || y.saturating_add(height) > limit.height {
                    return Err(ErrorCode::INVAL);
                }
                app.frame = Rectangle { x, y, size: Size { width, height } };
            }
            WRITE => return self.start_drawing(app, kernel_data, arg1.min(shared.len()) / 2, None),
            FILL => {
                let color = shared.copy_to(&mut [0; 2]).first_chunk().copied().ok_or(ErrorCode::NOMEM)?;
                return self.start_drawing(app, kernel_data, usize::MAX, Some(color));
            }
            SET_ROTATION | SET_FORMAT => return Err(ErrorCode::INVAL),
            _ => return Err(ErrorCode::NOSUPPORT),
        }
        kernel_data.schedule_upcall(DONE, [0; 3]);
        Ok(())
    }
}

impl AlarmClient for Screen<'_> {
    fn alarm(&self) {
        let (start, mut more) = (self.pause.now(), false);
        self.apps.each(|process, app, kernel_data| {
            self.draw(app, kernel_data, PIXELS_A_STEP);
            if process.is_in_front() {
                self.copy(process, app);
                more |= app.changed || app.copy.is_some();
            }
            more |= app.drawing.is_some();
        });
        if more {
            let end = self.pause.now();
            self.pause.set_alarm(end + (2 * (end - start)).max(self.pause.ticks_from_us(SHORTEST_PAUSE_US)));
        }
    }
}

impl SyscallDriver for Screen<'_> {
    fn command(&self, command: usize, arg1: usize, arg2: usize, process: ProcessId) -> CommandReturn {
        let pair = |size: Size| CommandReturn::success_u32_u32(size.width.into(), size.height.into());
        match command {
            0 => CommandReturn::success(),
            HAS_SETUP | FORMAT_COUNT => 1_u32.into(),
            RESOLUTION_COUNT => RESOLUTIONS.into(),
            RESOLUTION_AT if arg1 < RESOLUTIONS => pair(self.size(arg1, 0)),
            FORMAT_AT if arg1 == 0 => RGB_565.into(),
            RESOLUTION_AT | FORMAT_AT => ErrorCode::INVAL.into(),
            FORMAT => RGB_565.into(),
            ROTATION => self.apps.enter(process, |app, _| app.rotation).into(),
            RESOLUTION => {
                self.apps.enter(process, |app, _| pair(self.size(app.resolution, app.rotation))).into()
            }
            _ => {
                self.wake();
                self.apps
                    .enter(process, |app, data| self.act(command, [arg1, arg2], process, app, data))
                    .into()
            }
        }
    }

    fn front_changed(&self) {
        self.wake();
    }
}
