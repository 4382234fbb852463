//! Processes, grants, syscalls, scheduling and the hardware traits.
//!
//! The kernel has one thread and runs with interrupts masked. Interrupts and deferred calls are served from
//! its main loop, so drivers share state through plain cells and need no locks.

#![no_std]

#[cfg(not(target_os = "none"))]
extern crate std;

pub mod cells;
pub mod debug;
pub mod deferred_call;
mod dispatch;
pub mod dma;
mod errorcode;
pub mod grant;
pub mod hil;
pub mod image;
mod kernel;
pub mod list;
pub mod loader;
pub mod memory;
pub mod platform;
pub mod process;
pub mod processbuffer;
pub mod puppet;
mod scheduler;
#[doc(hidden)]
pub mod statics;
pub mod syscall;
pub mod task;
pub mod tbf;

pub use errorcode::ErrorCode;
pub use grant::Grant;
pub use kernel::Kernel;
pub use process::ProcessId;
pub use syscall::{CommandReturn, Driver, SyscallDriver};
