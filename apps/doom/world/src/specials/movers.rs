//! Floors and ceilings in motion, and what they do to things in their way.

use super::*;
use crate::agenda::{Actor, Agenda};

const CRUSH_DAMAGE: i32 = 10;

crate::enumeration!(Motion: Up Down Waiting);

crate::enumeration! {
    /// What a mover moves, and what it does when it gets there.
    Machine:
    DoorOpenAndClose DoorOpen DoorClose DoorOpenLater DoorCloseAndReopen
    Floor FloorAndChange
    Lift RisingLift PerpetualLift
    Ceiling BlockedCeiling Crusher FastCrusher SilentCrusher
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mover {
    pub machine: Machine,
    pub sector: SectorId,
    pub motion: Motion,
    pub speed: Fixed,
    /// The ends of its travel. A door's lower end is its floor, wherever that is.
    pub low: Fixed,
    pub high: Fixed,
    pub crushes: bool,
    /// Stopped by a line, until another starts it again.
    pub halted: bool,
    /// How long it waits at an end, and how much of that is left.
    pub wait: i32,
    pub countdown: i32,
    /// What the floor turns into on arrival.
    pub flat: FlatId,
    pub special: i16,
}

impl Mover {
    pub fn new(machine: Machine, sector: SectorId, motion: Motion, speed: Fixed, target: Fixed) -> Self {
        let (low, high, flat) = (target, target, FlatId(0));
        let (crushes, halted, wait, countdown, special) = (false, false, 0, 0, 0);
        Self { machine, sector, motion, speed, low, high, crushes, halted, wait, countdown, flat, special }
    }

    pub(super) fn wait_is_over(&mut self) -> bool {
        self.countdown = self.countdown.wrapping_sub(1);
        self.countdown == 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Plane {
    Floor,
    Ceiling,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Moved,
    Blocked,
    Arrived,
}

impl World {
    pub(crate) fn add_mover(&mut self, mover: Mover) -> Option<MoverId> {
        let movers = &mut self.machinery.movers;
        let id = MoverId::from_index(movers.iter().position(Option::is_none).unwrap_or(movers.len()));
        self.agenda.note(match id.index() {
            Agenda::MAX_SPECIALS => Err(Flaw::TooMany("moving sectors", Agenda::MAX_SPECIALS)),
            index if index == movers.len() => push(&mut movers.0, None).map_err(Flaw::from),
            _ => Ok(()),
        })?;
        movers[id] = Some(mover);
        self.machinery.mover_of[mover.sector] = Some(id);
        self.agenda.enrol(Actor::Mover(id));
        Some(id)
    }

    /// A mover's turn. Says whether it will have another.
    pub(crate) fn run_mover(&mut self, id: MoverId) -> bool {
        let Some(before) = self.machinery.movers[id] else { return false };
        let mut mover = before;
        let goes_on = match mover.machine {
            _ if mover.halted => true,
            machine if machine.is_door() => self.run_door(&mut mover),
            machine if machine.is_lift() => self.run_lift(&mut mover),
            machine if machine.is_ceiling() => self.run_ceiling(&mut mover),
            _ => self.run_floor(&mover),
        };
        if !goes_on {
            (self.machinery.movers[id], self.machinery.mover_of[mover.sector]) = (None, None);
        } else if mover != before {
            self.machinery.movers[id] = Some(mover);
        }
        goes_on
    }

    /// Stops or restarts the movers of one sort in the tagged sectors.
    pub(super) fn halt(&mut self, tag: u16, is_meant: fn(Machine) -> bool, halted: bool) {
        for mover in self.machinery.movers.iter_mut().flatten() {
            if is_meant(mover.machine) && self.map.tags[mover.sector] == tag {
                mover.halted = halted;
            }
        }
    }

    /// The grinding of stone on stone.
    pub(super) fn rumble(&mut self, sector: SectorId) {
        if self.progress.time.is_multiple_of(8) {
            self.play(sector, Effect::Stnmov);
        }
    }

    /// Moves a plane one step. It arrives only on the step that would take it past its end.
    pub(super) fn move_plane(&mut self, mover: &Mover, plane: Plane) -> Outcome {
        let (sector, rising) = (mover.sector, mover.motion == Motion::Up);
        let closing = rising == (plane == Plane::Floor);
        let crushes = mover.crushes && closing;
        let old = *self.height_of(sector, plane);
        let (end, step) =
            if rising { (mover.high, old + mover.speed) } else { (mover.low, old - mover.speed) };
        let arrives = if rising { step > end } else { step < end };

        let jammed = self.set_height(sector, plane, if arrives { end } else { step }, crushes);
        let blocked = jammed && (arrives || closing || plane == Plane::Floor);
        if blocked && (arrives || !crushes) {
            self.set_height(sector, plane, old, crushes);
        }
        match (arrives, blocked) {
            (true, _) => Outcome::Arrived,
            (false, true) => Outcome::Blocked,
            (false, false) => Outcome::Moved,
        }
    }

    fn height_of(&mut self, sector: SectorId, plane: Plane) -> &mut Fixed {
        let sector = &mut self.sectors[sector];
        if plane == Plane::Floor { &mut sector.floor } else { &mut sector.ceiling }
    }

    /// Says whether something alive is left without room.
    fn set_height(&mut self, sector: SectorId, plane: Plane, height: Fixed, crushes: bool) -> bool {
        *self.height_of(sector, plane) = height;
        self.noise.latest = None;
        let mut jammed = false;
        self.all_things_in(self.map.shapes[sector].blocks.by_columns(), |world, id| {
            let Some(was_prop) = world.agenda.note(world.things.embody(id)) else { return false };
            jammed |= !world.refit(id) && world.squeeze(id, crushes);
            if was_prop {
                world.things.settle(id);
            }
            true
        });
        jammed
    }

    /// Deals with a thing that has no room. Says whether it is in the way.
    fn squeeze(&mut self, id: ThingId, crushes: bool) -> bool {
        if self.things.health(id) <= 0 {
            self.set_state(id, StateId::GIBS);
            let corpse = &mut self.things[id];
            corpse.flags.remove(Flags::SOLID);
            (corpse.height, corpse.radius) = (Fixed::ZERO, Fixed::ZERO);
            return false;
        }
        if self.things[id].is(Flags::DROPPED) {
            self.remove(id);
            return false;
        }
        let in_the_way = self.things[id].is(Flags::SHOOTABLE);
        if in_the_way && crushes && self.progress.time.is_multiple_of(4) {
            self.damage(id, None, None, CRUSH_DAMAGE);
            let Thing { at, z, height, .. } = self.things[id];
            let blood = self.spawn(Kind::Blood, at, z + height / 2);
            self.things[blood].velocity = Point::new(self.random.scatter(12), self.random.scatter(12));
        }
        in_the_way
    }
}
