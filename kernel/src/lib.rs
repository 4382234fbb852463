//! Processes, grants, syscalls, scheduling and the hardware traits.

#![no_std]
