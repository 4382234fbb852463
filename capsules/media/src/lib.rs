//! Display, audio, touch and keys, and the parts that serve them.

#![no_std]
