//! The MIPI DSI host: its sequencer, and the packets that it sends.

use crate::bits::Bits;
use crate::choices::Choices;
use crate::soc::registers::{Registers, registers};
use crate::stop::{Checked, require, violation};

registers! {
    ENABLE = 0x000,
    INTERRUPTS = 0x004,
    INTERRUPT_LINE = 0x008,
    BURST = 0x00C,
    CONTROL = 0x010,
    VIDEO = 0x014,
    V_PORCH = 0x018,
    V_SIZE = 0x01C,
    SLOTS = 0x020 [8],
    LOOP_CHOICE = 0x040,
    LOOP_COUNT = 0x044,
    SEQUENCE = 0x048,
    JUMP = 0x04C,
    LOOP_COUNT_2 = 0x054,
    TRANSFER_START = 0x060,
    TRANSFER_ZERO = 0x078,
    REQUEST = 0x07C,
    PIXEL_FORMAT = 0x080,
    PIXEL_HEADER = 0x090,
    CRC_PRESETS = 0x098 [2],
    SYNC_HEADERS = 0x0B0 [4],
    H_BLANKING = 0x0C0 [6],
    V_BLANKING = 0x0E0 [4],
    SPARE_SLOTS = 0x120 [7],
    SPARE_LOOP_CHOICE = 0x140,
    COMMAND = 0x200,
    RECEIVE_BUFFER = 0x240 [8],
    CURRENT_LINE = 0x2E0,
    DEBUG_DATA = 0x2F8,
    SEND_BUFFER = 0x300 [64],
}

pub const DONE_FLAG: u32 = 1 << 16;
pub const BLANK_FLAG: u32 = 1 << 18;
pub const LINE_FLAG: u32 = 1 << 19;
/// In the stop slot: whether it takes the clock lane out of high speed too.
const CLOCK_LANE: u32 = 4;

const LINK: [(u32, u32, u32); 13] = [
    (ENABLE, 1, 1),
    (CONTROL, 0x7_0000, 0x3_0000),
    (TRANSFER_START, !0, 10),
    (TRANSFER_ZERO, !0, 0),
    (SLOTS, !(1 << CLOCK_LANE), 0x0F),
    (SLOTS + 0x08, !0, 0x2000_0010),
    (SLOTS + 0x0C, !0, 0x2000_000F),
    (SLOTS + 0x10, !0, 0x3010_0001),
    (SLOTS + 0x14, !0, 0x4000_0010),
    (SLOTS + 0x18, !0, 0x0F),
    (SLOTS + 0x1C, !0, 0x5000_001F),
    (LOOP_CHOICE, !0, 0x3000_0002),
    (LOOP_COUNT, !0, 0x0031_0031),
];
const VIDEO_FOR_THIS_PANEL: [(u32, u32, u32); 25] = [
    (BURST, 7, 0),
    (VIDEO, 0xFF7, 0x17),
    (V_PORCH, !0, 0x0015_0008),
    (V_SIZE, !0, 0x0329_0300),
    (JUMP, 0x00FF_FFFF, 0x0056_0001),
    (LOOP_COUNT_2, !0, 0x0031_0031),
    (REQUEST, !0, 0x1000_000F),
    (PIXEL_FORMAT, !0, 0x0001_0008),
    (PIXEL_HEADER, !0, 0x020C_003E),
    (CRC_PRESETS, !0, 0x0000_FFFF),
    (CRC_PRESETS + 4, !0, 0xFFFF_FFFF),
    (SYNC_HEADERS, !0, 0x1200_0021),
    (SYNC_HEADERS + 4, !0, 0x0100_0031),
    (SYNC_HEADERS + 8, !0, 0x0700_0001),
    (SYNC_HEADERS + 12, !0, 0x1400_0011),
    (H_BLANKING, !0, 0x1F00_1419),
    (H_BLANKING + 4, !0, 0x1D6F_0000),
    (H_BLANKING + 8, !0, 0x0300_6E19),
    (H_BLANKING + 12, !0, 0x1296_0000),
    (H_BLANKING + 16, !0, 0x1F00_6C19),
    (H_BLANKING + 20, !0, 0x0A77_0000),
    (V_BLANKING, !0, 0x060C_E619),
    (V_BLANKING + 4, !0, 0x641C_0000),
    (V_BLANKING + 8, !0, 0x0600_0219),
    (V_BLANKING + 12, !0, 0xF0B8_0000),
];

pub enum Sequence {
    ClockOn,
    /// With the DCS command and its parameters.
    Send(Vec<u8>),
    Video {
        starts_clock: bool,
    },
}

pub struct Dsi {
    pub registers: Registers,
    /// The clock lane is in high speed.
    pub clock_on: bool,
}

fn ecc(header: u32) -> u32 {
    let masks = [0xF1_2CB7, 0xF2_555B, 0x74_9A6D, 0xB8_E38E, 0xDF_03F0, 0xEF_FC00];
    (0..).zip(masks).map(|(bit, mask)| ((header & mask).count_ones() & 1) << bit).sum()
}

fn crc(payload: &[u8]) -> u16 {
    let shift = |crc: u16, _| crc >> 1 ^ ((crc & 1) * 0x8408);
    payload.iter().fold(0xFFFF, |crc, &byte| (0..8).fold(crc ^ u16::from(byte), shift))
}

impl Dsi {
    pub fn new(choices: &Choices) -> Self {
        Self {
            registers: Registers::new(MAP).spoiled(&LINK, choices).spoiled(&VIDEO_FOR_THIS_PANEL, choices),
            clock_on: false,
        }
    }

    pub fn interrupt(&self) -> bool {
        self.registers[INTERRUPTS] & self.registers[INTERRUPTS] >> 16 != 0
    }

    pub fn require_link(&self) -> Checked {
        self.registers.expect(&LINK)
    }

    pub fn require_video(&self) -> Checked {
        require!(self.clock_on, "the clock lane is not in high speed");
        self.registers.expect(&VIDEO_FOR_THIS_PANEL)
    }

    /// Starts the sequence that the registers describe. Each begins with the stop slot.
    pub fn begin(&mut self) -> Checked<Sequence> {
        self.clock_on &= !self.registers[SLOTS].has(CLOCK_LANE);
        Ok(match self.registers[SEQUENCE] {
            0x0000_0F02 => Sequence::ClockOn,
            0x000F_0004 => Sequence::Send(self.packet()?),
            0x63F0_7006 => Sequence::Video { starts_clock: false },
            0x63F0_7602 => Sequence::Video { starts_clock: true },
            other => violation!("the sequence {other:#010x} is not modelled"),
        })
    }

    fn packet(&self) -> Checked<Vec<u8>> {
        let length = self.registers[COMMAND].field(7, 0) + 1;
        let bytes: Vec<u8> =
            (0..length).map(|index| self.registers.packed(SEND_BUFFER, 8, index) as u8).collect();
        let header = self.registers[SEND_BUFFER];
        require!(header.field(31, 24) == ecc(header), "the packet header {header:#010x} has the wrong ECC");
        match (header.field(7, 0), &bytes[..]) {
            (0x05, &[_, command, _, _]) => Ok(vec![command]),
            (0x15, &[_, command, parameter, _]) => Ok(vec![command, parameter]),
            (0x39, [_, _, _, _, payload @ .., low, high])
                if payload.len() == header.field(23, 8) as usize =>
            {
                require!(crc(payload) == u16::from_le_bytes([*low, *high]), "the packet has the wrong CRC");
                Ok(payload.to_vec())
            }
            _ => violation!("{length} bytes with the header {header:#010x} are no DCS write"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checksums_match_packets_that_are_known_to_work() {
        for header in [0x2C00_0439, 0x2300_DE15, 0x3600_1105, 0x1C00_2905] {
            assert_eq!(ecc(header), header >> 24);
        }
        assert_eq!(crc(&[0xDF, 0x91, 0x68, 0xF9]), 0x5BDE);
    }
}
