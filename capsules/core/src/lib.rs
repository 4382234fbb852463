//! Alarm, console, virtualizers and the kernel test runner.

#![no_std]
#![forbid(unsafe_code)]

pub mod virtual_alarm;
pub mod virtual_i2c;
