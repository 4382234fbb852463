//! The display driver: a process lends frames for the layers, and flips them in at a vertical blank.
//!
//! The loans that a flip replaces end with its upcall. Only the process in front is on the panel. The others
//! keep their frames in their grants, to be shown again, and their flips wait.

use core::cell::{Cell, RefCell};
use core::{iter, mem};

use kernel::cells::OptionalCell;
use kernel::dma::{Cache, DmaBuffer, LINE};
use kernel::grant::GrantKernelData;
use kernel::hil::display::{
    Display, DisplayClient, Geometry, Layer, MAX_OVERLAYS, PixelFormat, Rectangle, Size, Surface,
};
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

pub const DRIVER: Driver = Driver { number: 0xA0002, upcalls: 1, read_only: 1, read_write: 0 };

const DESCRIBE: usize = 1;
const SHOW: usize = 2;
const HIDE: usize = 3;
const FLIP: usize = 4;
const BACKLIGHT: usize = 5;

const FLIPPED: u8 = 0;
const DESCRIPTION: u8 = 0;

const FORMATS: [PixelFormat; 3] = [PixelFormat::Rgb565, PixelFormat::Argb4444, PixelFormat::Argb8888];

/// The picture, then the overlays.
const LAYERS: usize = 1 + MAX_OVERLAYS;

/// New contents for some of the layers.
#[derive(Default)]
#[repr(C)]
struct Changes {
    /// A bit for each layer that changes.
    layers: u16,
    surfaces: [Option<Surface>; LAYERS],
}

impl Changes {
    fn has(&self, layer: usize) -> bool {
        self.layers & 1 << layer != 0
    }

    fn set(&mut self, layer: usize, surface: Option<Surface>) {
        self.layers |= 1 << layer;
        self.surfaces[layer] = surface;
    }

    fn drain(&mut self) -> impl Iterator<Item = (usize, Option<Surface>)> {
        each_bit(mem::take(&mut self.layers)).map(|layer| (layer, self.surfaces[layer].take()))
    }
}

fn each_bit(mut bits: u16) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Flip {
    #[default]
    None,
    Asked,
    UnderWay,
}

#[derive(Default)]
pub struct App {
    flip: Flip,
    /// A bit for each layer that it has changed since its last flip.
    touched: u16,
    /// Whether `changes` should reach the panel without a flip from the process.
    due: bool,
    changes: Changes,
}

#[derive(Default)]
struct Panel {
    /// Whose surfaces are shown. `None` is the kernel.
    owner: Option<ProcessId>,
    flipping: bool,
    /// Whether the flip under way takes the owner's surfaces off.
    leaving: bool,
    incoming: Changes,
    shown: [Option<Surface>; LAYERS],
}

pub struct DisplayDriver<'a> {
    display: &'a dyn Display<'a>,
    apps: Grant<App>,
    usual_backlight: u8,
    backlight_changed: Cell<bool>,
    notice: OptionalCell<Surface>,
    panel: RefCell<Panel>,
}

impl<'a> DisplayDriver<'a> {
    /// The backlight returns to `usual_backlight` when the process that changed it leaves the front.
    pub fn new(display: &'a dyn Display<'a>, usual_backlight: u8, apps: Grant<App>) -> Self {
        Self {
            display,
            apps,
            usual_backlight,
            backlight_changed: Cell::new(false),
            notice: OptionalCell::empty(),
            panel: RefCell::default(),
        }
    }

    pub fn size(&self) -> Size {
        self.display.size()
    }

    /// Shows a picture that the kernel has drawn for a process.
    pub fn present(&self, process: ProcessId, picture: Surface) {
        _ = self.apps.enter(process, |app, _| {
            app.changes.set(0, Some(picture));
            app.due = true;
        });
        self.advance();
    }

    /// Whether such a picture still waits for its flip to start.
    pub fn is_waiting(&self, process: ProcessId) -> bool {
        self.apps.enter_existing(process, |app, _| app.due) == Some(true)
    }

    /// Whether a picture of this process is on the panel, and no flip is about to replace it.
    pub fn is_showing(&self, process: ProcessId) -> bool {
        let panel = self.panel.borrow();
        panel.owner == Some(process) && !panel.flipping && panel.shown[0].is_some()
    }

    /// Lets the display see what has been drawn on the picture since it was shown.
    pub fn clean_picture(&self, cache: &dyn Cache) {
        if let Some(picture) = &self.panel.borrow().shown[0] {
            picture.buffer().start_device_read(cache);
        }
    }

    /// Shows a picture of the kernel's until a process comes to the front.
    pub fn show_notice(&self, surface: Surface) {
        self.notice.set(surface);
        self.advance();
    }

    pub fn set_backlight(&self, process: ProcessId, level: u8) -> Result<(), ErrorCode> {
        if !process.is_in_front() {
            return Err(ErrorCode::RESERVE);
        }
        self.backlight_changed.set(true);
        self.display.set_backlight(level);
        Ok(())
    }

    /// Free memory for an RGB565 picture of the kernel's own.
    pub fn allocate(&self, size: Size) -> Result<DmaBuffer, ErrorCode> {
        self.apps.borrow_free_memory(2 * usize::from(size.width) * usize::from(size.height))
    }

    /// Makes a picture that fills the panel from what [`allocate`](Self::allocate) gave.
    pub fn fill_panel(&self, buffer: DmaBuffer, size: Size) -> Result<Surface, ErrorCode> {
        let destination = Rectangle { x: 0, y: 0, size: self.size() };
        self.surface(
            0,
            buffer,
            Geometry { format: PixelFormat::Rgb565, size, stride: 2 * size.width, destination },
        )
    }

    fn surface(&self, layer: usize, buffer: DmaBuffer, geometry: Geometry) -> Result<Surface, ErrorCode> {
        let surface = Surface::new(buffer, geometry, self.size()).map_err(|(error, _)| error)?;
        let scaled_overlay = layer > 0 && geometry.size != geometry.destination.size;
        let supported = !scaled_overlay && self.display.supports(hardware_layer(layer), &geometry);
        if supported { Ok(surface) } else { Err(ErrorCode::NOSUPPORT) }
    }

    /// Borrows the frame at `address`, which the process describes in its buffer.
    fn borrow(
        &self,
        layer: usize,
        address: usize,
        process: ProcessId,
        kernel_data: &GrantKernelData,
    ) -> Result<Surface, ErrorCode> {
        let (description, mut fields) = (kernel_data.read_only(DESCRIPTION), [[0; 2]; 8]);
        if description.len() != size_of_val(&fields) {
            return Err(ErrorCode::SIZE);
        }
        description.copy_to(fields.as_flattened_mut());
        let [format, stride, width, height, x, y, to_width, to_height] = fields.map(u16::from_le_bytes);
        let geometry = Geometry {
            format: *FORMATS.get(usize::from(format)).ok_or(ErrorCode::NOSUPPORT)?,
            size: Size { width, height },
            stride,
            destination: Rectangle { x, y, size: Size { width: to_width, height: to_height } },
        };
        let len = (usize::from(stride) * usize::from(height)).next_multiple_of(LINE);
        self.surface(layer, process.lend(address, len)?, geometry)
    }

    fn change(
        &self,
        command: usize,
        layer: usize,
        address: usize,
        process: ProcessId,
    ) -> Result<(), ErrorCode> {
        self.apps.enter(process, |app, kernel_data| {
            if app.flip != Flip::None {
                return Err(ErrorCode::BUSY);
            } else if command == FLIP {
                (app.flip, app.touched) = (Flip::Asked, 0);
                return Ok(());
            } else if layer > self.display.overlays() {
                return Err(ErrorCode::INVAL);
            } else if app.touched & 1 << layer != 0 {
                return Err(ErrorCode::ALREADY);
            }
            let surface =
                (command == SHOW).then(|| self.borrow(layer, address, process, kernel_data)).transpose()?;
            app.changes.set(layer, surface);
            app.touched |= 1 << layer;
            Ok(())
        })??;
        if command == FLIP {
            self.advance();
        }
        Ok(())
    }

    /// Starts the next flip, if one is wanted and none is under way.
    fn advance(&self) {
        let panel = &mut *self.panel.borrow_mut();
        if panel.flipping {
            return;
        }
        let front = self.apps.front();
        panel.leaving = panel.owner != front && panel.shown.iter().any(Option::is_some);
        if panel.leaving {
            (0..LAYERS)
                .filter(|&layer| panel.shown[layer].is_some())
                .for_each(|layer| panel.incoming.set(layer, None));
        } else {
            panel.owner = front;
            if !self.gather(front, &mut panel.incoming) {
                return;
            }
        }
        for layer in each_bit(panel.incoming.layers) {
            self.display.stage(hardware_layer(layer), panel.incoming.surfaces[layer].as_ref());
        }
        panel.flipping = true;
        self.display.flip();
    }

    /// Takes what the owner wants shown. Returns whether it wants a flip.
    fn gather(&self, owner: Option<ProcessId>, incoming: &mut Changes) -> bool {
        let notice = self.notice.take();
        let Some(owner) = owner else {
            return notice.map(|notice| incoming.set(0, Some(notice))).is_some();
        };
        let wanted = self.apps.enter_existing(owner, |app, _| {
            if !mem::take(&mut app.due) && app.flip != Flip::Asked {
                return false;
            }
            if app.flip == Flip::Asked {
                app.flip = Flip::UnderWay;
            }
            app.changes.drain().for_each(|(layer, surface)| incoming.set(layer, surface));
            true
        });
        wanted == Some(true)
    }
}

fn hardware_layer(layer: usize) -> Layer {
    layer.checked_sub(1).map_or(Layer::Picture, Layer::Overlay)
}

impl DisplayClient for DisplayDriver<'_> {
    fn flip_done(&self) {
        {
            let Panel { owner, flipping, leaving, incoming, shown } = &mut *self.panel.borrow_mut();
            *flipping = false;
            for (layer, surface) in incoming.drain() {
                let replaced = mem::replace(&mut shown[layer], surface);
                if let Some(owner) = owner.filter(|_| *leaving) {
                    self.apps.enter_existing(owner, |app, _| {
                        app.due = true;
                        if !app.changes.has(layer) {
                            app.changes.set(layer, replaced);
                        }
                    });
                }
            }
            if let Some(owner) = *owner {
                self.apps.enter_existing(owner, |app, kernel_data| {
                    if app.flip == Flip::UnderWay {
                        app.flip = Flip::None;
                        kernel_data.schedule_upcall(FLIPPED, [0; 3]);
                    }
                });
            }
        }
        self.advance();
    }
}

impl SyscallDriver for DisplayDriver<'_> {
    fn command(&self, command: usize, argument: usize, address: usize, process: ProcessId) -> CommandReturn {
        match command {
            0 => CommandReturn::success(),
            DESCRIBE => {
                let Size { width, height } = self.size();
                CommandReturn::success_u32_u32_u32(
                    width.into(),
                    height.into(),
                    self.display.overlays() as u32,
                )
            }
            SHOW | HIDE | FLIP => self.change(command, argument, address, process).into(),
            BACKLIGHT => self.set_backlight(process, u8::try_from(argument).unwrap_or(u8::MAX)).into(),
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }

    fn front_changed(&self) {
        if self.backlight_changed.take() {
            self.display.set_backlight(self.usual_backlight);
        }
        self.advance();
    }
}
