//! The system DMA controller, as far as feeding a device from a ring goes.

use kernel::cells::OptionalCell;
use kernel::dma::DmaBuffer;
use tock_registers::interfaces::{Readable, Writeable};
use tock_registers::registers::{ReadOnly, ReadWrite};
use tock_registers::{register_bitfields, register_structs};

use crate::StaticRef;
use crate::ccu::Bus;
use crate::interrupts::Handler;
use crate::{Cache, put_words};

/// There are twelve, but only these interrupt.
const CHANNELS: usize = 8;
/// The room that a ring's table needs for each period.
pub const DESCRIPTOR_BYTES: usize = 32;

register_structs! {
    Registers {
        (0x000 => interrupts: [ReadWrite<u32>; 2]),
        (0x008 => _reserved0),
        (0x010 => pending: [ReadWrite<u32>; 2]),
        (0x018 => _reserved1),
        (0x020 => non_secure: ReadWrite<u32>),
        (0x024 => _reserved2),
        (0x028 => no_auto_gating: ReadWrite<u32>),
        (0x02C => _reserved3),
        (0x100 => channels: [ChannelRegisters; CHANNELS]),
        (0x300 => @END),
    },
    ChannelRegisters {
        (0x00 => enable: ReadWrite<u32>),
        (0x04 => pause: ReadWrite<u32>),
        (0x08 => descriptor: ReadWrite<u32>),
        (0x0C => _configuration),
        (0x10 => source: ReadOnly<u32>),
        (0x14 => _reserved),
        (0x40 => @END),
    }
}

register_bitfields![u32,
    END [
        WIDTH OFFSET(9) NUMBITS(2) [TwoBytes = 1],
        FIXED_ADDRESS OFFSET(8) NUMBITS(1) [],
        BURST OFFSET(6) NUMBITS(2) [Four = 1],
        PORT OFFSET(0) NUMBITS(6) [Memory = 0],
    ],
];

// SAFETY: the DMA controller is at this address.
const DMA: StaticRef<Registers> = unsafe { StaticRef::at(0x0300_2000) };

const WAIT_CYCLES: u32 = 64;

pub(crate) trait Client {
    fn descriptor_done(&self);
}

/// A device's FIFO of 16-bit items.
pub(crate) struct Sink {
    pub port: u32,
    pub address: usize,
}

pub struct Dma {
    pub channels: [Channel; CHANNELS],
}

impl Dma {
    pub fn start() -> Self {
        Bus::DMA_MEMORY.open();
        Bus::DMA.restart();
        DMA.no_auto_gating.set(0b111);
        DMA.non_secure.set(0xFFF);
        DMA.interrupts.iter().for_each(|register| register.set(0));
        DMA.pending.iter().for_each(|register| register.set(!0));
        Self { channels: core::array::from_fn(|index| Channel { index, client: OptionalCell::empty() }) }
    }
}

impl Handler for Dma {
    fn source(&self) -> u32 {
        50
    }

    fn handle_interrupt(&self) {
        let pending = DMA.pending[0].get();
        DMA.pending[0].set(pending);
        for index in (0..CHANNELS).filter(|&index| pending & descriptor_done(index) != 0) {
            self.channels[index].client.map(Client::descriptor_done);
        }
    }
}

/// The channel's bit in the interrupt registers.
fn descriptor_done(channel: usize) -> u32 {
    0b10 << (4 * channel)
}

pub struct Channel {
    index: usize,
    pub(crate) client: OptionalCell<&'static dyn Client>,
}

impl Channel {
    /// Sends the periods of the ring at `ring` to `sink`, round and round. `table` has a descriptor for each.
    pub(crate) fn cycle(&self, table: &mut DmaBuffer, ring: usize, period_bytes: usize, sink: &Sink) {
        let items = END::WIDTH::TwoBytes + END::BURST::Four;
        let from = items + END::PORT::Memory;
        let to = items + END::PORT.val(sink.port) + END::FIXED_ADDRESS::SET;
        let (first, periods) = (table.start_device_read(&Cache), table.len() / DESCRIPTOR_BYTES);
        for period in 0..periods {
            let source = ring + period * period_bytes;
            let next = first + (period + 1) % periods * DESCRIPTOR_BYTES;
            let ends = to.value << 16 | from.value;
            let descriptor =
                [ends, source as u32, sink.address as u32, period_bytes as u32, WAIT_CYCLES, next as u32];
            put_words(table, period * DESCRIPTOR_BYTES, &descriptor);
        }
        let registers = &DMA.channels[self.index];
        DMA.interrupts[0].set(DMA.interrupts[0].get() | descriptor_done(self.index));
        registers.descriptor.set(table.start_device_read(&Cache) as u32);
        registers.enable.set(1);
    }

    pub(crate) fn stop(&self) {
        let registers = &DMA.channels[self.index];
        registers.pause.set(1);
        registers.enable.set(0);
        registers.pause.set(0);
        DMA.interrupts[0].set(DMA.interrupts[0].get() & !descriptor_done(self.index));
        DMA.pending[0].set(descriptor_done(self.index));
    }

    /// The address that is read next. Interrupts can merge, so only this tells the position.
    pub(crate) fn source_address(&self) -> usize {
        DMA.channels[self.index].source.get() as usize
    }
}
