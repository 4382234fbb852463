//! The UART and virtio devices of QEMU's `virt` machine, behind the same traits as real hardware.
//!
//! `virtio-drivers` allocates from the board's heap, and waits for the answers to control requests, which QEMU
//! gives at once. Sound, input and the disk run on interrupts.

#![no_std]

extern crate alloc;

mod compose;
pub mod disk;
pub mod gpu;
mod hal;
pub mod input;
pub mod sound;
pub mod uart;

use core::ptr::{self, NonNull};

use kernel::platform::InterruptService;
pub use virtio_drivers::transport::DeviceType;
use virtio_drivers::transport::Transport as _;
use virtio_drivers::transport::mmio::MmioTransport;

pub const CLINT: usize = 0x0200_0000;
pub const PLIC: usize = 0x0C00_0000;
pub const UART: usize = 0x1000_0000;
pub const UART_INTERRUPT: u32 = 10;
pub const INTERRUPTS: usize = 32;
pub const TIMER_HZ: u32 = 10_000_000;

/// Slot `n`, from 1, is `n` of these above the UART, and has interrupt `n`.
const VIRTIO_SLOT_LEN: usize = 0x1000;
const VIRTIO_SLOTS: u32 = 8;

pub type Transport = MmioTransport<'static>;

/// The interrupt, the type and the registers of each virtio device that is plugged in.
///
/// # Safety
/// Call it once, on this machine.
pub unsafe fn virtio_slots() -> impl Iterator<Item = (u32, DeviceType, Transport)> {
    (1..=VIRTIO_SLOTS).filter_map(|slot| {
        let header = NonNull::new(ptr::with_exposed_provenance_mut(UART + slot as usize * VIRTIO_SLOT_LEN))?;
        // SAFETY: the caller's promise. An empty slot answers too.
        let transport = unsafe { MmioTransport::new(header, VIRTIO_SLOT_LEN) }.ok()?;
        Some((slot, transport.device_type(), transport))
    })
}

pub trait Device {
    fn handle_interrupt(&self);
}

/// Which device has which interrupt.
#[derive(Default)]
pub struct Devices([Option<&'static dyn Device>; INTERRUPTS]);

impl Devices {
    pub fn attach(&mut self, interrupt: u32, device: &'static dyn Device) {
        self.0[interrupt as usize] = Some(device);
    }
}

impl InterruptService for Devices {
    fn service_interrupt(&self, interrupt: u32) -> bool {
        self.0.get(interrupt as usize).copied().flatten().map(Device::handle_interrupt).is_some()
    }
}

/// The machine has no caches to turn on.
#[unsafe(no_mangle)]
extern "C" fn chip_init() {}
