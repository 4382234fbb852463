//! The texts between chapters, and the pictures that end an episode.

use alloc::{format, string::String};

use doom_render::{HEIGHT, WIDTH};
use doom_world::{Edition, Effect, Level, World};
use wad::LumpName;

use crate::{
    audio::Audio,
    paint::{BLACK, Painter, SCREEN, lump},
    text::Texts,
};

const TICS_PER_LETTER: usize = 3;
/// How long an episode's text stays once it is all there.
const LINGER: usize = 250;
/// Presses are ignored for this long, since the player may still be firing.
const GRACE: usize = 50;
/// The maps of Doom II that a text follows, in the order of the texts. The last two need a secret exit.
const CHAPTER_ENDS: [u8; 6] = [6, 11, 20, 30, 15, 31];

pub struct Story {
    text: String,
    flat: LumpName,
    ends_episode: bool,
    tics: usize,
}

impl Story {
    /// The text that follows the world's level, if any does.
    pub fn after(world: &World, secretly: bool, texts: &Texts) -> Option<Self> {
        let (text, flat) = match world.level {
            Level { episode: 0, map } => {
                let chapter =
                    1 + CHAPTER_ENDS.iter().position(|&end| end == map).filter(|&at| at < 4 || secretly)?;
                let game = match world.edition {
                    Edition::Evilution => 'T',
                    Edition::Plutonia => 'P',
                    _ => 'C',
                };
                (format!("{game}{chapter}TEXT"), format!("BGFLAT{map:02}"))
            }
            Level { episode, map: 8 } => (format!("E{episode}TEXT"), format!("BGFLATE{episode}")),
            _ => return None,
        };
        let (text, flat) = (texts.get(&text).into(), texts.lump(texts.get(&flat)));
        Some(Self { text, flat, ends_episode: world.level.episode > 0, tics: 0 })
    }

    /// Says whether it is over.
    pub fn tick(&mut self, pressing: bool) -> bool {
        self.tics = self.tics.saturating_add(1);
        match self.ends_episode {
            true => self.tics > self.text.len() * TICS_PER_LETTER + LINGER,
            false => pressing && self.tics > GRACE + 1,
        }
    }

    pub fn draw(&self, painter: &mut Painter) {
        painter.tile(SCREEN, self.flat);
        let written = self.text.floor_char_boundary(self.tics.saturating_sub(10) / TICS_PER_LETTER);
        for (line, y) in self.text[..written].split('\n').zip((10..HEIGHT).step_by(11)) {
            painter.text(10, y, line);
        }
    }
}

pub struct Ending {
    /// `None` for the third episode, which scrolls.
    picture: Option<&'static str>,
    tics: i32,
}

impl Ending {
    const SCROLL_START: i32 = 230;
    const WORDS_START: i32 = 1130;
    const SHOTS_START: i32 = 1180;

    pub fn new(world: &World) -> Self {
        let picture = match world.level.episode {
            1 if world.edition == Edition::Ultimate => Some("CREDIT"),
            1 => Some("HELP2"),
            2 => Some("VICTORY2"),
            3 => None,
            _ => Some("ENDPIC"),
        };
        Self { picture, tics: 0 }
    }

    /// How many holes the last words have.
    fn shots(&self) -> i32 {
        ((self.tics - Self::SHOTS_START) / 5).clamp(0, 6)
    }

    pub fn tick(&mut self, audio: &mut Audio) {
        let before = self.shots();
        self.tics = self.tics.saturating_add(1);
        if self.picture.is_none() && self.shots() > before {
            audio.play(Effect::Pistol);
        }
    }

    pub fn draw(&self, painter: &mut Painter) {
        if let Some(picture) = self.picture {
            return painter.backdrop(picture);
        }
        let scrolled = ((self.tics - Self::SCROLL_START) / 2).clamp(0, WIDTH);
        painter.surface.fill(SCREEN, BLACK);
        painter.draw_wide(scrolled - WIDTH, "PFUB2");
        painter.draw_wide(scrolled, "PFUB1");
        if self.tics >= Self::WORDS_START {
            painter.draw(108, 68, lump!("END{}", self.shots()));
        }
    }
}
