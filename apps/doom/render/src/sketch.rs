//! The view as lines and boxes, with hidden parts removed.

use alloc::vec::Vec;

use doom_world::{Flags, Kind, KindInfo, StateId};

/// A point on the 320x200 screen, at the top left corner of that pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    pub x: u16,
    pub y: u8,
    /// Along the line of sight, in map units.
    pub depth: u16,
}

/// A straight stretch of the boundary between two surfaces. Its depth is the nearer one's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stroke {
    pub from: Mark,
    pub to: Mark,
}

doom_world::enumeration! {
    /// What a thing is to the player.
    Class: Pickup Decoration Monster Projectile
}

impl Class {
    /// A corpse keeps its class. Puffs, blood and fog count as projectiles: they fly and pass.
    pub fn of(kind: &KindInfo) -> Self {
        if kind.flags.contains(Flags::ITEM) {
            Self::Pickup
        } else if kind.flags.contains(Flags::SHOOTABLE) && kind.pain != StateId::NULL {
            Self::Monster
        } else if kind.flags.contains(Flags::MISSILE) || kind.editor_number < 0 {
            Self::Projectile
        } else {
            Self::Decoration
        }
    }
}

/// A thing of which some part shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Figure {
    pub kind: Kind,
    pub class: Class,
    /// The box around that part. Both corners have the thing's depth.
    pub top_left: Mark,
    pub bottom_right: Mark,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sketch {
    pub strokes: Vec<Stroke>,
    /// From back to front.
    pub figures: Vec<Figure>,
}
