//! Board time, counted in cycles of the 600 MHz core, and what each event costs.

use std::time::Duration;

pub type Cycles = u64;

pub const CPU_HZ: u64 = 600_000_000;
pub const CRYSTAL_HZ: u64 = 24_000_000;
pub const MICROSECOND: Cycles = CPU_HZ / 1_000_000;
pub const MILLISECOND: Cycles = CPU_HZ / 1_000;
pub const NEVER: Cycles = Cycles::MAX;

/// The cost model. It is fixed: a change to it is no speed-up.
pub mod cost {
    use super::Cycles;

    /// A whole `div` or `rem`; any other instruction takes one cycle.
    pub const DIVIDE: Cycles = 20;
    /// A whole `cbo.zero`.
    pub const ZERO_LINE: Cycles = 8;
    pub const FILL: Cycles = 190;
    pub const STREAMED_FILL: Cycles = 79;
    pub const WRITE_BACK: Cycles = 40;
    pub const REGISTER: Cycles = 50;
}

pub fn cycles(duration: Duration) -> Cycles {
    (duration.as_nanos() * u128::from(MICROSECOND)).div_ceil(1000).try_into().unwrap_or(NEVER)
}

pub fn duration(cycles: Cycles) -> Duration {
    Duration::from_nanos((u128::from(cycles) * 1000 / u128::from(MICROSECOND)) as u64)
}

/// How long `ticks` of a clock of `hz` take.
pub fn ticks(ticks: u64, hz: u64) -> Cycles {
    (ticks * CPU_HZ).div_ceil(hz)
}

/// What the core has done since entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Modelled cycles, without the time asleep.
    pub cycles: u64,
    pub instructions: u64,
    pub data_fills: u64,
    pub write_backs: u64,
    pub code_fills: u64,
}

impl Counters {
    fn zip(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            cycles: combine(self.cycles, other.cycles),
            instructions: combine(self.instructions, other.instructions),
            data_fills: combine(self.data_fills, other.data_fills),
            write_backs: combine(self.write_backs, other.write_backs),
            code_fills: combine(self.code_fills, other.code_fills),
        }
    }
}

impl std::ops::Sub for Counters {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        self.zip(earlier, u64::wrapping_sub)
    }
}

impl std::ops::AddAssign for Counters {
    fn add_assign(&mut self, more: Self) {
        *self = self.zip(more, u64::wrapping_add);
    }
}
