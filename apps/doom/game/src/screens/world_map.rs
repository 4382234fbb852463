//! The animated maps of the first three episodes.

use doom_render::{HEIGHT, WIDTH};
use doom_world::{Level, Random};

use crate::paint::{Painter, lump};

type Place = (i16, i16);

#[rustfmt::skip]
const LEVELS: [[Place; 9]; 3] = [
    [(185, 164), (148, 143), (69, 122), (209, 102), (116, 89), (166, 55), (71, 56), (135, 29), (71, 24)],
    [(254, 25), (97, 50), (188, 64), (128, 78), (214, 92), (133, 130), (208, 136), (148, 140), (235, 158)],
    [(156, 168), (48, 154), (174, 95), (265, 75), (130, 48), (279, 23), (198, 48), (140, 25), (281, 136)],
];
#[rustfmt::skip]
const FIRST_EPISODE_LIGHTS: [Place; 10] = [
    (224, 104), (184, 160), (112, 136), (72, 112), (88, 96), (64, 48), (192, 40), (136, 16), (80, 16), (64, 24),
];
const THIRD_EPISODE_FIRES: [Place; 6] = [(104, 168), (40, 136), (160, 96), (104, 80), (120, 32), (40, 0)];
/// In the second episode a tower grows from level to level, and a fortress rises for the secret one.
const TOWER: Place = (128, 136);
const FORTRESS: Place = (192, 144);
const PERIOD: u8 = 11;
const FRAMES: u8 = 3;

struct Animation {
    /// The number in the names of its pictures.
    number: u8,
    at: Place,
    period: u8,
    countdown: u8,
    frame: Option<u8>,
}

pub struct WorldMap {
    next: Level,
    animations: heapless::Vec<Animation, 10>,
}

impl WorldMap {
    /// `None` for a game or an episode without a map.
    pub fn new(next: Level, random: &mut Random) -> Option<Self> {
        let looping = |(number, &at): (usize, &Place)| {
            let period = if (next.episode, number) == (3, 5) { 8 } else { PERIOD };
            Animation {
                number: number as u8,
                at,
                period,
                countdown: random.roll(period.into()) as u8,
                frame: None,
            }
        };
        let rising = |number, at| Animation { number, at, period: PERIOD, countdown: 1, frame: None };
        let animations = match (next.episode, next.map) {
            (1, _) => FIRST_EPISODE_LIGHTS.iter().enumerate().map(looping).collect(),
            (3, _) => THIRD_EPISODE_FIRES.iter().enumerate().map(looping).collect(),
            (2, 9) => [rising(7, FORTRESS), rising(4, TOWER)].into_iter().collect(),
            (2, map) => map.checked_sub(2).map(|stage| rising(stage, TOWER)).into_iter().collect(),
            _ => return None,
        };
        Some(Self { next, animations })
    }

    pub fn tick(&mut self, counting: bool) {
        for animation in
            self.animations.iter_mut().filter(|animation| !(counting && animation.at == FORTRESS))
        {
            animation.countdown -= 1;
            if animation.countdown == 0 {
                let next = animation.frame.map_or(0, |frame| frame + 1);
                animation.countdown = animation.period;
                animation.frame = Some(match animation.at {
                    TOWER => 0,
                    FORTRESS => next.min(FRAMES - 1),
                    _ => next % FRAMES,
                });
            }
        }
    }

    pub fn draw(&self, painter: &mut Painter) {
        let episode = self.next.episode - 1;
        painter.backdrop(lump!("WIMAP{episode}"));
        for &Animation { number, at: (x, y), frame, .. } in &self.animations {
            if let Some(frame) = frame {
                painter.draw(x.into(), y.into(), lump!("WIA{episode}{number:02}{frame:02}"));
            }
        }
    }

    pub fn draw_progress(&self, painter: &mut Painter, finished: impl Iterator<Item = u8>, points: bool) {
        finished.for_each(|map| self.mark(painter, map, &["WISPLAT"]));
        if points {
            self.mark(painter, self.next.map, &["WIURH0", "WIURH1"]);
        }
    }

    /// Draws the first of the pictures that fits on the screen at a level's place.
    fn mark(&self, painter: &mut Painter, map: u8, pictures: &[&str]) {
        let places = LEVELS[usize::from(self.next.episode) - 1];
        let Some((x, y)) = places.get(usize::from(map) - 1).map(|&(x, y)| (x.into(), y.into())) else {
            return;
        };
        let fits = |name: &&&str| {
            let extent = painter.art.extent(**name);
            let (left, top) = (extent.x + x, extent.y + y);
            left >= 0 && top >= 0 && left + extent.width < WIDTH && top + extent.height < HEIGHT
        };
        if let Some(&name) = pictures.iter().find(fits) {
            painter.draw(x, y, name);
        }
    }
}
