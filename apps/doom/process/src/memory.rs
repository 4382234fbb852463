//! The small profile's report of its writable memory.

use doom_render::Resolution;
use libtock::{heap, println, process};

use crate::controls::Controls;

const FRAME_BYTES: usize = Resolution::Original.frame_len() * size_of::<u16>();

pub struct MemoryReport {
    /// The heap that the display, the mixer, the music and the pad take.
    libraries: usize,
}

impl MemoryReport {
    /// Make it just before the game.
    pub fn new() -> Self {
        Self { libraries: heap::used() - FRAME_BYTES + size_of::<music::Music>() + size_of::<Controls>() }
    }

    /// The heap reaches to the highest byte that was ever given out. Its gaps and the whole stack count as the engine's.
    pub fn print(&self) {
        let (heap, stack) = (heap::peak() - FRAME_BYTES, process::stack_peak());
        let (all, engine) = (heap + stack + process::static_bytes(), heap + stack - self.libraries);
        println!("doom: peak memory without the frame: process {all}, engine {engine}, stack {stack}");
    }
}
