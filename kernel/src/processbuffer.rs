//! Buffers that a process has allowed. They may overlap each other, so a capsule copies in and out.

use core::cell::Cell;
use core::ops::{Bound, Deref, RangeBounds};
use core::ptr;

#[derive(Clone, Copy, Default)]
pub struct ReadOnlyBuffer<'a>(pub(crate) &'a [Cell<u8>]);

impl<'a> ReadOnlyBuffer<'a> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// As much of `range` as lies in the buffer.
    pub fn part(&self, range: impl RangeBounds<usize>) -> Self {
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => usize::MAX,
        };
        let front = &self.0[..end.min(self.len())];
        Self(front.get((range.start_bound().cloned(), Bound::Unbounded)).unwrap_or_default())
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = u8> + use<'a> {
        self.0.iter().map(Cell::get)
    }

    /// Copies as much as both have room for, and returns the part of `destination` that it filled.
    pub fn copy_to<'d>(&self, destination: &'d mut [u8]) -> &'d mut [u8] {
        let len = self.len().min(destination.len());
        // SAFETY: both hold `len` bytes, and a `&mut` overlaps nothing.
        unsafe { ptr::copy_nonoverlapping(self.0.as_ptr().cast(), destination.as_mut_ptr(), len) };
        &mut destination[..len]
    }
}

#[derive(Clone, Copy, Default)]
pub struct ReadWriteBuffer<'a>(pub(crate) ReadOnlyBuffer<'a>);

impl ReadWriteBuffer<'_> {
    /// As much of `range` as lies in the buffer.
    pub fn part(&self, range: impl RangeBounds<usize>) -> Self {
        Self(self.0.part(range))
    }

    /// Copies as much as both have room for, and returns how much that was.
    pub fn copy_from(&self, source: &[u8]) -> usize {
        let len = self.len().min(source.len());
        // SAFETY: both hold `len` bytes, cells may be written, and no `&[u8]` refers to a process's RAM.
        unsafe { ptr::copy_nonoverlapping(source.as_ptr(), self.0.0.as_ptr().cast_mut().cast(), len) };
        len
    }
}

impl<'a> Deref for ReadWriteBuffer<'a> {
    type Target = ReadOnlyBuffer<'a>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
