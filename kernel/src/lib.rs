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
pub mod dma;
mod errorcode;
pub mod hil;
pub mod list;
pub mod platform;
#[doc(hidden)]
pub mod statics;

pub use errorcode::ErrorCode;
