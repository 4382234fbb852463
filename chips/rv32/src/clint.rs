//! The core's timer.

use core::cell::Cell;

use kernel::cells::OptionalCell;
use kernel::hil::time::{Alarm, AlarmClient, Time};
use tock_registers::interfaces::{Readable, Writeable};
use tock_registers::register_structs;
use tock_registers::registers::{ReadOnly, WriteOnly};

register_structs! {
    /// The C907 takes no 64-bit access here.
    Registers {
        (0x0000 => _software_interrupts),
        (0x4000 => compare_low: WriteOnly<u32>),
        (0x4004 => compare_high: WriteOnly<u32>),
        (0x4008 => _other_harts),
        (0xBFF8 => time_low: ReadOnly<u32>),
        (0xBFFC => time_high: ReadOnly<u32>),
        (0xC000 => @END),
    }
}

pub struct Clint<'a> {
    registers: &'static Registers,
    frequency: u32,
    armed: Cell<bool>,
    client: OptionalCell<&'a dyn AlarmClient>,
}

impl Clint<'_> {
    /// # Safety
    /// `base` must be the address of a CLINT that nothing else drives.
    pub unsafe fn new(base: usize, frequency: u32) -> Self {
        // SAFETY: the caller's promise.
        let registers = unsafe { &*core::ptr::with_exposed_provenance(base) };
        let clint = Self { registers, frequency, armed: Cell::new(false), client: OptionalCell::empty() };
        clint.disarm();
        clint
    }

    pub(crate) fn service_interrupt(&self) {
        let armed = self.is_armed();
        self.disarm();
        if armed {
            self.client.map(AlarmClient::alarm);
        }
    }
}

impl Time for Clint<'_> {
    fn frequency(&self) -> u32 {
        self.frequency
    }

    fn now(&self) -> u64 {
        loop {
            let (high, low) = (self.registers.time_high.get(), self.registers.time_low.get());
            if self.registers.time_high.get() == high {
                return u64::from(high) << 32 | u64::from(low);
            }
        }
    }
}

impl<'a> Alarm<'a> for Clint<'a> {
    fn set_alarm_client(&self, client: &'a dyn AlarmClient) {
        self.client.set(client);
    }

    fn set_alarm(&self, deadline: u64) {
        // In this order the value is never too early on the way.
        self.registers.compare_low.set(u32::MAX);
        self.registers.compare_high.set((deadline >> 32) as u32);
        self.registers.compare_low.set(deadline as u32);
        self.armed.set(true);
    }

    fn disarm(&self) {
        self.registers.compare_high.set(u32::MAX);
        self.armed.set(false);
    }

    fn is_armed(&self) -> bool {
        self.armed.get()
    }
}
