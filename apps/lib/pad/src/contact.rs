use embedded_graphics::prelude::*;

pub const MAX_FINGERS: usize = 5;

/// The length of a stick's deflection at its edge.
pub const STICK_RANGE: i32 = 256;

/// A finger on the glass, in the panel's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finger {
    /// Stays the same from touching to lifting.
    pub id: u8,
    pub at: Point,
}

/// What a finger is doing. The numbers are places in the layout.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grip {
    /// Presses whichever button it is over.
    Sliding(Option<usize>),
    /// Keeps its control wherever it goes.
    Holding(usize),
    /// It was down when its control went away, and does nothing more.
    Spent,
}

/// A finger as the pad remembers it, through the reports that leave it out.
pub(crate) struct Contact {
    pub id: u8,
    pub at: Point,
    /// Where the centre of its stick is.
    pub anchor: Point,
    pub grip: Grip,
    pub missing_since_ms: Option<u32>,
}

impl Contact {
    /// Ids are reused at once, so a finger that comes back this far away is another one.
    const LONGEST_HOP: i32 = 120;

    pub fn control(&self) -> Option<usize> {
        match self.grip {
            Grip::Sliding(control) => control,
            Grip::Holding(control) => Some(control),
            Grip::Spent => None,
        }
    }

    pub fn continues_as(&self, finger: &Finger) -> bool {
        self.id == finger.id
            && (self.missing_since_ms.is_none() || length(finger.at - self.at) <= Self::LONGEST_HOP)
    }

    /// Draws the anchor after the finger, so that turning back takes no longer than the stick is wide.
    pub fn tow_anchor(&mut self, radius: i32) {
        let offset = self.at - self.anchor;
        let distance = length(offset);
        if distance > radius {
            self.anchor = self.at - offset * radius / distance;
        }
    }
}

pub(crate) fn length(vector: Point) -> i32 {
    (i64::from(vector.x).pow(2) + i64::from(vector.y).pow(2)).isqrt() as i32
}
