//! Streaming access to WAD files.
//!
//! A [`Library`] holds the directories of several WADs in load order and reads lumps on demand
//! from each file's [`Source`]. [`Picture`] and [`Sound`] are views of the two common lump formats.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod builder;
mod error;
mod library;
mod name;
mod picture;
mod sound;
mod source;

pub use builder::build;
pub use error::{Cause, Error};
pub use library::{Library, LumpId, MAX_LUMPS, Section};
pub use name::LumpName;
pub use picture::{Picture, PictureHeader, Post, Posts};
pub use sound::Sound;
pub use source::{ReadError, Source};
