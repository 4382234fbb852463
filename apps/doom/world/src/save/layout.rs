//! The order of a saved game's records, and what each is expected to be.

use alloc::vec::Vec;

use super::{DAMAGED, codec::Codec, record::Record, snapshot::*};
use crate::{level::Role, lifecycle::Height, specials::*, table::push, *};

/// The longest idle animation that is followed to predict a thing's state.
const MAX_IDLE_STATES: usize = 32;

/// What the random generator gave a thing that the map placed.
#[derive(Clone, Copy)]
struct Birth {
    /// `None` for a player.
    home: Option<SpotId>,
    kind: Kind,
    watching: PlayerId,
    tics: i16,
}

impl Snapshot {
    /// Of the world this reads only what is the same when saving and when loading: the map, how the
    /// level started, and the time.
    pub fn transfer(&mut self, world: &World, codec: &mut impl Codec) -> Result<(), Flaw> {
        let mut fingerprint = world.fingerprint();
        codec.sync(&mut fingerprint, 0)?;
        if fingerprint != world.fingerprint() {
            return Err(Flaw::Damaged("this game was saved on another version of the map"));
        }
        codec.sync(&mut self.globals, Globals::default())?;
        self.players.iter_mut().try_for_each(|player| codec.sync(player, Player::new(&world.definitions)))?;
        for (sector, &first) in self.sectors.iter_mut().zip(world.machinery.first_sectors.iter()) {
            codec.sync(sector, first)?;
        }
        codec.sync_run(&mut self.noise_makers, None)?;
        self.seen_lines.iter_mut().chain(&mut self.spent_lines).try_for_each(|bits| codec.sync(bits, 0))?;
        codec.sync_list(&mut self.switched_sides, Default::default())?;
        let button = Button { line: LineId(0), part: Part::Upper, texture: TextureId::NONE, countdown: 0 };
        codec.sync_list(&mut self.buttons, button)?;

        self.transfer_things(world, codec)?;
        self.transfer_lights(world, codec)?;
        let mover = Mover::new(Machine::Floor, SectorId(0), Motion::Up, Fixed::ONE, Fixed::ZERO);
        codec.sync_list(&mut self.movers, (mover, true))?;
        codec.sync_list(&mut self.turns, (Cohort::Things, 0))?;
        for list in [
            &mut self.raised_in_blocks,
            &mut self.raised_in_sectors,
            &mut self.cube_targets,
            &mut self.bodies,
        ] {
            codec.sync_list(list, ThingId::NOBODY)?;
        }
        codec.sync_list(&mut self.taken_items, (None, 0))
    }

    fn transfer_lights(&mut self, world: &World, codec: &mut impl Codec) -> Result<(), Flaw> {
        let blank =
            Light { sector: SectorId(0), pattern: Pattern::SlowStrobe, countdown: 1, dark: 0, bright: 0 };
        let (first, time) = (&world.machinery.first_lights, world.progress.time.min(u8::MAX.into()) as u8);
        codec.sync_length(&mut self.lights, first.len(), &blank)?;
        for (index, light) in self.lights.iter_mut().enumerate() {
            let first = first.get(index).copied().unwrap_or(blank);
            codec.sync(light, Light { countdown: first.countdown.saturating_sub(time).max(1), ..first })?;
        }
        Ok(())
    }

    /// Each thing is three records: where it started, what and where it is, and the rest.
    fn transfer_things(&mut self, world: &World, codec: &mut impl Codec) -> Result<(), Flaw> {
        let births = world.births()?;
        codec.sync_length(&mut self.things, births.len(), &SavedThing::BLANK)?;
        let mut unborn = &births[..];
        for saved in &mut self.things {
            let mut home = saved.traits.home;
            codec.sync(&mut home, unborn.first().and_then(|birth| birth.home))?;
            if home.is_some_and(|id| id.index() >= world.map.spots.len()) {
                return Err(DAMAGED);
            }
            let reach = if home.is_some() { unborn.len() } else { unborn.len().min(1) };
            let place = unborn[..reach].iter().position(|birth| birth.home == home);
            let birth = place.and_then(|place| unborn.split_off(..=place)?.last());

            let (spot, mut identity) = (world.spot(home), (saved.thing.kind, saved.thing.at));
            codec.sync(&mut identity, (birth.map_or(Kind::Player, |birth| birth.kind), spot.at.point()))?;
            let expected = world.expected_thing(identity, home, birth, &self.sectors);
            codec.sync(saved, expected)?;
        }
        Ok(())
    }
}

impl World {
    /// A digest of all in the map that expectations rest on.
    fn fingerprint(&self) -> i32 {
        let sectors = self.machinery.first_sectors.iter().flat_map(Record::words);
        let spots =
            self.map.spots.iter().flat_map(|spot| [spot.at.x, spot.at.y, spot.degrees, spot.editor_number]);
        let words = sectors.chain(spots.map(i32::from)).chain([self.map.lines.len() as i32]);
        words.fold(0, |digest: i32, word| digest.rotate_left(7).wrapping_mul(31) ^ word)
    }

    /// Draws the numbers again that filling the level drew.
    fn births(&self) -> Result<Vec<Birth>, OutOfMemory> {
        let (mut births, mut random) = (Vec::new(), self.progress.seeds.things);
        for id in self.spots_read() {
            let (home, kind) = match self.role_of(&self.map.spots[id]) {
                Role::Player(_) => (None, Kind::Player),
                Role::Thing(kind) => (Some(id), kind),
                Role::Unknown | Role::LeftOut => continue,
            };
            let watching = PlayerId::ALL[random.draw() as usize % PlayerId::COUNT];
            let tics = self.tics_of(self.definitions.kind(kind).spawn);
            let tics = if home.is_some() && tics > 0 { random.roll(tics.into()) as i16 } else { tics };
            push(&mut births, Birth { home, kind, watching, tics })?;
        }
        Ok(births)
    }

    /// A thing as it would be now if nothing had disturbed it.
    fn expected_thing(
        &self,
        (kind, at): (Kind, Point),
        home: Option<SpotId>,
        birth: Option<&Birth>,
        sectors: &[Sector],
    ) -> SavedThing {
        let (info, spot) = (self.definitions.kind(kind), self.spot(home));
        let mut thing = Thing { angle: spot.angle(), ..self.blueprint(kind, at, Height::Natural, sectors) };
        if spot.options & Spot::AMBUSH != 0 {
            thing.flags.insert(Flags::AMBUSH);
        }
        let first_tics = birth.map_or(self.tics_of(info.spawn), |birth| birth.tics);
        // After its first look round, a monster watches the first player.
        let looks = self.definitions.state(info.spawn).action == Some(Action::Thing(ThingAction::Look));
        let has_looked = looks && i64::from(self.progress.time) >= first_tics.into();
        thing.watching = birth.filter(|_| !has_looked).map_or(PlayerId::Green, |birth| birth.watching);
        let (state, tics) = self.idle_state(info.spawn, first_tics).unwrap_or((info.spawn, first_tics));
        SavedThing { thing, traits: Traits { health: info.health, quarry: None, home }, state, tics }
    }

    /// Where an animation that loops has got to by now.
    fn idle_state(&self, first: StateId, first_tics: i16) -> Option<(StateId, i16)> {
        let duration = |state| u32::try_from(self.tics_of(state)).ok();
        let next = |&state: &StateId| Some(self.definitions.state(state).next).filter(|&next| next != first);
        let cycle = core::iter::successors(Some(first), next).take(MAX_IDLE_STATES);
        let period = cycle.clone().map(duration).sum::<Option<u32>>()?;
        let head_start = duration(first)?.checked_sub(first_tics.try_into().ok()?)?;
        let mut elapsed = self.progress.time.wrapping_add(head_start).checked_rem(period)?;
        for state in cycle {
            match elapsed.checked_sub(duration(state)?) {
                Some(rest) => elapsed = rest,
                None => return Some((state, (duration(state)? - elapsed) as i16)),
            }
        }
        None
    }
}
