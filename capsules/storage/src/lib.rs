//! The SD card protocol, partitions and files.
//!
//! These capsules need a heap of [`HEAP_BYTES`], which no card can exhaust.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod files;
pub mod sd_card;
mod task;

use kernel::dma::{DmaBuffer, LINE, Line};

pub const HEAP_BYTES: usize = 192 * 1024;

/// A DMA buffer that lasts for good, taken from the heap at boot.
fn lines(bytes: usize) -> DmaBuffer {
    DmaBuffer::new(alloc::vec![Line::ZERO; bytes.div_ceil(LINE)].leak())
}
