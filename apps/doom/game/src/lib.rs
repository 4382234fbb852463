//! Doom as a value: screens, menus and the flow between levels.
//!
//! The caller feeds a [`Game`] with [`Input`], calls [`Game::tick`] 35 times a second, carries out
//! the [`Event`]s that come of it, and lends it frames to draw on. Files come through a [`Host`].

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod audio;
mod cheats;
mod content;
mod dehacked;
mod demo;
mod display;
mod error;
mod flow;
mod game;
mod host;
pub mod in_place;
mod input;
mod linked;
mod memory_host;
mod menu;
mod music;
mod options;
mod packs;
mod paint;
mod screens;
mod settings;
mod sketch;
mod store;
mod text;
pub mod trace;

pub use audio::CHANNELS;
pub use content::Kind;
pub use display::Frame;
pub use error::{Error, Problem};
pub use game::{Event, Game, Screen, Stage};
pub use host::Host;
pub use input::{Control, Input, STICK_RANGE};
pub use linked::{Link, checksum};
pub use memory_host::MemoryHost;
pub use options::{DemoMode, Net, Options};
pub use packs::is_pack;
pub use settings::{Setting, Settings};
