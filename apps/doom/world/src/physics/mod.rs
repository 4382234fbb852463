//! Where things can go and what they can see.

mod collision;
mod motion;
mod path;
mod sight;
mod slide;

pub(crate) use collision::Probe;
pub(crate) use path::{Crossing, Obstacle};
pub(crate) use sight::Obstructions;

use crate::*;

/// The highest step that can be climbed, and the deepest that a monster walks down.
const STEP: Fixed = Fixed::from_int(24);
/// How far a flying monster rises or sinks at a time.
pub(crate) const FLOAT_SPEED: Fixed = Fixed::from_int(4);

/// The gap between two sectors.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    pub top: Fixed,
    pub bottom: Fixed,
    pub lower_floor: Fixed,
    pub floors_differ: bool,
    pub ceilings_differ: bool,
}

impl Opening {
    pub fn is_shut(&self) -> bool {
        self.top - self.bottom <= Fixed::ZERO
    }
}

/// The range of slopes along which a line of sight or fire is still free.
#[derive(Clone, Copy)]
pub(crate) struct Wedge {
    pub eye: Fixed,
    pub top: Fixed,
    pub bottom: Fixed,
}

impl Wedge {
    /// Narrows the wedge to an opening at some distance, and says whether anything is left of it.
    pub fn pass(&mut self, opening: &Opening, distance: Fixed) -> bool {
        if opening.bottom >= opening.top {
            return false;
        }
        if opening.floors_differ {
            self.bottom = self.bottom.max((opening.bottom - self.eye) / distance);
        }
        if opening.ceilings_differ {
            self.top = self.top.min((opening.top - self.eye) / distance);
        }
        self.top > self.bottom
    }
}

impl World {
    #[inline]
    pub(crate) fn opening(&self, one: SectorId, other: SectorId) -> Opening {
        let (one, other) = (&self.sectors[one], &self.sectors[other]);
        Opening {
            top: one.ceiling.min(other.ceiling),
            bottom: one.floor.max(other.floor),
            lower_floor: one.floor.min(other.floor),
            floors_differ: one.floor != other.floor,
            ceilings_differ: one.ceiling != other.ceiling,
        }
    }

    /// The opening of a two-sided line.
    pub(crate) fn opening_of(&self, line: &Line) -> Option<Opening> {
        line.open_back().map(|back| self.opening(line.front, back))
    }

    pub(crate) fn has_sky(&self, sector: SectorId) -> bool {
        self.sectors[sector].ceiling_flat == self.catalog.sky_flat
    }

    #[inline]
    pub(crate) fn listing_of(&self, thing: &Thing) -> Listing {
        let block = self.map.blockmap.index(self.map.blockmap.block_at(thing.at));
        Listing {
            block: block.filter(|_| !thing.is(Flags::INTANGIBLE)),
            sector: Some(thing.sector).filter(|_| !thing.is(Flags::UNSEEN)),
        }
    }

    /// Moves a thing to the head of the lists for a new place.
    pub(crate) fn relocate(&mut self, id: ThingId, at: Point, sector: SectorId) {
        let thing = &mut self.things[id];
        let (before, after) = (*thing, Thing { at, sector, ..*thing });
        (thing.at, thing.sector) = (at, sector);
        if !self.things.is_removed(id) {
            self.things.unlink(id, self.listing_of(&before));
            self.things.link(id, self.listing_of(&after));
        }
    }

    /// Moves a missile or a flame without a look at the map, so that it stays in its old sector.
    pub(crate) fn nudge(&mut self, id: ThingId, at: Point) {
        match self.things[id].is(Flags::INTANGIBLE) {
            true => self.things[id].at = at,
            false => self.relocate(id, at, self.things[id].sector),
        }
    }

    /// Visits the things in some blocks for as long as `visit` says so, and says whether it always
    /// did. Visits may move and remove things: the walk follows the lists as they are after each.
    #[inline]
    pub(crate) fn all_things_in(
        &mut self,
        blocks: impl Iterator<Item = Block>,
        mut visit: impl FnMut(&mut Self, ThingId) -> bool,
    ) -> bool {
        for block in blocks {
            let mut next =
                self.map.blockmap.index(block).and_then(|block| self.things.in_block(block).next());
            let mut visits_left = 4 * self.things.slot_count();
            while let Some(id) = next.filter(|_| visits_left > 0) {
                if !visit(self, id) {
                    return false;
                }
                (next, visits_left) = (self.things.next_in_block(id), visits_left - 1);
            }
        }
        true
    }
}
