//! The combo D-PHY in MIPI mode, whose PLL makes the pixel clock.

use crate::bits::Bits;
use crate::choices::Choices;
use crate::soc::Context;
use crate::soc::ccu::{Gate, Module};
use crate::soc::pio::{NO_PULL, Pin};
use crate::soc::registers::{Registers, registers};
use crate::stop::{Checked, require};
use crate::time::{Cycles, MICROSECOND, NEVER};

registers! {
    GLOBAL = 0x000,
    TRANSMIT = 0x004,
    TIME_0 = 0x010,
    TIME_1 = 0x014,
    TIME_2 = 0x018,
    TIME_3 = 0x01C,
    TIME_4 = 0x020,
    ANALOG_0 = 0x04C,
    ANALOG_1 = 0x050,
    ANALOG_2 = 0x054,
    ANALOG_3 = 0x058,
    ANALOG_4 = 0x05C,
    PLL_0 = 0x104,
    PLL_1 = 0x108,
    PLL_2 = 0x10C,
    COMBO_0 = 0x110,
    COMBO_1 = 0x114,
    COMBO_2 = 0x118,
}

const PLL_UPDATE: u32 = 31;
const PLL_SETTLING: Cycles = 20 * MICROSECOND;
const MIPI_MODE: u32 = 3;

/// What the PLL needs when it is loaded: 324 Mbit/s a lane and a pixel clock of 54 MHz.
const PLL: [(u32, u32, u32); 5] = [
    (PLL_0, 0x3F5F_FF3F, 0x2750_3603),
    (PLL_2, !0, 0),
    (ANALOG_2, 0x12, 0x12),
    (ANALOG_3, 0x0304_0000, 0x0304_0000),
    (COMBO_0, 1, 1),
];
const RUNNING: [(u32, u32, u32); 12] = [
    (GLOBAL, 0x31, 0x31),
    (TRANSMIT, 1 << 28, 1 << 28),
    (TIME_1, !0, 0x0A03_3207),
    (TIME_4, !0, 0x0303),
    (ANALOG_0, 0x77, 0x77),
    (ANALOG_1, 1 << 31, 1 << 31),
    (ANALOG_2, 0x0F00_0000, 0x0F00_0000),
    (ANALOG_3, 0xFC00_0000, 0xFC00_0000),
    (ANALOG_4, !0, 0x8431_3480),
    (PLL_1, 0x0060_1000, 0x0060_1000),
    (COMBO_0, 0x0B, 0x0B),
    (COMBO_2, 0xFF, 20),
];
/// The two sets of timings that are known to light this panel.
const TIMINGS: [[(u32, u32, u32); 3]; 2] = [
    [(TIME_0, !0, 0x0406_000E), (TIME_2, !0, 0x0A1E), (TIME_3, !0, 3)],
    [(TIME_0, !0, 0x0A06_000E), (TIME_2, !0, 0x1E), (TIME_3, !0, 0)],
];
/// The charge pump and level shifter bits of the PLL work as they come out of reset, or like this.
const PLL_UNKNOWN_BITS: u32 = 1 << 23 | 1 << 21;
const PLL_KNOWN_GOOD: u32 = 1 << 21;

pub struct Dphy {
    pub registers: Registers,
    pll_at_reset: u32,
    pll_ready: Cycles,
    mipi_mode_ready: Cycles,
}

impl Dphy {
    pub fn new(choices: &Choices) -> Self {
        let mut registers = Registers::new(MAP).spoiled(&PLL, choices).spoiled(&RUNNING, choices);
        registers[PLL_0] = if choices.reset_bits_set { 0x00A0_7F00 } else { 0 };
        Self { pll_at_reset: registers[PLL_0], registers, pll_ready: NEVER, mipi_mode_ready: NEVER }
    }

    pub fn write(&mut self, offset: u32, value: u32, context: &Context) -> Checked {
        let now = context.now;
        let rising = value & !std::mem::replace(&mut self.registers[offset], value);
        match offset {
            PLL_0 if value.has(PLL_UPDATE) => {
                self.registers.expect(&PLL)?;
                let unknown = value & PLL_UNKNOWN_BITS;
                let known = unknown == self.pll_at_reset & PLL_UNKNOWN_BITS || unknown == PLL_KNOWN_GOOD;
                require!(known, "bits 23 and 21 must keep their reset values, or be 0 and 1");
                context.system.require_pad_trim()?;
                (self.registers[PLL_0], self.pll_ready) = (value & !(1 << PLL_UPDATE), now + PLL_SETTLING);
            }
            COMBO_0 if rising.has(MIPI_MODE) => {
                require!(
                    now >= self.pll_ready,
                    "MIPI mode is entered before the PLL has had 20 us since its load"
                );
                self.mipi_mode_ready = now + MICROSECOND;
            }
            ANALOG_3 if rising.field(31, 26) != 0 => {
                require!(now >= self.mipi_mode_ready, "the terminations come on before 1 us in MIPI mode");
            }
            _ => {}
        }
        Ok(())
    }

    pub fn require_running(&self, context: &Context) -> Checked {
        context.ccu.require_running(Gate::DPHY)?;
        context.ccu.require_rate(&Module::DPHY, (140, 400), context.now)?;
        self.registers.expect(&PLL)?;
        self.registers.expect(&RUNNING)?;
        self.registers.expect(&TIMINGS[1]).or_else(|_| self.registers.expect(&TIMINGS[0]))?;
        (12..=21).map(|number| Pin::new('D', number)).try_for_each(|pin| {
            let driven = context.pio.strength(pin) == 3 && context.pio.pull(pin) == NO_PULL;
            context.pio.require_function(pin, 4)?;
            require!(driven, "pin {pin} needs drive 3 and no pull");
            Ok(())
        })
    }
}
