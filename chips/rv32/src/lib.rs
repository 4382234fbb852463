//! Traps, context switch, PMP, PLIC and CLINT.

#![no_std]
