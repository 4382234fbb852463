//! The global allocator. It raises the break a page at a time, so memory costs nothing until it is used.
//!
//! An allocation takes its size and a tag, in steps of 16 bytes. The allocator's table takes 384 bytes. It is given
//! no more room than it needs, so that it fills the gaps first and a small heap does not creep upward.

use core::alloc::{GlobalAlloc, Layout};
use core::cell::Cell;
use core::ptr::{self, NonNull};

use talc::TalcCell;
use talc::base::CHUNK_UNIT;
use talc::source::Manual;

use crate::event::ProcessLocal;
use crate::process;
use crate::syscall::memop;

const SET_BREAK: usize = 0;
const MOVE_BREAK: usize = 1;
const BREAK_LIMIT: usize = 6;

const PAGE: usize = 4096;
/// Covers the allocator's table.
const FIRST_STEP: usize = 512;
/// What may be left above an allocation that starts on a cache line.
const LARGEST_ALIGNMENT_GAP: usize = 128;

struct Heap {
    talc: TalcCell<Manual>,
    /// What the allocator last returned as its end.
    end: Cell<Option<NonNull<u8>>>,
    /// The highest address at which an allocation has ended.
    high_water: Cell<usize>,
}

#[global_allocator]
static HEAP: ProcessLocal<Heap> =
    ProcessLocal(Heap { talc: TalcCell::new(Manual), end: Cell::new(None), high_water: Cell::new(0) });

/// The bytes that can still be allocated, if none were lost to gaps.
pub fn available() -> usize {
    HEAP.talc.counters().available_bytes + HEAP.room().len()
}

/// The bytes that are allocated now.
pub fn used() -> usize {
    HEAP.talc.counters().allocated_bytes
}

/// How far the heap has ever reached: the size that it needs, with its gaps, tags and table.
pub fn peak() -> usize {
    HEAP.high_water.get().saturating_sub(process::heap_start())
}

fn current_break() -> usize {
    // SAFETY: it moves by nothing.
    unsafe { memop(MOVE_BREAK, 0).unwrap_or(0) }
}

/// An allocation's tag follows it.
fn end_of(pointer: *mut u8, size: usize) -> usize {
    (pointer.addr() + size + size_of::<usize>()).next_multiple_of(CHUNK_UNIT)
}

impl Heap {
    /// What is free above the highest allocation.
    fn top_gap(&self) -> core::ops::Range<usize> {
        // SAFETY: `end` is what the allocator last returned.
        let start = |end| unsafe { self.talc.reserved(end) }.up_to.addr().get();
        self.end.get().map_or(0..0, |end| start(end)..end.addr().get())
    }

    /// From the allocator's end to the highest break that the kernel allows.
    fn room(&self) -> core::ops::Range<usize> {
        // SAFETY: the call does not move the break.
        self.end()..unsafe { memop(BREAK_LIMIT, 0).unwrap_or(0) }
    }

    /// Gives the allocator more, and so much that the top gap has `wanted` bytes.
    #[cold]
    fn grow(&self, wanted: usize) -> Option<()> {
        let least = if self.end.get().is_some() { CHUNK_UNIT } else { FIRST_STEP };
        let len =
            wanted.saturating_sub(self.top_gap().len()).max(least).checked_next_multiple_of(CHUNK_UNIT)?;
        let start = self.end();
        let end = start.checked_add(len)?;
        if end > current_break() {
            let limit = self.room().end;
            let new_break = Some(end).filter(|&end| end <= limit)?.next_multiple_of(PAGE).min(limit);
            // SAFETY: the break only rises.
            unsafe { memop(SET_BREAK, new_break) }.ok()?;
        }
        // SAFETY: the memory is just above the heap and below the break, and nothing else uses it.
        let end = unsafe {
            let fresh = ptr::with_exposed_provenance_mut::<u8>(start);
            match self.end.get() {
                Some(end) => self.talc.extend(end, fresh.add(len)),
                None => self.talc.claim(fresh, len)?,
            }
        };
        self.end.set(Some(end));
        Some(())
    }

    /// Takes the top gap back from the allocator.
    #[cold]
    fn shrink(&self) {
        let start = ptr::with_exposed_provenance_mut(self.top_gap().start);
        // SAFETY: `end` is what the allocator last returned. Its table keeps the heap from vanishing.
        self.end.set(self.end.get().and_then(|end| unsafe { self.talc.truncate(end, start) }));
    }

    fn end(&self) -> usize {
        self.end.get().map_or_else(current_break, |end| end.addr().get())
    }

    /// Grows the heap until `allocate` finds its `size` bytes.
    fn with_room(&self, size: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
        loop {
            let pointer = allocate();
            if !pointer.is_null() {
                self.high_water.update(|address| address.max(end_of(pointer, size)));
                // SAFETY: this is a hint, which does nothing. By it the model's profiler learns whose memory this is.
                unsafe {
                    core::arch::asm!("slti x0, a0, 0", in("a0") pointer.addr(), in("a1") size, options(nomem, nostack))
                };
                return pointer;
            } else if self.grow(size).is_none() {
                return pointer;
            }
        }
    }
}

// SAFETY: each call is passed on as it is, and again only after it has failed.
unsafe impl GlobalAlloc for ProcessLocal<Heap> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        self.with_room(layout.size(), || unsafe { self.talc.alloc(layout) })
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { self.talc.dealloc(pointer, layout) };
        if self.end().saturating_sub(end_of(pointer, layout.size())) <= LARGEST_ALIGNMENT_GAP {
            self.shrink();
        }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // The highest allocation grows where it is, rather than leave a gap behind.
        let (gap, new_end) = (self.top_gap(), end_of(pointer, new_size));
        if end_of(pointer, layout.size()) >= gap.start && new_end > gap.end {
            self.grow(new_end - gap.start);
        }
        // SAFETY: the caller's promise.
        self.with_room(new_size, || unsafe { self.talc.realloc(pointer, layout, new_size) })
    }
}
