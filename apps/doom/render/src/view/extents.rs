use alloc::vec::Vec;
use core::ops::Range;

use doom_world::OutOfMemory;

/// Some rows of a column, from `top` up to but not including `bottom`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(4))]
pub struct Extent {
    pub top: u16,
    pub bottom: u16,
}

impl Extent {
    #[inline]
    pub fn rows(self) -> Range<usize> {
        self.top.into()..self.bottom.into()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.top >= self.bottom
    }
}

/// Neighbouring columns with an extent each.
#[derive(Clone, Copy, Default)]
pub struct Run {
    pub start: u16,
    pub end: u16,
    first_extent: u32,
}

impl Run {
    /// Columns alone, whose extents must not be asked for.
    #[inline]
    pub fn bare(columns: Range<usize>) -> Self {
        Self { start: columns.start as u16, end: columns.end as u16, first_extent: 0 }
    }

    #[inline]
    pub fn columns(self) -> Range<usize> {
        self.start.into()..self.end.into()
    }

    /// The part within these columns, which must overlap it.
    #[inline]
    pub fn within(self, columns: Range<usize>) -> Self {
        let (start, end) = (self.start.max(columns.start as u16), self.end.min(columns.end as u16));
        Self { start, end, first_extent: self.first_extent + u32::from(start - self.start) }
    }

    #[inline]
    pub fn overlaps(self, columns: Range<usize>) -> bool {
        usize::from(self.start) < columns.end && columns.start < self.end.into()
    }

    #[inline]
    fn extents(self) -> Range<usize> {
        self.first_extent as usize..self.first_extent as usize + usize::from(self.end - self.start)
    }
}

/// The extents of all of a frame's runs.
#[derive(Default)]
pub struct Extents {
    all: Vec<Extent>,
    used: usize,
}

impl Extents {
    pub fn clear(&mut self) {
        self.used = 0;
    }

    #[inline]
    pub fn of(&self, run: Run) -> &[Extent] {
        &self.all[run.extents()]
    }

    #[inline]
    pub fn of_mut(&mut self, run: Run) -> &mut [Extent] {
        &mut self.all[run.extents()]
    }

    /// Keeps a copy of the extents of the columns from `start` on.
    pub fn copy(&mut self, start: usize, extents: &[Extent]) -> Result<Run, OutOfMemory> {
        let run =
            Run { start: start as u16, end: (start + extents.len()) as u16, first_extent: self.used as u32 };
        self.spare(extents.len())?.copy_from_slice(extents);
        self.used += extents.len();
        Ok(run)
    }

    /// Has `cut` take some rows from each of the open columns from `start` on, and reports each run
    /// of columns that gave any.
    #[inline]
    pub fn cut(
        &mut self,
        start: usize,
        open: &mut [Extent],
        mut cut: impl FnMut(&mut Extent) -> Range<i32>,
        mut found: impl FnMut(Run) -> Result<(), OutOfMemory>,
    ) -> Result<(), OutOfMemory> {
        let end = start + open.len();
        let mut rest = open.iter_mut();
        let extent = |rows: Range<i32>| Extent { top: rows.start as u16, bottom: rows.end as u16 };
        while let Some(first) = rest.by_ref().map(&mut cut).find(|rows| !rows.is_empty()) {
            let (start, first_extent) = (end - rest.len() - 1, self.used as u32);
            let spare = self.spare(end - start)?;
            spare[0] = extent(first);
            let mut taken = rest.by_ref().zip(&mut spare[1..]);
            let stopped = taken.any(|(open, spare)| {
                let rows = cut(open);
                *spare = extent(rows.clone());
                rows.is_empty()
            });
            let end = end - rest.len() - usize::from(stopped);
            self.used += end - start;
            found(Run { start: start as u16, end: end as u16, first_extent })?;
        }
        Ok(())
    }

    #[inline]
    fn spare(&mut self, count: usize) -> Result<&mut [Extent], OutOfMemory> {
        if self.all.len() - self.used < count {
            self.grow(count)?;
        }
        Ok(&mut self.all[self.used..][..count])
    }

    #[cold]
    fn grow(&mut self, count: usize) -> Result<(), OutOfMemory> {
        self.all.try_reserve(count).map_err(|_| OutOfMemory)?;
        self.all.resize(self.all.capacity(), Extent::default());
        Ok(())
    }
}
