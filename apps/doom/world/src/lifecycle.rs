//! How things come to be, go from state to state, and disappear.

use crate::{agenda::Actor, table::push, *};

pub const TICS_PER_SECOND: u32 = 35;

const CORPSE_RESPAWN_TICS: i16 = 12 * TICS_PER_SECOND as i16;
const ITEM_RESPAWN_TICS: u32 = 30 * TICS_PER_SECOND;
const MAX_TAKEN_ITEMS: usize = 127;
/// For how long a thing is dazed after it has teleported or respawned.
pub(crate) const DAZE: i16 = 18;

#[derive(Clone, Copy)]
pub(crate) enum Height {
    Floor,
    /// On the floor, unless its kind hangs from the ceiling.
    Natural,
    At(Fixed),
}

impl From<Fixed> for Height {
    fn from(z: Fixed) -> Self {
        Self::At(z)
    }
}

impl World {
    /// If there is no room for another thing, this gives `NOBODY` and the tic ends in an error.
    pub(crate) fn spawn(&mut self, kind: Kind, at: Point, height: impl Into<Height>) -> ThingId {
        let mut thing = self.blueprint(kind, at, height.into());
        thing.watching = PlayerId::ALL[self.random.draw() as usize % PlayerId::COUNT];
        let KindInfo { health, spawn, .. } = *self.definitions.kind(kind);
        let id = self.admit(&thing, Traits { health, ..Traits::BLANK });
        let tics = self.tics_of(spawn);
        self.things.clocks[id].set(spawn, tics);
        id
    }

    /// A new thing, apart from what is random in it.
    pub(crate) fn blueprint(&self, kind: Kind, at: Point, height: Height) -> Thing {
        let info = self.definitions.kind(kind);
        let sector = self.map.sector_at(at);
        let Sector { floor, ceiling, .. } = self.sectors[sector];
        let z = match height {
            Height::Natural if info.flags.contains(Flags::HANGS) => ceiling - info.height,
            Height::Natural | Height::Floor => floor,
            Height::At(z) => z,
        };
        let reaction_time = if self.setup.skill == Skill::Nightmare { 0 } else { info.reaction_time };
        let KindInfo { radius, height, flags, .. } = *info;
        Thing { kind, at, z, sector, floor, ceiling, radius, height, flags, reaction_time, ..Thing::BLANK }
    }

    fn admit(&mut self, thing: &Thing, traits: Traits) -> ThingId {
        let Some(id) = self.agenda.note(self.things.add(thing, traits)) else { return ThingId::NOBODY };
        self.enlist(id);
        id
    }

    /// Gives a stored thing its place in the lists and in the agenda.
    pub(crate) fn enlist(&mut self, id: ThingId) {
        let thing = self.things.get(id);
        self.things.link(id, self.listing_of(&thing));
        self.agenda.enrol(Actor::Thing(id));
        if thing.kind == Kind::TeleportExit {
            self.agenda.note(push(&mut self.landmarks.teleport_exits, id));
        }
    }

    /// A thing that the map did not place has its home at the map's origin.
    pub(crate) fn spot(&self, home: Option<SpotId>) -> Spot {
        home.map(|id| self.map.spots[id]).unwrap_or_default()
    }

    pub(crate) fn spawn_at_home(&mut self, kind: Kind, home: Option<SpotId>) -> ThingId {
        let spot = self.spot(home);
        let id = self.spawn(kind, spot.at.point(), Height::Natural);
        self.things[id].angle = spot.angle();
        self.things.traits_mut(id).home = home;
        id
    }

    pub(crate) fn spawn_fog(&mut self, at: Point, height: impl Into<Height>) {
        let fog = self.spawn(Kind::TeleportFog, at, height);
        self.play(fog, Effect::Telept);
    }

    pub(crate) fn remove(&mut self, id: ThingId) {
        if self.things.is_removed(id) {
            return;
        }
        let thing = self.things.get(id);
        let lasting = thing.is(Flags::ITEM) && !thing.is(Flags::DROPPED);
        let unique = matches!(thing.kind, Kind::Invulnerability | Kind::Invisibility);
        if self.setup.contest == Contest::AltDeath && lasting && !unique {
            let taken = &mut self.landmarks.taken_items;
            if taken.len() == MAX_TAKEN_ITEMS {
                taken.pop_front();
            }
            if self.agenda.note(taken.try_reserve(1).map_err(|_| OutOfMemory)).is_some() {
                taken.push_back((self.things.traits(id).home, self.progress.time));
            }
        }
        self.things.unlink(id, self.listing_of(&thing));
        self.things.mark_removed(id);
    }

    #[inline]
    pub(crate) fn tics_of(&self, state: StateId) -> i16 {
        let tics = self.definitions.state(state).tics;
        let hurried =
            self.setup.has_fast_monsters() && (StateId::DEMON_RUN..StateId::DEMON_DEATH).contains(&state);
        if hurried { tics >> 1 } else { tics }
    }

    /// Enters a state and those of no duration that follow it. `NULL` removes the thing.
    pub(crate) fn set_state(&mut self, id: ThingId, mut state: StateId) {
        while self.agenda.burn_fuel() {
            if state == StateId::NULL {
                let clock = &mut self.things.clocks[id];
                clock.set(state, clock.tics);
                return self.remove(id);
            }
            let (State { action, next, .. }, tics) = (*self.definitions.state(state), self.tics_of(state));
            self.things.clocks[id].set(state, tics);
            if let Some(Action::Thing(action)) = action
                && self.agenda.note(self.things.embody(id)).is_some()
            {
                self.nested(|world| world.act(id, action));
            }
            if self.things.clocks[id].tics != 0 {
                return;
            }
            state = next;
        }
    }

    /// Cuts up to `mask` tics off a thing's state, so that things made together drift apart.
    pub(crate) fn hasten(&mut self, id: ThingId, mask: i32) {
        let clock = &mut self.things.clocks[id];
        clock.tics = clock.tics.saturating_sub((self.random.draw() & mask) as i16).max(1);
    }

    /// A thing's turn. Says whether it will have another.
    pub(crate) fn run_thing(&mut self, id: ThingId) -> bool {
        let clock = self.things.clocks[id];
        if clock.is_stirred() && !clock.is_removed() {
            self.travel(id);
        }
        if !self.things.is_removed(id) {
            self.age(id);
        }
        let clock = self.things.clocks[id];
        if clock.is_removed() {
            self.agenda.bury(id);
        } else if clock.is_stirred() || clock.tics == -1 {
            let restless =
                self.things.body(id).is_some_and(|thing| !thing.is_at_rest()) || self.awaits_respawn(id);
            self.things.clocks[id].set_stirred(restless);
        }
        !clock.is_removed()
    }

    fn age(&mut self, id: ThingId) {
        let clock = &mut self.things.clocks[id];
        if clock.tics != -1 {
            clock.tics = clock.tics.saturating_sub(1);
            if clock.tics == 0 {
                self.set_state(id, self.look_of(id).next);
            }
        } else if self.awaits_respawn(id) {
            let corpse = &mut self.things[id];
            corpse.steps = corpse.steps.saturating_add(1);
            let due = corpse.steps >= CORPSE_RESPAWN_TICS && self.progress.time.is_multiple_of(32);
            if due && self.random.draw() <= 4 {
                self.respawn_monster(id);
            }
        }
    }

    fn awaits_respawn(&self, id: ThingId) -> bool {
        self.setup.respawns_monsters()
            && self.things.tics(id) == -1
            && self.things.body(id).is_some_and(|thing| thing.is(Flags::COUNTS_AS_KILL))
    }

    fn respawn_monster(&mut self, corpse: ThingId) {
        let home = self.things.traits(corpse).home;
        let spot = self.spot(home);
        if !self.fits(corpse, spot.at.point()) {
            return;
        }
        let Thing { kind, at, sector, .. } = self.things[corpse];
        self.spawn_fog(at, self.sectors[sector].floor);
        self.spawn_fog(spot.at.point(), Height::Floor);
        let id = self.spawn_at_home(kind, home);
        let monster = &mut self.things[id];
        monster.reaction_time = DAZE;
        if spot.options & Spot::AMBUSH != 0 {
            monster.flags.insert(Flags::AMBUSH);
        }
        self.remove(corpse);
    }

    pub(crate) fn respawn_item(&mut self) {
        let now = self.progress.time;
        let due = |&mut (_, taken): &mut (_, u32)| now.wrapping_sub(taken) >= ITEM_RESPAWN_TICS;
        let Some((home, _)) = self.landmarks.taken_items.pop_front_if(due) else { return };
        let spot = self.spot(home);
        let fog = self.spawn(Kind::ItemFog, spot.at.point(), Height::Floor);
        self.play(fog, Effect::Itmbk);
        if let Some(kind) = self.definitions.kind_numbered(spot.editor_number) {
            self.spawn_at_home(kind, home);
        }
    }
}
