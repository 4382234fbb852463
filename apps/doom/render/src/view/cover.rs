//! The pixels that nearer things have taken.

use alloc::vec::Vec;
use core::ops::Range;

use doom_world::{OutOfMemory, table::filled};

use crate::HEIGHT;

const WORD: usize = u32::BITS as usize;

/// A bit for each row of each column.
pub struct Cover(Vec<[u32; (HEIGHT as usize).div_ceil(WORD)]>);

impl Cover {
    pub fn new(width: usize) -> Result<Self, OutOfMemory> {
        filled([0; _], width).map(Self)
    }

    /// Takes these rows, and returns the stretch from the first to the last that was free.
    #[inline]
    pub fn add(&mut self, column: usize, mut rows: Range<usize>) -> Option<Range<usize>> {
        let mut free: Option<Range<usize>> = None;
        while !rows.is_empty() {
            let (word, base) = (&mut self.0[column][rows.start / WORD], rows.start / WORD * WORD);
            let end = rows.end.min(base + WORD);
            let fresh = u32::MAX << (rows.start - base) & u32::MAX >> (base + WORD - end) & !*word;
            if fresh != 0 {
                let first = free.map_or(base + fresh.trailing_zeros() as usize, |free| free.start);
                free = Some(first..base + WORD - fresh.leading_zeros() as usize);
                *word |= fresh;
            }
            rows.start = end;
        }
        free
    }
}
