//! Chip-wide switches that the display depends on.

use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::{ReadOnly, ReadWrite};
use tock_registers::{register_bitfields, register_structs};

use crate::StaticRef;

register_structs! {
    SystemControl {
        (0x000 => _version),
        (0x004 => sram: ReadWrite<u32, SRAM::Register>),
        (0x008 => _reserved),
        (0x164 => pad_trim: ReadWrite<u32, TRIM::Register>),
        (0x168 => @END),
    },
    BusMaster {
        (0x0 => config: ReadWrite<u32, MASTER::Register>),
        (0x4 => _reserved0),
        (0x8 => limit: ReadWrite<u32, LIMIT::Register>),
        (0xC => _reserved1),
        (0x10 => @END),
    }
}

register_bitfields![u32,
    SRAM [
        OWNER OFFSET(25) NUMBITS(3) [Display = 5],
        DECODER_SRAM_TO_CPU OFFSET(24) NUMBITS(1) [],
    ],
    TRIM [
        KEY OFFSET(16) NUMBITS(16) [Write = 0x1937],
        HIGH OFFSET(8) NUMBITS(4) [],
        LOW OFFSET(0) NUMBITS(4) [],
    ],
    FUSES [PAD_TRIM OFFSET(4) NUMBITS(4) []],
    MASTER [PRIORITY OFFSET(2) NUMBITS(2) [Highest = 3]],
    LIMIT [
        ENABLE OFFSET(31) NUMBITS(1) [],
        RATE OFFSET(16) NUMBITS(12) [],
    ],
];

// SAFETY: the system control block is at this address.
const CONTROL: StaticRef<SystemControl> = unsafe { StaticRef::at(0x0300_0000) };
// SAFETY: this word of the SID block shows the fuses with the pad trim.
const TRIM_FUSES: StaticRef<ReadOnly<u32, FUSES::Register>> = unsafe { StaticRef::at(0x0300_6018) };
// SAFETY: the memory bus's arbiter has its masters' settings at this address.
const MASTERS: StaticRef<[BusMaster; 40]> = unsafe { StaticRef::at(0x0310_2210) };

const DISPLAY_MASTER: usize = 16;
const CPU_MASTER: usize = 39;
const MEMORY_BUS_MHZ: u32 = 252;
const CPU_MEGABYTES_PER_SECOND: u32 = 500;

/// Gives the display engine its SRAM, and first call on the PSRAM: a starved picture rolls.
pub(crate) fn favour_display() {
    MASTERS[DISPLAY_MASTER].config.modify(MASTER::PRIORITY::Highest);
    let rate = 256 * CPU_MEGABYTES_PER_SECOND / MEMORY_BUS_MHZ;
    MASTERS[CPU_MASTER].limit.write(LIMIT::ENABLE::SET + LIMIT::RATE.val(rate));
    CONTROL.sram.write(SRAM::OWNER::Display + SRAM::DECODER_SRAM_TO_CPU::SET);
}

/// Applies the factory's calibration of the D-PHY's pads, if this chip has one.
pub(crate) fn trim_pads() {
    let fuses = TRIM_FUSES.extract();
    if fuses.get() != 0 {
        let trim = fuses.read(FUSES::PAD_TRIM);
        CONTROL.pad_trim.write(TRIM::KEY::Write + TRIM::HIGH.val(trim) + TRIM::LOW.val(trim));
    }
}
