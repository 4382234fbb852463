//! The order of a saved game's records, and what each is expected to be.

use core::ops::Range;

use super::{DAMAGED, codec::Codec, record::Record, snapshot::*};
use crate::{level::Role, lifecycle::Height, specials::*, *};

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

/// Draws the numbers again that filling the level drew.
#[derive(Clone)]
struct Births {
    spots: Range<usize>,
    random: Random,
    upcoming: Option<Birth>,
}

impl Births {
    fn new(world: &World) -> Self {
        let (spots, random) = (0..world.spots_read().count(), world.progress.seeds.things);
        let mut births = Self { spots, random, upcoming: None };
        births.next(world);
        births
    }

    fn next(&mut self, world: &World) -> Option<Birth> {
        let born = self.spots.by_ref().map(SpotId::from_index).find_map(|id| {
            match world.role_of(&world.map.spots[id]) {
                Role::Player(_) => Some((None, Kind::Player)),
                Role::Thing(kind) => Some((Some(id), kind)),
                Role::Unknown | Role::LeftOut => None,
            }
        });
        let following = born.map(|(home, kind)| {
            let watching = PlayerId::ALL[self.random.draw() as usize % PlayerId::COUNT];
            let tics = world.tics_of(world.definitions.kind(kind).spawn);
            let tics = if home.is_some() && tics > 0 { self.random.roll(tics.into()) as i16 } else { tics };
            Birth { home, kind, watching, tics }
        });
        core::mem::replace(&mut self.upcoming, following)
    }

    /// Moves on past the birth on this spot, if that is still to come.
    fn reach(&mut self, world: &World, home: Option<SpotId>) -> Option<Birth> {
        let mut ahead = self.clone();
        let birth = core::iter::from_fn(|| ahead.next(world)).find(|birth| birth.home >= home)?;
        (birth.home == home).then(|| *self = ahead).and(Some(birth))
    }
}

/// The world's end of a transfer. A save hands its sectors and things out, and a load takes them in.
pub trait Party {
    fn world(&self) -> &World;
    fn thing_count(&self) -> usize;
    fn thing(&self, index: usize) -> SavedThing;
    fn take_sector(&mut self, id: SectorId, sector: Sector);
    fn take_thing(&mut self, thing: &SavedThing) -> Result<(), Flaw>;
}

impl Snapshot {
    /// Expectations rest only on what is the same when saving and when loading: the map, how the
    /// level started, the time, and the records that came before.
    pub fn transfer(&mut self, party: &mut impl Party, codec: &mut impl Codec) -> Result<(), Flaw> {
        let world = party.world();
        let mut fingerprint = world.fingerprint();
        codec.sync(&mut fingerprint, 0)?;
        if fingerprint != world.fingerprint() {
            return Err(Flaw::Damaged("this game was saved on another version of the map"));
        }
        codec.sync(&mut self.globals, Globals::default())?;
        self.transfer_players(world, codec)?;
        for id in world.sectors.ids() {
            let mut sector = party.world().sectors[id];
            codec.sync(&mut sector, party.world().map.sectors[id].once_started())?;
            party.take_sector(id, sector);
        }
        codec.sync_run(&mut self.noise_makers, None)?;
        self.seen_lines.iter_mut().chain(&mut self.spent_lines).try_for_each(|bits| codec.sync(bits, 0))?;
        codec.sync_list(&mut self.switched_sides, Default::default())?;
        let button = Button { line: LineId(0), part: Part::Upper, texture: TextureId::NONE, countdown: 0 };
        codec.sync_list(&mut self.buttons, button)?;

        transfer_things(party, codec)?;
        self.transfer_lights(party.world(), codec)?;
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

    #[inline(never)]
    fn transfer_players(&mut self, world: &World, codec: &mut impl Codec) -> Result<(), Flaw> {
        self.players.iter_mut().try_for_each(|player| codec.sync(player, Player::new(&world.definitions)))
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
}

/// Each thing is three records: where it started, what and where it is, and the rest.
fn transfer_things(party: &mut impl Party, codec: &mut impl Codec) -> Result<(), Flaw> {
    let (mut births, mut count) = (Births::new(party.world()), party.thing_count() as u16);
    let mut all = births.clone();
    codec.sync(&mut count, core::iter::from_fn(|| all.next(party.world())).count() as u16)?;
    for index in 0..count.into() {
        let (world, mut saved) = (party.world(), party.thing(index));
        let mut home = saved.traits.home;
        codec.sync(&mut home, births.upcoming.and_then(|birth| birth.home))?;
        if home.is_some_and(|id| id.index() >= world.map.spots.len()) {
            return Err(DAMAGED);
        }
        let (birth, mut identity) = (births.reach(world, home), (saved.thing.kind, saved.thing.at));
        let kind = birth.map_or(Kind::Player, |birth| birth.kind);
        codec.sync(&mut identity, (kind, world.spot(home).at.point()))?;
        codec.sync(&mut saved, world.expected_thing(identity, home, birth))?;
        party.take_thing(&saved)?;
    }
    Ok(())
}

impl Sector {
    /// Starting a level turns a special into a light or a timer, unless players are to feel it.
    fn once_started(self) -> Self {
        Self {
            special: if matches!(self.special, 4 | 5 | 7 | 9 | 11 | 16) { self.special } else { 0 },
            ..self
        }
    }
}

impl World {
    /// A digest of all in the map that expectations rest on.
    #[inline(never)]
    fn fingerprint(&self) -> i32 {
        let sectors = self.map.sectors.iter().flat_map(Record::words);
        let spots =
            self.map.spots.iter().flat_map(|spot| [spot.at.x, spot.at.y, spot.degrees, spot.editor_number]);
        let words = sectors.chain(spots.map(i32::from)).chain([self.map.lines.len() as i32]);
        words.fold(0, |digest: i32, word| digest.rotate_left(7).wrapping_mul(31) ^ word)
    }

    /// A thing as it would be now if nothing had disturbed it.
    fn expected_thing(
        &self,
        (kind, at): (Kind, Point),
        home: Option<SpotId>,
        birth: Option<Birth>,
    ) -> SavedThing {
        let (info, spot) = (self.definitions.kind(kind), self.spot(home));
        let mut thing = Thing { angle: spot.angle(), ..self.blueprint(kind, at, Height::Natural) };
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
