//! The host's keys as USB HID usages.

use minifb::Key::{self, *};

/// Runs of keys with consecutive usages, each after its first usage.
#[rustfmt::skip]
const RUNS: [(u8, &[Key]); 5] = [
    (0x04, &[
        A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
        Key1, Key2, Key3, Key4, Key5, Key6, Key7, Key8, Key9, Key0,
        Enter, Escape, Backspace, Tab, Space, Minus, Equal, LeftBracket, RightBracket, Backslash,
    ]),
    (0x33, &[
        Semicolon, Apostrophe, Backquote, Comma, Period, Slash, CapsLock,
        F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
    ]),
    (0x47, &[ScrollLock, Pause, Insert, Home, PageUp, Delete, End, PageDown, Right, Left, Down, Up]),
    (0x53, &[
        NumLock, NumPadSlash, NumPadAsterisk, NumPadMinus, NumPadPlus, NumPadEnter,
        NumPad1, NumPad2, NumPad3, NumPad4, NumPad5, NumPad6, NumPad7, NumPad8, NumPad9, NumPad0, NumPadDot,
    ]),
    (0xE0, &[LeftCtrl, LeftShift, LeftAlt, LeftSuper, RightCtrl, RightShift, RightAlt, RightSuper]),
];

fn find(wanted: impl Fn(Key) -> bool) -> Option<u8> {
    RUNS.iter().find_map(|&(first, keys)| Some(first + keys.iter().position(|&key| wanted(key))? as u8))
}

pub fn usage(key: Key) -> Option<u8> {
    find(|candidate| candidate == key)
}

/// Names are as in `RUNS`, in any letter case, with the digits bare.
pub fn usage_by_name(name: &str) -> Option<u8> {
    find(|key| format!("{key:?}").trim_start_matches("Key").eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usages_are_those_of_the_hid_keyboard_page() {
        let known =
            [("a", 0x04), ("0", 0x27), ("space", 0x2C), ("F12", 0x45), ("Up", 0x52), ("rightalt", 0xE6)];
        for (name, usage) in known {
            assert_eq!(usage_by_name(name), Some(usage));
        }
    }
}
