//! A bounded heap, for a board whose libraries need one. The kernel itself has none.

/// Tests leak their fake devices and their processes' memory.
#[doc(hidden)]
pub const FOR_TESTS: usize = if cfg!(feature = "test-kernel") { 7 << 20 } else { 0 };

/// Declares the global allocator, with this many bytes. A board needs one for a card, and for its test kernel.
///
/// The board depends on `talc` itself, since whatever links that crate must have an allocator.
#[macro_export]
macro_rules! heap {
    ($len:expr) => {
        #[global_allocator]
        static HEAP: talc::cell::TalcSyncCell<talc::source::Claim, talc::base::binning::DefaultBinning> = {
            const LEN: usize = $len + $crate::heap::FOR_TESTS;
            static mut MEMORY: [u8; LEN] = [0; LEN];
            // SAFETY: nothing else can name the memory, and the kernel has one thread.
            unsafe {
                talc::cell::TalcSyncCell::new(talc::TalcCell::new(talc::source::Claim::array(
                    &raw mut MEMORY,
                )))
            }
        };
    };
}
