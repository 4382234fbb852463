//! What there is to know of a thing.

use core::num::NonZeroU16;

use crate::{Angle, Fixed, Flags, Kind, PlayerId, Point, SectorId, SpotId, table::optional_ids};

optional_ids!(ThingId);

impl ThingId {
    /// A removed thing at the map's origin. It stands in where a thing is needed and there is none.
    pub const NOBODY: Self = Self(NonZeroU16::MIN);
}

crate::enumeration! {
    /// Where a monster is walking.
    Heading: East NorthEast North NorthWest West SouthWest South SouthEast
}

/// All that moving, chasing and drawing read, in one cache line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub struct Thing {
    pub at: Point,
    /// The height of its feet.
    pub z: Fixed,
    pub angle: Angle,
    pub velocity: Point,
    pub climb: Fixed,
    /// The highest floor and the lowest ceiling that it overlaps.
    pub floor: Fixed,
    pub ceiling: Fixed,
    pub radius: Fixed,
    pub height: Fixed,
    pub flags: Flags,
    pub sector: SectorId,
    pub kind: Kind,
    pub player: Option<PlayerId>,
    /// Whom a monster is after, or who fired a missile.
    pub target: Option<ThingId>,
    pub heading: Option<Heading>,
    /// Steps until it picks a new heading. A corpse counts its tics here.
    pub steps: i16,
    pub reaction_time: i16,
    /// Steps for which it keeps its target, whoever hurts it.
    pub grudge: u8,
    /// The player it looks for next.
    pub watching: PlayerId,
}

impl Thing {
    pub const BLANK: Self = Self {
        at: Point::ORIGIN,
        z: Fixed::ZERO,
        angle: Angle::ZERO,
        velocity: Point::ORIGIN,
        climb: Fixed::ZERO,
        floor: Fixed::ZERO,
        ceiling: Fixed::ZERO,
        radius: Fixed::ZERO,
        height: Fixed::ZERO,
        flags: Flags::empty(),
        sector: SectorId(0),
        kind: Kind::Player,
        player: None,
        target: None,
        heading: Some(Heading::East),
        steps: 0,
        reaction_time: 0,
        grudge: 0,
        watching: PlayerId::Green,
    };

    #[inline]
    pub fn top(&self) -> Fixed {
        self.z + self.height
    }

    /// Whether it has any of these flags.
    #[inline]
    pub fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    pub(crate) fn stop(&mut self) {
        (self.velocity, self.climb) = (Point::ORIGIN, Fixed::ZERO);
    }
}

/// What is seldom read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits {
    pub health: i32,
    /// What a homing missile or an arch-vile's flame follows.
    pub quarry: Option<ThingId>,
    /// Where it comes back, in games where things do.
    pub home: Option<SpotId>,
}

impl Traits {
    pub const BLANK: Self = Self { health: 0, quarry: None, home: None };
}

const _: () = assert!(size_of::<Thing>() == 64 && size_of::<Traits>() == 8);
