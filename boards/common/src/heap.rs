//! A bounded heap, for a board whose libraries need one. The kernel itself has none.

use talc::TalcCell;
use talc::base::binning::DefaultBinning;
use talc::cell::TalcSyncCell;
use talc::source::Claim;

#[doc(hidden)]
pub type Heap = TalcSyncCell<Claim, DefaultBinning>;

/// Tests leak their fake devices and their processes' memory.
#[doc(hidden)]
pub const FOR_TESTS: usize = if cfg!(feature = "test-kernel") { 7 << 20 } else { 0 };

/// # Safety
/// The memory must be the heap's alone, for ever.
#[doc(hidden)]
pub const unsafe fn new<const N: usize>(memory: *mut [u8; N]) -> Heap {
    // SAFETY: the caller's promise, and the kernel has one thread.
    unsafe { TalcSyncCell::new(TalcCell::new(Claim::array(memory))) }
}

/// Declares the global allocator, with this many bytes. A board needs one, if only for its test kernel.
#[macro_export]
macro_rules! heap {
    ($len:expr) => {
        #[global_allocator]
        static HEAP: $crate::heap::Heap = {
            const LEN: usize = $len + $crate::heap::FOR_TESTS;
            static mut MEMORY: [u8; LEN] = [0; LEN];
            // SAFETY: nothing else can name the memory.
            unsafe { $crate::heap::new(&raw mut MEMORY) }
        };
    };
}
