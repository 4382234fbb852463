//! The objects on the live board. They are made when first needed and moved from then on.

use std::collections::{BTreeMap, HashMap};

use super::layout::{Object, Shape};

pub type Slot = usize;

/// Far right of the page, in micrometres. Each slot has a place of its own, since touching copper costs time.
const PARKING: i32 = 700_000;
const BAY: i32 = 14_000;
const BAYS_IN_A_ROW: usize = 90;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub slot: Slot,
    pub object: Object,
    pub is_new: bool,
    pub is_parked: bool,
}

#[derive(Default)]
pub struct Pool {
    /// The latest change to each slot.
    slots: Vec<Change>,
}

pub fn parked(slot: Slot, shape: Shape) -> Change {
    let bay = |index: usize| BAY * (index % BAYS_IN_A_ROW) as i32;
    let at = [PARKING + bay(slot), bay(slot / BAYS_IN_A_ROW)];
    let object = Object { shape, at, end: [at[0] + 100, at[1]], width: 100 };
    Change { slot, object, is_new: false, is_parked: true }
}

impl Pool {
    /// The fewest changes that leave just these objects on show.
    pub fn arrange(&mut self, objects: &[Object]) -> Vec<Change> {
        let mut missing = HashMap::<Object, usize>::new();
        objects.iter().for_each(|&object| *missing.entry(object).or_default() += 1);
        let mut claim = |object: &Object| {
            missing.get_mut(object).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
        };
        let mut spare = BTreeMap::<Shape, Vec<Change>>::new();
        for &old in self.slots.iter().filter(|old| !claim(&old.object)) {
            spare.entry(old.object.shape).or_default().push(old);
        }
        // Those on show have to move anyway, so they are taken first.
        spare.values_mut().for_each(|slots| slots.sort_by_key(|old| !old.is_parked));

        let mut changes = Vec::new();
        for &object in objects.iter().filter(|object| claim(object)) {
            let slot = spare.get_mut(&object.shape).and_then(Vec::pop).map(|old| old.slot);
            let change = Change {
                slot: slot.unwrap_or(self.slots.len()),
                object,
                is_new: slot.is_none(),
                is_parked: false,
            };
            self.slots.extend(change.is_new.then_some(change));
            changes.push(change);
        }
        let unwanted = spare.into_values().flatten().filter(|old| !old.is_parked);
        changes.extend(unwanted.map(|old| parked(old.slot, old.object.shape)));
        changes.iter().for_each(|&change| self.slots[change.slot] = change);
        changes
    }
}
