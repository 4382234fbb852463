//! Streaming access to WAD files.
//!
//! A [`Library`] holds the directories of several WADs in load order and reads lumps on demand
//! from each file's [`Source`]. [`Picture`] and [`Sound`] are views of the two common lump formats.
//! A library can also be an [`in_place`] pack, whose lumps are never copied.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod arrays;
mod builder;
mod directory;
mod error;
pub mod in_place;
mod library;
mod name;
mod picture;
mod sound;
mod source;

pub use arrays::{Array, InPlace, Parts};
pub use builder::build;
pub use directory::{LumpId, MAX_LUMPS};
pub use error::{Cause, Error};
pub use library::{Library, Section};
pub use name::LumpName;
pub use picture::{Picture, PictureHeader, Post, Posts};
pub use sound::Sound;
pub use source::{ReadError, Source};
