//! What every board has: alarm, console, pins and buses, the care of processes, and the kernel test runner.
//!
//! `docs/syscalls.md` lists each driver's commands, upcalls and buffers.

#![no_std]
#![forbid(unsafe_code)]

pub mod alarm;
pub mod button;
pub mod console;
pub mod gpio;
pub mod heartbeat;
pub mod i2c_master;
pub mod launch;
pub mod low_level_debug;
pub mod process_console;
pub mod serial;
pub mod supervisor;
pub mod system;
pub mod terminal;
pub mod test_runner;
pub mod virtual_alarm;
pub mod virtual_i2c;
