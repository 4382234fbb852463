//! The global allocator. It raises the break as it needs to, so memory costs nothing until it is used.

use core::alloc::{GlobalAlloc, Layout};
use core::ptr::{self, NonNull};

use talc::TalcCell;
use talc::base::Talc;
use talc::base::binning::Binning;
use talc::source::Source;

use crate::event::ProcessLocal;
use crate::syscall::memop;

const MOVE_BREAK: usize = 1;
const BREAK_LIMIT: usize = 6;

/// The least that the heap grows by, which also covers the allocator's own tables.
const STEP: usize = 16 * 1024;

#[global_allocator]
static HEAP: ProcessLocal<TalcCell<Break>> = ProcessLocal(TalcCell::new(Break { heap_end: None }));

/// The bytes that can still be allocated, if none were lost to gaps.
pub fn available() -> usize {
    HEAP.counters().available_bytes + room_above_break()
}

/// The bytes that are allocated now.
pub fn used() -> usize {
    HEAP.counters().allocated_bytes
}

fn room_above_break() -> usize {
    // SAFETY: neither call moves the break.
    unsafe { memop(BREAK_LIMIT, 0).unwrap_or(0).saturating_sub(memop(MOVE_BREAK, 0).unwrap_or(0)) }
}

#[derive(Debug)]
struct Break {
    heap_end: Option<NonNull<u8>>,
}

// SAFETY: `acquire` does not allocate.
unsafe impl Source for Break {
    fn acquire<B: Binning>(talc: &mut Talc<Self, B>, layout: Layout) -> Result<(), ()> {
        // SAFETY: `heap_end` is what the allocator last returned.
        let reserved = talc
            .source
            .heap_end
            .map(|end| end.addr().get() - unsafe { talc.reserved(end) }.up_to.addr().get());
        let missing = (layout.size() + layout.align()).saturating_sub(reserved.unwrap_or(0));
        let len = (missing + 1).next_multiple_of(STEP).min(room_above_break());
        if len < missing.max(1) {
            return Err(());
        }
        // SAFETY: raising the break gives fresh memory, just above the heap, that nothing else uses.
        talc.source.heap_end = unsafe {
            let fresh = ptr::with_exposed_provenance_mut::<u8>(memop(MOVE_BREAK, len).map_err(drop)?);
            match talc.source.heap_end {
                Some(end) => Some(talc.extend(end, fresh.add(len))),
                None => Some(talc.claim(fresh, len).ok_or(())?),
            }
        };
        Ok(())
    }
}

// SAFETY: each call is passed on as it is.
unsafe impl<A: GlobalAlloc> GlobalAlloc for ProcessLocal<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { self.0.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { self.0.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { self.0.realloc(pointer, layout, new_size) }
    }
}
