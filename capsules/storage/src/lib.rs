//! The SD card protocol, and files on a card, alone or together with a flash.
//!
//! These capsules need a heap of [`HEAP_BYTES`], which no card can exhaust.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod both;
mod card;
pub mod sd_card;

use alloc::boxed::Box;

use capsules_files::{Files, MAX_PATH};
use capsules_flash::Nor;
use kernel::dma::{DmaBuffer, LINE, Line};
use kernel::hil::block::BlockDevice;
use kernel::hil::time::Alarm;

use crate::both::Both;
pub use crate::both::Layout;
use crate::card::Card;
pub use crate::card::MAX_OPEN;

pub const HEAP_BYTES: usize = 192 * 1024;

/// A card's slot, and an alarm for the files on it.
#[derive(Clone, Copy)]
pub struct Slot {
    pub device: &'static dyn BlockDevice<'static>,
    pub alarm: &'static dyn Alarm<'static>,
}

/// Has the files driver serve the card in this slot.
pub fn serve_card(files: &'static Files, slot: Slot) {
    let card = Box::leak(Box::new(Card::new(files, slot)));
    files.task.start(Box::leak(Box::new(files.serve::<MAX_PATH>(card))));
}

/// Has the files driver serve the card in this slot and a flash, as one.
pub fn serve_card_and_flash(files: &'static Files, slot: Slot, nor: Nor, layout: Layout) {
    let both = Box::leak(Box::new(Both::new(Card::new(files, slot), nor, layout)));
    files.task.start(Box::leak(Box::new(async {
        if let Err(error) = both.start().await {
            kernel::debug!("flash: failed to start: {error}");
        }
        files.serve::<MAX_PATH>(both).await;
    })));
}

/// A DMA buffer that lasts for good, taken from the heap at boot.
fn lines(bytes: usize) -> DmaBuffer {
    DmaBuffer::new(alloc::vec![Line::ZERO; bytes.div_ceil(LINE)].leak())
}
