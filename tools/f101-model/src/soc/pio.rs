//! The pins: their functions, levels and interrupts.

use std::fmt;
use std::str::FromStr;

use super::registers::{Registers, registers};
use crate::bits::{Bits, flag};
use crate::choices::Choices;
use crate::stop::{Checked, require};

registers! {
    PA = 0x000 [11],
    PB = 0x030 [11],
    PC = 0x060 [11],
    PD = 0x090 [11],
    PE = 0x0C0 [11],
    PF = 0x0F0 [11],
    EINT = 0x200 [48],
    VOLTAGE = 0x340,
}

pub const BANKS: u32 = 6;
const PINS_IN_BANK: [u32; BANKS as usize] = [4, 4, 6, 23, 15, 7];
const BANK_STRIDE: u32 = 0x30;
const DATA: u32 = 0x10;
const DRIVE: u32 = 0x14;
const PULL: u32 = 0x24;
const EINT_STRIDE: u32 = 0x20;
const EINT_ENABLE: u32 = 0x10;
const EINT_STATUS: u32 = 0x14;

const INPUT: u32 = 0;
const OUTPUT: u32 = 1;
const INTERRUPT: u32 = 14;
pub const NO_PULL: u32 = 0;
pub const PULL_UP: u32 = 1;

/// A pin by its name, such as `"PE3".parse()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pin {
    bank: u32,
    number: u32,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no pin {0}")]
pub struct NoSuchPin(String);

impl Pin {
    pub(crate) const fn new(bank: char, number: u32) -> Self {
        Self { bank: bank as u32 - 'A' as u32, number }
    }

    fn all_of(bank: u32) -> impl Iterator<Item = Self> {
        (0..PINS_IN_BANK[bank as usize]).map(move |number| Self { bank, number })
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "P{}{}", char::from(b'A' + self.bank as u8), self.number)
    }
}

impl FromStr for Pin {
    type Err = NoSuchPin;

    fn from_str(name: &str) -> Result<Self, NoSuchPin> {
        let mut pins = (0..BANKS).flat_map(Self::all_of);
        pins.find(|pin| pin.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| NoSuchPin(name.into()))
    }
}

pub struct Pio {
    registers: Registers,
    /// What the board drives each pin to.
    outside: [[Option<bool>; 32]; BANKS as usize],
    levels: [u32; BANKS as usize],
    float_high: bool,
}

impl Pio {
    pub fn new(choices: &Choices) -> Self {
        let mut registers = Registers::new(MAP);
        for bank in (0..BANKS).map(|bank| bank * BANK_STRIDE) {
            for word in [0, 4, 8, 12] {
                (registers[bank + word], registers[bank + DRIVE + word]) = (!0, 0x1111_1111);
            }
        }
        if choices.from_loader {
            (registers[PB], registers[PC]) = (0xFFFF_FF44, 0xFF44_4444);
        } else {
            registers[PE + 4] = 0xFFFF_FF66;
        }
        Self {
            registers,
            outside: Default::default(),
            levels: Default::default(),
            float_high: choices.pins_float_high,
        }
    }

    pub fn function(&self, pin: Pin) -> u32 {
        self.registers.packed(pin.bank * BANK_STRIDE, 4, pin.number)
    }

    pub fn strength(&self, pin: Pin) -> u32 {
        self.registers.packed(pin.bank * BANK_STRIDE + DRIVE, 4, pin.number) & 3
    }

    pub fn pull(&self, pin: Pin) -> u32 {
        self.registers.packed(pin.bank * BANK_STRIDE + PULL, 2, pin.number)
    }

    pub fn require_function(&self, pin: Pin, function: u32) -> Checked {
        require!(
            self.function(pin) == function,
            "pin {pin} has function {}, not {function}",
            self.function(pin)
        );
        Ok(())
    }

    /// The level that the chip drives the pin to, if it is an output.
    pub fn output(&self, pin: Pin) -> Option<bool> {
        (self.function(pin) == OUTPUT).then(|| self.registers[pin.bank * BANK_STRIDE + DATA].has(pin.number))
    }

    fn level(&self, pin: Pin) -> bool {
        let pulled = if self.pull(pin) == NO_PULL { self.float_high } else { self.pull(pin) == PULL_UP };
        self.output(pin).or(self.outside[pin.bank as usize][pin.number as usize]).unwrap_or(pulled)
    }

    /// Drives a pin from outside, or lets go of it.
    pub fn drive(&mut self, pin: Pin, level: Option<bool>) {
        if std::mem::replace(&mut self.outside[pin.bank as usize][pin.number as usize], level) != level {
            self.sample(pin.bank);
        }
    }

    fn sample(&mut self, bank: u32) {
        let (before, base) = (self.levels[bank as usize], EINT + bank * EINT_STRIDE);
        self.levels[bank as usize] = Pin::all_of(bank).map(|pin| flag(pin.number, self.level(pin))).sum();
        for pin in Pin::all_of(bank) {
            let (was, is) = (before.has(pin.number), self.levels[bank as usize].has(pin.number));
            let triggered = match self.registers.packed(base, 4, pin.number) {
                0 => is && !was,
                1 => was && !is,
                2 => is,
                3 => !is,
                _ => is != was,
            };
            self.registers[base + EINT_STATUS] |=
                flag(pin.number, triggered && self.function(pin) == INTERRUPT);
        }
    }

    pub fn interrupt(&self, bank: u32) -> bool {
        let base = EINT + bank * EINT_STRIDE;
        self.registers[base + EINT_STATUS] & self.registers[base + EINT_ENABLE] != 0
    }

    pub fn read(&self, offset: u32) -> u32 {
        if offset >= EINT || offset % BANK_STRIDE != DATA {
            return self.registers[offset];
        }
        let readable = |pin: &Pin| match self.function(*pin) {
            INPUT | OUTPUT => true,
            function => function == INTERRUPT && !self.float_high,
        };
        Pin::all_of(offset / BANK_STRIDE).filter(readable).map(|pin| flag(pin.number, self.level(pin))).sum()
    }

    pub fn write(&mut self, offset: u32, value: u32) {
        let clears = (EINT..VOLTAGE).contains(&offset) && offset % EINT_STRIDE == EINT_STATUS;
        self.registers[offset] = if clears { self.registers[offset] & !value } else { value };
        match offset {
            ..EINT => self.sample(offset / BANK_STRIDE),
            EINT..VOLTAGE => self.sample((offset - EINT) / EINT_STRIDE),
            _ => {}
        }
    }
}
