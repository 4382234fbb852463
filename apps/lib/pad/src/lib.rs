//! An on-screen game pad for several fingers.
//!
//! A [`Layout`] is a table of controls, read from text. A [`Pad`] follows fingers over it and
//! reports presses of the app's own actions, a stick, drags and pinches. It shows itself in a few
//! small see-through windows, each a [`Face`] that is painted again only when it changes.
//! In an app, an `Overlay` connects it to the touchscreen and the display.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod color;
mod contact;
mod face;
mod layout;
#[cfg(target_os = "none")]
mod overlay;
mod pad;
mod table;
mod windows;

pub use color::{Argb4444, Image};
pub use contact::{Finger, MAX_FINGERS, STICK_RANGE};
pub use face::Face;
pub use layout::{Control, Direction, Label, Layout, Role, Shape, Style};
#[cfg(target_os = "none")]
pub use overlay::Overlay;
pub use pad::{Event, Motion, Pad};
pub use table::{Problem, TableError};
