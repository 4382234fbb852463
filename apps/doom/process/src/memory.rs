//! The small profile's report of its writable memory.

use doom_render::Resolution;
use libtock::{heap, println, process};

/// The heap is measured to the highest byte that was ever given out, so its gaps count.
pub fn report() {
    let heap = heap::peak().saturating_sub(Resolution::Original.frame_len() * size_of::<u16>());
    let (stack, statics) = (process::stack_peak(), process::static_bytes());
    let all = heap + stack + statics;
    println!("doom: peak memory {all} without the frame: heap {heap}, stack {stack}, statics {statics}");
}
