//! The looks of the walls: as the map has them, but for the few that have changed.

use alloc::vec::Vec;
use core::ops::Index;

use crate::{Frozen, IdSet, OutOfMemory, Side, SideId, table::push};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sides {
    first: Frozen<SideId, Side>,
    has_changed: IdSet<SideId>,
    /// In order.
    changed: Vec<(SideId, Side)>,
}

impl Sides {
    pub(crate) fn new(first: Frozen<SideId, Side>) -> Result<Self, OutOfMemory> {
        Ok(Self { has_changed: IdSet::new(first.len())?, changed: Vec::new(), first })
    }

    /// As the level started.
    pub fn first(&self) -> &Frozen<SideId, Side> {
        &self.first
    }

    /// Those that may be otherwise now.
    pub fn changed(&self) -> &[(SideId, Side)] {
        &self.changed
    }

    pub fn change(&mut self, id: SideId) -> Result<&mut Side, OutOfMemory> {
        let place = self.place_of(id);
        if !self.has_changed.contains(id) {
            push(&mut self.changed, (id, self.first[id]))?;
            self.changed[place..].rotate_right(1);
            self.has_changed.insert(id);
        }
        Ok(&mut self.changed[place].1)
    }

    #[cold]
    fn place_of(&self, id: SideId) -> usize {
        self.changed.partition_point(|entry| entry.0 < id)
    }
}

impl Index<SideId> for Sides {
    type Output = Side;

    #[inline]
    fn index(&self, id: SideId) -> &Side {
        if self.has_changed.contains(id) { &self.changed[self.place_of(id)].1 } else { &self.first[id] }
    }
}
