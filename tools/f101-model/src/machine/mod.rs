//! The board as a value: run it, touch it, look at it.

mod flash;
mod probe;
mod profile;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::time::Duration;

pub use flash::NoBoot;
use profile::Profiler;
pub use profile::{Caller, Data, Profile};

use crate::choices::Choices;
use crate::cpu::{Code, Core};
use crate::memory::{RAM_BASE, RAM_SIZE};
use crate::parts::card::Card;
use crate::soc::display::{Layer, Screenshot};
use crate::soc::pio::Pin;
use crate::soc::twi::I2cPart;
use crate::soc::uart::CONSOLE;
use crate::stop::{Cause, Checked, Stop};
use crate::time::{Counters, Cycles, cycles, duration};

const CARD_DETECT: Pin = Pin::new('F', 6);
const KEY_PRESS: u8 = 0xFE;
const KEY_RELEASE: u8 = 0xFF;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The console has printed a line. It comes without its line end.
    Line(String),
    Flip(Flip),
}

/// The display engine has taken a new buffer for the picture plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flip {
    pub picture: Layer,
    /// As they stood when the core handed the buffer over, which is earlier than `time`.
    pub counters: Counters,
    pub time: Duration,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub frames: u64,
    /// From entry until the picture plane is first on a lit panel.
    pub first_picture: Option<Duration>,
    pub card_bytes_to_first_picture: Option<u64>,
    pub card_bytes_read: u64,
    pub audio_underruns: u64,
    pub busy_cycles: u64,
    pub process_faults: u64,
    /// The PSRAM that has been written since entry.
    pub ram_bytes: u64,
    pub touch_config_writes: u32,
}

#[derive(Debug, thiserror::Error)]
#[error("the image has {0} bytes, and PSRAM {RAM_SIZE}")]
pub struct ImageTooLarge(usize);

pub struct Machine {
    core: Box<Core>,
    code: Code,
    choices: Choices,
    profiler: Option<Profiler>,
    breakpoints: BTreeSet<u32>,
    /// The breakpoint that the core has stopped at, and is to pass when it goes on.
    resting_at: Option<u32>,
    /// What was read from cards that are out now, less what the one in the slot had read before.
    sectors_read_offset: u64,
    card_bytes_to_first_picture: Option<u64>,
}

impl Machine {
    /// The board at the image's first instruction, with an empty card slot.
    pub fn boot(image: &[u8], choices: Choices) -> Result<Self, ImageTooLarge> {
        if image.len() > RAM_SIZE {
            return Err(ImageTooLarge(image.len()));
        }
        let mut machine = Self::blank(choices);
        machine.core.memory.poke(RAM_BASE, image);
        Ok(machine)
    }

    fn blank(choices: Choices) -> Self {
        let mut core = Box::new(Core::new(choices));
        core.soc.pio.drive(CARD_DETECT, Some(true));
        Self {
            core,
            code: Code::new(),
            choices,
            profiler: None,
            breakpoints: BTreeSet::new(),
            resting_at: None,
            sectors_read_offset: 0,
            card_bytes_to_first_picture: None,
        }
    }

    /// Board time since entry.
    pub fn time(&self) -> Duration {
        duration(self.core.now)
    }

    /// Runs until something happens, or else until the board time `until`.
    pub fn next_event(&mut self, until: Duration) -> Result<Option<Event>, Stop> {
        let until = cycles(until);
        loop {
            if let Some(event) = self.core.soc.events.pop_front() {
                return Ok(Some(event));
            }
            if let Some(cause) =
                self.core.stop.take_if(|cause| *cause == Cause::Breakpoint).or(self.core.stop.clone())
            {
                return Err(self.stopped(cause));
            }
            if self.core.now >= until {
                return Ok(None);
            }
            self.core.stop = self.run_slice(until).err();
            if self.card_bytes_to_first_picture.is_none() && self.core.soc.display.first_picture.is_some() {
                self.card_bytes_to_first_picture = Some(self.card_bytes_read());
            }
        }
    }

    /// Sleeps or executes up to the next device event, and then lets the devices catch up.
    fn run_slice(&mut self, until: Cycles) -> Checked {
        let core = &mut *self.core;
        core.poll_interrupts()?;
        core.deadline = core.soc.deadline(core.now).min(until).max(core.now);
        if core.asleep {
            core.sleep_until(core.deadline);
        } else if !self.breakpoints.is_empty() {
            self.run_to_breakpoint()?;
        } else if let Some(profiler) = &mut self.profiler {
            profiler.run(core, &mut self.code);
        } else {
            core.run(&mut self.code);
        }
        let core = &mut *self.core;
        core.stop.take().map_or(Ok(()), Err)?;
        core.soc.advance(core.now, &mut core.memory)
    }

    fn stopped(&self, cause: Cause) -> Stop {
        Stop { cause, pc: self.core.pc, time: self.time() }
    }

    pub fn run_for(&mut self, length: Duration) -> Result<(), Stop> {
        let until = self.time() + length;
        while self.next_event(until)?.is_some() {}
        Ok(())
    }

    /// Runs for at most `limit`, until `pick` takes an event. `what` names it if none comes.
    pub fn run_until<T>(
        &mut self,
        what: &str,
        limit: Duration,
        mut pick: impl FnMut(Event) -> Option<T>,
    ) -> Result<T, Stop> {
        let until = self.time() + limit;
        while let Some(event) = self.next_event(until)? {
            if let Some(picked) = pick(event) {
                return Ok(picked);
            }
        }
        Err(self.stopped(Cause::TimedOut(what.into())))
    }

    /// Runs until the console prints a line that contains `text`, and returns the line.
    pub fn run_until_line(&mut self, text: &str, limit: Duration) -> Result<String, Stop> {
        self.run_until(&format!("a line with {text:?}"), limit, |event| match event {
            Event::Line(line) if line.contains(text) => Some(line),
            _ => None,
        })
    }

    pub fn run_until_flip(&mut self, limit: Duration) -> Result<Flip, Stop> {
        self.run_until("a new picture", limit, |event| match event {
            Event::Flip(flip) => Some(flip),
            Event::Line(_) => None,
        })
    }

    /// All that the console has printed.
    pub fn console(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.uart_output(CONSOLE))
    }

    pub fn console_bytes(&self) -> &[u8] {
        self.uart_output(CONSOLE)
    }

    /// All that one of the six UARTs has sent.
    pub fn uart_output(&self, uart: usize) -> &[u8] {
        &self.core.soc.uarts[uart].sent
    }

    /// Sends bytes to a UART, at its baud rate.
    pub fn uart_input(&mut self, uart: usize, bytes: &[u8]) {
        self.core.soc.uarts[uart].incoming.extend(bytes);
        self.core.soc.disturb(self.core.now);
    }

    /// Like [`Self::uart_input`], from a sender that does not wait: what the UART did not listen to is lost.
    pub fn uart_wire(&mut self, uart: usize, bytes: &[u8]) {
        if !self.core.soc.uarts[uart].is_receiving() {
            self.core.soc.uarts[uart].incoming.clear();
        }
        if !bytes.is_empty() {
            self.uart_input(uart, bytes);
        }
    }

    pub fn type_text(&mut self, text: impl AsRef<[u8]>) {
        self.uart_input(CONSOLE, text.as_ref());
    }

    /// Presses or releases a key, by its USB HID usage, through the console.
    pub fn key(&mut self, usage: u8, pressed: bool) {
        self.type_text([if pressed { KEY_PRESS } else { KEY_RELEASE }, usage]);
    }

    /// Puts one of the five fingers on the glass, or moves it.
    pub fn touch(&mut self, finger: usize, x: u16, y: u16) {
        self.core.soc.touch.fingers[finger] = Some((x, y));
    }

    pub fn lift(&mut self, finger: usize) {
        self.core.soc.touch.fingers[finger] = None;
    }

    /// Drives a pin from outside, as a button would. `None` lets go of it.
    pub fn drive_pin(&mut self, pin: Pin, level: Option<bool>) {
        self.core.soc.pio.drive(pin, level);
        self.core.soc.disturb(self.core.now);
    }

    /// The pin's level, if it is an output.
    pub fn pin_output(&self, pin: Pin) -> Option<bool> {
        self.core.soc.pio.output(pin)
    }

    /// Wires a part to TWI0, 1 or 2. The touch controller is on TWI1.
    pub fn attach(&mut self, bus: usize, part: impl I2cPart + Send + 'static) {
        self.core.soc.twis[bus].parts.push(Box::new(part));
    }

    /// Puts a card in the slot, in place of any that is there.
    pub fn insert(&mut self, mut card: Card) {
        self.eject();
        card.power_off();
        self.sectors_read_offset = self.sectors_read_offset.wrapping_sub(card.sectors_read);
        self.core.soc.smhc.card = Some(card);
        self.drive_pin(CARD_DETECT, Some(self.choices.card_detect_broken));
    }

    pub fn eject(&mut self) -> Option<Card> {
        let card = self.core.soc.smhc.card.take()?;
        self.sectors_read_offset = self.sectors_read_offset.wrapping_add(card.sectors_read);
        self.drive_pin(CARD_DETECT, Some(true));
        Some(card)
    }

    pub fn card(&mut self) -> Option<&mut Card> {
        self.core.soc.smhc.card.as_mut()
    }

    fn card_bytes_read(&self) -> u64 {
        512 * self
            .sectors_read_offset
            .wrapping_add(self.core.soc.smhc.card.as_ref().map_or(0, |card| card.sectors_read))
    }

    pub fn screenshot(&self) -> Screenshot {
        self.core.soc.display.screenshot(&self.core.memory)
    }

    /// A number that moves on whenever the display's set-up changes, as it does at each flip.
    pub fn display_changes(&self) -> u64 {
        self.core.soc.display.changes
    }

    /// From 0 to 1. It is 0 while the panel shows nothing.
    pub fn backlight(&self) -> f32 {
        if self.core.soc.display.is_lit() { self.core.soc.display.backlight } else { 0.0 }
    }

    /// What the display engine is scanning out.
    pub fn layers(&self) -> Vec<Layer> {
        self.core.soc.display.layers().copied().collect()
    }

    /// A layer's rows as they lie in memory now, without what pads them.
    pub fn pixels(&self, layer: &Layer) -> Vec<u8> {
        (0..layer.size.height).map(|y| layer.row(y, &self.core.memory)).collect::<Vec<_>>().concat()
    }

    /// What the speaker has played since the last call: mono, at `SOUND_HZ`, silences included.
    pub fn take_sound(&mut self) -> Vec<i16> {
        self.core.soc.codec.take_sound(self.core.now)
    }

    pub fn counters(&self) -> Counters {
        self.core.counters()
    }

    /// Traps from U mode that were no system call and no probe of `cbo.zero`.
    pub fn process_faults(&self) -> u64 {
        self.core.user_faults
    }

    pub fn stats(&self) -> Stats {
        let soc = &self.core.soc;
        Stats {
            frames: soc.display.flips,
            first_picture: soc.display.first_picture.map(duration),
            card_bytes_to_first_picture: self.card_bytes_to_first_picture,
            card_bytes_read: self.card_bytes_read(),
            audio_underruns: soc.sound_underruns(),
            busy_cycles: self.counters().cycles,
            process_faults: self.process_faults(),
            ram_bytes: self.core.memory.bytes_written(),
            touch_config_writes: soc.touch.config_writes,
        }
    }
}
