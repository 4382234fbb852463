//! Anything with keys.

pub trait Keyboard<'a> {
    fn set_client(&self, client: &'a dyn KeyClient);
}

pub trait KeyClient {
    /// `usage` is from the keyboard page of the USB HID usage tables.
    fn key(&self, usage: u8, pressed: bool);
}
