//! Keys, by their USB HID usages.

use alloc::vec::Vec;

use super::Control::{self, *};

const fn letter(character: u8) -> u8 {
    4 + character - b'a'
}

/// These work in the menus whatever else they are bound to.
#[rustfmt::skip]
const MENU_KEYS: [(u8, Control); 10] = [
    (0x52, Up), (0x51, Down), (0x50, Left), (0x4f, Right), (0x28, Enter), (0x58, Enter), (0x29, Menu), (0x2a, Back),
    (letter(b'y'), Yes), (letter(b'n'), No),
];

#[rustfmt::skip]
const PLAY_KEYS: &[(u8, Control)] = &[
    (letter(b'w'), Up), (letter(b's'), Down), (letter(b'a'), StrafeLeft), (letter(b'd'), StrafeRight),
    (letter(b'e'), Use), (0x2c, Use), (0x36, StrafeLeft), (0x37, StrafeRight),
    // Control, shift and alt on the left, then on the right.
    (0xe0, Fire), (0xe1, Run), (0xe2, Strafe), (0xe4, Fire), (0xe5, Run), (0xe6, Strafe),
    (0x1e, Weapon1), (0x1f, Weapon2), (0x20, Weapon3), (0x21, Weapon4), (0x22, Weapon5), (0x23, Weapon6),
    (0x24, Weapon7), (0x25, Weapon8), (0x2f, PreviousWeapon), (0x30, NextWeapon), (0x48, Pause),
    (0x2b, Map), (0x2e, ZoomIn), (0x2d, ZoomOut), (0x27, Overview),
    (letter(b'f'), Follow), (letter(b'g'), Grid), (letter(b'm'), Mark), (letter(b'c'), ClearMarks),
    // F1 to F12.
    (0x3a, Help), (0x3b, Save), (0x3c, Load), (0x3d, Volume), (0x3f, QuickSave), (0x40, EndGame),
    (0x41, Messages), (0x42, QuickLoad), (0x43, Quit), (0x44, Gamma), (0x45, Spy),
];

/// The player's own bindings, which come before the usual ones.
#[derive(Default)]
pub struct Keyboard(pub Vec<(u8, Control)>);

impl Keyboard {
    pub fn control(&self, usage: u8, in_menu: bool) -> Option<Control> {
        let first = if in_menu { &MENU_KEYS[..] } else { &[] };
        let mut bindings = first.iter().chain(&self.0).chain(PLAY_KEYS).chain(&MENU_KEYS);
        bindings.find(|binding| binding.0 == usage).map(|binding| binding.1)
    }
}

pub fn character(usage: u8) -> Option<u8> {
    b"abcdefghijklmnopqrstuvwxyz1234567890".get(usize::from(usage.checked_sub(letter(b'a'))?)).copied()
}
