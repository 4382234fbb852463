//! The controller of the devices' interrupts, for M mode on hart 0.

use kernel::debug;
use kernel::platform::InterruptService;
use tock_registers::interfaces::{Readable, Writeable};
use tock_registers::register_structs;
use tock_registers::registers::ReadWrite;

register_structs! {
    Registers {
        (0x00_0000 => priority: [ReadWrite<u32>; 1024]),
        (0x00_1000 => _pending),
        (0x00_2000 => enable: [ReadWrite<u32>; 32]),
        (0x00_2080 => _other_contexts),
        (0x20_0000 => threshold: ReadWrite<u32>),
        (0x20_0004 => claim: ReadWrite<u32>),
        (0x20_0008 => @END),
    }
}

/// Claims in one round, so that a source which stays high cannot keep the timer from being served.
const CLAIMS_A_ROUND: usize = 8;

pub struct Plic {
    registers: &'static Registers,
}

impl Plic {
    /// Starts with every source off. They are numbered below `sources`.
    ///
    /// # Safety
    /// `base` must be the address of a PLIC that nothing else drives.
    pub unsafe fn new(base: usize, sources: usize) -> Self {
        // SAFETY: the caller's promise.
        let registers: &Registers = unsafe { &*core::ptr::with_exposed_provenance(base) };
        registers.enable[..sources.div_ceil(32)].iter().for_each(|word| word.set(0));
        registers.threshold.set(0);
        Self { registers }
    }

    pub fn enable(&self, source: u32) {
        self.registers.priority[source as usize].set(1);
        let word = &self.registers.enable[source as usize / 32];
        word.set(word.get() | 1 << (source % 32));
        // A loader may have claimed it and never completed it.
        self.registers.claim.set(source);
    }

    pub fn disable(&self, source: u32) {
        let word = &self.registers.enable[source as usize / 32];
        word.set(word.get() & !(1 << (source % 32)));
    }

    pub(crate) fn service_interrupts(&self, devices: &impl InterruptService) {
        for _ in 0..CLAIMS_A_ROUND {
            let source = self.registers.claim.get();
            if source == 0 {
                return;
            }
            let known = devices.service_interrupt(source);
            self.registers.claim.set(source);
            if !known {
                debug!("interrupt {source} has no driver, and is now off");
                self.disable(source);
            }
        }
    }
}
