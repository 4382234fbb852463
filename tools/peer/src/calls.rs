//! What the peer asks of its host: `wfi`, with one of these in `a0` and its arguments from `a1`.
//! The answer comes in `a0`. A call costs nothing beyond its instructions. `hellcat` includes this file too.

/// Index, buffer: writes that argument, and returns whether there is one.
pub const ARGUMENT: u32 = 0;
/// Name: returns a handle, or 0.
pub const OPEN: u32 = 1;
/// Handle, offset, whence: returns the new position.
pub const SEEK: u32 = 2;
/// Handle, buffer, length: returns how much was read.
pub const READ: u32 = 3;
/// Byte.
pub const PRINT: u32 = 4;
/// Whether the frame that has just ended loaded a level or ran a wipe.
pub const FRAME: u32 = 5;
pub const EXIT: u32 = 6;

/// The size of an argument's buffer.
pub const ARGUMENT_BYTES: usize = 32;
pub const MOST_ARGUMENTS: usize = 64;
