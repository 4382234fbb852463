//! The runtime and system calls of a Hellcat app.
//!
//! ```ignore
//! #![no_std]
//! #![no_main]
//!
//! libtock::main!(main);
//!
//! fn main() {
//!     libtock::println!("hello");
//! }
//! ```
//!
//! An app has one thread and no callbacks. It starts work, looks at what is ready, and calls [`wait`] when
//! nothing is. See [`event`].

#![no_std]

extern crate alloc;

pub mod audio;
pub mod buttons;
pub mod console;
pub mod display;
mod error;
pub mod event;
pub mod files;
mod frame;
pub mod gpio;
pub mod heap;
pub mod i2c;
pub mod keys;
pub mod launch;
pub mod process;
pub mod serial;
#[doc(hidden)]
pub mod start;
pub mod syscall;
pub mod time;
pub mod touch;

pub use error::{ErrorCode, Result};
pub use event::{wait, wait_until};
pub use process::rom;
