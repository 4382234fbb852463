//! The Doom renderer.

#![no_std]
