//! The innermost loops. The board has twins of its own, since the compiler spends half as many
//! instructions again on these. A trace on the board, compared with one on the host, tests them.

use crate::canvas::LINE_PIXELS;

#[cfg(not(target_arch = "riscv32"))]
mod portable;
#[cfg(target_arch = "riscv32")]
#[expect(unsafe_code)]
mod xthead;

#[cfg(not(target_arch = "riscv32"))]
pub use portable::*;
#[cfg(target_arch = "riscv32")]
pub use xthead::*;

/// Zeroes the cache lines that lie wholly within these pixels.
#[inline(always)]
pub fn zero(pixels: &mut [u16]) {
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C, align(64))]
    struct Line([u16; LINE_PIXELS]);
    bytemuck::pod_align_to_mut(pixels).1.iter_mut().for_each(|line: &mut Line| zero_line(&mut line.0));
}
