//! The one instruction that Rust cannot express.

use crate::canvas::LINE_PIXELS;

/// Zeroes a cache line of the frame. On the board that takes the line without fetching it, which
/// costs 8 cycles instead of 190.
#[inline]
#[cfg_attr(target_arch = "riscv32", expect(unsafe_code))]
pub fn zero(line: &mut [u16; LINE_PIXELS]) {
    #[cfg(target_arch = "riscv32")]
    // SAFETY: `cbo.zero` writes the aligned 64 bytes around its address. Only a canvas whose pixels
    // start on a line zeroes lines, and it does so at multiples of a line, so those bytes are `line`.
    unsafe {
        core::arch::asm!(".insn i 0x0f, 2, x0, {}, 4", in(reg) line, options(nostack));
    }
    #[cfg(not(target_arch = "riscv32"))]
    line.fill(0);
}
