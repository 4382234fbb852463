//! The innermost loops. The board has twins of its own, since the compiler spends half as many
//! instructions again on these. A trace on the board, compared with one on the host, tests them.

#[cfg(not(target_arch = "riscv32"))]
mod portable;
#[cfg(target_arch = "riscv32")]
#[expect(unsafe_code)]
mod xthead;

#[cfg(not(target_arch = "riscv32"))]
pub use portable::*;
#[cfg(target_arch = "riscv32")]
pub use xthead::*;
