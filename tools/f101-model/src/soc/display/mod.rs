//! The display path: display engine, TCON, DSI host, D-PHY, panel and backlight.
//!
//! A frame's registers are read into a scene when it starts. Pixels are only worked out when somebody looks.

mod compose;
pub mod dphy;
pub mod dsi;
pub mod engine;
pub mod pwm;
mod scaler;
mod scene;
pub mod tcon;
pub mod top;

use std::ops::RangeInclusive;

pub use compose::{HEIGHT, Screenshot, WIDTH};
use dphy::Dphy;
use dsi::{Dsi, Sequence};
use engine::Engine;
use pwm::Pwm;
use scene::Scene;
pub use scene::{Layer, Size};
use tcon::Tcon;

use super::Context;
use super::ccu::{Gate, Module};
use super::registers::Registers;
use crate::bits::{Bits, flag};
use crate::choices::Choices;
use crate::machine::{Event, Flip};
use crate::memory::Memory;
use crate::parts::panel::Panel;
use crate::stop::{Checked, require};
use crate::time::{CPU_HZ, Counters, Cycles, MICROSECOND, NEVER, duration};

const PIXEL_HZ: u64 = 54_000_000;
const PIXELS_PER_LINE: u64 = 1114;
// Lines are counted from the start of the vertical sync.
const LINES: u32 = 809;
const FIRST_ACTIVE_LINE: u32 = 29;
const BLANK_LINE: u32 = FIRST_ACTIVE_LINE + HEIGHT as u32;
/// The TCON's start delay after the blank.
const LATE_LOAD_LINE: u32 = (BLANK_LINE + 15) % LINES;
/// Where the queue can be started without racing the frame: the vendor's window, and time to act on it.
const SAFE_LINES: RangeInclusive<u32> = 89..=716;

/// The raster, while video runs.
#[derive(Clone, Copy)]
struct Raster {
    start: Cycles,
    /// The last line, counting on through all frames, whose events have happened.
    line: u64,
}

impl Raster {
    fn time_of(self, line: u64) -> Cycles {
        self.start
            + (u128::from(line * PIXELS_PER_LINE) * u128::from(CPU_HZ)).div_ceil(PIXEL_HZ.into()) as Cycles
    }

    fn line_at(self, now: Cycles) -> u64 {
        (u128::from(now - self.start) * u128::from(PIXEL_HZ) / u128::from(CPU_HZ * PIXELS_PER_LINE)) as u64
    }
}

pub struct Display {
    pub engine: Engine,
    pub top: Registers,
    pub tcon: Tcon,
    pub dsi: Dsi,
    pub dphy: Dphy,
    pub pwm: Pwm,
    pub panel: Panel,
    /// From 0 to 1, as of the current frame.
    pub backlight: f32,
    /// Counts the frames that look different from the one before, as far as registers can tell.
    pub changes: u64,
    /// The first frame in which the picture plane was on and the panel lit.
    pub first_picture: Option<Cycles>,
    pub flips: u64,
    scene: Scene,
    raster: Option<Raster>,
    next_line_event: Cycles,
    /// A sequence that ends by itself, and when.
    sending: Option<(Cycles, Sequence)>,
    /// The core's counters when it last gave the engine something new.
    handed_over: Counters,
    late_load: bool,
}

impl Display {
    pub fn new(choices: &Choices) -> Self {
        Self {
            engine: Engine::new(),
            top: top::new(choices),
            tcon: Tcon::new(choices),
            dsi: Dsi::new(choices),
            dphy: Dphy::new(choices),
            pwm: Pwm::new(),
            panel: Panel::new(choices),
            backlight: 0.0,
            changes: 0,
            first_picture: None,
            flips: 0,
            scene: Scene::default(),
            raster: None,
            next_line_event: NEVER,
            sending: None,
            handed_over: Counters::default(),
            late_load: choices.late_queue_load,
        }
    }

    pub fn reset_dsi(&mut self, choices: &Choices) {
        (self.dsi, self.dphy) = (Dsi::new(choices), Dphy::new(choices));
        self.stop_sequence();
    }

    fn stop_sequence(&mut self) {
        (self.raster, self.sending, self.next_line_event) = (None, None, NEVER);
        self.changes += 1;
    }

    pub fn is_lit(&self) -> bool {
        self.raster.is_some() && self.panel.is_on() && self.backlight > 0.0
    }

    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.scene.layers()
    }

    pub fn screenshot(&self, memory: &Memory) -> Screenshot {
        match self.tcon.test_pattern() {
            _ if !self.is_lit() => Screenshot::black(),
            Some(pattern) => Screenshot::test_pattern(pattern),
            None => compose::compose(&self.scene, memory),
        }
    }

    fn line(&self, now: Cycles) -> Option<u32> {
        self.raster.map(|raster| (raster.line_at(now) % u64::from(LINES)) as u32)
    }

    pub fn read_tcon(&self, offset: u32, now: Cycles) -> u32 {
        match offset {
            tcon::DEBUG => self.line(now).unwrap_or(0) << 16,
            _ => self.tcon.registers[offset],
        }
    }

    pub fn read_dsi(&self, offset: u32, now: Cycles) -> u32 {
        match offset {
            dsi::CURRENT_LINE => self.line(now).unwrap_or(0),
            dsi::CONTROL => {
                self.dsi.registers[offset] | flag(0, self.raster.is_some() || self.sending.is_some())
            }
            _ => self.dsi.registers[offset],
        }
    }

    pub fn write_engine(
        &mut self,
        offset: u32,
        value: u32,
        counters: Counters,
        context: &Context,
    ) -> Checked {
        let starts_queue = offset == engine::QUEUE_CONTROL && value.has(0);
        if let Some(line) = self.line(context.now).filter(|_| starts_queue) {
            require!(
                SAFE_LINES.contains(&line),
                "the queue is started at line {line}, where it races the frame's start"
            );
        }
        if starts_queue || offset >= engine::MIXER {
            self.handed_over = counters;
        }
        self.engine.write(offset, value, context)
    }

    pub fn write_dsi(&mut self, offset: u32, value: u32, context: &Context) -> Checked {
        let old = self.dsi.registers[offset];
        let running = self.raster.is_some() || self.sending.is_some();
        self.dsi.registers[offset] = match offset {
            dsi::INTERRUPTS => value & 0xFFFF | old & !value & 0xFFFF_0000,
            dsi::CONTROL => value & !1,
            _ => value,
        };
        match offset {
            dsi::CONTROL if value.has(0) && !running => self.start_sequence(context)?,
            dsi::CONTROL if !value.has(0) && running => {
                require!(self.raster.is_none(), "video is cut off in mid-frame; leave its loop through JUMP");
                self.stop_sequence();
            }
            dsi::ENABLE if !value.has(0) => self.stop_sequence(),
            dsi::SEQUENCE | dsi::COMMAND | dsi::SEND_BUFFER.. => {
                require!(self.sending.is_none(), "it is written while a sequence is running");
            }
            _ => {}
        }
        self.schedule(context.now);
        Ok(())
    }

    fn require_link(&self, context: &Context) -> Checked {
        let (ccu, now) = (context.ccu, context.now);
        let host =
            ccu.require_running(Gate::DSI).and_then(|()| ccu.require_rate(&Module::DSI, (148, 152), now));
        host.and_then(|()| self.dsi.require_link()).map_err(|cause| cause.within("DSI"))?;
        let route = ccu.require_running(Gate::TCON_TOP).and_then(|()| top::require_dsi_route(&self.top));
        route.map_err(|cause| cause.within("TCON_TOP"))?;
        self.dphy.require_running(context).map_err(|cause| cause.within("DPHY"))
    }

    fn require_video(&self, context: &Context) -> Checked {
        let ccu = context.ccu;
        self.require_link(context)?;
        self.dsi.require_video().map_err(|cause| cause.within("DSI"))?;
        top::require_pads(&self.top).map_err(|cause| cause.within("TCON_TOP"))?;
        let clocks = ccu.require_running(Gate::TCON).and_then(|()| ccu.rate(&Module::TCON, context.now));
        clocks.and_then(|_| self.tcon.require_running()).map_err(|cause| cause.within("TCON"))
    }

    fn start_sequence(&mut self, context: &Context) -> Checked {
        let now = context.now;
        self.require_link(context)?;
        match self.dsi.begin()? {
            Sequence::ClockOn => self.sending = Some((now + 2 * MICROSECOND, Sequence::ClockOn)),
            Sequence::Send(bytes) => {
                require!(self.dsi.clock_on, "a command is sent while the clock lane is not in high speed");
                // Low-power mode moves about a byte a microsecond.
                self.sending = Some((now + (bytes.len() as u64 + 10) * MICROSECOND, Sequence::Send(bytes)));
            }
            Sequence::Video { starts_clock } => {
                self.dsi.clock_on |= starts_clock;
                self.dsi.registers.expect(&[(dsi::JUMP, 1 << 28, 0)])?;
                self.require_video(context)?;
                self.panel.require_ready_for_video(now)?;
                self.raster = Some(Raster { start: now, line: 0 });
            }
        }
        Ok(())
    }

    /// Finds the next line at which something happens.
    fn schedule(&mut self, now: Cycles) {
        let interrupts = [self.dsi.registers[dsi::INTERRUPT_LINE].field(12, 0), self.tcon.interrupt_line()];
        let Some(raster) = &mut self.raster else { return };
        raster.line = raster.line_at(now);
        let current = (raster.line % u64::from(LINES)) as u32;
        let lines = [LATE_LOAD_LINE, FIRST_ACTIVE_LINE, BLANK_LINE].into_iter().chain(interrupts);
        let distances =
            lines.filter(|&line| line < LINES).map(|line| (line + LINES - current - 1) % LINES + 1);
        self.next_line_event = raster.time_of(raster.line + u64::from(distances.min().unwrap_or(LINES)));
    }

    pub fn next_event(&self) -> Cycles {
        self.sending.as_ref().map_or(self.next_line_event, |(done, _)| *done)
    }

    pub fn advance(&mut self, context: &mut Context) -> Checked {
        let now = context.now;
        if let Some((_, sequence)) = self.sending.take_if(|(done, _)| *done <= now) {
            self.dsi.registers[dsi::INTERRUPTS] |= dsi::DONE_FLAG;
            match sequence {
                Sequence::Send(bytes) => self.panel.command(&bytes, now)?,
                _ => self.dsi.clock_on = true,
            }
        }
        if self.next_line_event <= now
            && let Some(line) = self.line(now)
        {
            self.begin_line(line, context)?;
            self.schedule(now);
        }
        Ok(())
    }

    fn begin_line(&mut self, line: u32, context: &mut Context) -> Checked {
        if line == self.dsi.registers[dsi::INTERRUPT_LINE].field(12, 0) {
            self.dsi.registers[dsi::INTERRUPTS] |= dsi::LINE_FLAG;
        }
        if line == self.tcon.interrupt_line() {
            self.tcon.registers[tcon::INTERRUPTS] |= tcon::LINE_FLAG;
        }
        if line == FIRST_ACTIVE_LINE {
            self.begin_frame(context)?;
        }
        if line == BLANK_LINE {
            self.scene.require_clean(context.memory)?;
            self.dsi.registers[dsi::INTERRUPTS] |= dsi::BLANK_FLAG;
            self.tcon.registers[tcon::INTERRUPTS] |= tcon::BLANK_FLAGS;
        }
        if line == if self.late_load { LATE_LOAD_LINE } else { BLANK_LINE } {
            self.engine.load_queue(context).map_err(|cause| cause.within("DE register queue"))?;
            self.latch(context)?;
        }
        if line == BLANK_LINE && self.dsi.registers[dsi::JUMP].has(28) {
            self.dsi.clock_on = false;
            self.stop_sequence();
        }
        Ok(())
    }

    fn begin_frame(&mut self, context: &mut Context) -> Checked {
        self.require_video(context)?;
        let backlight = self.pwm.brightness(context).map_err(|cause| cause.within("PWM"))?;
        self.changes += u64::from(backlight != self.backlight || self.tcon.test_pattern().is_some());
        self.backlight = backlight;
        if self.tcon.test_pattern().is_none() {
            self.engine.require_running(context).map_err(|cause| cause.within("DE"))?;
        }
        self.latch(context)?;
        self.scene.require_clean(context.memory)?;
        if self.is_lit() && self.scene.picture().is_some() {
            self.first_picture.get_or_insert(context.now);
        }
        Ok(())
    }

    /// Takes the engine's registers for the frame to come, and reports a new picture.
    fn latch(&mut self, context: &mut Context) -> Checked {
        if self.tcon.test_pattern().is_some() || !std::mem::take(&mut self.engine.changed) {
            return Ok(());
        }
        let old = std::mem::replace(
            &mut self.scene,
            Scene::read(&self.engine).map_err(|cause| cause.within("DE"))?,
        );
        self.scene.require_clean(context.memory)?;
        self.changes += 1;
        if self.scene.picture() != old.picture() {
            context.events.extend(self.count_flip(self.handed_over, context.now));
        }
        Ok(())
    }

    /// Reports the picture that is being shown as a new one.
    pub fn count_flip(&mut self, counters: Counters, now: Cycles) -> Option<Event> {
        let picture = *self.scene.picture()?;
        self.flips += 1;
        Some(Event::Flip(Flip { picture, counters, time: duration(now) }))
    }
}
