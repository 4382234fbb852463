//! The blocks that were unpacked last, since a lump's neighbours tend to be read next.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use wad::ReadError;

use crate::zeroed;

const BUDGET_BYTES: usize = 128 << 10;

#[derive(Default)]
pub struct Cache {
    /// By their place in the pack. The one used last is first.
    recent: VecDeque<(usize, Vec<u8>)>,
}

impl Cache {
    /// At least the first `needed` of a block's `size` bytes. A block is unpacked only that far at first, and
    /// to its end if more is wanted later.
    pub fn get_or_fill(
        &mut self,
        block: usize,
        (needed, size): (usize, usize),
        fill: impl FnOnce(&mut [u8]) -> Result<(), ReadError>,
    ) -> Result<&[u8], ReadError> {
        let place = self.recent.iter().position(|(held, _)| *held == block);
        let bytes = match place.and_then(|place| self.recent.remove(place)) {
            Some((_, bytes)) if bytes.len() >= needed => bytes,
            earlier => {
                let mut bytes = self.make_room(earlier.map_or(needed, |_| size))?;
                fill(&mut bytes)?;
                bytes
            }
        };
        self.recent.push_front((block, bytes));
        Ok(&self.recent[0].1)
    }

    fn make_room(&mut self, size: usize) -> Result<Vec<u8>, ReadError> {
        let mut held = size;
        self.recent.retain(|(_, bytes)| {
            held += bytes.len();
            held <= BUDGET_BYTES
        });
        zeroed(size)
    }
}
