use core::ops::Range;

use super::bits::masks;
use crate::Resolution;

const WORDS: usize = Resolution::Double.width() / 32;

/// The columns behind which nothing more can be seen, a bit each.
#[derive(Default)]
pub struct SolidColumns([u32; WORDS]);

impl SolidColumns {
    #[inline]
    pub fn hide(&self, columns: Range<usize>) -> bool {
        self.first(false, columns.clone()) >= columns.end
    }

    /// The first stretch of open columns within a range.
    #[inline]
    pub fn first_gap(&self, columns: Range<usize>) -> Option<Range<usize>> {
        let start = self.first(false, columns.clone());
        (start < columns.end).then(|| start..self.first(true, start..columns.end).min(columns.end))
    }

    pub fn close(&mut self, columns: Range<usize>) {
        masks(columns).for_each(|(word, bits)| self.0[word] |= bits);
    }

    /// The first column that is solid, or open. At least `columns.end` if the range has none.
    #[inline]
    fn first(&self, solid: bool, columns: Range<usize>) -> usize {
        let mut column = columns.start;
        while column < columns.end {
            let word = self.0[column / 32];
            let matches = (if solid { word } else { !word }) >> (column % 32);
            if matches != 0 {
                return column + matches.trailing_zeros() as usize;
            }
            column = (column | 31) + 1;
        }
        column
    }
}
