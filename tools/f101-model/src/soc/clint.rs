//! The core's timer and its software interrupt.

use super::registers::registers;
use crate::bits::Bits;
use crate::choices::Choices;
use crate::stop::{Checked, violation};
use crate::time::{CPU_HZ, CRYSTAL_HZ, Cycles};

registers! {
    MSIP = 0x0000,
    MTIMECMP_LOW = 0x4000,
    MTIMECMP_HIGH = 0x4004,
    MTIME_LOW = 0xBFF8,
    MTIME_HIGH = 0xBFFC,
}

const CYCLES_PER_TICK: u64 = CPU_HZ / CRYSTAL_HZ;

pub struct Clint {
    pub software: bool,
    at_entry: u64,
    compare: u64,
}

impl Clint {
    pub fn new(choices: &Choices) -> Self {
        let at_entry = if choices.timer_about_to_carry { (1 << 32) - CRYSTAL_HZ / 2 } else { 3 * CRYSTAL_HZ };
        Self { software: false, at_entry, compare: u64::MAX }
    }

    pub fn mtime(&self, now: Cycles) -> u64 {
        self.at_entry + now / CYCLES_PER_TICK
    }

    /// From when the timer interrupt is pending.
    pub fn alarm(&self) -> Cycles {
        self.compare.saturating_sub(self.at_entry).saturating_mul(CYCLES_PER_TICK)
    }

    pub fn read(&self, offset: u32, now: Cycles) -> u32 {
        match offset {
            MSIP => self.software.into(),
            MTIMECMP_LOW => self.compare as u32,
            MTIMECMP_HIGH => (self.compare >> 32) as u32,
            MTIME_LOW => self.mtime(now) as u32,
            _ => (self.mtime(now) >> 32) as u32,
        }
    }

    pub fn write(&mut self, offset: u32, value: u32) -> Checked {
        match offset {
            MSIP => self.software = value.has(0),
            MTIMECMP_LOW => self.compare = self.compare >> 32 << 32 | u64::from(value),
            MTIMECMP_HIGH => self.compare = u64::from(value) << 32 | self.compare & 0xFFFF_FFFF,
            _ => violation!("mtime is not known to be writable"),
        }
        Ok(())
    }
}
