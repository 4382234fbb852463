//! USB HID usages.

use f101_model::Machine;

pub const D: u8 = 0x07;
pub const I: u8 = 0x0c;
pub const Q: u8 = 0x14;
pub const T: u8 = 0x17;
pub const Y: u8 = 0x1c;
pub const ZERO: u8 = 0x27;
pub const ENTER: u8 = 0x28;
pub const ESCAPE: u8 = 0x29;
pub const TAB: u8 = 0x2b;
pub const F6: u8 = 0x3f;
pub const F9: u8 = 0x42;
pub const DOWN: u8 = 0x51;
pub const UP: u8 = 0x52;

pub fn tap(machine: &mut Machine, keys: &[u8]) {
    for &key in keys {
        machine.key(key, true);
        machine.key(key, false);
    }
}
