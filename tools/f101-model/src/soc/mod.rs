//! The chip around the core, and the parts wired to it.
//!
//! Nothing here runs cycle by cycle. Each device tells when it next does something, and is brought up to
//! date then, or when one of its registers is touched.

mod ccu;
mod clint;
mod codec;
pub mod display;
mod dma;
mod map;
pub mod pio;
mod plic;
mod registers;
mod smhc;
mod spif;
mod system;
pub mod twi;
pub mod uart;
mod watchdog;

use std::collections::VecDeque;

use ccu::Ccu;
use clint::Clint;
use codec::Codec;
pub use codec::SOUND_HZ;
use display::Display;
use dma::Dma;
use map::{Block, Unit};
use pio::Pio;
use plic::Plic;
use smhc::Smhc;
use spif::Spif;
pub use spif::WINDOW;
use system::System;
use twi::Twi;
use uart::Uart;
use watchdog::Watchdog;

use crate::bits::flag;
use crate::choices::Choices;
use crate::machine::Event;
use crate::memory::Memory;
use crate::parts::gt967::Gt967;
use crate::stop::{Checked, require, violation};
use crate::time::{Counters, Cycles, MICROSECOND, NEVER};

pub mod irq {
    pub const UART0: usize = 2;
    pub const TWI0: usize = 9;
    pub const USB: usize = 29;
    pub const SMHC0: usize = 40;
    pub const DMA: usize = 50;
    pub const PIO_A: usize = 67;
    pub const TCON: usize = 90;
    pub const DSI: usize = 92;
}

/// The TWI that the touch controller is on.
const TOUCH_BUS: usize = 1;
/// Time enough for an image's first instructions.
const USB_INTERRUPT_TIME: Cycles = 2 * MICROSECOND;

/// What a device sees of the rest of the chip.
pub struct Context<'a> {
    pub now: Cycles,
    pub memory: &'a mut Memory,
    pub ccu: &'a Ccu,
    pub pio: &'a mut Pio,
    pub system: &'a System,
    pub choices: &'a Choices,
    pub events: &'a mut VecDeque<Event>,
}

pub struct Soc {
    /// When a device next needs `advance`.
    pub next_event: Cycles,
    pub events: VecDeque<Event>,
    /// The core's, at its latest write to a register.
    pub counters: Counters,
    pub pio: Pio,
    pub uarts: [Uart; 6],
    pub twis: [Twi; 3],
    pub smhc: Smhc,
    pub spif: Spif,
    pub codec: Codec,
    pub display: Display,
    pub touch: Gt967,
    ccu: Ccu,
    system: System,
    plic: Plic,
    clint: Clint,
    watchdogs: [Watchdog; 2],
    dma: Dma,
    choices: Choices,
}

/// Borrows what devices share, and leaves the devices themselves free.
macro_rules! context {
    ($soc:ident, $now:expr, $memory:ident) => {
        &mut Context {
            now: $now,
            memory: $memory,
            ccu: &$soc.ccu,
            pio: &mut $soc.pio,
            system: &$soc.system,
            choices: &$soc.choices,
            events: &mut $soc.events,
        }
    };
}

impl Soc {
    pub fn new(choices: Choices) -> Self {
        Self {
            next_event: 0,
            events: VecDeque::new(),
            counters: Counters::default(),
            pio: Pio::new(&choices),
            uarts: std::array::from_fn(|index| Uart::at_entry(index, &choices)),
            twis: std::array::from_fn(Twi::new),
            smhc: Smhc::new(None),
            spif: Spif::at_entry(&choices),
            codec: Codec::new(&choices),
            display: Display::new(&choices),
            touch: Gt967::new(&choices),
            ccu: Ccu::new(&choices),
            system: System::new(&choices),
            plic: Plic::new(&choices),
            clint: Clint::new(&choices),
            watchdogs: Default::default(),
            dma: Dma::new(),
            choices,
        }
    }

    /// The pending bits of `mip`.
    pub fn interrupts(&self, now: Cycles) -> u32 {
        flag(11, self.plic.asserted()) | flag(7, now >= self.clint.alarm()) | flag(3, self.clint.software)
    }

    pub fn mtime(&self, now: Cycles) -> u64 {
        self.clint.mtime(now)
    }

    /// When the core must next look up from its work.
    pub fn deadline(&self, now: Cycles) -> Cycles {
        let alarm = self.clint.alarm();
        if alarm > now { alarm.min(self.next_event) } else { self.next_event }
    }

    /// Takes in a change that came from outside the chip.
    pub fn disturb(&mut self, now: Cycles) {
        self.next_event = self.next_event.min(now);
    }

    /// Lets everything happen that is due by `now`, each thing at its own time.
    pub fn advance(&mut self, now: Cycles, memory: &mut Memory) -> Checked {
        while self.next_event <= now {
            let time = self.next_event;
            let context = context!(self, time, memory);
            for (index, uart) in self.uarts.iter_mut().enumerate() {
                uart.advance(context).map_err(|cause| cause.within(format_args!("UART{index}")))?;
            }
            self.twis.iter_mut().for_each(|twi| twi.advance(time));
            self.touch.advance(time, context.pio);
            self.smhc.advance(context).map_err(|cause| cause.within("SMHC0"))?;
            self.spif.advance(context).map_err(|cause| cause.within("SPIF"))?;
            self.display.advance(context)?;
            self.watchdogs.iter_mut().try_for_each(|watchdog| watchdog.advance(time))?;
            if self.codec.next_event() <= time {
                self.codec.advance(&mut self.dma, context)?;
            }
            self.settle(time);
        }
        Ok(())
    }

    /// Gathers the interrupt lines and the time of the next event.
    fn settle(&mut self, now: Cycles) {
        let usb_due = if self.choices.interrupt_at_entry { USB_INTERRUPT_TIME } else { NEVER };
        let mut lines = 0u128;
        let mut drive = |source: usize, high: bool| lines |= u128::from(high) << source;
        self.uarts
            .iter()
            .enumerate()
            .for_each(|(index, uart)| drive(irq::UART0 + index, uart.interrupt(now)));
        self.twis.iter().enumerate().for_each(|(index, twi)| drive(irq::TWI0 + index, twi.interrupt()));
        (0..pio::BANKS).for_each(|bank| drive(irq::PIO_A + 2 * bank as usize, self.pio.interrupt(bank)));
        drive(irq::USB, now >= usb_due);
        drive(irq::SMHC0, self.smhc.interrupt());
        drive(irq::DMA, self.dma.interrupt());
        drive(irq::TCON, self.display.tcon.interrupt());
        drive(irq::DSI, self.display.dsi.interrupt());
        self.plic.set_lines(lines);

        let others = [
            self.touch.next_event(),
            self.smhc.next_event(),
            self.spif.next_event(),
            self.display.next_event(),
            self.codec.next_event(),
            if usb_due > now { usb_due } else { NEVER },
        ];
        self.next_event = (self.uarts.iter().map(|uart| uart.next_event(now)))
            .chain(self.twis.iter().map(Twi::next_event))
            .chain(self.watchdogs.iter().map(Watchdog::next_event))
            .chain(others)
            .fold(NEVER, Cycles::min);
    }

    pub fn read(&mut self, address: u32, size: usize, now: Cycles, memory: &mut Memory) -> Checked<u32> {
        if system::SRAM.contains(&address) {
            let mut word = [0; 4];
            word[..size].copy_from_slice(self.system.sram(address, size)?);
            return Ok(u32::from_le_bytes(word));
        }
        self.access(address, size, now, memory, |soc, unit, offset, memory| {
            let context = context!(soc, now, memory);
            Ok(match unit {
                Unit::Pio => soc.pio.read(offset),
                Unit::Ccu => soc.ccu.read(offset, now),
                Unit::Codec => soc.codec.read(offset),
                Unit::Watchdog(index) => soc.watchdogs[index].read(offset),
                Unit::Uart(index) => soc.uarts[index].read(offset, now),
                Unit::Twi(index) => soc.twis[index].read(offset),
                Unit::System => soc.system.read(offset),
                Unit::Dma => soc.dma.read(offset),
                Unit::Smhc => soc.smhc.read(offset, context)?,
                Unit::Spif => soc.spif.read(offset, now),
                Unit::Pwm => soc.display.pwm.registers[offset],
                Unit::Engine => soc.display.engine.read(offset, context)?,
                Unit::Dsi => soc.display.read_dsi(offset, now),
                Unit::Dphy => soc.display.dphy.registers[offset],
                Unit::TconTop => soc.display.top[offset],
                Unit::Tcon => soc.display.read_tcon(offset, now),
                Unit::Plic => soc.plic.read(offset),
                Unit::Clint => soc.clint.read(offset, now),
            })
        })
    }

    /// Returns the value, and how long the core waits for it.
    pub fn read_window(
        &mut self,
        address: u32,
        size: usize,
        now: Cycles,
        memory: &mut Memory,
    ) -> Checked<(u32, Cycles)> {
        let context = context!(self, now, memory);
        (self.spif.read_window(address, size, context))
            .map_err(|cause| cause.within(format_args!("the flash's window ({address:#010x})")))
    }

    pub fn write(
        &mut self,
        address: u32,
        size: usize,
        value: u32,
        now: Cycles,
        memory: &mut Memory,
    ) -> Checked {
        if system::SRAM.contains(&address) {
            self.system.sram(address, size)?.copy_from_slice(&value.to_le_bytes()[..size]);
            return Ok(());
        }
        self.access(address, size, now, memory, |soc, unit, offset, memory| {
            let context = context!(soc, now, memory);
            match unit {
                Unit::Pio => soc.write_pins(offset, value, now)?,
                Unit::Ccu => soc.write_clocks(offset, value, now)?,
                Unit::Codec => soc.codec.write(offset, value, context)?,
                Unit::Watchdog(index) => soc.watchdogs[index].write(offset, value, now)?,
                Unit::Uart(index) => soc.uarts[index].write(offset, value, context)?,
                Unit::Twi(index) => {
                    let touch = (index == TOUCH_BUS).then_some(&mut soc.touch);
                    soc.twis[index].write(offset, value, touch, context)?;
                }
                Unit::System => soc.system.write(offset, value)?,
                Unit::Dma => soc.dma.write(offset, value, context)?,
                Unit::Smhc => soc.smhc.write(offset, value, context)?,
                Unit::Spif => soc.spif.write(offset, value, context)?,
                Unit::Pwm => soc.display.pwm.registers[offset] = value,
                Unit::Engine => soc.display.write_engine(offset, value, soc.counters, context)?,
                Unit::Dsi => soc.display.write_dsi(offset, value, context)?,
                Unit::Dphy => soc.display.dphy.write(offset, value, context)?,
                Unit::TconTop => soc.display.top[offset] = value,
                Unit::Tcon => soc.display.tcon.write(offset, value),
                Unit::Plic => soc.plic.write(offset, value),
                Unit::Clint => soc.clint.write(offset, value)?,
            }
            Ok(())
        })
    }

    /// What reads and writes share: finding the register, checking its gate, and naming it in a violation.
    fn access<T>(
        &mut self,
        address: u32,
        size: usize,
        now: Cycles,
        memory: &mut Memory,
        action: impl FnOnce(&mut Self, Unit, u32, &mut Memory) -> Checked<T>,
    ) -> Checked<T> {
        let Some(block) = map::find(address) else {
            match map::near(address) {
                Some(block) => violation!(
                    "unknown register {}+{:#x} ({address:#010x})",
                    block.name,
                    address - block.base
                ),
                None => {
                    violation!("access to {address:#010x}, where the model knows no memory and no register")
                }
            }
        };
        self.advance(now, memory)?;
        // Sound moves between events too, and these blocks can see it or stop it.
        if matches!(block.unit, Unit::Codec | Unit::Dma | Unit::Pio | Unit::Ccu) {
            self.codec.advance(&mut self.dma, context!(self, now, memory))?;
        }
        let offset = address - block.base;
        let result = self.admit(block, address, size).and_then(|()| action(self, block.unit, offset, memory));
        self.settle(now);
        result.map_err(|cause| {
            cause.within(format_args!("{} {} ({address:#010x})", block.name, block.map.name(offset)))
        })
    }

    fn admit(&self, block: &Block, address: u32, size: usize) -> Checked {
        require!(size == 4 && address.is_multiple_of(4), "registers take aligned 32-bit accesses only");
        block.gate.map_or(Ok(()), |gate| self.ccu.require_running(gate))
    }

    pub fn sound_underruns(&self) -> u64 {
        self.dma.underruns + self.codec.underruns
    }

    fn write_pins(&mut self, offset: u32, value: u32, now: Cycles) -> Checked {
        self.pio.write(offset, value);
        self.touch.watch_pins(now, &mut self.pio)?;
        self.display.panel.watch_reset(now, &self.pio)?;
        self.codec.watch_amplifier(now, &self.pio)
    }

    fn write_clocks(&mut self, offset: u32, value: u32, now: Cycles) -> Checked {
        let in_reset = |ccu: &Ccu, block: &Block| block.gate.is_some_and(|gate| ccu.holds_in_reset(gate));
        let running: Vec<_> = map::BLOCKS.iter().filter(|block| !in_reset(&self.ccu, block)).collect();
        self.ccu.write(offset, value, now)?;
        for block in running {
            if in_reset(&self.ccu, block) {
                self.reset(block.unit)?;
            }
        }
        Ok(())
    }

    fn reset(&mut self, unit: Unit) -> Checked {
        match unit {
            Unit::Uart(index) => self.uarts[index].reset(),
            Unit::Twi(index) => self.twis[index].reset(),
            Unit::Codec => self.codec.reset(&self.choices)?,
            Unit::Dma => self.dma.reset(),
            Unit::Smhc => self.smhc = Smhc::new(self.smhc.card.take()),
            Unit::Spif => self.spif.reset(&self.choices),
            Unit::Pwm => self.display.pwm = display::pwm::Pwm::new(),
            Unit::Engine => self.display.engine = display::engine::Engine::new(),
            Unit::Dsi => self.display.reset_dsi(&self.choices),
            Unit::TconTop => self.display.top = display::top::new(&self.choices),
            Unit::Tcon => self.display.tcon = display::tcon::Tcon::new(&self.choices),
            _ => {}
        }
        Ok(())
    }
}
