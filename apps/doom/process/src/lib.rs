//! Doom as a Hellcat process.

#![no_std]
