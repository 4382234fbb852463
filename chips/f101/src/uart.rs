//! The six UARTs: DesignWare 16550s, set to 8 data bits, no parity and one stop bit.

use kernel::cells::OptionalCell;
use kernel::hil::uart::{self, UartClient};
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::{Aliased, ReadOnly, ReadWrite};
use tock_registers::{register_bitfields, register_structs};

use crate::StaticRef;
use crate::ccu::{self, Bus, CRYSTAL_HZ};
use crate::interrupts::Handler;
use crate::wait;

register_structs! {
    Registers {
        /// With `DIVISOR_ACCESS`, this and the next hold the divisor.
        (0x00 => data: ReadWrite<u32>),
        (0x04 => interrupts: ReadWrite<u32, INTERRUPTS::Register>),
        (0x08 => cause_and_fifos: Aliased<u32, CAUSE::Register, FIFOS::Register>),
        (0x0C => line: ReadWrite<u32, LINE::Register>),
        (0x10 => _modem),
        (0x14 => status: ReadOnly<u32, STATUS::Register>),
        (0x18 => _reserved0),
        (0x7C => busy_status: ReadOnly<u32>),
        (0x80 => _reserved1),
        (0x400 => @END),
    }
}

register_bitfields![u32,
    INTERRUPTS [TRANSMIT_EMPTY 1, RECEIVED 0],
    CAUSE [CODE OFFSET(0) NUMBITS(4) [Busy = 7, Timeout = 12]],
    FIFOS [RESET_TRANSMIT 2, RESET_RECEIVE 1, ENABLE 0],
    LINE [
        DIVISOR_ACCESS OFFSET(7) NUMBITS(1) [],
        LENGTH OFFSET(0) NUMBITS(2) [Eight = 3],
    ],
    STATUS [IDLE 6, TRANSMIT_EMPTY 5, DATA_READY 0],
];

// SAFETY: the UARTs are at this address, one after the other.
const UARTS: StaticRef<[Registers; 6]> = unsafe { StaticRef::at(0x0250_0000) };

const FASTEST: u32 = CRYSTAL_HZ / 16;
/// What an empty transmit FIFO is sure to take. Its true depth has not been measured.
const TRANSMIT_BURST: usize = 16;
/// More than any receive FIFO holds, so that a stuck status bit cannot hold the kernel.
const RECEIVE_BURST: usize = 512;
/// The time for a loader's last 128 characters, at 115200 baud.
const DRAIN_LIMIT_US: u32 = 12_000;

pub struct Uart {
    index: usize,
    client: OptionalCell<&'static dyn UartClient>,
}

impl Uart {
    pub const fn new(index: usize) -> Self {
        Self { index, client: OptionalCell::empty() }
    }

    /// Whether the divisor comes within 2% of this rate.
    pub fn can_run_at(baud: u32) -> bool {
        (50..=FASTEST).contains(&baud) && (FASTEST / divisor_for(baud)).abs_diff(baud) <= baud / 50
    }

    /// Lets the last bytes out, and forgets all settings.
    pub fn reset(&self) {
        let bus = Bus::uart(self.index);
        if bus.is_running() {
            wait::until(DRAIN_LIMIT_US, || UARTS[self.index].status.is_set(STATUS::IDLE));
        }
        ccu::select_uart_clock();
        bus.restart();
    }

    /// The receive pin must not be connected yet: a byte on its way in makes the UART ignore these settings.
    pub fn start(&self, baud: u32) {
        let registers = &UARTS[self.index];
        self.reset();
        registers.interrupts.set(0);
        registers
            .cause_and_fifos
            .write(FIFOS::ENABLE::SET + FIFOS::RESET_RECEIVE::SET + FIFOS::RESET_TRANSMIT::SET);
        let divisor = divisor_for(baud);
        registers.line.write(LINE::LENGTH::Eight + LINE::DIVISOR_ACCESS::SET);
        registers.data.set(divisor & 0xFF);
        registers.interrupts.set(divisor >> 8);
        registers.line.write(LINE::LENGTH::Eight);
        self.listen();
    }

    fn listen(&self) {
        if self.client.get().is_some() && Bus::uart(self.index).is_running() {
            UARTS[self.index].interrupts.modify(INTERRUPTS::RECEIVED::SET);
        }
    }
}

fn divisor_for(baud: u32) -> u32 {
    (FASTEST + baud / 2) / baud
}

impl uart::Uart<'static> for Uart {
    fn set_client(&self, client: &'static dyn UartClient) {
        self.client.set(client);
        self.listen();
    }

    fn transmit(&self, bytes: &[u8]) -> usize {
        let registers = &UARTS[self.index];
        let room = if registers.status.is_set(STATUS::TRANSMIT_EMPTY) { TRANSMIT_BURST } else { 0 };
        bytes.iter().take(room).for_each(|&byte| registers.data.set(byte.into()));
        if bytes.len() > room {
            registers.interrupts.modify(INTERRUPTS::TRANSMIT_EMPTY::SET);
        }
        bytes.len().min(room)
    }
}

impl Handler for Uart {
    fn source(&self) -> u32 {
        2 + self.index as u32
    }

    fn handle_interrupt(&self) {
        let registers = &UARTS[self.index];
        let has_data = || registers.status.is_set(STATUS::DATA_READY);
        // Two causes that only a read of the right register clears.
        match registers.cause_and_fifos.read_as_enum(CAUSE::CODE) {
            Some(CAUSE::CODE::Value::Busy) => _ = registers.busy_status.get(),
            Some(CAUSE::CODE::Value::Timeout) if !has_data() => _ = registers.data.get(),
            _ => {}
        }
        for _ in (0..RECEIVE_BURST).take_while(|_| has_data()) {
            let byte = registers.data.get() as u8;
            self.client.map(|client| client.received(byte));
        }
        if registers.interrupts.is_set(INTERRUPTS::TRANSMIT_EMPTY)
            && registers.status.is_set(STATUS::TRANSMIT_EMPTY)
        {
            registers.interrupts.modify(INTERRUPTS::TRANSMIT_EMPTY::CLEAR);
            self.client.map(UartClient::ready_to_transmit);
        }
    }
}
