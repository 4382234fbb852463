//! The Doom simulation.

#![no_std]
