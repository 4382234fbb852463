//! The store of things, laid out so that a tic touches only those that do something.
//!
//! Most things are props, which take 12 bytes. The others also have a body of 72. Indexing reaches
//! bodies only, so whatever walks over all things in a place reads them with [`Things::get`].

mod bodies;
mod clock;
mod prop;
mod thing;

use alloc::vec::Vec;
use core::{
    iter,
    mem::take,
    ops::{Index, IndexMut},
};

use bodies::Bodies;
pub(crate) use clock::Clock;
pub(crate) use prop::Prop;
use prop::Record;
pub use thing::{Heading, Thing, ThingId, Traits};

use crate::{
    Flaw, Frozen, Id, Kind, Map, OutOfMemory, SectorId, SpotId, StateId, Table,
    table::{filled, push, reserved},
};

/// The most things that a level can hold at once.
pub const MAX_THINGS: usize = (1 << 15) - 1;

#[derive(Clone, Copy, Default)]
#[repr(align(8))]
struct Links {
    record: Record,
    next_in_block: Option<ThingId>,
    previous_in_sector: Option<ThingId>,
    next_in_sector: Option<ThingId>,
}

/// The lists in which a thing belongs.
#[derive(Clone, Copy)]
pub(crate) struct Listing {
    pub block: Option<usize>,
    pub sector: Option<SectorId>,
}

/// Every thing of a level. A removed one stays readable until nothing refers to it.
#[derive(Default)]
pub struct Things {
    links: Table<ThingId, Links>,
    pub(crate) clocks: Table<ThingId, Clock>,
    bodies: Bodies,
    props: Frozen<SpotId, Prop>,
    first_in_sector: Table<SectorId, Option<ThingId>>,
    first_in_block: Vec<Option<ThingId>>,
    /// The slots that can be used again, linked through `next_in_block`.
    first_free: Option<ThingId>,
}

impl Things {
    /// Frees the memory of all things.
    pub(crate) fn leave(&mut self) {
        self.bodies.clear();
        *self = Self { bodies: take(&mut self.bodies), ..Self::default() };
    }

    pub(crate) fn enter(
        &mut self,
        map: &Map,
        props: Frozen<SpotId, Prop>,
        capacity: usize,
    ) -> Result<(), Flaw> {
        (self.links, self.clocks, self.props) =
            (reserved(capacity)?.into(), reserved(capacity)?.into(), props);
        self.first_in_sector = filled(None, map.sectors.len())?.into();
        self.first_in_block = filled(None, map.blockmap.block_count())?;
        self.clear()
    }

    /// Leaves no thing but `NOBODY`.
    pub(crate) fn clear(&mut self) -> Result<(), Flaw> {
        self.links.0.clear();
        self.clocks.0.clear();
        self.bodies.clear();
        self.first_in_sector.fill(None);
        self.first_in_block.fill(None);
        self.first_free = None;
        self.add(&Thing::BLANK, Traits::BLANK).map(|nobody| self.mark_removed(nobody))
    }

    /// One more than the highest index of any id.
    pub fn slot_count(&self) -> usize {
        self.links.len()
    }

    /// Any thing, prop or not.
    #[inline(never)]
    pub fn get(&self, id: ThingId) -> Thing {
        self.facts(id).0
    }

    /// Like [`get`](Self::get), for a hot loop: it works out only the fields that are used.
    #[inline(always)]
    pub fn glance(&self, id: ThingId) -> Thing {
        self.facts(id).0
    }

    #[inline]
    pub fn kind(&self, id: ThingId) -> Kind {
        self.body(id).map_or_else(|| self.get(id).kind, |thing| thing.kind)
    }

    #[inline(never)]
    pub fn traits(&self, id: ThingId) -> Traits {
        self.facts(id).1
    }

    #[inline(always)]
    fn facts(&self, id: ThingId) -> (Thing, Traits) {
        let record = self.links[id].record;
        if !self.bodies.holds(record.body()) {
            return record.prop(&self.props);
        }
        let (thing, traits) = self.bodies.get(record.body());
        (*thing, *traits)
    }

    /// `None` for a prop.
    #[inline]
    pub fn body(&self, id: ThingId) -> Option<&Thing> {
        self.bodies.holds(self.links[id].record.body()).then(|| &self[id])
    }

    /// Its target and its quarry.
    #[inline]
    pub(crate) fn references(&self, id: ThingId) -> [Option<ThingId>; 2] {
        let body = Some(self.links[id].record.body()).filter(|&body| self.bodies.holds(body));
        body.map(|body| self.bodies.get(body))
            .map_or([None; 2], |(thing, traits)| [thing.target, traits.quarry])
    }

    /// Not for a prop.
    pub(crate) fn traits_mut(&mut self, id: ThingId) -> &mut Traits {
        self.bodies.get_mut(self.links[id].record.body()).1
    }

    /// Gives a prop a body, so that it can change. Says whether it was one.
    #[inline]
    pub fn embody(&mut self, id: ThingId) -> Result<bool, OutOfMemory> {
        if self.body(id).is_some() { Ok(false) } else { self.embody_prop(id).map(|()| true) }
    }

    #[inline(never)]
    fn embody_prop(&mut self, id: ThingId) -> Result<(), OutOfMemory> {
        let (thing, traits) = self.links[id].record.prop(&self.props);
        self.bodies.add(&thing, traits).map(|body| self.links[id].record = Record::of_body(body))
    }

    /// Frees a thing's body if it can be a prop. Nothing may refer to it.
    pub(crate) fn settle(&mut self, id: ThingId) {
        let body = self.links[id].record.body();
        let (thing, &traits) = self.bodies.get(body);
        if let Some(record) = Record::of_prop(&self.props, thing, traits) {
            self.links[id].record = record;
            self.bodies.remove(body);
            self.clocks[id].set_stirred(false);
        }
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

    pub fn health(&self, id: ThingId) -> i32 {
        self.traits(id).health
    }

    /// The visible things of a sector, the one that moved last first.
    #[inline]
    pub fn in_sector(&self, sector: SectorId) -> impl Iterator<Item = ThingId> {
        iter::successors(self.first_in_sector[sector], |&id| self.links[id].next_in_sector)
    }

    #[inline]
    pub(crate) fn in_block(&self, block: usize) -> impl Iterator<Item = ThingId> {
        iter::successors(self.first_in_block[block], |&id| self.next_in_block(id))
    }

    #[inline]
    pub(crate) fn next_in_block(&self, id: ThingId) -> Option<ThingId> {
        self.links[id].next_in_block
    }

    /// Stores a thing that is in no list yet, in the `NULL` state.
    pub(crate) fn add(&mut self, thing: &Thing, traits: Traits) -> Result<ThingId, Flaw> {
        let id = match self.first_free {
            Some(id) => id,
            None if self.slot_count() == MAX_THINGS => return Err(Flaw::TooMany("things", MAX_THINGS)),
            None => self.grow()?,
        };
        let record = Record::of_body(self.bodies.add(thing, traits)?);
        self.first_free = self.links[id].next_in_block;
        (self.links[id], self.clocks[id]) = (Links { record, ..Links::default() }, Clock::NEW);
        Ok(id)
    }

    fn grow(&mut self) -> Result<ThingId, OutOfMemory> {
        push(&mut self.clocks.0, Clock::NEW)?;
        push(&mut self.links.0, Links::default())?;
        Ok(ThingId::from_index(self.slot_count() - 1))
    }

    pub(crate) fn mark_removed(&mut self, id: ThingId) {
        self.clocks[id].mark_removed();
    }

    /// Until it is used again, the slot reads like `NOBODY`.
    pub(crate) fn recycle(&mut self, id: ThingId) {
        if self.body(id).is_some() {
            self.bodies.remove(self.links[id].record.body());
        }
        self.links[id] = Links { next_in_block: self.first_free.replace(id), ..Links::default() };
    }

    /// Puts a thing at the head of its lists.
    pub(crate) fn link(&mut self, id: ThingId, Listing { block, sector }: Listing) {
        self.links[id].next_in_block = block.and_then(|block| self.first_in_block[block].replace(id));
        sector.inspect(|&sector| self.join_sector(id, sector));
    }

    /// The thing keeps its own link, so that a walk which has reached it can go on.
    pub(crate) fn unlink(&mut self, id: ThingId, Listing { block, sector }: Listing) {
        block.inspect(|&block| self.leave_block(id, block));
        sector.inspect(|&sector| self.leave_sector(id, sector));
    }

    pub(crate) fn raise_in_block(&mut self, id: ThingId, block: usize) {
        self.leave_block(id, block);
        self.links[id].next_in_block = self.first_in_block[block].replace(id);
    }

    pub(crate) fn raise_in_sector(&mut self, id: ThingId, sector: SectorId) {
        self.leave_sector(id, sector);
        self.join_sector(id, sector);
    }

    #[inline]
    fn leave_block(&mut self, id: ThingId, block: usize) {
        let (before, next) =
            (self.in_block(block).take_while(|&each| each != id).last(), self.next_in_block(id));
        match before {
            Some(before) => self.links[before].next_in_block = next,
            None => self.first_in_block[block] = next,
        }
    }

    #[inline]
    fn join_sector(&mut self, id: ThingId, sector: SectorId) {
        let (next, links) = (self.first_in_sector[sector].replace(id), &mut self.links[id]);
        (links.previous_in_sector, links.next_in_sector) = (None, next);
        if let Some(next) = next {
            self.links[next].previous_in_sector = Some(id);
        }
    }

    #[inline]
    fn leave_sector(&mut self, id: ThingId, sector: SectorId) {
        let Links { previous_in_sector: previous, next_in_sector: next, .. } = self.links[id];
        match previous {
            Some(previous) => self.links[previous].next_in_sector = next,
            None => self.first_in_sector[sector] = next,
        }
        if let Some(next) = next {
            self.links[next].previous_in_sector = previous;
        }
    }
}

impl Index<ThingId> for Things {
    type Output = Thing;

    #[inline]
    fn index(&self, id: ThingId) -> &Thing {
        self.bodies.get(self.links[id].record.body()).0
    }
}

impl IndexMut<ThingId> for Things {
    #[inline]
    fn index_mut(&mut self, id: ThingId) -> &mut Thing {
        self.clocks[id].set_stirred(true);
        self.bodies.get_mut(self.links[id].record.body()).0
    }
}
