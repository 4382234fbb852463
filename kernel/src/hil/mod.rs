//! The hardware interface layer: the traits between chips and capsules.
//!
//! A call starts work and returns. The client hears of its end later, never from inside that call. A buffer
//! always comes back, with the error or with the completion.

pub mod audio;
pub mod block;
pub mod display;
pub mod dsi;
pub mod gpio;
pub mod i2c;
pub mod keys;
pub mod qspi;
pub mod sd;
pub mod time;
pub mod touch;
pub mod uart;
pub mod watchdog;
