//! A TWI (I2C) controller as bus master, and the parts on its bus.

use super::Context;
use super::ccu::Module;
use super::pio::Pin;
use super::registers::{Registers, registers};
use crate::bits::{Bits, flag};
use crate::parts::gt967::Gt967;
use crate::stop::{Checked, require, violation};
use crate::time::{Cycles, NEVER, duration, ticks};

registers! {
    ADDR = 0x00,
    XADDR = 0x04,
    DATA = 0x08,
    CTL = 0x0C,
    STAT = 0x10 => 0xF8,
    CCR = 0x14,
    SRST = 0x18,
    EFR = 0x1C,
    LCR = 0x20 => 0x3A,
}

// CTL
const INTERRUPT: u32 = 7;
const BUS_ON: u32 = 6;
const START: u32 = 5;
const STOP: u32 = 4;
const FLAG: u32 = 3;
const ACKNOWLEDGE: u32 = 2;

mod state {
    pub const STARTED: u32 = 0x08;
    pub const RESTARTED: u32 = 0x10;
    pub const WRITE_ADDRESS_TAKEN: u32 = 0x18;
    pub const WRITE_ADDRESS_REFUSED: u32 = 0x20;
    pub const BYTE_TAKEN: u32 = 0x28;
    pub const BYTE_REFUSED: u32 = 0x30;
    pub const READ_ADDRESS_TAKEN: u32 = 0x40;
    pub const READ_ADDRESS_REFUSED: u32 = 0x48;
    pub const RECEIVED: u32 = 0x50;
    pub const RECEIVED_LAST: u32 = 0x58;
    pub const IDLE: u32 = 0xF8;
}

const FASTEST_HZ: u64 = 400_000;
const CLOCKS_PER_BYTE: u64 = 9;
/// Each controller's possible pins: bank, the clock's number (data is the next), and function.
const ROUTES: [&[(char, u32, u32)]; 3] =
    [&[('E', 8, 4), ('E', 2, 4), ('D', 4, 6)], &[('D', 0, 4)], &[('B', 2, 3), ('E', 4, 4)]];

/// A part on an I2C bus.
pub trait I2cPart {
    /// A START or repeated START with this 7-bit address. Returns whether the part acknowledges.
    fn start(&mut self, address: u8, read: bool, time: std::time::Duration) -> bool;

    /// Returns whether the part acknowledges the byte.
    fn write(&mut self, byte: u8) -> bool;

    fn read(&mut self) -> u8;

    /// A STOP after a transfer with this part.
    fn stop(&mut self) {}
}

/// A bus event under way: when it ends, the state it leads to, and the byte it brings.
struct Step {
    done: Cycles,
    state: u32,
    byte: Option<u8>,
}

pub struct Twi {
    pub parts: Vec<Box<dyn I2cPart + Send>>,
    index: usize,
    registers: Registers,
    step: Option<Step>,
    /// The addressed part, counting the touch controller after the others.
    target: Option<usize>,
}

impl Twi {
    pub fn new(index: usize) -> Self {
        Self { parts: Vec::new(), index, registers: Registers::new(MAP), step: None, target: None }
    }

    pub fn reset(&mut self) {
        (self.registers, self.step) = (Registers::new(MAP), None);
    }

    pub fn interrupt(&self) -> bool {
        self.registers[CTL].has(INTERRUPT) && self.registers[CTL].has(FLAG)
    }

    pub fn read(&self, offset: u32) -> u32 {
        self.registers[offset]
    }

    pub fn write(
        &mut self,
        offset: u32,
        value: u32,
        touch: Option<&mut Gt967>,
        context: &Context,
    ) -> Checked {
        match offset {
            CTL => return self.control(value, touch, context),
            STAT => violation!("it is read-only"),
            SRST if value.has(0) => {
                (self.step, self.registers[STAT]) = (None, state::IDLE);
                self.registers[CTL] &= !(1 << START | 1 << STOP | 1 << FLAG);
            }
            // Nothing here holds a line low, so each reads as it is driven.
            LCR => {
                let level = |driven: u32| !value.has(driven) || value.has(driven + 1);
                self.registers[LCR] = value & 0xF | flag(4, level(0)) | flag(5, level(2));
            }
            DATA if self.step.is_some() => violation!("it is written while the bus is busy"),
            _ => self.registers[offset] = value & 0xFF,
        }
        Ok(())
    }

    fn control(&mut self, value: u32, touch: Option<&mut Gt967>, context: &Context) -> Checked {
        let (old, state) = (self.registers[CTL], self.registers[STAT]);
        let requests = 1 << START | 1 << STOP;
        if self.step.is_some() {
            require!(
                !value.has(START) || old.has(START),
                "START is asked for before the last step or STOP has ended"
            );
            self.registers[CTL] = value & 0xC4 | old & requests;
            return Ok(());
        }
        let proceeds = if state == state::IDLE { value.has(START) } else { value.has(FLAG) };
        if !proceeds {
            let waiting = if state == state::IDLE { 0 } else { value & requests | old & 1 << FLAG };
            self.registers[CTL] = value & 0xC4 | waiting;
            return Ok(());
        }
        self.registers[CTL] = value & 0xF4;
        let hz = self.require_bus(context)?;
        let (clocks, state, byte) = self.transfer(value, touch, context.now)?;
        self.step = Some(Step { done: context.now + ticks(clocks, hz), state, byte });
        Ok(())
    }

    /// Returns the bus's clock rate.
    fn require_bus(&self, context: &Context) -> Checked<u64> {
        require!(self.registers[CTL].has(BUS_ON), "the bus is off");
        let routed = |&(bank, clock, function): &(char, u32, u32)| {
            (clock..clock + 2)
                .try_for_each(|number| context.pio.require_function(Pin::new(bank, number), function))
        };
        ROUTES[self.index].iter().map(routed).reduce(Result::or).unwrap_or(Ok(()))?;
        let divider = self.registers[CCR];
        let hz = (context.ccu.rate(&Module::APB1, context.now)? / u64::from(10 * (divider.field(6, 3) + 1)))
            >> divider.field(2, 0);
        require!((1..=FASTEST_HZ).contains(&hz), "the bus clock is {hz} Hz, and the most is {FASTEST_HZ}");
        Ok(hz)
    }

    /// Does the next thing on the bus. Returns its length in clocks, the new state, and any byte read.
    fn transfer(
        &mut self,
        control: u32,
        touch: Option<&mut Gt967>,
        now: Cycles,
    ) -> Checked<(u64, u32, Option<u8>)> {
        let mut parts: Vec<&mut dyn I2cPart> = self.parts.iter_mut().map(|part| &mut **part as _).collect();
        parts.extend(touch.map(|part| part as &mut dyn I2cPart));
        let (state, data) = (self.registers[STAT], self.registers[DATA] as u8);
        let target = self.target.and_then(|index| parts.get_mut(index));
        let sent = |taken: bool, yes: u32, no: u32| (CLOCKS_PER_BYTE, if taken { yes } else { no }, None);
        let reading = matches!(state, state::READ_ADDRESS_TAKEN | state::RECEIVED);
        Ok(match (state, target) {
            _ if reading && (control.has(STOP) || control.has(START)) => {
                violation!("a read ends without refusing its last byte, so the part still drives SDA")
            }
            (state::IDLE, _) => (1, state::STARTED, None),
            (_, target) if control.has(STOP) => {
                require!(!control.has(START), "START and STOP together are not modelled");
                target.into_iter().for_each(|part| part.stop());
                self.target = None;
                (1, state::IDLE, None)
            }
            _ if control.has(START) => (1, state::RESTARTED, None),
            (state::STARTED | state::RESTARTED, _) => {
                let read = data & 1 == 1;
                self.target = parts.iter_mut().position(|part| part.start(data >> 1, read, duration(now)));
                match read {
                    true => {
                        sent(self.target.is_some(), state::READ_ADDRESS_TAKEN, state::READ_ADDRESS_REFUSED)
                    }
                    false => {
                        sent(self.target.is_some(), state::WRITE_ADDRESS_TAKEN, state::WRITE_ADDRESS_REFUSED)
                    }
                }
            }
            (state::WRITE_ADDRESS_TAKEN | state::BYTE_TAKEN, Some(part)) => {
                sent(part.write(data), state::BYTE_TAKEN, state::BYTE_REFUSED)
            }
            (_, Some(part)) if reading => {
                let state = if control.has(ACKNOWLEDGE) { state::RECEIVED } else { state::RECEIVED_LAST };
                (CLOCKS_PER_BYTE, state, Some(part.read()))
            }
            _ => violation!("FLAG is cleared in state {state:#04x} with neither START nor STOP"),
        })
    }

    pub fn next_event(&self) -> Cycles {
        self.step.as_ref().map_or(NEVER, |step| step.done)
    }

    pub fn advance(&mut self, now: Cycles) {
        if let Some(step) = self.step.take_if(|step| step.done <= now) {
            self.registers[STAT] = step.state;
            self.registers[DATA] = step.byte.map_or(self.registers[DATA], u32::from);
            self.registers[CTL] = self.registers[CTL] & 0xC4 | flag(FLAG, step.state != state::IDLE);
        }
    }
}
