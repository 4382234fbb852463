//! The store of things, laid out so that a tic touches only those that do something.

use alloc::vec::Vec;
use core::{
    iter,
    num::NonZeroU16,
    ops::{Index, IndexMut},
};

use crate::{
    Angle, Fixed, Flags, Flaw, Id, Kind, OutOfMemory, PlayerId, Point, SectorId, SpotId, StateId, Table,
    table::{filled, push, reserved},
};

/// The most things that a level can hold at once.
pub const MAX_THINGS: usize = (1 << 15) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ThingId(NonZeroU16);

impl ThingId {
    /// A removed thing at the map's origin. It stands in where a thing is needed and there is none.
    pub const NOBODY: Self = Self(NonZeroU16::MIN);
}

impl Id for ThingId {
    #[inline]
    fn from_index(index: usize) -> Self {
        Self(NonZeroU16::MIN.saturating_add(index as u16))
    }

    #[inline]
    fn index(self) -> usize {
        usize::from(self.0.get()) - 1
    }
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
    pub(crate) next_in_block: Option<ThingId>,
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
        next_in_block: None,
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits {
    pub health: i32,
    /// What a homing missile or an arch-vile's flame follows.
    pub quarry: Option<ThingId>,
    /// Where it comes back, in games where things do.
    pub home: Option<SpotId>,
}

/// A thing's state and the tics left in it. These four bytes are all that a tic reads of a thing
/// that is at rest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    state_and_status: u16,
    pub tics: i16,
}

impl Clock {
    /// It may be in motion. Any mutable access sets this, and the thing's own turn clears it.
    const STIRRED: u16 = 1 << 15;
    const REMOVED: u16 = 1 << 14;
    const STATUS: u16 = Self::STIRRED | Self::REMOVED;

    #[inline]
    pub fn state(self) -> StateId {
        StateId(self.state_and_status & !Self::STATUS)
    }

    #[inline]
    pub fn set(&mut self, state: StateId, tics: i16) {
        *self = Self { state_and_status: self.state_and_status & Self::STATUS | state.0, tics };
    }

    #[inline]
    pub fn is_stirred(self) -> bool {
        self.state_and_status & Self::STIRRED != 0
    }

    #[inline]
    pub fn is_removed(self) -> bool {
        self.state_and_status & Self::REMOVED != 0
    }

    #[inline]
    pub fn set_stirred(&mut self, stirred: bool) {
        self.state_and_status =
            self.state_and_status & !Self::STIRRED | if stirred { Self::STIRRED } else { 0 };
    }

    /// Lets a tic pass, if the thing has nothing else to do in it.
    #[inline]
    pub fn idle(&mut self) -> bool {
        let undisturbed = self.state_and_status & Self::STATUS == 0;
        if undisturbed && self.tics > 1 {
            self.tics -= 1;
            return true;
        }
        undisturbed && self.tics == -1
    }
}

#[derive(Clone, Copy, Default)]
struct SectorLink {
    previous: Option<ThingId>,
    next: Option<ThingId>,
}

/// Every thing of a level. A removed one stays readable until nothing refers to it.
#[derive(Default)]
pub struct Things {
    records: Table<ThingId, Thing>,
    pub(crate) traits: Table<ThingId, Traits>,
    pub(crate) clocks: Table<ThingId, Clock>,
    sector_links: Table<ThingId, SectorLink>,
    first_in_sector: Table<SectorId, Option<ThingId>>,
    first_in_block: Vec<Option<ThingId>>,
    /// The slots that can be used again, linked through `next_in_block`.
    first_free: Option<ThingId>,
}

impl Things {
    pub(crate) fn new(capacity: usize, sectors: usize, blocks: usize) -> Result<Self, Flaw> {
        let mut things = Self {
            records: reserved(capacity)?.into(),
            traits: reserved(capacity)?.into(),
            clocks: reserved(capacity)?.into(),
            sector_links: reserved(capacity)?.into(),
            first_in_sector: filled(None, sectors)?.into(),
            first_in_block: filled(None, blocks)?,
            first_free: None,
        };
        let nobody = things.add(Thing::BLANK, Traits::default())?;
        things.mark_removed(nobody);
        Ok(things)
    }

    /// One more than the highest index of any id.
    pub fn slot_count(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub fn state(&self, id: ThingId) -> StateId {
        self.clocks[id].state()
    }

    pub fn tics(&self, id: ThingId) -> i16 {
        self.clocks[id].tics
    }

    #[inline]
    pub fn is_removed(&self, id: ThingId) -> bool {
        self.clocks[id].is_removed()
    }

    pub fn traits(&self, id: ThingId) -> &Traits {
        &self.traits[id]
    }

    pub fn health(&self, id: ThingId) -> i32 {
        self.traits[id].health
    }

    /// The visible things of a sector, the one that moved last first.
    #[inline]
    pub fn in_sector(&self, sector: SectorId) -> impl Iterator<Item = ThingId> {
        iter::successors(self.first_in_sector[sector], |&id| self.sector_links[id].next)
    }

    #[inline]
    pub(crate) fn in_block(&self, block: usize) -> impl Iterator<Item = ThingId> {
        iter::successors(self.first_in_block[block], |&id| self.records[id].next_in_block)
    }

    /// Stores a thing that is in no list yet, in the `NULL` state.
    pub(crate) fn add(&mut self, thing: Thing, traits: Traits) -> Result<ThingId, Flaw> {
        let clock = Clock { state_and_status: Clock::STIRRED, tics: -1 };
        let id = match self.first_free {
            Some(id) => id,
            None if self.slot_count() == MAX_THINGS => return Err(Flaw::TooMany("things", MAX_THINGS)),
            None => self.grow(clock)?,
        };
        self.first_free = self.records[id].next_in_block;
        (self.records[id], self.traits[id], self.clocks[id]) = (thing, traits, clock);
        Ok(id)
    }

    fn grow(&mut self, clock: Clock) -> Result<ThingId, OutOfMemory> {
        push(&mut self.traits.0, Traits::default())?;
        push(&mut self.clocks.0, clock)?;
        push(&mut self.sector_links.0, SectorLink::default())?;
        push(&mut self.records.0, Thing::BLANK)?;
        Ok(ThingId::from_index(self.slot_count() - 1))
    }

    pub(crate) fn mark_removed(&mut self, id: ThingId) {
        self.clocks[id].state_and_status |= Clock::REMOVED;
    }

    pub(crate) fn recycle(&mut self, id: ThingId) {
        self.records[id].next_in_block = self.first_free.replace(id);
    }

    /// Puts a thing at the head of its sector's list and of the list of `block`.
    pub(crate) fn link(&mut self, id: ThingId, block: Option<usize>) {
        self.join_block(id, block);
        self.join_sector(id);
    }

    pub(crate) fn unlink(&mut self, id: ThingId, block: Option<usize>) {
        self.leave_block(id, block);
        self.leave_sector(id);
    }

    pub(crate) fn join_block(&mut self, id: ThingId, block: Option<usize>) {
        let thing = &mut self.records[id];
        if !thing.is(Flags::INTANGIBLE) {
            thing.next_in_block = block.and_then(|block| self.first_in_block[block].replace(id));
        }
    }

    /// The thing keeps its own link, so that a walk which has reached it can go on.
    pub(crate) fn leave_block(&mut self, id: ThingId, block: Option<usize>) {
        let Thing { flags, next_in_block, .. } = self.records[id];
        let Some(block) = block.filter(|_| !flags.contains(Flags::INTANGIBLE)) else { return };
        let before = self.in_block(block).take_while(|&each| each != id).last();
        match before {
            Some(before) => self.records[before].next_in_block = next_in_block,
            None => self.first_in_block[block] = next_in_block,
        }
    }

    pub(crate) fn join_sector(&mut self, id: ThingId) {
        let thing = &self.records[id];
        if !thing.is(Flags::UNSEEN) {
            let next = self.first_in_sector[thing.sector].replace(id);
            self.sector_links[id] = SectorLink { previous: None, next };
            if let Some(next) = next {
                self.sector_links[next].previous = Some(id);
            }
        }
    }

    pub(crate) fn leave_sector(&mut self, id: ThingId) {
        let (thing, SectorLink { previous, next }) = (&self.records[id], self.sector_links[id]);
        if !thing.is(Flags::UNSEEN) {
            match previous {
                Some(previous) => self.sector_links[previous].next = next,
                None => self.first_in_sector[thing.sector] = next,
            }
            if let Some(next) = next {
                self.sector_links[next].previous = previous;
            }
        }
    }
}

impl Index<ThingId> for Things {
    type Output = Thing;

    #[inline]
    fn index(&self, id: ThingId) -> &Thing {
        &self.records[id]
    }
}

impl IndexMut<ThingId> for Things {
    #[inline]
    fn index_mut(&mut self, id: ThingId) -> &mut Thing {
        self.clocks[id].state_and_status |= Clock::STIRRED;
        &mut self.records[id]
    }
}

const _: () = assert!(size_of::<Thing>() == 64 && size_of::<Clock>() == 4);
