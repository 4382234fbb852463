//! The core's watchdog, which restarts the chip from its boot ROM.

use kernel::hil::watchdog::WatchDog;
use tock_registers::interfaces::Writeable;
use tock_registers::registers::WriteOnly;
use tock_registers::{register_bitfields, register_structs};

use crate::StaticRef;

register_structs! {
    Registers {
        (0x00 => interrupt_enable: WriteOnly<u32>),
        (0x04 => status: WriteOnly<u32>),
        (0x08 => soft_reset: WriteOnly<u32, KEYED::Register>),
        (0x0C => _reserved),
        (0x10 => control: WriteOnly<u32, CONTROL::Register>),
        (0x14 => resets_chip: WriteOnly<u32, KEYED::Register>),
        (0x18 => mode: WriteOnly<u32, KEYED::Register>),
        (0x1C => pulse_length: WriteOnly<u32>),
        (0x20 => @END),
    }
}

register_bitfields![u32,
    CONTROL [
        KEY OFFSET(1) NUMBITS(12) [Write = 0xA57],
        RESTART OFFSET(0) NUMBITS(1) [],
    ],
    KEYED [
        KEY OFFSET(16) NUMBITS(16) [Write = 0x16AA],
        PERIOD OFFSET(4) NUMBITS(4) [],
        ON OFFSET(0) NUMBITS(1) [],
    ],
];

// SAFETY: the core's watchdog is at this address.
const WATCHDOG: StaticRef<Registers> = unsafe { StaticRef::at(0x0601_1000) };

/// The period that each code stands for.
const PERIODS_MS: [u32; 12] = [500, 1000, 2000, 3000, 4000, 5000, 6000, 8000, 10_000, 12_000, 14_000, 16_000];

pub struct Watchdog;

impl Watchdog {
    pub fn stop(&self) {
        WATCHDOG.mode.write(KEYED::KEY::Write);
    }

    /// Restarts the chip at once. An image that was loaded to RAM is gone afterwards.
    pub fn restart_chip(&self) -> ! {
        WATCHDOG.soft_reset.write(KEYED::KEY::Write + KEYED::ON::SET);
        loop {
            core::hint::spin_loop();
        }
    }
}

impl WatchDog for Watchdog {
    fn start(&self, ms: u32) {
        let code = PERIODS_MS.partition_point(|&period| period < ms).min(PERIODS_MS.len() - 1);
        self.stop();
        WATCHDOG.interrupt_enable.set(0);
        WATCHDOG.status.set(1);
        WATCHDOG.pulse_length.set(0x3F);
        WATCHDOG.resets_chip.write(KEYED::KEY::Write + KEYED::ON::SET);
        WATCHDOG.mode.write(KEYED::KEY::Write + KEYED::PERIOD.val(code as u32) + KEYED::ON::SET);
        self.tickle();
    }

    fn tickle(&self) {
        WATCHDOG.control.write(CONTROL::KEY::Write + CONTROL::RESTART::SET);
    }
}
