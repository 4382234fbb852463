//! System control, the fuses, the RTC's scratch words, the memory bus arbiter, and SRAM.

use std::ops::Range;

use super::registers::{Registers, registers};
use crate::bits::Bits;
use crate::choices::Choices;
use crate::stop::{Checked, require};

registers! {
    VERSION = 0x0000,
    SRAM_OWNER = 0x0004 => 0x0100_0000,
    PAD_TRIM = 0x0164,
    SID_CONTROL = 0x6000,
    SID_INDEX = 0x6004,
    SID_DATA = 0x600C,
    SID_PAD_TRIM = 0x6018,
    RTC_SCRATCH = 0x9_0100 [8],
    MBUS_MASTERS = 0x10_2210 [160],
}

pub const SRAM: Range<u32> = 0x2_0000..0x3_0000;
/// Where the video engine's share ends and the display engine's begins.
const SRAM_SPLIT: u32 = 0x2_B000;
const OWNER_DISPLAY: u32 = 5;
const DISPLAY_MASTER: u32 = 16;
const READ_KEY: u32 = 0xADBF;
const CHIP_ID: [u32; 4] = [0x9340_6000, 0x0C00_4814, 0x0142_6250, 0x4871_1B4B];

pub struct System {
    registers: Registers,
    sram: Vec<u8>,
}

impl System {
    pub fn new(choices: &Choices) -> Self {
        let mut registers = Registers::new(MAP);
        registers[SID_PAD_TRIM] = if choices.reset_bits_set { 0x1B76 } else { 0 };
        let mut sram = vec![0; SRAM.len()];
        fastrand::Rng::with_seed(choices.seed).fill(&mut sram);
        Self { registers, sram }
    }

    pub fn read(&self, offset: u32) -> u32 {
        self.registers[offset]
    }

    pub fn write(&mut self, offset: u32, value: u32) -> Checked {
        match offset {
            VERSION | SID_DATA | SID_PAD_TRIM => {}
            SID_CONTROL => {
                require!(!value.has(0), "this would burn fuses");
                if value.has(1) {
                    require!(value.field(31, 16) == READ_KEY, "a read needs the key {READ_KEY:#x}");
                    self.registers[SID_DATA] =
                        CHIP_ID.get(self.registers[SID_INDEX] as usize).copied().unwrap_or(0);
                }
                self.registers[offset] = value & !2;
            }
            _ => self.registers[offset] = value,
        }
        Ok(())
    }

    pub fn sram(&mut self, address: u32, size: usize) -> Checked<&mut [u8]> {
        let owner = self.registers[SRAM_OWNER];
        let ours = if address < SRAM_SPLIT { owner.has(24) } else { owner.field(27, 25) != OWNER_DISPLAY };
        require!(ours && address + size as u32 <= SRAM.end, "SRAM at {address:#x} belongs to another engine");
        Ok(&mut self.sram[(address - SRAM.start) as usize..][..size])
    }

    pub fn require_sram_for_display(&self) -> Checked {
        self.registers.expect(&[(SRAM_OWNER, 7 << 25, OWNER_DISPLAY << 25)])
    }

    /// Without it, a busy bus starves the display and the picture tears.
    pub fn require_display_priority(&self) -> Checked {
        self.registers.expect(&[(MBUS_MASTERS + 0x10 * DISPLAY_MASTER, 0xC, 0xC)])
    }

    pub fn require_pad_trim(&self) -> Checked {
        let fuse = self.registers[SID_PAD_TRIM];
        let trim = if fuse == 0 { 0 } else { 0x1937_0000 | (fuse.field(7, 4) * 0x101) };
        self.registers.expect(&[(PAD_TRIM, !0, trim)])
    }
}
