//! An on-screen game pad for several fingers.

#![no_std]
