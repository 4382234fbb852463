//! The interrupt controller's M-mode context.

use super::irq;
use super::registers::registers;
use crate::choices::Choices;

registers! {
    PRIORITY = 0x0000 [192],
    PENDING = 0x1000 [6],
    ENABLE = 0x2000 [6],
    SUPERVISOR_ENABLE = 0x2080 [6],
    CONTROL = 0x1F_FFFC,
    THRESHOLD = 0x20_0000,
    CLAIM = 0x20_0004,
}

const SOURCES: usize = 192;
const PRIORITY_BITS: u32 = 7;

/// Only sources below 128 are wired, so a `u128` holds a set of them.
pub struct Plic {
    priorities: [u32; SOURCES],
    enables: [u32; SOURCES / 32],
    threshold: u32,
    /// A request stays here until it is claimed, even if its line has fallen.
    pending: u128,
    claimed: u128,
}

impl Plic {
    pub fn new(choices: &Choices) -> Self {
        let mut plic = Self {
            priorities: [0; SOURCES],
            enables: Default::default(),
            threshold: 0,
            pending: 0,
            claimed: 0,
        };
        if choices.interrupt_at_entry {
            (plic.priorities[irq::USB], plic.enables[0]) = (1, 1 << irq::USB);
        }
        if choices.interrupts_left_claimed {
            (plic.claimed, plic.threshold) = (1 << (irq::UART0 + 1) | 1 << irq::SMHC0, PRIORITY_BITS);
        }
        plic
    }

    pub fn set_lines(&mut self, lines: u128) {
        self.pending |= lines & !self.claimed;
    }

    pub fn asserted(&self) -> bool {
        self.best().is_some()
    }

    fn enabled(&self) -> u128 {
        self.enables[..4].iter().rev().fold(0, |set, &word| set << 32 | u128::from(word))
    }

    fn best(&self) -> Option<usize> {
        let waiting = Some(self.pending & self.enabled()).filter(|&set| set != 0)?;
        (waiting.trailing_zeros() as usize..=waiting.ilog2() as usize)
            .rev()
            .filter(|&source| waiting >> source & 1 == 1 && self.priorities[source] > self.threshold)
            .max_by_key(|&source| self.priorities[source])
    }

    pub fn read(&mut self, offset: u32) -> u32 {
        match offset {
            PRIORITY..PENDING => self.priorities[offset as usize / 4],
            PENDING..ENABLE => self.pending.checked_shr(8 * (offset - PENDING)).unwrap_or(0) as u32,
            ENABLE..SUPERVISOR_ENABLE => self.enables[(offset - ENABLE) as usize / 4],
            THRESHOLD => self.threshold,
            CLAIM => self.best().map_or(0, |source| {
                self.pending &= !(1 << source);
                self.claimed |= 1 << source;
                source as u32
            }),
            _ => 0,
        }
    }

    pub fn write(&mut self, offset: u32, value: u32) {
        match offset {
            PRIORITY..PENDING => self.priorities[offset as usize / 4] = value & PRIORITY_BITS,
            ENABLE..SUPERVISOR_ENABLE => self.enables[(offset - ENABLE) as usize / 4] = value,
            THRESHOLD => self.threshold = value & PRIORITY_BITS,
            // Completing a source that is disabled does nothing, and leaves it stuck.
            CLAIM => self.claimed &= !(1u128.checked_shl(value).unwrap_or(0) & self.enabled()),
            _ => {}
        }
    }
}
