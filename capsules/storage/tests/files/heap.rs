//! Counts what the capsule takes from the heap, and fails a test in which it outgrows a board's.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use capsules_storage::HEAP_BYTES;

/// A quarter is left for the allocator's own needs and for holes.
const LIMIT: isize = HEAP_BYTES as isize * 3 / 4;

thread_local! {
    static IS_COUNTING: Cell<bool> = const { Cell::new(false) };
    static USED: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

/// Runs a call into the capsule.
pub fn counted<T>(call: impl FnOnce() -> T) -> T {
    IS_COUNTING.set(true);
    let result = call();
    IS_COUNTING.set(false);
    assert!(PEAK.get() <= LIMIT, "the capsule took {} bytes of heap", PEAK.get());
    result
}

/// Starts counting for a new capsule.
pub fn reset() {
    USED.set(0);
    PEAK.set(0);
}

struct Counter;

#[global_allocator]
static COUNTER: Counter = Counter;

fn count(bytes: isize) {
    if IS_COUNTING.get() {
        USED.set(USED.get() + bytes);
        PEAK.set(PEAK.get().max(USED.get()));
    }
}

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}
