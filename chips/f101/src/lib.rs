//! Drivers for the Allwinner F101.

#![no_std]
