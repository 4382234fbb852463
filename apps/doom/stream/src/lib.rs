//! Doom's vector view on a serial line: frames from the board, and keys to it. `docs/vector.md` has the format.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod bits;
mod body;
mod keys;
mod packet;

use doom_render::Sketch;
pub use keys::{Key, KeyReader};
pub use packet::{FrameReader, OtherVersion, VERSION};

pub const BAUD: u32 = 1_500_000;

/// The view at one tic. On its way, depths are rounded down by less than a sixteenth.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// Counted from the start of the game.
    pub tic: u32,
    pub sketch: Sketch,
}
