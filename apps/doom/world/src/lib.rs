//! The Doom simulation: the same state on every tic as version 1.9 of the DOS game.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod catalog;
mod defs;
mod error;
mod map;
mod math;
mod player;
pub mod table;
mod things;
mod world;

pub use catalog::*;
pub use defs::*;
pub use error::*;
pub use map::*;
pub use math::*;
pub use player::*;
pub use table::{Id, IdSet, OutOfMemory, Table};
pub use things::*;
pub use world::*;
