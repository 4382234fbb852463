//! Tock's screen driver, on top of the display driver.
//!
//! Each process draws into a canvas of its own in free memory, and a copy of that is flipped in. Pixels arrive
//! as big-endian RGB565. The canvas starts at the panel's size, so that it matches the touchscreen.

use core::iter;

use kernel::dma::DmaBuffer;
use kernel::grant::GrantKernelData;
use kernel::hil::display::{Rectangle, Size, Surface};
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

use crate::display::{DisplayDriver, Painter};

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

#[derive(Default)]
pub struct App {
    resolution: usize,
    /// In quarter turns clockwise.
    rotation: usize,
    inverted: bool,
    /// Where pixels go, in rotated coordinates.
    frame: Rectangle,
    canvas: Option<DmaBuffer>,
}

pub struct Screen<'a> {
    display: &'a DisplayDriver<'a>,
    apps: Grant<App>,
}

impl<'a> Screen<'a> {
    pub fn new(display: &'a DisplayDriver<'a>, apps: Grant<App>) -> Self {
        Self { display, apps }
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

    /// Puts pixels in the frame, row by row from its corner, until either runs out.
    fn draw(&self, app: &mut App, mut pixels: impl Iterator<Item = [u8; 2]>) -> Result<(), ErrorCode> {
        let size = self.size(app.resolution, 0);
        let canvas = app.canvas.take().map_or_else(|| self.display.allocate(size), Ok)?;
        let (canvas, _) = app.canvas.insert(canvas).bytes().ok_or(ErrorCode::FAIL)?.as_chunks_mut();
        let (width, height) = (size.width as isize, size.height as isize);
        let (origin, across, down) = match app.rotation {
            0 => (0, 1, width),
            1 => (width - 1, width, -1),
            2 => (width * height - 1, -1, -width),
            _ => (width * (height - 1), -width, 1),
        };
        let Rectangle { x, y, size } = app.frame;
        for row in y..y + size.height {
            let start = origin + row as isize * down + x as isize * across;
            for (column, [high, low]) in (0..size.width as isize).zip(&mut pixels) {
                canvas[(start + column * across) as usize] = [low, high];
            }
        }
        Ok(())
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
            SET_POWER => self.display.set_backlight(process, if arg1 == 0 { 0 } else { u8::MAX })?,
            SET_BRIGHTNESS => self
                .display
                .set_backlight(process, (arg1.min(FULL_BRIGHTNESS) * 255 / FULL_BRIGHTNESS) as u8)?,
            INVERT_ON | INVERT_OFF => app.inverted = command == INVERT_ON,
            SET_INVERT => app.inverted = arg1 != 0,
            SET_ROTATION if arg1 < 4 => (app.rotation, app.frame) = (arg1, Rectangle::default()),
            SET_RESOLUTION => {
                let fits = |size: Size| [size.width, size.height].map(usize::from) == [arg1, arg2];
                let resolution =
                    (0..RESOLUTIONS).find(|&resolution| fits(self.size(resolution, app.rotation)));
                app.resolution = resolution.ok_or(ErrorCode::INVAL)?;
                (app.frame, app.canvas) = (Rectangle::default(), None);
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
            WRITE => {
                let mut bytes = shared.part(..arg1).iter();
                self.draw(app, iter::from_fn(|| Some([bytes.next()?, bytes.next()?])))?;
            }
            FILL => {
                let color = shared.copy_to(&mut [0; 2]).first_chunk().copied();
                self.draw(app, iter::repeat(color.ok_or(ErrorCode::NOMEM)?))?;
            }
            SET_ROTATION | SET_FORMAT => return Err(ErrorCode::INVAL),
            _ => return Err(ErrorCode::NOSUPPORT),
        }
        kernel_data.schedule_upcall(DONE, [0; 3]);
        Ok(())
    }
}

impl Painter for Screen<'_> {
    fn paint(&self, process: ProcessId) -> Option<Surface> {
        self.apps.enter_existing(process, |app, _| {
            let (size, canvas) = (self.size(app.resolution, 0), app.canvas.as_mut()?.bytes()?);
            let mut picture = self.display.allocate(size).ok()?;
            picture.write(0, canvas).ok()?;
            if app.inverted {
                picture.bytes()?.iter_mut().for_each(|byte| *byte = !*byte);
            }
            self.display.fill_panel(picture, size).ok()
        })?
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
                let acted =
                    self.apps.enter(process, |app, data| self.act(command, [arg1, arg2], process, app, data));
                let visible = matches!(command, INVERT_ON | INVERT_OFF | SET_INVERT | WRITE | FILL);
                acted
                    .flatten()
                    .and_then(|()| if visible { self.display.repaint(process) } else { Ok(()) })
                    .into()
            }
        }
    }
}
