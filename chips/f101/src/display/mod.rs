//! The display path: PSRAM, display engine, TCON, DSI host, D-PHY, panel, and a PWM backlight.
//!
//! A flip goes through the engine's register queue, which loads somewhere around the start of a frame. On
//! which line, and whether that is before the blanking interrupt, is not known. So the driver keeps clear of
//! that whole zone by the DSI host's line counter: it asks for a load outside it, and an alarm looks for the
//! result just after it. That is one interrupt for a flip, and none while the picture stands still.

mod dphy;
mod dsi;
mod engine;
mod filter;
mod packet;
mod queue;
mod scene;
mod tcon;

use core::cell::{Cell, RefCell};

use kernel::cells::OptionalCell;
use kernel::hil::display::{self, Beam, DisplayClient, Geometry, Layer, Size, Surface};
use kernel::hil::dsi::{DsiCommands, Panel, PanelClient, Timing};
use kernel::hil::time::AlarmClient;
use kernel::{ErrorCode, debug};

use self::scene::{Plane, Scene};
use crate::{Alarm, Cache, Failure, pwm};

/// From the start of video until the panel shows it steadily.
const SETTLE_MS: u32 = 20;
/// Frames after which a flip stops waiting for the hardware.
const PATIENCE: u8 = 3;

/// The command side of the DSI link, for the panel's driver.
pub struct Link;

impl DsiCommands for Link {
    fn write(&self, command: &[u8]) -> Result<(), ErrorCode> {
        dsi::send(command)
    }
}

pub struct Backlight {
    pub channel: pwm::Channel,
    pub level: Cell<u8>,
    pub polarity: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Flips wait.
    Starting,
    Lit,
    /// Flips only take their time, so that apps run on.
    Broken,
}

#[derive(Clone, Copy, PartialEq)]
enum Flip {
    None,
    Wanted { tries: u8 },
    Loading { tries: u8 },
}

pub struct Display {
    state: Cell<State>,
    flip: Cell<Flip>,
    timing: Timing,
    nanoseconds_per_line: u32,
    alarm: Alarm,
    client: OptionalCell<&'static dyn DisplayClient>,
    scene: RefCell<Scene>,
    has_stalled: Cell<bool>,
    panel: &'static dyn Panel<'static>,
    backlight: Backlight,
}

impl Display {
    /// # Panics
    /// If called twice.
    pub fn new(panel: &'static dyn Panel<'static>, backlight: Backlight, alarm: Alarm) -> Self {
        let timing = panel.timing();
        Self {
            state: Cell::new(State::Broken),
            flip: Cell::new(Flip::None),
            timing,
            nanoseconds_per_line: timing.across.total() * 1_000_000 / (timing.pixel_hz / 1000),
            alarm,
            client: OptionalCell::empty(),
            scene: RefCell::new(Scene::new(size_of_panel(&timing))),
            has_stalled: Cell::new(false),
            panel,
            backlight,
        }
    }

    /// Brings the path up as far as the panel, whose own start then runs on alarms. `announce` hears of each
    /// step before it starts, since a block without its clock may hang the bus.
    pub fn start(&'static self, announce: impl Fn(&str)) -> Result<(), Failure> {
        self.alarm.set_alarm_client(self);
        self.panel.set_client(self);
        announce("display engine");
        self.scene.borrow().start();
        announce("TCON and video PLL");
        dsi::start_clock();
        tcon::prepare(&self.timing)?;
        announce("DSI host");
        dphy::start_clock();
        dsi::prepare(&self.timing);
        announce("D-PHY");
        dphy::start(&self.timing);
        dsi::start_clock_lane();
        announce("panel");
        self.state.set(State::Starting);
        self.panel.power_on();
        Ok(())
    }

    /// Swaps the backlight's on and off times, for a board that wants it the other way round.
    pub fn invert_backlight(&self) {
        self.backlight.polarity.update(|polarity| !polarity);
        self.drive_backlight();
    }

    /// Shows the TCON's colour bars in place of the picture: a test of all that follows the display engine.
    pub fn show_colour_bars(&self, on: bool) {
        tcon::show_colour_bars(on);
    }

    /// Whether video runs, and the backlight is driven.
    pub fn is_lit(&self) -> bool {
        self.state.get() == State::Lit
    }

    fn drive_backlight(&self) {
        if self.is_lit() {
            self.backlight.channel.set(self.backlight.level.get(), self.backlight.polarity.get());
        }
    }

    /// Whether a load may be asked for now, and the lines until the end of the next zone in which it may not.
    fn position(&self) -> (bool, u32) {
        let total = self.timing.down.total();
        let margin = total / 8;
        let line = (dsi::line() + self.timing.down.front_porch + total - margin) % total;
        (line < total - 2 * margin, total - line)
    }

    fn wait_lines(&self, lines: u32) {
        self.alarm.set_alarm_in_us((lines + 1) * self.nanoseconds_per_line / 1000);
    }

    fn request_load(&self, tries: u8) {
        let (is_safe, lines_to_wait) = self.position();
        if is_safe || tries == PATIENCE {
            engine::request_load();
            self.flip.set(Flip::Loading { tries: 0 });
        } else {
            self.flip.set(Flip::Wanted { tries: tries + 1 });
        }
        self.wait_lines(lines_to_wait);
    }

    fn check_load(&self, tries: u8) {
        if engine::has_loaded() {
            self.scene.borrow_mut().queue.loaded();
        } else if tries < PATIENCE {
            self.flip.set(Flip::Loading { tries: tries + 1 });
            return self.wait_lines(self.position().1);
        } else if !self.has_stalled.replace(true) {
            debug!("display: the display engine does not load its register queue");
        }
        self.flip_done();
    }

    fn flip_done(&self) {
        self.flip.set(Flip::None);
        self.client.map(DisplayClient::flip_done);
    }
}

fn size_of_panel(timing: &Timing) -> Size {
    Size { width: timing.across.active as u16, height: timing.down.active as u16 }
}

impl display::Display<'static> for Display {
    fn set_client(&self, client: &'static dyn DisplayClient) {
        self.client.set(client);
    }

    fn size(&self) -> Size {
        size_of_panel(&self.timing)
    }

    fn overlays(&self) -> usize {
        scene::OVERLAYS
    }

    fn supports(&self, layer: Layer, geometry: &Geometry) -> bool {
        scene::supports(layer, geometry)
    }

    fn stage(&self, layer: Layer, surface: Option<&Surface>) {
        let plane = surface.map(|surface| Plane {
            address: surface.buffer().start_device_read(&Cache),
            geometry: *surface.geometry(),
        });
        self.scene.borrow_mut().set(layer, plane);
    }

    fn flip(&self) {
        self.scene.borrow_mut().queue.publish();
        self.flip.set(Flip::Wanted { tries: 0 });
        match self.state.get() {
            State::Starting => {}
            State::Lit => self.request_load(0),
            State::Broken => self.wait_lines(self.timing.down.total()),
        }
    }

    fn set_backlight(&self, level: u8) {
        self.backlight.level.set(level);
        self.drive_backlight();
    }
}

impl Beam for Display {
    fn microseconds_to(&self, row: u16) -> Option<u32> {
        let down = &self.timing.down;
        let line = down.sync + down.back_porch + u32::from(row).min(down.active);
        let lines = || (line + down.total() - 1 - dsi::line()) % down.total() + 1;
        self.is_lit().then(|| (lines() * self.nanoseconds_per_line).div_ceil(1000))
    }
}

impl PanelClient for Display {
    fn powered_on(&self, result: Result<(), ErrorCode>) {
        if result.is_ok() {
            tcon::start();
            dsi::start_video();
        } else {
            debug!("display: failed to start: the DSI host did not send the panel's commands");
            self.state.set(State::Broken);
        }
        self.alarm.set_alarm_in_ms(SETTLE_MS);
    }
}

impl AlarmClient for Display {
    fn alarm(&self) {
        if self.state.get() == State::Starting {
            self.state.set(State::Lit);
            self.drive_backlight();
        }
        match self.flip.get() {
            Flip::None => {}
            _ if self.state.get() == State::Broken => self.flip_done(),
            Flip::Wanted { tries } => self.request_load(tries),
            Flip::Loading { tries } => self.check_load(tries),
        }
    }
}
