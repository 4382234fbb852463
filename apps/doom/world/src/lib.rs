//! The Doom simulation: the same state on every tic as version 1.9 of the DOS game.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod agenda;
mod catalog;
mod combat;
mod defs;
mod error;
mod level;
mod lifecycle;
mod map;
mod math;
mod monsters;
mod physics;
mod player;
mod random;
mod rules;
mod save;
mod sides;
mod specials;
pub mod table;
mod things;
mod world;

pub use catalog::*;
pub use defs::*;
pub use error::*;
pub use lifecycle::TICS_PER_SECOND;
pub use map::*;
pub use math::*;
pub use player::*;
pub use random::Random;
pub use rules::*;
pub use save::{LoadError, Summary};
pub use sides::Sides;
pub use table::{Frozen, Id, IdSet, OutOfMemory, Table};
pub use things::*;
pub use world::*;
