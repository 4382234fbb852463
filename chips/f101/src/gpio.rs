//! Pins: their functions, and their use as inputs, outputs and interrupts.

use kernel::cells::OptionalCell;
use kernel::hil::gpio::{self, Client, FloatingState, InterruptEdge, InterruptPin};
use tock_registers::fields::Field;
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::register_structs;
use tock_registers::registers::ReadWrite;

use crate::StaticRef;
use crate::interrupts::Handler;

register_structs! {
    Bank {
        (0x00 => functions: [ReadWrite<u32>; 4]),
        (0x10 => levels: [ReadWrite<u32>; 1]),
        (0x14 => drives: [ReadWrite<u32>; 4]),
        (0x24 => pulls: [ReadWrite<u32>; 2]),
        (0x2C => _reserved),
        (0x30 => @END),
    },
    BankInterrupts {
        (0x00 => edges: [ReadWrite<u32>; 4]),
        (0x10 => enabled: [ReadWrite<u32>; 1]),
        (0x14 => pending: ReadWrite<u32>),
        (0x18 => _sampling),
        (0x20 => @END),
    }
}

// SAFETY: the banks' registers are at this address.
const BANKS: StaticRef<[Bank; 6]> = unsafe { StaticRef::at(0x0200_0000) };
// SAFETY: the banks' interrupt registers are at this address.
const INTERRUPTS: StaticRef<[BankInterrupts; 6]> = unsafe { StaticRef::at(0x0200_0200) };

const INPUT: u32 = 0;
const OUTPUT: u32 = 1;
const INTERRUPT: u32 = 14;
const OFF: u32 = 15;

const MOST_PINS: usize = 23;

#[derive(Clone, Copy)]
pub enum Letter {
    A,
    B,
    C,
    D,
    E,
    F,
}

#[derive(Clone, Copy)]
pub enum Drive {
    Weakest = 0,
    Normal = 1,
    Strongest = 3,
}

/// The pins that share a letter, and an interrupt line.
pub struct Port {
    bank: usize,
    pub pins: [Pin; MOST_PINS],
}

impl Port {
    /// Also turns off the port's interrupts, whatever ran before.
    pub fn new(letter: Letter) -> Self {
        let bank = letter as usize;
        INTERRUPTS[bank].enabled[0].set(0);
        Self {
            bank,
            pins: core::array::from_fn(|number| Pin { bank, number, client: OptionalCell::empty() }),
        }
    }
}

impl Handler for Port {
    fn source(&self) -> u32 {
        67 + 2 * self.bank as u32
    }

    fn handle_interrupt(&self) {
        let registers = &INTERRUPTS[self.bank];
        let mut pending = registers.pending.get() & registers.enabled[0].get();
        registers.pending.set(pending);
        while pending != 0 {
            self.pins[pending.trailing_zeros() as usize].client.map(Client::fired);
            pending &= pending - 1;
        }
    }
}

pub struct Pin {
    bank: usize,
    number: usize,
    client: OptionalCell<&'static dyn Client>,
}

impl Pin {
    /// Hands the pin to a unit. `function` is the number in the chip's table of pin functions.
    pub fn connect(&self, function: u32, pull: FloatingState, drive: Drive) {
        self.set(&BANKS[self.bank].drives, 4, drive as u32);
        self.pull(pull);
        self.select(function);
    }

    fn select(&self, function: u32) {
        self.set(&BANKS[self.bank].functions, 4, function);
    }

    fn pull(&self, pull: FloatingState) {
        let code = match pull {
            FloatingState::PullNone => 0,
            FloatingState::PullUp => 1,
            FloatingState::PullDown => 2,
        };
        self.set(&BANKS[self.bank].pulls, 2, code);
    }

    /// This pin's register and field, in a table that has `bits` for each pin.
    fn place<'a>(&self, table: &'a [ReadWrite<u32>], bits: usize) -> (&'a ReadWrite<u32>, Field<u32, ()>) {
        let position = self.number * bits;
        (&table[position / 32], Field::new((1 << bits) - 1, position % 32))
    }

    fn set(&self, table: &[ReadWrite<u32>], bits: usize, value: u32) {
        let (register, field) = self.place(table, bits);
        register.modify(field.val(value));
    }

    fn get(&self, table: &[ReadWrite<u32>], bits: usize) -> u32 {
        let (register, field) = self.place(table, bits);
        register.read(field)
    }
}

impl gpio::Pin for Pin {
    fn make_output(&self, high: bool) {
        self.write(high);
        self.select(OUTPUT);
    }

    fn make_input(&self, state: FloatingState) {
        self.pull(state);
        self.select(INPUT);
    }

    fn deactivate(&self) {
        self.pull(FloatingState::PullNone);
        self.select(OFF);
    }

    fn write(&self, high: bool) {
        self.set(&BANKS[self.bank].levels, 1, high.into());
    }

    fn read(&self) -> bool {
        // The level is known to be readable only in the plain input function.
        if self.get(&BANKS[self.bank].functions, 4) == INTERRUPT {
            self.select(INPUT);
            let high = self.read();
            self.select(INTERRUPT);
            return high;
        }
        self.get(&BANKS[self.bank].levels, 1) != 0
    }
}

impl InterruptPin<'static> for Pin {
    fn set_client(&self, client: &'static dyn Client) {
        self.client.set(client);
    }

    fn enable_interrupts(&self, edge: InterruptEdge) {
        let code = match edge {
            InterruptEdge::RisingEdge => 0,
            InterruptEdge::FallingEdge => 1,
            InterruptEdge::EitherEdge => 4,
        };
        let registers = &INTERRUPTS[self.bank];
        self.select(INTERRUPT);
        self.set(&registers.edges, 4, code);
        registers.pending.set(1 << self.number);
        self.set(&registers.enabled, 1, 1);
    }

    fn disable_interrupts(&self) {
        self.set(&INTERRUPTS[self.bank].enabled, 1, 0);
    }
}
