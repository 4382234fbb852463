//! Drivers for the Allwinner F101. No manual is public: `docs/hardware.md` says what is only inferred.
//!
//! Each driver has a `start` that resets its unit and inherits nothing from the loader. Pins are the board's
//! to assign.

#![no_std]

mod cache;
mod ccu;
pub mod codec;
pub mod display;
pub mod dma;
pub mod gpio;
pub mod interrupts;
pub mod pwm;
pub mod sd_host;
pub mod spif;
mod start;
mod static_ref;
mod system;
pub mod twi;
pub mod uart;
mod wait;
mod watchdog;

pub use cache::Cache;
pub use ccu::CRYSTAL_HZ;
use static_ref::StaticRef;
pub use watchdog::Watchdog;

pub const PLIC_BASE: usize = 0x1000_0000;
pub const PLIC_SOURCES: usize = 192;
pub const CLINT_BASE: usize = 0x1400_0000;

/// Why a device did not start, in words for the console.
pub type Failure = &'static str;

type Alarm = &'static dyn kernel::hil::time::Alarm<'static>;

/// Stores part of a descriptor table.
fn put_words(table: &mut kernel::dma::DmaBuffer, offset: usize, words: &[u32]) {
    table.write(offset, bytemuck::cast_slice(words)).expect("a descriptor table is too small");
}

/// The engine counts addresses in words.
fn word_address(address: usize) -> u32 {
    address as u32 >> 2
}
