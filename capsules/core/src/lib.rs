//! Alarm, console, virtualizers and the kernel test runner.

#![no_std]
