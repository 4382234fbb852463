//! The 16550.

use kernel::cells::OptionalCell;
use kernel::hil::uart::{self, UartClient};
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::register_bitfields;
use tock_registers::registers::{ReadOnly, ReadWrite};

use crate::Device;

#[repr(C)]
struct Registers {
    data: ReadWrite<u8>,
    interrupts: ReadWrite<u8, Interrupts::Register>,
    _control: [ReadWrite<u8>; 3],
    status: ReadOnly<u8, Status::Register>,
}

register_bitfields![u8,
    Interrupts [RECEIVED 0, TRANSMITTER_EMPTY 1],
    Status [RECEIVED 0, TRANSMITTER_EMPTY 5],
];

/// Bytes taken in one interrupt, so that a flood does not starve the rest.
const BURST: usize = 64;

pub struct Uart<'a> {
    registers: &'static Registers,
    client: OptionalCell<&'a dyn UartClient>,
}

impl Uart<'_> {
    /// # Safety
    /// `base` must be the address of a 16550 that nothing else drives.
    pub unsafe fn new(base: usize) -> Self {
        // SAFETY: the caller's promise.
        let registers = unsafe { &*core::ptr::with_exposed_provenance(base) };
        Self { registers, client: OptionalCell::empty() }
    }
}

impl<'a> uart::Uart<'a> for Uart<'a> {
    fn set_client(&self, client: &'a dyn UartClient) {
        self.client.set(client);
        self.registers.interrupts.modify(Interrupts::RECEIVED::SET);
    }

    fn transmit(&self, bytes: &[u8]) -> usize {
        for (sent, &byte) in bytes.iter().enumerate() {
            if !self.registers.status.is_set(Status::TRANSMITTER_EMPTY) {
                self.registers.interrupts.modify(Interrupts::TRANSMITTER_EMPTY::SET);
                return sent;
            }
            self.registers.data.set(byte);
        }
        bytes.len()
    }
}

impl Device for Uart<'_> {
    fn handle_interrupt(&self) {
        let (Registers { data, interrupts, status, .. }, Some(client)) = (self.registers, self.client.get())
        else {
            return;
        };
        for _ in (0..BURST).take_while(|_| status.is_set(Status::RECEIVED)) {
            client.received(data.get());
        }
        if interrupts.is_set(Interrupts::TRANSMITTER_EMPTY) && status.is_set(Status::TRANSMITTER_EMPTY) {
            interrupts.modify(Interrupts::TRANSMITTER_EMPTY::CLEAR);
            client.ready_to_transmit();
        }
    }
}
