//! Keys, for the app in front.

use crate::Result;
use crate::event::Signal;
use crate::syscall::Driver;

const KEYS: Driver = Driver(0xA0004);
const NEXT: usize = 1;

static WAITING: Signal = Signal::new(KEYS, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyEvent {
    /// From the keyboard page of the USB HID usage tables.
    pub usage: u8,
    pub pressed: bool,
}

/// While it is open, a key ends a `wait`.
pub struct Keyboard(());

impl Keyboard {
    pub fn open() -> Result<Self> {
        WAITING.listen().map(Self)
    }

    /// The oldest event not yet taken. Every press gets its release. Never sleeps.
    pub fn next_event(&self) -> Option<KeyEvent> {
        let [usage, pressed, _] = KEYS.command(NEXT, 0, 0).ok()?;
        Some(KeyEvent { usage: usage as u8, pressed: pressed != 0 })
    }
}
