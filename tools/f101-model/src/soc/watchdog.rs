//! A watchdog. A write without its register's key is ignored.

use super::registers::{Registers, registers};
use crate::bits::Bits;
use crate::stop::{Cause, Checked, violation};
use crate::time::{Cycles, MILLISECOND, NEVER};

registers! {
    INTERRUPT_ENABLE = 0x00,
    STATUS = 0x04,
    SOFT_RESET = 0x08,
    CONTROL = 0x10,
    CONFIG = 0x14 => 1,
    MODE = 0x18,
    PULSE = 0x1C => 0x1F,
}

const KEY: u32 = 0x16AA;
const RESTART: u32 = 0x14AF;
const PERIODS_MS: [u64; 12] = [500, 1000, 2000, 3000, 4000, 5000, 6000, 8000, 10_000, 12_000, 14_000, 16_000];

pub struct Watchdog {
    registers: Registers,
    expiry: Cycles,
}

impl Default for Watchdog {
    fn default() -> Self {
        Self { registers: Registers::new(MAP), expiry: NEVER }
    }
}

impl Watchdog {
    pub fn read(&self, offset: u32) -> u32 {
        self.registers[offset]
    }

    pub fn write(&mut self, offset: u32, value: u32, now: Cycles) -> Checked {
        let keyed = value.field(31, 16) == KEY;
        match offset {
            INTERRUPT_ENABLE | PULSE => self.registers[offset] = value,
            STATUS => self.registers[STATUS] &= !value,
            SOFT_RESET if keyed && value.has(0) => return Err(Cause::Reset),
            CONTROL if value.field(12, 0) == RESTART => self.restart(now)?,
            CONFIG if keyed => self.registers[CONFIG] = value.field(1, 0),
            MODE if keyed => {
                self.registers[MODE] = value.field(7, 0);
                self.restart(now)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn restart(&mut self, now: Cycles) -> Checked {
        let mode = self.registers[MODE];
        let Some(period) = PERIODS_MS.get(mode.field(7, 4) as usize) else { violation!("no such period") };
        self.expiry = if mode.has(0) { now + period * MILLISECOND } else { NEVER };
        Ok(())
    }

    pub fn next_event(&self) -> Cycles {
        self.expiry
    }

    pub fn advance(&mut self, now: Cycles) -> Checked {
        if now < self.expiry {
            return Ok(());
        }
        if self.registers[CONFIG] == 1 {
            return Err(Cause::Reset);
        }
        self.registers[STATUS] = 1;
        self.restart(now)
    }
}
