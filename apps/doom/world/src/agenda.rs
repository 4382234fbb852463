//! Who acts when. Things, lights and moving sectors take turns in the order they were made.

use alloc::vec::Vec;
use core::mem;

use crate::{specials::*, table::push, things::Clock, *};

/// How deep actions may nest. The original's own go less than half as deep.
const MAX_NESTING: u8 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Actor {
    Thing(ThingId),
    Light(LightId),
    Mover(MoverId),
}

/// An [`Actor`] in 16 bits.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Turn(u16);

impl Turn {
    const LIGHT: u16 = 0x8000;
    const MOVER: u16 = 0xc000;
    const OVER: Self = Self(u16::MAX);

    fn of(actor: Actor) -> Self {
        Self(match actor {
            Actor::Thing(id) => id.index() as u16,
            Actor::Light(id) => Self::LIGHT + id.0,
            Actor::Mover(id) => Self::MOVER + id.index() as u16,
        })
    }

    #[inline]
    fn actor(self) -> Actor {
        match self.0 {
            ..Self::LIGHT => Actor::Thing(ThingId::from_index(self.0.into())),
            Self::LIGHT..Self::MOVER => Actor::Light(LightId(self.0 - Self::LIGHT)),
            Self::MOVER.. => Actor::Mover(MoverId::from_index((self.0 - Self::MOVER).into())),
        }
    }
}

#[derive(Default)]
pub(crate) struct Agenda {
    turns: Vec<Turn>,
    /// Removed things whose slots cannot be used again yet.
    graveyard: Vec<ThingId>,
    survivors: usize,
    /// State changes left in this tic. With `nesting`, it stops a patch's endless loops.
    fuel: u32,
    nesting: u8,
    fault: Option<Flaw>,
}

impl Agenda {
    /// The most lights, and the most moving sectors.
    pub const MAX_SPECIALS: usize = (1 << 14) - 1;

    pub fn with_room_for(turns: usize) -> Result<Self, OutOfMemory> {
        Ok(Self { turns: table::reserved(turns)?, ..Self::default() })
    }

    pub fn clear(&mut self) {
        self.turns.clear();
        *self = Self { turns: mem::take(&mut self.turns), ..Self::default() };
    }

    pub fn actors(&self) -> impl Iterator<Item = Actor> {
        self.turns.iter().filter(|&&turn| turn != Turn::OVER).map(|turn| turn.actor())
    }

    pub fn enrol(&mut self, actor: Actor) {
        let outcome = push(&mut self.turns, Turn::of(actor));
        self.note(outcome);
    }

    pub fn bury(&mut self, id: ThingId) {
        let outcome = push(&mut self.graveyard, id);
        self.note(outcome);
    }

    /// Keeps a failure for the end of the tic, so that the rules need not pass errors around.
    pub fn note<T>(&mut self, outcome: Result<T, impl Into<Flaw>>) -> Option<T> {
        outcome.map_err(|flaw| (self.fault, self.fuel) = (self.fault.take().or(Some(flaw.into())), 0)).ok()
    }

    pub fn check(&self) -> Result<(), Flaw> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Whether one more state may be entered.
    #[inline]
    pub fn burn_fuel(&mut self) -> bool {
        let allowed = self.fuel > 0 && self.nesting < MAX_NESTING;
        match allowed {
            true => self.fuel -= 1,
            false => _ = self.note::<()>(Err(Flaw::EndlessAnimation)),
        }
        allowed
    }
}

impl World {
    /// The things that have not been removed, oldest first.
    pub fn live_things(&self) -> impl Iterator<Item = ThingId> {
        self.agenda.actors().filter_map(|actor| match actor {
            Actor::Thing(id) if !self.things.is_removed(id) => Some(id),
            _ => None,
        })
    }

    pub(crate) fn begin_tic(&mut self) {
        self.agenda.fuel = (1 << 12) + 16 * self.things.slot_count() as u32;
        // A sweep reads every thing, so the more there are, the more removed things it waits for.
        if self.agenda.graveyard.len() >= self.agenda.survivors + 4 + self.things.slot_count() / 64 {
            self.sweep();
        }
    }

    #[inline]
    pub(crate) fn nested(&mut self, action: impl FnOnce(&mut Self)) {
        self.agenda.nesting += 1;
        action(self);
        self.agenda.nesting -= 1;
    }

    /// What is made during the round gets its first turn at the end of it.
    pub(crate) fn run_agenda(&mut self) {
        let (mut place, mut any_over) = (0, false);
        while let Some(turn) = self.next_busy(&mut place) {
            let goes_on = match turn.actor() {
                Actor::Thing(id) => self.run_thing(id),
                Actor::Light(id) => {
                    self.machinery.lights[id].run(&mut self.sectors, &mut self.random);
                    true
                }
                Actor::Mover(id) => self.run_mover(id),
            };
            if !goes_on {
                (self.agenda.turns[place], any_over) = (Turn::OVER, true);
            }
            place += 1;
        }
        if any_over {
            self.agenda.turns.retain(|&turn| turn != Turn::OVER);
        }
    }

    /// Lets the tic pass for the things from `place` on that have nothing to do, which are most.
    #[inline(never)]
    fn next_busy(&mut self, place: &mut usize) -> Option<Turn> {
        let (clocks, turns) = (&mut *self.things.clocks, &self.agenda.turns[*place..]);
        let mut rest = turns.iter();
        // Read as a thing's index, the turn of a light or a mover lies beyond all things.
        let busy = rest.find(|turn| !clocks.get_mut(usize::from(turn.0)).is_some_and(Clock::idle))?;
        *place += turns.len() - rest.len() - 1;
        Some(*busy)
    }

    /// Every reference to a thing. Those that a removed thing holds are never followed.
    pub(crate) fn references(&self) -> impl Iterator<Item = ThingId> {
        let by_things = self.live_things().flat_map(|id| self.things.references(id));
        let by_players = self.players.iter().flat_map(|player| [Some(player.body), player.attacker]);
        let by_sectors = self.noise.makers.iter().copied();
        by_things.chain(by_players).chain(by_sectors).flatten().chain(self.landmarks.things())
    }

    pub(crate) fn referenced(&self) -> Result<IdSet<ThingId>, OutOfMemory> {
        let referenced = IdSet::new(self.things.slot_count())?;
        self.references().for_each(|id| _ = referenced.insert(id));
        Ok(referenced)
    }

    fn sweep(&mut self) {
        let Ok(referenced) = self.referenced() else { return };
        let mut graveyard = mem::take(&mut self.agenda.graveyard);
        graveyard.extract_if(.., |id| !referenced.contains(*id)).for_each(|id| self.things.recycle(id));
        self.agenda.survivors = graveyard.len();
        self.agenda.graveyard = graveyard;
    }
}
