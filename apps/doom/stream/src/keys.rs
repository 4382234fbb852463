//! Keys, in the console's encoding.

const PRESS: u8 = 0xFE;
const RELEASE: u8 = 0xFF;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    /// From the keyboard page of the USB HID usage tables.
    pub usage: u8,
    pub down: bool,
}

impl Key {
    pub fn encode(self) -> [u8; 2] {
        [if self.down { PRESS } else { RELEASE }, self.usage]
    }
}

#[derive(Default)]
pub struct KeyReader {
    previous: u8,
}

impl KeyReader {
    /// The key that this byte completes.
    pub fn take(&mut self, usage: u8) -> Option<Key> {
        let prefix = core::mem::replace(&mut self.previous, usage);
        (prefix >= PRESS && usage < PRESS).then_some(Key { usage, down: prefix == PRESS })
    }
}
