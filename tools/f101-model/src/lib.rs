//! A strict model of the Allwinner F101 on the YuzukiNeko board.
//!
//! It runs the image that is flashed, register by register, counts modelled cycles, and stops with a
//! [`Cause::Violation`] at anything that would fail on silicon. The same inputs always give the same run.
//!
//! ```
//! use std::time::Duration;
//! use f101_model::{Choices, Machine};
//!
//! let wait_for_interrupt = 0x1050_0073u32.to_le_bytes();
//! let mut machine = Machine::boot(&wait_for_interrupt, Choices::default())?;
//! machine.run_for(Duration::from_secs(1))?;
//! assert_eq!(machine.counters().instructions, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod bits;
mod choices;
mod cpu;
mod machine;
mod memory;
mod parts;
mod soc;
mod stop;
mod time;

pub use choices::Choices;
pub use machine::{Caller, Data, Event, Flip, ImageTooLarge, Machine, NoBoot, Profile, Stats};
pub use memory::{RAM_BASE, RAM_SIZE};
pub use parts::card::{Card, CardFault, CardKind, Medium};
pub use parts::gt967::FINGERS;
pub use parts::nor::{FLASH_SIZE, Nor};
pub use soc::SOUND_HZ;
pub use soc::display::{HEIGHT, Layer, Screenshot, Size, WIDTH};
pub use soc::pio::{NoSuchPin, Pin};
pub use soc::twi::I2cPart;
pub use stop::{Cause, Stop};
pub use time::{CPU_HZ, Counters};
