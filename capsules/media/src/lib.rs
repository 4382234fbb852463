//! Display, audio, touch and keys, and the parts that serve them.

#![no_std]
#![forbid(unsafe_code)]

pub mod gt967;
pub mod jd9168s;
