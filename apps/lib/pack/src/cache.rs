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
    pub fn get_or_fill(
        &mut self,
        block: usize,
        size: usize,
        fill: impl FnOnce(&mut [u8]) -> Result<(), ReadError>,
    ) -> Result<&[u8], ReadError> {
        let place = self.recent.iter().position(|(held, _)| *held == block);
        let entry = match place.and_then(|place| self.recent.remove(place)) {
            Some(entry) => entry,
            None => {
                let mut held = size;
                self.recent.retain(|(_, bytes)| {
                    held += bytes.len();
                    held <= BUDGET_BYTES
                });
                let mut bytes = zeroed(size)?;
                fill(&mut bytes)?;
                (block, bytes)
            }
        };
        self.recent.push_front(entry);
        Ok(&self.recent[0].1)
    }
}
