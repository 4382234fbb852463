//! The four PWM channels, at 1 kHz.

use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::ReadWrite;
use tock_registers::{register_bitfields, register_structs};

use crate::StaticRef;
use crate::ccu::{Bus, CRYSTAL_HZ};

register_structs! {
    Registers {
        (0x000 => _interrupts),
        (0x020 => pair_clocks: [ReadWrite<u32, CLOCK::Register>; 2]),
        (0x028 => _reserved0),
        (0x040 => gates: ReadWrite<u32, CHANNELS::Register>),
        (0x044 => _reserved1),
        (0x080 => enables: ReadWrite<u32, CHANNELS::Register>),
        (0x084 => _reserved2),
        (0x100 => channels: [ChannelRegisters; 4]),
        (0x180 => @END),
    },
    ChannelRegisters {
        (0x00 => control: ReadWrite<u32, CONTROL::Register>),
        (0x04 => period: ReadWrite<u32, PERIOD::Register>),
        (0x08 => _reserved),
        (0x20 => @END),
    }
}

register_bitfields![u32,
    CLOCK [
        SOURCE OFFSET(7) NUMBITS(2) [Crystal = 0],
        SHIFT OFFSET(0) NUMBITS(4) [],
    ],
    CHANNELS [
        BYPASS OFFSET(16) NUMBITS(4) [],
        ON OFFSET(0) NUMBITS(4) [],
    ],
    CONTROL [
        POLARITY OFFSET(8) NUMBITS(1) [],
        PRESCALER OFFSET(0) NUMBITS(8) [],
    ],
    PERIOD [
        LAST OFFSET(16) NUMBITS(16) [],
        ACTIVE OFFSET(0) NUMBITS(16) [],
    ],
];

// SAFETY: the PWM block is at this address.
const PWM: StaticRef<Registers> = unsafe { StaticRef::at(0x0200_0C00) };

const PERIOD_TICKS: u32 = CRYSTAL_HZ / 1000;

/// Starts the block, with every channel off.
pub fn start() -> [Channel; 4] {
    Bus::PWM.restart();
    PWM.enables.modify(CHANNELS::ON::CLEAR);
    PWM.gates.modify(CHANNELS::ON::CLEAR + CHANNELS::BYPASS::CLEAR);
    core::array::from_fn(Channel)
}

pub struct Channel(usize);

impl Channel {
    /// Sets the active share of the period, from 0 to 255. At 0 the channel stops.
    ///
    /// The vendor's drivers disagree on which level `polarity` makes the active one.
    pub fn set(&self, level: u8, polarity: bool) {
        let channel = &PWM.channels[self.0];
        PWM.pair_clocks[self.0 / 2].modify(CLOCK::SOURCE::Crystal + CLOCK::SHIFT::CLEAR);
        channel.control.modify(CONTROL::PRESCALER::CLEAR + CONTROL::POLARITY.val(polarity.into()));
        channel.period.write(
            PERIOD::LAST.val(PERIOD_TICKS - 1) + PERIOD::ACTIVE.val(PERIOD_TICKS * u32::from(level) / 255),
        );
        for switches in [&PWM.gates, &PWM.enables] {
            switches.set(switches.get() & !(1 << self.0) | u32::from(level > 0) << self.0);
        }
    }
}
