//! Ranges within sets of bits that are kept in 32-bit words.

use core::{iter, ops::Range};

/// Cuts a range where one word meets the next.
#[inline]
pub fn by_word(mut bits: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    iter::from_fn(move || {
        let part = bits.start..bits.end.min((bits.start | 31) + 1);
        bits.start = part.end;
        (!part.is_empty()).then_some(part)
    })
}

/// Each word that a range touches, and its bits within the range.
#[inline]
pub fn masks(bits: Range<usize>) -> impl Iterator<Item = (usize, u32)> {
    by_word(bits).map(|part| (part.start / 32, u32::MAX >> (32 - part.len()) << (part.start % 32)))
}

#[inline]
pub fn runs_of_ones(mut word: u32) -> impl Iterator<Item = Range<usize>> {
    iter::from_fn(move || {
        let start = core::num::NonZero::new(word)?.trailing_zeros() as usize;
        // The carry clears the run, and stops just after it.
        let carried = word.wrapping_add(1 << start);
        word &= carried;
        Some(start..carried.trailing_zeros() as usize)
    })
}
