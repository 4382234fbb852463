//! A touchscreen that follows several fingers.

pub const MAX_FINGERS: usize = 5;

/// A finger on the glass, in the panel's pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Finger {
    /// Stays the same from touching to lifting.
    pub id: u8,
    pub x: u16,
    pub y: u16,
}

pub trait MultiTouch<'a> {
    fn set_client(&self, client: &'a dyn TouchClient);
}

pub trait TouchClient {
    /// Every finger that is down now, at most [`MAX_FINGERS`]. One that is missing has been lifted.
    fn touched(&self, fingers: &[Finger]);
}
