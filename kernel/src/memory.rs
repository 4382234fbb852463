//! One process's memory: its code, and its RAM with the break growing up and the grants growing down.

use core::alloc::Layout;
use core::cell::Cell;
use core::ptr::{self, NonNull};
use core::slice;

use crate::ErrorCode;
use crate::dma::{Cache, DmaBuffer, LINE, Line};

/// The step in which memory is protected.
pub const PAGE: usize = 4096;

/// Two for each layer of the display, and some for the card.
const MAX_LOANS: usize = 24;

#[derive(Clone, Copy)]
#[repr(C, align(4096))]
pub struct Page(pub [u8; PAGE]);

/// A range of addresses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// `None` if it would wrap round.
    pub fn at(start: usize, len: usize) -> Option<Self> {
        Some(Self { start, end: start.checked_add(len)? })
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// The pages that it touches.
    pub(crate) fn pages(self) -> Self {
        Self { start: self.start / PAGE * PAGE, end: self.end.next_multiple_of(PAGE) }
    }

    pub(crate) fn pointer(self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.start)
    }

    /// # Safety
    /// The span must be whole lines of RAM that nothing else refers to.
    pub(crate) unsafe fn zero(self, cache: &dyn Cache) {
        // SAFETY: the caller's promise.
        cache.zero(unsafe { slice::from_raw_parts_mut(self.pointer().cast::<Line>(), self.len() / LINE) });
    }
}

#[derive(Default)]
#[repr(C)]
pub(crate) struct Memory {
    /// The TBF without its footers.
    pub code: Cell<Span>,
    pub ram: Cell<Span>,
    brk: Cell<usize>,
    /// The end of the highest buffer that was ever allowed, which the break may not go below.
    allowed_end: Cell<usize>,
    /// The end of the highest page that the process has had. Above it lies what others left behind.
    zeroed_end: Cell<usize>,
    grants_start: Cell<usize>,
    /// Entries from this one on have never been used, and are not searched.
    loans_used: Cell<usize>,
    loans: [Cell<Span>; MAX_LOANS],
    /// The arguments are the last bytes of RAM, above the grants, and outlast a restart.
    arguments_len: Cell<usize>,
}

impl Memory {
    /// Takes all RAM from the process. It must have no loans and no grants.
    pub fn reset(&self) {
        let ram = self.ram.get();
        self.brk.set(ram.start);
        self.allowed_end.set(ram.start);
        self.zeroed_end.set(ram.start);
        self.grants_start.set(ram.end - self.arguments_len.get());
        self.loans_used.set(0);
    }

    /// # Safety
    /// The RAM must be that of a process which is being loaded, and `text` no longer than a page.
    pub unsafe fn set_arguments(&self, text: &str) {
        self.arguments_len.set(text.len());
        // SAFETY: the last page is always the kernel's, and the caller's promise.
        unsafe { ptr::copy_nonoverlapping(text.as_ptr(), self.arguments_start(), text.len()) };
    }

    /// # Safety
    /// The process must be alive, and its RAM not be given to another while the text is in use.
    pub unsafe fn arguments(&self) -> &str {
        // SAFETY: `set_arguments` put a string there, which nothing writes over.
        unsafe {
            str::from_utf8_unchecked(slice::from_raw_parts(self.arguments_start(), self.arguments_len.get()))
        }
    }

    fn arguments_start(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.ram.get().end - self.arguments_len.get())
    }

    /// The RAM below the break.
    pub fn writable(&self) -> Span {
        Span { start: self.ram.get().start, end: self.brk.get() }
    }

    /// The most RAM that was ever below the break, in whole pages.
    pub fn peak(&self) -> usize {
        self.zeroed_end.get() - self.ram.get().start
    }

    pub fn grants_len(&self) -> usize {
        self.ram.get().end - self.grants_start.get()
    }

    /// How high the break may go. The last page is always the grants'.
    pub fn break_limit(&self) -> usize {
        (self.grants_start.get() / PAGE * PAGE).min(self.ram.get().end - PAGE)
    }

    pub fn set_break(&self, brk: usize, cache: &dyn Cache) -> Result<(), ErrorCode> {
        let lowest = self.loans().map(|loan| loan.end).fold(self.allowed_end.get(), usize::max);
        if !(lowest..=self.break_limit()).contains(&brk) {
            return Err(ErrorCode::NOMEM);
        }
        let fresh = Span { start: self.zeroed_end.get(), end: brk.next_multiple_of(PAGE) };
        if fresh.end > fresh.start {
            // SAFETY: these pages are the process's, below its grants, and have not been in use.
            unsafe { fresh.zero(cache) };
            self.zeroed_end.set(fresh.end);
        }
        self.brk.set(brk);
        Ok(())
    }

    /// Checks a buffer that the process wants to share, and keeps it below the break from now on.
    pub fn allow(&self, start: usize, len: usize, writable: bool) -> Result<(), ErrorCode> {
        let span = Span::at(start, len).ok_or(ErrorCode::INVAL)?;
        if span.is_empty() || (!writable && self.code.get().contains(span)) {
            Ok(())
        } else if self.writable().contains(span) {
            self.allowed_end.set(self.allowed_end.get().max(span.end));
            Ok(())
        } else {
            Err(ErrorCode::INVAL)
        }
    }

    /// Bytes below the break.
    pub fn bytes(&self, start: usize, len: usize) -> Option<&[Cell<u8>]> {
        let span = Span::at(start, len).filter(|&span| self.writable().contains(span))?;
        // SAFETY: this is zeroed RAM of the process, which the kernel touches only through cells.
        Some(unsafe { slice::from_raw_parts(span.pointer().cast(), len) })
    }

    /// Takes room from the pages above the break.
    pub fn allocate_grant(&self, layout: Layout) -> Result<NonNull<u8>, ErrorCode> {
        let start = self.grants_start.get().saturating_sub(layout.size()) & !(layout.align() - 1);
        if start < self.brk.get().next_multiple_of(PAGE) {
            return Err(ErrorCode::NOMEM);
        }
        self.grants_start.set(start);
        NonNull::new(ptr::with_exposed_provenance_mut(start)).ok_or(ErrorCode::NOMEM)
    }

    pub fn lend(&'static self, start: usize, len: usize) -> Result<DmaBuffer, ErrorCode> {
        let whole_lines = len > 0 && (start | len).is_multiple_of(LINE);
        let span = Span::at(start, len).filter(|&span| whole_lines && self.writable().contains(span));
        let span = span.ok_or(ErrorCode::INVAL)?;
        if self.loans().any(|loan| loan.overlaps(span)) {
            return Err(ErrorCode::BUSY);
        }
        let index = self.loans.iter().position(|loan| loan.get().is_empty()).ok_or(ErrorCode::NOMEM)?;
        self.loans_used.set(self.loans_used.get().max(index + 1));
        // SAFETY: the lines are the process's. While the entry holds them they stay below its break, and its
        // RAM is not given to another.
        Ok(unsafe { DmaBuffer::recorded(span, &self.loans[index], true) })
    }

    pub fn loans(&self) -> impl Iterator<Item = Span> {
        self.loans.iter().take(self.loans_used.get()).map(Cell::get).filter(|loan| !loan.is_empty())
    }
}
