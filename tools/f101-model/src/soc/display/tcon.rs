//! The LCD timing controller, as the DSI host pulls lines from it.

use crate::bits::Bits;
use crate::choices::Choices;
use crate::soc::registers::{Registers, registers};
use crate::stop::Checked;

registers! {
    GLOBAL = 0x000,
    INTERRUPTS = 0x004,
    INTERRUPT_LINE = 0x008,
    DITHER = 0x010,
    CONTROL = 0x040,
    DOT_CLOCK = 0x044,
    SIZE = 0x048,
    HORIZONTAL = 0x04C,
    VERTICAL = 0x050,
    SYNC = 0x054,
    RGB_INTERFACE = 0x058,
    CPU_INTERFACE = 0x060,
    LVDS = 0x084,
    POLARITY = 0x088,
    TRISTATE = 0x08C => 0x0FFF_FFFF,
    IO_ADJUST = 0x090,
    FIFO = 0x0F8,
    DEBUG = 0x0FC,
    TRIGGER_0 = 0x160,
    TRIGGER_1 = 0x164,
    TRIGGER_2 = 0x168,
    SAFE_PERIOD = 0x1F0,
    DUAL_DSI = 0x230,
    FRAME_SYNC = 0x23C,
}

pub const BLANK_FLAGS: u32 = 1 << 15 | 1 << 11;
pub const LINE_FLAG: u32 = 1 << 13;

/// The vendor's drivers count on some of these being zero after a reset.
const SWITCHES: [(u32, u32, u32); 3] = [
    (GLOBAL, 0xC000_0003, 0x8000_0002),
    (CONTROL, 0x8387_01F0, 0x8100_00F0),
    (DOT_CLOCK, 0xF000_007F, 0xF000_0001),
];
const FOR_THIS_PANEL: [(u32, u32, u32); 15] = [
    (DITHER, 1 << 31, 0),
    (SIZE, !0, 0x03FF_02FF),
    (HORIZONTAL, !0, 0x0459_0031),
    (VERTICAL, !0, 0x0652_001C),
    (SYNC, !0, 0x0009_0007),
    (CPU_INTERFACE, 0xF401_0007, 0x1401_0005),
    (POLARITY, !0, 0),
    (TRISTATE, 0x0FFF_FFFF, 0),
    (FIFO, 0xFF, 0x08),
    (TRIGGER_0, !0, 0x002D_03FF),
    (TRIGGER_1, 0xFFFF, 0x02FF),
    (TRIGGER_2, !0, 0x01A0_000A),
    (SAFE_PERIOD, 3, 3),
    (DUAL_DSI, 1 << 8, 0),
    (FRAME_SYNC, !0, 0),
];

pub struct Tcon {
    pub registers: Registers,
}

impl Tcon {
    pub fn new(choices: &Choices) -> Self {
        Self { registers: Registers::new(MAP).spoiled(&FOR_THIS_PANEL, choices) }
    }

    pub fn write(&mut self, offset: u32, value: u32) {
        let old = self.registers[offset];
        // A flag is cleared by writing 0.
        self.registers[offset] = if offset == INTERRUPTS { value & (old | 0xFFFF_0000) } else { value };
    }

    pub fn interrupt(&self) -> bool {
        self.registers[INTERRUPTS] & self.registers[INTERRUPTS] >> 16 != 0
    }

    pub fn interrupt_line(&self) -> u32 {
        self.registers[INTERRUPT_LINE].field(27, 16)
    }

    /// The number of the test pattern that it sends in place of the display engine's picture.
    pub fn test_pattern(&self) -> Option<u32> {
        Some(self.registers[CONTROL].field(2, 0)).filter(|&source| source != 0)
    }

    pub fn require_running(&self) -> Checked {
        self.registers.expect(&SWITCHES)?;
        self.registers.expect(&FOR_THIS_PANEL)
    }
}
