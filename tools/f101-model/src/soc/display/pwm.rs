//! The PWM block, whose channel 2 dims the backlight.

use crate::bits::Bits;
use crate::soc::Context;
use crate::soc::ccu::Gate;
use crate::soc::pio::Pin;
use crate::soc::registers::{Registers, registers};
use crate::stop::{Checked, require};
use crate::time::CRYSTAL_HZ;

registers! {
    CLOCKS = 0x020 [2],
    GATES = 0x040,
    ENABLES = 0x080,
    CONTROL_2 = 0x140,
    PERIOD_2 = 0x144,
}

const CHANNEL: u32 = 2;
const PIN: Pin = Pin::new('D', 22);

pub struct Pwm {
    pub registers: Registers,
}

impl Pwm {
    pub fn new() -> Self {
        Self { registers: Registers::new(MAP) }
    }

    /// The share of the time that the backlight is on.
    pub fn brightness(&self, context: &Context) -> Checked<f32> {
        let registers = &self.registers;
        if !registers[ENABLES].has(CHANNEL) {
            return Ok(0.0);
        }
        context.ccu.require_running(Gate::PWM)?;
        context.pio.require_function(PIN, 4)?;
        registers.expect(&[(GATES, 0x1_0001 << CHANNEL, 1 << CHANNEL)])?;
        let (clock, control, period) = (registers[CLOCKS + 4], registers[CONTROL_2], registers[PERIOD_2]);
        let source = if clock.field(8, 7) == 0 { CRYSTAL_HZ } else { 100_000_000 };
        let counts = period.field(31, 16) + 1;
        let hz = (source >> clock.field(3, 0)) / u64::from((control.field(7, 0) + 1) * counts);
        require!((500..=2000).contains(&hz), "the backlight is dimmed at {hz} Hz, not about 1 kHz");
        let active = (period.field(15, 0) as f32 / counts as f32).min(1.0);
        Ok(if control.has(8) != context.choices.backlight_inverted { active } else { 1.0 - active })
    }
}
