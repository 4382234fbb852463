//! The screen between levels.

use doom_world::{Buttons, Effect, Level, PlayerId, Random, TICS_PER_SECOND, World};
use wad::LumpName;

use super::{tally::Tally, world_map::WorldMap};
use crate::{
    audio::Audio,
    paint::{Painter, lump},
};

/// Par times in seconds: of Doom II's maps, and of those of the first three episodes.
const PARS: [&[u16]; 4] = [
    &[
        30, 90, 120, 120, 90, 150, 120, 120, 270, 90, 210, 150, 150, 150, 210, 150, 420, 150, 210, 150, 240,
        150, 180, 150, 150, 300, 330, 420, 300, 180, 120, 30,
    ],
    &[30, 75, 120, 90, 165, 180, 180, 30, 165],
    &[90, 90, 90, 120, 90, 360, 240, 30, 170],
    &[90, 45, 90, 150, 90, 90, 165, 30, 135],
];
/// The map that follows each episode's secret one.
const AFTER_SECRET: [u8; 4] = [4, 6, 7, 3];
const LAST_TICS: u32 = 10;

/// What one intermission leaves for the next.
#[derive(Clone, Copy)]
pub struct Route {
    pub next_map: u8,
    pub secretly: bool,
    /// Once a cooperative game has shown frags, it always does.
    pub shows_frags: bool,
    /// The "you are here" sign starts as it was last seen, which is lit in all but the first.
    pub pointer_lit: bool,
}

impl Default for Route {
    fn default() -> Self {
        Self { next_map: 1, secretly: false, shows_frags: false, pointer_lit: false }
    }
}

impl Route {
    pub fn leave(&mut self, level: Level, secretly: bool) {
        self.secretly = secretly;
        self.next_map = match (level.episode, level.map, secretly) {
            (0, 15, true) => 31,
            (0, 31, true) => 32,
            // A secret exit where there should be none leads wherever the last exit did.
            (0, _, true) => self.next_map,
            (0, 31 | 32, false) => 16,
            (1.., _, true) => 9,
            (episode @ 1..=4, 9, false) => AFTER_SECRET[usize::from(episode) - 1],
            (_, map, false) => map.saturating_add(1),
        };
    }
}

fn par_of(level: Level, patched: &[(Level, u16)]) -> u16 {
    // The fourth episode has none. It counts those of Doom II, off by one, without showing them.
    let (pars, index) = match PARS.get(usize::from(level.episode)) {
        Some(pars) => (*pars, usize::from(level.map) - 1),
        None => (PARS[0], level.map.into()),
    };
    patched
        .iter()
        .rfind(|entry| entry.0 == level)
        .map(|entry| &entry.1)
        .or(pars.get(index))
        .copied()
        .unwrap_or(0)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Counting,
    /// With the tics left.
    Pointing(u32),
    Leaving(u32),
}

pub struct Intermission {
    left: Level,
    next: Level,
    found_secret_level: bool,
    phase: Phase,
    tics: u32,
    tally: Tally,
    map: Option<WorldMap>,
    pointer_lit: bool,
}

impl Intermission {
    pub fn new(world: &World, console: PlayerId, route: &mut Route, random: &mut Random) -> Self {
        let left = world.level;
        let next = Level { map: route.next_map, ..left };
        let par = par_of(left, &world.definitions.pars);
        Self {
            left,
            next,
            found_secret_level: world.players[console].found_secret_level,
            phase: Phase::Counting,
            tics: 0,
            tally: Tally::new(world, console, par, &mut route.shows_frags),
            map: WorldMap::new(next, random),
            pointer_lit: core::mem::replace(&mut route.pointer_lit, true),
        }
    }

    /// Says whether the intermission is over.
    pub fn tick(&mut self, world: &mut World, audio: &mut Audio, random: &mut Random) -> bool {
        self.tics = self.tics.wrapping_add(1);
        let hurried = fresh_press(world);
        if let Some(map) = &mut self.map {
            map.tick(self.phase == Phase::Counting);
        }
        self.phase = match self.phase {
            Phase::Counting if !self.tally.tick(hurried, self.tics, audio) => Phase::Counting,
            Phase::Counting => {
                audio.play(if world.setup.is_deathmatch() { Effect::Slop } else { Effect::Sgcock });
                self.map = WorldMap::new(self.next, random);
                if self.left.episode == 0 {
                    Phase::Leaving(LAST_TICS)
                } else {
                    Phase::Pointing(4 * TICS_PER_SECOND)
                }
            }
            Phase::Pointing(left) if left == 1 || hurried => Phase::Leaving(LAST_TICS),
            Phase::Pointing(left) => {
                self.pointer_lit = (left - 1) % 32 < 20;
                Phase::Pointing(left - 1)
            }
            Phase::Leaving(left) => Phase::Leaving(left.saturating_sub(1)),
        };
        self.phase == Phase::Leaving(0)
    }

    #[inline(never)]
    pub fn draw(&self, painter: &mut Painter) {
        match &self.map {
            Some(map) => map.draw(painter),
            None => painter.backdrop("INTERPIC"),
        }
        let (upper, lower, name) = match self.phase {
            Phase::Counting => (label_of(self.left), "WIF".into(), label_of(self.left)),
            _ => ("WIENTER".into(), label_of(self.next), label_of(self.next)),
        };
        if let Some(map) = self.map.as_ref().filter(|_| self.phase != Phase::Counting) {
            let last = if self.left.map == 9 { self.next.map - 1 } else { self.left.map };
            let lit = self.pointer_lit || matches!(self.phase, Phase::Leaving(_));
            map.draw_progress(painter, (1..=last).chain(self.found_secret_level.then_some(9)), lit);
        }
        // Doom II's first secret map comes as a surprise.
        if self.phase == Phase::Counting || self.next != (Level { episode: 0, map: 31 }) {
            painter.draw_centred(2, upper);
            let y = 2 + 5 * painter.art.extent(name).height / 4;
            painter.draw_centred(y, lower);
        }
        if self.phase == Phase::Counting {
            self.tally.draw(painter);
        }
    }
}

/// The picture of a level's name.
fn label_of(level: Level) -> LumpName {
    match level.episode {
        0 => lump!("CWILV{:02}", level.map - 1),
        episode => lump!("WILV{}{}", episode - 1, level.map - 1),
    }
}

/// Whether any player has just pressed fire or use.
fn fresh_press(world: &mut World) -> bool {
    let mut fresh = false;
    for id in world.setup.players() {
        let player = &mut world.players[id];
        for (button, held) in [(Buttons::FIRE, &mut player.holds_fire), (Buttons::USE, &mut player.holds_use)]
        {
            let down = player.command.buttons.contains(button);
            fresh |= !core::mem::replace(held, down) && down;
        }
    }
    fresh
}
