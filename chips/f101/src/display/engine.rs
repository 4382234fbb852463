//! The display engine's registers and start-up. It has three channels of four layers each: the video
//! channel, with a scaler, and two plain ones. A blender stacks them.

use kernel::hil::display::Size;
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::ReadWrite;
use tock_registers::{register_bitfields, register_structs};

use super::queue::{self, Queue};
use crate::StaticRef;
use crate::ccu::{self, Bus, Module};
use crate::system;

register_structs! {
    Top {
        (0x000 => _reserved0),
        /// Reset, register bus, memory bus and core clock.
        (0x010 => switches: [ReadWrite<u32, SWITCH::Register>; 4]),
        (0x020 => _reserved1),
        (0x100 => control: ReadWrite<u32, SWITCH::Register>),
        (0x104 => _status),
        (0x108 => size: ReadWrite<u32>),
        (0x10C => _reserved2),
        (0x110 => queue_control: ReadWrite<u32, QUEUE_CONTROL::Register>),
        (0x114 => queue_status: ReadWrite<u32, QUEUE_STATUS::Register>),
        (0x118 => queue_address: [ReadWrite<u32>; 2]),
        (0x120 => queue_len: ReadWrite<u32>),
        (0x124 => @END),
    }
}

register_bitfields![u32,
    SWITCH [MIXER 0],
    QUEUE_CONTROL [LOAD 0],
    QUEUE_STATUS [LOADED 0],
];

const BASE: usize = 0x0500_0000;
// SAFETY: the display engine's top registers are at this address.
const TOP: StaticRef<Top> = unsafe { StaticRef::at(BASE) };
// SAFETY: the display engine's registers fill 2 MiB from this address.
const WORDS: StaticRef<[ReadWrite<u32>; 1 << 19]> = unsafe { StaticRef::at(BASE) };

const VIDEO: usize = 0x10_1000;
const SCALER: usize = 0x10_4000;
const OVERLAYS: [usize; 2] = [0x16_1000, 0x18_1000];
const OVERLAY_SCALER: usize = 0x16_4000;
const BLENDER: usize = 0x1C_1000;
const DITHER: usize = 0x1C_8000;
const GAMMA: usize = 0x1C_9000;

/// The blocks that go through the queue, each as its offset and its length in bytes. They are cut and
/// ordered as in the vendor's driver.
#[rustfmt::skip]
pub(super) const BLOCKS: [(usize, usize); 24] = [
    (VIDEO, 0x30), (VIDEO + 0xD0, 0x30),
    (SCALER, 0x10), (SCALER + 0x40, 4), (SCALER + 0x80, 0x20), (SCALER + 0xC0, 0x20),
    (SCALER + 0x200, 0x80), (SCALER + 0x300, 0x80), (SCALER + 0x400, 0x80),
    (SCALER + 0x600, 0x80), (SCALER + 0x700, 0x80), (SCALER + 0x800, 0x80),
    (OVERLAYS[0], 0x20), (OVERLAYS[0] + 0x20, 0x20), (OVERLAYS[0] + 0x40, 0x20), (OVERLAYS[0] + 0x60, 0x20),
    (OVERLAYS[0] + 0x80, 0x10),
    (OVERLAYS[1], 0x20), (OVERLAYS[1] + 0x20, 0x20), (OVERLAYS[1] + 0x40, 0x20), (OVERLAYS[1] + 0x60, 0x20),
    (OVERLAYS[1] + 0x80, 0x10),
    (BLENDER, 0x50), (BLENDER + 0x80, 0x20),
];

/// The other blocks. Zeros turn them off: spare layers, a second scaler, colour matrices, keying, gamma.
#[rustfmt::skip]
const UNUSED_BLOCKS: [(usize, usize); 14] = [
    (VIDEO + 0x30, 0xA0), (0x10_0100, 0x40), (0x10_0200, 0x40),
    (OVERLAY_SCALER, 0x14), (OVERLAY_SCALER + 0x40, 4), (OVERLAY_SCALER + 0x80, 0x20), (OVERLAY_SCALER + 0x200, 0x40),
    (BLENDER + 0xB0, 0x50), (0x1C_0100, 0x40),
    (GAMMA, 0x40), (GAMMA + 0x40, 4), (GAMMA + 0x50, 0x1C), (GAMMA + 0x100, 0x1000),
    (DITHER, 8),
];

/// An index into [`BLOCKS`].
#[derive(Clone, Copy)]
pub(super) struct Block(pub usize);

impl Block {
    pub const PICTURE_LAYER: Self = Self(0);
    pub const PICTURE_WINDOW: Self = Self(1);
    pub const SCALER_CONTROL: Self = Self(2);
    pub const SCALER_OUTPUT: Self = Self(3);
    /// Luma and chroma, which are the same for RGB.
    pub const SCALER_INPUTS: [Self; 2] = [Self(4), Self(5)];
    pub const SCALER_TABLES: [Self; 6] = [Self(6), Self(7), Self(8), Self(9), Self(10), Self(11)];
    pub const PIPES: Self = Self(22);
    pub const BLENDING: Self = Self(23);

    pub const fn overlay_layer(channel: usize, layer: usize) -> Self {
        Self(12 + 5 * channel + layer)
    }

    pub const fn overlay_window(channel: usize) -> Self {
        Self::overlay_layer(channel, 4)
    }
}

pub(super) fn size_word(size: Size) -> u32 {
    u32::from(size.height - 1) << 16 | u32::from(size.width - 1)
}

/// Starts the engine with every register that it reads at zero, since the reset values are unknown.
pub(super) fn start(panel: Size, queue: &Queue) {
    const PERIPHERAL_2X: u32 = 0;
    system::favour_display();
    Bus::DISPLAY_ENGINE.restart();
    Module::DisplayEngine.run(PERIPHERAL_2X, ccu::peripheral_2x_hz().div_ceil(300_000_000));
    TOP.switches.iter().for_each(|switch| switch.modify(SWITCH::MIXER::SET));
    TOP.size.set(size_word(panel));
    TOP.control.write(SWITCH::MIXER::SET);
    TOP.queue_address[0].set(queue.address as u32);
    TOP.queue_address[1].set(0);
    TOP.queue_len.set(queue::TABLE_BYTES as u32);
    for &(offset, len) in BLOCKS.iter().chain(&UNUSED_BLOCKS) {
        WORDS[offset / 4..][..len / 4].iter().for_each(|register| register.set(0));
    }
    WORDS[DITHER / 4 + 1].set(size_word(panel));
}

/// Writes a block past the queue, which tears unless scan-out has yet to start.
pub(super) fn set_now(Block(index): Block, words: &[u32]) {
    WORDS[BLOCKS[index].0 / 4..].iter().zip(words).for_each(|(register, &word)| register.set(word));
}

/// Has the queue loaded at the start of the next frame.
pub(super) fn request_load() {
    TOP.queue_status.write(QUEUE_STATUS::LOADED::SET);
    TOP.queue_control.modify(QUEUE_CONTROL::LOAD::SET);
}

pub(super) fn has_loaded() -> bool {
    TOP.queue_status.is_set(QUEUE_STATUS::LOADED)
}
