use alloc::vec::Vec;

use wad::Library;

use crate::{agenda::Agenda, level::Landmarks, monsters::*, physics::*, specials::*, *};

/// Everything that is simulated: one level at a time, and the players who go from one to the next.
pub struct World {
    /// Empty until the first game starts, since the title screen does not need it.
    pub catalog: Catalog,
    pub definitions: Definitions,
    pub edition: Edition,
    pub setup: Setup,
    pub level: Level,
    pub sky: TextureId,
    pub players: [Player; PlayerId::COUNT],
    pub random: Random,
    /// Tics since the game started, pauses and intermissions included. The caller counts them.
    /// Homing missiles steer by this and not by the level's time.
    pub game_tics: u32,
    /// What made a sound since the caller last cleared this.
    pub sounds: heapless::Vec<Sound, 32>,

    pub map: Map,
    pub sectors: Table<SectorId, Sector>,
    pub sides: Sides,
    /// The lines that the automap shows. The renderer inserts those that it draws.
    pub seen_lines: IdSet<LineId>,
    pub things: Things,
    pub progress: Progress,

    pub(crate) leftovers: Leftovers,
    pub(crate) agenda: Agenda,
    pub(crate) machinery: Machinery,
    pub(crate) noise: Noise,
    pub(crate) landmarks: Landmarks,
    pub(crate) probe: Probe,
    pub(crate) obstructions: Obstructions,
    pub(crate) crossings: Vec<Crossing>,
}

/// How far a level has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// In tics.
    pub time: u32,
    /// How many kills, items and secrets there are to be had.
    pub possible: Score,
    pub exit: Option<Exit>,
    pub(crate) seeds: Seeds,
}

/// The generator as it was before the level got its things, and its lights. From these a save can
/// tell how they all started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Seeds {
    pub things: Random,
    pub lights: Random,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Normal,
    Secret,
}

/// Values that the original leaves in global variables, where unrelated code finds them later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Leftovers {
    /// Whether the player who moved last stood on the floor. One who has just teleported goes by it.
    pub on_ground: bool,
    /// Whether the last shot or aim was a punch. It shortens the puffs behind homing missiles too.
    pub punched: bool,
    /// On the easy skills the boss spits only every other cube.
    pub spat_odd_cube: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sound {
    pub effect: Effect,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Everywhere,
    /// Heard by this player alone.
    Private(PlayerId),
    Thing(ThingId),
    Sector(SectorId),
}

impl From<ThingId> for Origin {
    fn from(id: ThingId) -> Self {
        Self::Thing(id)
    }
}

impl From<SectorId> for Origin {
    fn from(id: SectorId) -> Self {
        Self::Sector(id)
    }
}

impl World {
    /// A world without a level. Until [`Self::start`] succeeds, it can be neither run nor drawn.
    pub fn new(definitions: Definitions, edition: Edition) -> Self {
        Self {
            players: core::array::from_fn(|_| Player::new(&definitions)),
            catalog: Catalog::default(),
            definitions,
            edition,
            setup: Setup::solo(Skill::Medium),
            level: Level::default(),
            sky: TextureId::NONE,
            random: Random::default(),
            game_tics: 0,
            sounds: heapless::Vec::new(),
            map: Map::default(),
            sectors: Table::default(),
            sides: Sides::default(),
            seen_lines: IdSet::default(),
            things: Things::default(),
            progress: Progress::default(),
            leftovers: Leftovers::default(),
            agenda: Agenda::default(),
            machinery: Machinery::default(),
            noise: Noise::default(),
            landmarks: Landmarks::default(),
            probe: Probe::default(),
            obstructions: Obstructions::default(),
            crossings: Vec::new(),
        }
    }

    /// Starts a new game. After a failure the world has no level.
    pub fn start(
        &mut self,
        library: &Library,
        setup: Setup,
        level: Level,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        self.reset(library, setup, level, observer)?;
        self.enter(library, level, observer)
    }

    pub(crate) fn reset(
        &mut self,
        library: &Library,
        setup: Setup,
        level: Level,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        if self.catalog.textures.is_empty() {
            self.catalog = Catalog::load(library, observer)?;
        }
        self.setup = setup;
        (self.random, self.game_tics, self.leftovers) = Default::default();
        self.players.fill(Player::new(&self.definitions));
        // The original chooses the sky here only, so it stays when Doom II's maps move on.
        self.sky = self.catalog.texture_gallery.find(level.sky()).unwrap_or_default();
        Ok(())
    }

    /// Runs one tic on each player's `command`. After a failure the level cannot go on.
    pub fn tick(&mut self) -> Result<(), Flaw> {
        self.begin_tic();
        for id in self.setup.players() {
            self.run_player(id);
        }
        self.run_agenda();
        if self.progress.time.is_multiple_of(Catalog::TICS_PER_FRAME) {
            self.catalog.animate(self.progress.time);
        }
        self.run_walls();
        self.respawn_item();
        self.progress.time = self.progress.time.wrapping_add(1);
        self.agenda.check()
    }

    /// The picture that a thing shows.
    #[inline]
    pub fn look_of(&self, id: ThingId) -> &State {
        self.definitions.state(self.things.state(id))
    }

    #[inline]
    pub fn info_of(&self, id: ThingId) -> &KindInfo {
        self.definitions.kind(self.things.kind(id))
    }

    pub fn body_of(&self, id: PlayerId) -> &Thing {
        &self.things[self.players[id].body]
    }

    /// When a great many sounds start in one tic, the last ones count, as they would on the channels.
    pub(crate) fn play(&mut self, origin: impl Into<Origin>, effect: impl Into<Option<Effect>>) {
        let Some(effect) = effect.into() else { return };
        if self.sounds.is_full() {
            self.sounds.remove(0);
        }
        self.sounds.extend([Sound { effect, origin: origin.into() }]);
    }
}
