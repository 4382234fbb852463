//! PSRAM as the DMA engines see it: past the caches.

use super::{History, LINE, Memory, in_ram, line_index, line_start, lines_of, span};
use crate::stop::{Checked, require, violation};

/// What a line of a sound ring holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Supply {
    Fresh,
    /// Zeros that were put there to stop old sound, with no refill after them.
    Wiped,
    /// Sound that has been played before.
    Old,
}

impl Memory {
    fn require_clean(&self, address: u32, length: usize, verb: &str) -> Checked {
        require!(in_ram(address, length), "DMA {verb} {length} bytes at {address:#010x}, outside PSRAM");
        let lines = line_start(address)..address + length as u32;
        let slots = &self.dcache.slots;
        let dirty = if length / LINE > slots.len() {
            slots.iter().find(|slot| slot.dirty && lines.contains(&slot.line))
        } else {
            lines.step_by(LINE).find_map(|line| self.dirty_slot(line))
        };
        if let Some(slot) = dirty {
            violation!(
                "DMA {verb} the line at {:#010x}, which is dirty in the data cache: clean it first",
                slot.line
            );
        }
        Ok(())
    }

    pub fn dma_read(&self, address: u32, length: usize) -> Checked<&[u8]> {
        self.require_clean(address, length, "reads")?;
        Ok(self.peek(address, length))
    }

    pub fn dma_read_words<const N: usize>(&self, address: u32) -> Checked<[u32; N]> {
        let (words, _) = self.dma_read(address, 4 * N)?.as_chunks();
        Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
    }

    /// Checks a read of `rows` rows of `length` bytes, `pitch` apart.
    pub fn dma_scan(&self, address: u32, length: usize, pitch: usize, rows: usize) -> Checked {
        let whole = pitch * (rows - 1) + length;
        if !in_ram(address, whole) {
            return self.require_clean(address, whole, "reads");
        }
        // Something dirty in the whole extent may yet lie between the rows.
        self.require_clean(address, whole, "reads").or_else(|_| {
            (0..rows).try_for_each(|row| self.require_clean(address + (row * pitch) as u32, length, "reads"))
        })
    }

    pub fn dma_write(&mut self, address: u32, bytes: &[u8]) -> Checked {
        self.replace_behind_cache(address, bytes, true)
    }

    /// Writes a descriptor's status, which software may overwrite without having looked.
    pub fn dma_write_status(&mut self, address: u32, status: u32) -> Checked {
        self.replace_behind_cache(address, &status.to_le_bytes(), false)
    }

    fn replace_behind_cache(&mut self, address: u32, bytes: &[u8], precious: bool) -> Checked {
        self.require_clean(address, bytes.len(), "writes")?;
        for (line, mask) in lines_of(address, bytes.len()) {
            self.note_write(line);
            if let Some(index) = self.dcache.find(line) {
                self.dcache.slots[index].stale |= mask;
                self.dcache.slots[index].precious |= precious;
                self.dcache.revoke(index);
            }
            if let Some(lines) = self.prefetched.as_mut().filter(|_| precious) {
                lines[line_index(line)] = true;
            }
        }
        self.ram[span(address, bytes.len())].copy_from_slice(bytes);
        Ok(())
    }

    /// Notes that the sound DMA enters a line, and tells what it finds there.
    pub fn play_line(&mut self, address: u32) -> Supply {
        let before = std::mem::replace(&mut self.history[line_index(address)], History::Played);
        match (before, *self.line(address) == [0; LINE]) {
            (History::Played, false) => Supply::Old,
            (History::WrittenTwice, _) | (_, false) => Supply::Fresh,
            _ => Supply::Wiped,
        }
    }
}
