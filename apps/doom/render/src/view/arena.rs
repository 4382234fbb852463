//! One block of memory for all of a scene's queues, so that they share their room and leave no gaps
//! in the heap.

use core::marker::PhantomData;
use core::ops::{Index, IndexMut, Range};
use core::{iter, mem};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use doom_world::OutOfMemory;

use super::grid::Extent;

const WORD: usize = size_of::<u32>();
pub const COPY_BLOCK: usize = 4 * WORD;

/// Where a record lies. Later ones lie higher, except on the stack.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Ref<T>(u32, PhantomData<T>);

impl<T> Ref<T> {
    /// Ends a list. Nothing lies there.
    pub const NONE: Self = Self(u32::MAX, PhantomData);

    #[inline]
    pub fn is_none(&self) -> bool {
        self.0 == u32::MAX
    }

    #[inline]
    fn at(word: usize) -> Self {
        Self(word as u32, PhantomData)
    }
}

/// A record that is kept in a list.
pub trait Linked: Pod {
    fn next(&self) -> Ref<Self>;
}

/// Neighbouring columns with an extent each.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Run {
    pub start: u16,
    pub end: u16,
    first_extent: u32,
}

impl Run {
    /// Columns alone, whose extents must not be asked for.
    #[inline]
    pub fn bare(columns: Range<usize>) -> Self {
        Self { start: columns.start as u16, end: columns.end as u16, first_extent: u32::MAX }
    }

    #[inline]
    pub fn is_bare(self) -> bool {
        self.first_extent == u32::MAX
    }

    #[inline]
    pub fn columns(self) -> Range<usize> {
        self.start.into()..self.end.into()
    }

    /// The part within these columns, which must overlap it.
    #[inline]
    pub fn within(self, columns: Range<usize>) -> Self {
        let (start, end) = (self.columns().start.max(columns.start), self.columns().end.min(columns.end));
        let first_extent = self.first_extent.wrapping_add(start as u32 - u32::from(self.start));
        Self { start: start as u16, end: end as u16, first_extent }
    }

    #[inline]
    pub fn overlaps(self, columns: Range<usize>) -> bool {
        usize::from(self.start) < columns.end && columns.start < self.end.into()
    }

    #[inline]
    fn extents(self) -> Range<usize> {
        let (first, columns) = (self.first_extent as usize, self.columns());
        first..first.wrapping_add(columns.end - columns.start)
    }
}

/// Records in the order of their ranks, and then of their age.
pub struct Order<T>(Range<usize>, PhantomData<T>);

impl<T> Order<T> {
    pub const EMPTY: Self = Self(0..0, PhantomData);

    /// Where the arena holds the place of each.
    #[inline]
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = Ref<Ref<T>>> + use<T> {
        let start = self.0.start;
        (0..self.0.len() / 2).map(move |pair| Ref::at(start + 2 * pair + 1))
    }
}

/// Records of any kind fill it from the bottom, and a stack of one kind from the top.
pub struct Arena<'a> {
    words: &'a mut [u32],
    free: Range<usize>,
}

/// Takes an array off the front of a block, holding whatever it held before.
#[inline]
pub fn carve<'a, T: Pod>(words: &mut &'a mut [u32], count: usize) -> Result<&'a mut [T], OutOfMemory> {
    let taken = words.split_off_mut(..(count * size_of::<T>()).div_ceil(WORD)).ok_or(OutOfMemory)?;
    Ok(&mut cast_slice_mut(taken)[..count])
}

impl<'a> Arena<'a> {
    pub fn new(words: &'a mut [u32]) -> Self {
        Self { free: 0..words.len(), words }
    }

    #[inline]
    pub fn put<T: Pod>(&mut self, record: T) -> Result<Ref<T>, OutOfMemory> {
        let at = Ref::at(self.free.start);
        self.free.start += self.room_for::<T>()?;
        self[at] = record;
        Ok(at)
    }

    #[inline]
    pub fn push<T: Pod>(&mut self, record: T) -> Result<Ref<T>, OutOfMemory> {
        self.free.end -= self.room_for::<T>()?;
        let at = Ref::at(self.free.end);
        self[at] = record;
        Ok(at)
    }

    /// All that was pushed, the latest first.
    #[inline]
    pub fn stack<T: Pod>(&self) -> &[T] {
        cast_slice(&self.words[self.free.end..])
    }

    #[inline]
    pub fn get<T: Pod>(&self, at: Ref<T>) -> Option<&T> {
        cast_slice(self.words.get(at.0 as usize..)?.get(..size_of::<T>() / WORD)?).first()
    }

    #[inline]
    pub fn get_mut<T: Pod>(&mut self, at: Ref<T>) -> Option<&mut T> {
        cast_slice_mut(self.words.get_mut(at.0 as usize..)?.get_mut(..size_of::<T>() / WORD)?).first_mut()
    }

    #[inline]
    pub fn list<T: Linked>(&self, mut at: Ref<T>) -> impl Iterator<Item = (Ref<T>, &T)> {
        iter::from_fn(move || self.get(at).map(|record| (mem::replace(&mut at, record.next()), record)))
    }

    /// Sorts those records of a list that have a rank.
    #[inline]
    pub fn order<T: Linked>(
        &mut self,
        mut at: Ref<T>,
        rank: impl Fn(&T) -> Option<u32>,
    ) -> Result<Order<T>, OutOfMemory> {
        let start = self.free.start;
        while let Some(record) = self.get(at) {
            let here = mem::replace(&mut at, record.next());
            rank(record).map(|rank| self.put([rank, here.0])).transpose()?;
        }
        sort(self.words[start..self.free.start].as_chunks_mut().0);
        Ok(Order(start..self.free.start, PhantomData))
    }

    #[inline]
    pub fn extents<E: Extent>(&self, run: Run) -> &[E] {
        &cast_slice(self.words)[run.extents()]
    }

    #[inline]
    pub fn extents_mut<E: Extent>(&mut self, run: Run) -> &mut [E] {
        &mut cast_slice_mut(self.words)[run.extents()]
    }

    /// Keeps a copy of some columns' extents. It goes by whole blocks, so `all` must have [`COPY_BLOCK`]
    /// bytes to spare.
    #[inline]
    pub fn copy<E: Extent>(&mut self, all: &[E], columns: Range<usize>) -> Result<Run, OutOfMemory> {
        type Block = [u32; COPY_BLOCK / WORD];
        let in_word = WORD / size_of::<E>();
        let copied = columns.start / in_word * in_word..columns.end;
        let blocks = ((copied.end - copied.start) * size_of::<E>()).div_ceil(COPY_BLOCK);
        let from: &[Block] = &cast_slice(all)[copied.start / in_word..].as_chunks().0[..blocks];
        let to = self.words[self.free.clone()].as_chunks_mut().0.get_mut(..blocks).ok_or(OutOfMemory)?;
        // Word by word, or the compiler calls `memcpy`, which is slower and lies far off in the code.
        iter::zip(to, from).for_each(|(to, &[a, b, c, d]): (&mut Block, _)| *to = [a, b, c, d]);
        Ok(self.keep::<E>(copied).within(columns))
    }

    /// Has `cut` take some rows from each of the open columns from `start` on, and reports each run
    /// of columns that gave any.
    #[inline]
    pub fn cut<E: Extent>(
        &mut self,
        start: usize,
        open: &mut [E],
        mut cut: impl FnMut(&mut E) -> Range<i32>,
        mut found: impl FnMut(&mut Self, Run) -> Result<(), OutOfMemory>,
    ) -> Result<(), OutOfMemory> {
        let end = start + open.len();
        let mut rest = open.iter_mut();
        while let Some(first) = rest.by_ref().map(&mut cut).find(|rows| !rows.is_empty()) {
            let start = end - rest.len() - 1;
            let spare = self.spare(end - start)?;
            spare[0] = E::new(first);
            let mut taken = rest.by_ref().zip(&mut spare[1..]);
            let stopped = taken.any(|(open, spare)| {
                let rows = cut(open);
                spare.set_top(rows.start);
                spare.set_bottom(rows.end);
                rows.is_empty()
            });
            let run = self.keep::<E>(start..end - rest.len() - usize::from(stopped));
            found(self, run)?;
        }
        Ok(())
    }

    /// Takes back a run after which nothing was put.
    #[inline]
    pub fn discard<E: Extent>(&mut self, run: Run) {
        self.free.start = run.extents().start / (WORD / size_of::<E>());
    }

    #[inline]
    fn room_for<T>(&self) -> Result<usize, OutOfMemory> {
        const { assert!(size_of::<T>().is_multiple_of(WORD)) };
        Some(size_of::<T>() / WORD).filter(|&size| size <= self.free.end - self.free.start).ok_or(OutOfMemory)
    }

    #[inline]
    fn spare<E: Extent>(&mut self, count: usize) -> Result<&mut [E], OutOfMemory> {
        cast_slice_mut(&mut self.words[self.free.clone()]).get_mut(..count).ok_or(OutOfMemory)
    }

    /// Makes a run of the first [`spare`](Self::spare) extents.
    #[inline]
    fn keep<E: Extent>(&mut self, columns: Range<usize>) -> Run {
        let in_word = WORD / size_of::<E>();
        let first_extent = (self.free.start * in_word) as u32;
        self.free.start += (columns.end - columns.start).div_ceil(in_word);
        Run { first_extent, ..Run::bare(columns) }
    }
}

#[inline(never)]
fn sort(pairs: &mut [[u32; 2]]) {
    pairs.sort_unstable_by_key(|&[rank, at]| (rank, at));
}

impl<T: Pod> Index<Ref<T>> for Arena<'_> {
    type Output = T;

    #[inline]
    fn index(&self, at: Ref<T>) -> &T {
        self.get(at).expect("a record")
    }
}

impl<T: Pod> IndexMut<Ref<T>> for Arena<'_> {
    #[inline]
    fn index_mut(&mut self, at: Ref<T>) -> &mut T {
        self.get_mut(at).expect("a record")
    }
}
