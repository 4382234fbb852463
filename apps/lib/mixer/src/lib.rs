//! A sound effect mixer.

#![no_std]
