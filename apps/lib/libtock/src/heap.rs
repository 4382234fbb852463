//! The global allocator. It raises the break a page at a time, so memory costs nothing until it is used.
//!
//! An allocation takes its size and a tag, in steps of 16 bytes. The allocator's table takes 384 bytes.

use core::alloc::{GlobalAlloc, Layout};
use core::cell::Cell;
use core::ptr::{self, NonNull};

use talc::TalcCell;
use talc::base::CHUNK_UNIT;
use talc::source::Manual;

use crate::event::ProcessLocal;
use crate::process;
use crate::syscall::memop;

const MOVE_BREAK: usize = 1;
const BREAK_LIMIT: usize = 6;

const PAGE: usize = 4096;
/// The least that the heap grows by, which covers the allocator's table.
const LEAST_STEP: usize = 512;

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
    HEAP.talc.counters().available_bytes + above_break().len()
}

/// The bytes that are allocated now.
pub fn used() -> usize {
    HEAP.talc.counters().allocated_bytes
}

/// How far the heap has ever reached: the size that it needs, with its gaps, tags and table.
pub fn peak() -> usize {
    HEAP.high_water.get().saturating_sub(process::heap_start())
}

fn above_break() -> core::ops::Range<usize> {
    // SAFETY: neither call moves the break.
    unsafe { memop(MOVE_BREAK, 0).unwrap_or(0)..memop(BREAK_LIMIT, 0).unwrap_or(0) }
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

    /// Raises the break, and so far that the top gap has `wanted` bytes.
    #[cold]
    fn grow(&self, wanted: usize) -> Option<()> {
        let (room, missing) = (above_break(), wanted.saturating_sub(self.top_gap().len()));
        if room.len() < missing.max(1) {
            return None;
        }
        let len = (room.start + missing.max(LEAST_STEP)).next_multiple_of(PAGE).min(room.end) - room.start;
        // SAFETY: raising the break gives fresh memory, just above the heap, that nothing else uses.
        let end = unsafe {
            let fresh = ptr::with_exposed_provenance_mut::<u8>(memop(MOVE_BREAK, len).ok()?);
            match self.end.get() {
                Some(end) => self.talc.extend(end, fresh.add(len)),
                None => self.talc.claim(fresh, len)?,
            }
        };
        self.end.set(Some(end));
        Some(())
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
        unsafe { self.talc.dealloc(pointer, layout) }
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
