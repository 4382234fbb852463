//! The display engine's register queue: blocks of register values in memory, which the engine copies in
//! all at once at the start of a frame.

use kernel::dma::DmaBuffer;
use kernel::dma_buffer;

use super::engine::{BLOCKS, Block};
use super::filter;
use crate::{Cache, put_words};

const DESCRIPTOR_BYTES: usize = 16;
/// The word of a descriptor that says whether its block is copied.
const COPY_FLAG: usize = 8;
pub(super) const TABLE_BYTES: usize = BLOCKS.len() * DESCRIPTOR_BYTES;
const BLOCK_ALIGNMENT: usize = 32;

/// Where each block lies, after the table, and then the end of the last.
const OFFSETS: [u16; BLOCKS.len() + 1] = {
    let mut offsets = [TABLE_BYTES.next_multiple_of(BLOCK_ALIGNMENT) as u16; BLOCKS.len() + 1];
    let mut index = 0;
    while index < BLOCKS.len() {
        let len = if constant(index).is_some() { 0 } else { BLOCKS[index].1 };
        offsets[index + 1] = offsets[index] + len.next_multiple_of(BLOCK_ALIGNMENT) as u16;
        index += 1;
    }
    offsets
};

pub(super) struct Queue {
    memory: DmaBuffer,
    pub address: usize,
    /// A bit for each block that differs from the registers.
    changed: u32,
    /// A bit for each descriptor whose flag is set. From one picture to the next it stays the same.
    flagged: u32,
}

/// The content of a block that never changes, and so needs no RAM.
const fn constant(index: usize) -> Option<&'static [u32]> {
    match index.checked_sub(Block::SCALER_TABLES[0].0) {
        Some(table) if table < Block::SCALER_TABLES.len() => Some(&filter::TABLES.0[table % 3]),
        _ => None,
    }
}

const fn slot(index: usize) -> usize {
    OFFSETS[index] as usize
}

impl Queue {
    pub fn new() -> Self {
        let mut memory = dma_buffer!(slot(BLOCKS.len()));
        let address = memory.start_device_read(&Cache);
        for (index, &(registers, len)) in BLOCKS.iter().enumerate() {
            let block =
                constant(index).map_or(address + slot(index), |words| words.as_ptr().expose_provenance());
            put_words(
                &mut memory,
                index * DESCRIPTOR_BYTES,
                &[block as u32, len as u32, 0, registers as u32],
            );
        }
        memory.start_device_read(&Cache);
        Self { memory, address, changed: 0, flagged: 0 }
    }

    /// Sets the first words of a block. The others stay zero.
    pub fn set(&mut self, block: Block, words: &[u32]) {
        self.put(slot(block.0), words);
        self.include(block);
    }

    /// Has the next load copy this block.
    pub fn include(&mut self, Block(index): Block) {
        self.changed |= 1 << index;
    }

    /// Flags the blocks that have changed, ready for a load.
    pub fn publish(&mut self) {
        let mut differing = self.changed ^ self.flagged;
        while differing != 0 {
            let index = differing.trailing_zeros() as usize;
            self.put(index * DESCRIPTOR_BYTES + COPY_FLAG, &[self.changed >> index & 1]);
            differing &= differing - 1;
        }
        self.flagged = self.changed;
    }

    pub fn loaded(&mut self) {
        self.changed = 0;
    }

    fn put(&mut self, offset: usize, words: &[u32]) {
        put_words(&mut self.memory, offset, words);
        let start = self.address + offset;
        kernel::dma::Cache::clean(&Cache, start..start + size_of_val(words));
    }
}
