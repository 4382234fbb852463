//! Entering a level, and filling it with things.

use alloc::{collections::VecDeque, vec::Vec};

use wad::{Library, LumpId};

use crate::{agenda::Agenda, monsters::Noise, specials::Machinery, table::collected, *};

const DEATHMATCH_START: i16 = 11;
/// Outside Doom II, the original stops reading THINGS at the first of these.
const DOOM_2_MONSTERS: [i16; 10] = [64, 65, 66, 67, 68, 69, 71, 84, 88, 89];

/// Places and things that the rules come back to.
#[derive(Default)]
pub(crate) struct Landmarks {
    pub player_starts: [Option<Spot>; PlayerId::COUNT],
    pub deathmatch_starts: heapless::Vec<Spot, 10>,
    pub teleport_exits: Vec<ThingId>,
    /// Where the boss sends its cubes, the next one first.
    pub cube_targets: VecDeque<ThingId>,
    /// The corpses of players who have respawned, oldest first.
    pub bodies: heapless::Deque<ThingId, 32>,
    /// Items that will come back, and when each was taken.
    pub taken_items: VecDeque<(Option<SpotId>, u32)>,
}

impl Landmarks {
    pub fn things(&self) -> impl Iterator<Item = ThingId> {
        self.teleport_exits.iter().chain(&self.cube_targets).chain(&self.bodies).copied()
    }
}

/// What an entry of THINGS stands for in the game being played.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Player(PlayerId),
    Thing(Kind),
    Unknown,
    LeftOut,
}

impl World {
    /// Loads a level for the players as they are. After a failure the world has no level.
    pub fn enter(
        &mut self,
        library: &Library,
        level: Level,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let marker = self.open_level(library, level, observer)?;
        self.populate(observer).map_err(|flaw| Error::flawed(library, marker, flaw))
    }

    /// Loads a level, but puts nothing in it. Returns the lump that marks it.
    pub(crate) fn open_level(
        &mut self,
        library: &Library,
        level: Level,
        observer: &mut dyn Observer,
    ) -> Result<LumpId, Error> {
        let marker = Error::require(library, level.lump_name())?;
        self.level = level;
        self.leave();
        self.load(library, marker, observer).map_err(|flaw| Error::flawed(library, marker, flaw))?;
        Ok(marker)
    }

    /// Takes from the players what they cannot carry out of a level.
    pub fn finish_level(&mut self) {
        self.progress.exit = None;
        for id in self.setup.players() {
            let player = &mut self.players[id];
            (player.powers, player.keys) = Default::default();
            (player.extra_light, player.fixed_colormap, player.hurt, player.bonus) = (0, 0, 0, 0);
            self.things[player.body].flags.remove(Flags::SHADOW);
        }
    }

    /// Frees the level's memory.
    pub fn leave(&mut self) {
        (self.map, self.sectors, self.sides) = Default::default();
        self.things.leave();
        (self.seen_lines, self.machinery, self.noise, self.landmarks) = Default::default();
        self.agenda = Agenda::default();
        self.progress = Progress::default();
        self.sounds.clear();
        for player in &mut self.players {
            (player.body, player.attacker, player.score) = (ThingId::NOBODY, None, Score::default());
            if player.life == Life::Dead {
                player.life = Life::Returning;
            }
        }
    }

    fn load(&mut self, library: &Library, marker: LumpId, observer: &mut dyn Observer) -> Result<(), Flaw> {
        let CompiledLevel { map, sides, props } =
            CompiledLevel::read(library, marker, &self.catalog, &self.definitions, observer)?;
        self.sectors = collected(map.sectors.iter().copied())?.into();
        (self.map, self.sides) = (map, Sides::new(sides)?);
        let placed = self.map.spots.iter().filter(|spot| self.setup.includes(spot)).count();
        let capacity = placed + placed / 8 + 16;
        self.things.enter(&self.map, props, capacity)?;
        self.agenda = Agenda::with_room_for(capacity + self.sectors.len() / 4)?;
        self.seen_lines = IdSet::new(self.map.lines.len())?;
        self.noise = Noise::new(self.sectors.len())?;
        self.machinery = Machinery::new(&self.map)?;
        self.catalog.animate(0);
        for spot in self.spots_read().map(|id| self.map.spots[id]) {
            if let Some(player) = PlayerId::numbered(i32::from(spot.editor_number) - 1) {
                self.landmarks.player_starts[player] = Some(spot);
            } else if spot.editor_number == DEATHMATCH_START {
                _ = self.landmarks.deathmatch_starts.push(spot);
            }
        }
        self.begin_tic();
        Ok(())
    }

    pub(crate) fn clear_things(&mut self) -> Result<(), Flaw> {
        self.things.clear()?;
        self.agenda.clear();
        self.landmarks.teleport_exits.clear();
        self.begin_tic();
        Ok(())
    }

    fn populate(&mut self, observer: &mut dyn Observer) -> Result<(), Flaw> {
        self.progress.seeds.things = self.random;
        for id in self.spots_read() {
            let spot = self.map.spots[id];
            match self.role_of(&spot) {
                Role::Player(player) => self.spawn_player(player, spot),
                Role::Thing(kind) => self.place(kind, id),
                Role::Unknown => {
                    let (level, number) = (self.level, spot.editor_number);
                    observer.warn(format_args!("{level}: things of the unknown type {number} are left out"));
                }
                Role::LeftOut => {}
            }
            observer.keep_alive();
        }
        for id in self.setup.players() {
            if self.players[id].body == ThingId::NOBODY {
                self.find_start(id);
            }
        }
        self.start_sector_specials()
    }

    pub(crate) fn spots_read(&self) -> impl Iterator<Item = SpotId> + use<> {
        let foreign =
            |spot: &Spot| self.edition.has_episodes() && DOOM_2_MONSTERS.contains(&spot.editor_number);
        self.map.spots.ids().take(self.map.spots.iter().take_while(|spot| !foreign(spot)).count())
    }

    pub(crate) fn role_of(&self, spot: &Spot) -> Role {
        let kind = match spot.editor_number {
            number @ 1..=4 => {
                let player = PlayerId::ALL[number as usize - 1];
                let starts_here = self.setup.present[player] && !self.setup.is_deathmatch();
                return if starts_here { Role::Player(player) } else { Role::LeftOut };
            }
            DEATHMATCH_START => return Role::LeftOut,
            number if number <= 0 || !self.setup.includes(spot) => return Role::LeftOut,
            number => self.definitions.kind_numbered(number),
        };
        let Some(kind) = kind else { return Role::Unknown };
        let flags = self.definitions.kind(kind).flags;
        let is_monster = kind == Kind::LostSoul || flags.contains(Flags::COUNTS_AS_KILL);
        let unwanted = self.setup.is_deathmatch() && flags.contains(Flags::NOT_IN_DEATHMATCH);
        if unwanted || self.setup.no_monsters && is_monster { Role::LeftOut } else { Role::Thing(kind) }
    }

    fn place(&mut self, kind: Kind, home: SpotId) {
        let id = self.spawn_at_home(kind, Some(home));
        let clock = &mut self.things.clocks[id];
        if clock.tics > 0 {
            clock.tics = self.random.roll(clock.tics.into()) as i16;
        }
        let thing = &mut self.things[id];
        if self.map.spots[home].options & Spot::AMBUSH != 0 {
            thing.flags.insert(Flags::AMBUSH);
        }
        self.progress.possible.kills += i32::from(thing.is(Flags::COUNTS_AS_KILL));
        self.progress.possible.items += i32::from(thing.is(Flags::COUNTS_AS_ITEM));
        self.things.settle(id);
    }
}
