//! Display, audio, touch and keys, and the parts that serve them.

#![no_std]
#![forbid(unsafe_code)]

pub mod audio;
pub mod close_gesture;
pub mod display;
pub mod gt967;
pub mod jd9168s;
pub mod keys;
pub mod notice;
pub mod redraw;
pub mod screen;
pub mod tmp102;
pub mod touch;
