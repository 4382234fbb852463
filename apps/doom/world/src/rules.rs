//! What is fixed before a game starts.

use core::fmt;

use wad::LumpName;

use crate::{PlayerId, Spot, Weapon};

crate::enumeration! {
    /// Which of the DOS executables' rules apply.
    Edition:
    Shareware="shareware Doom" Registered="Doom" Ultimate="The Ultimate Doom" Doom2="Doom II"
    Evilution="Final Doom: TNT" Plutonia="Final Doom: Plutonia"
}

impl Edition {
    pub fn has_episodes(self) -> bool {
        self < Self::Doom2
    }

    pub fn is_final(self) -> bool {
        self > Self::Doom2
    }

    pub fn episodes(self) -> u8 {
        match self {
            Self::Registered => 3,
            Self::Ultimate => 4,
            _ => 1,
        }
    }

    pub fn allows(self, weapon: Weapon) -> bool {
        match weapon {
            Weapon::PlasmaGun | Weapon::Bfg => self != Self::Shareware,
            Weapon::SuperShotgun => !self.has_episodes(),
            _ => true,
        }
    }

    /// The level that the original starts when it is asked for these numbers.
    pub fn level(self, episode: u8, map: u8) -> Level {
        let episode = match (self, episode) {
            (Self::Ultimate, 0) => 4,
            (Self::Ultimate, _) => episode,
            _ if self.has_episodes() => episode.clamp(1, self.episodes()),
            _ => return Level { episode: 0, map: map.max(1) },
        };
        Level { episode, map: map.clamp(1, 9) }
    }
}

/// Both numbers count from 1. A game without episodes has episode 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Level {
    pub episode: u8,
    pub map: u8,
}

impl Level {
    pub fn lump_name(self) -> LumpName {
        LumpName::format(format_args!("{self}"))
    }

    pub fn sky(self) -> &'static str {
        match (self.episode, self.map) {
            (0, 12..=20) | (2, _) => "SKY2",
            (0, 21..) | (3, _) => "SKY3",
            (4, _) => "SKY4",
            _ => "SKY1",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self { episode: 0, map } => write!(out, "MAP{map:02}"),
            Self { episode, map } => write!(out, "E{episode}M{map}"),
        }
    }
}

crate::enumeration!(Skill: Baby Easy Medium Hard Nightmare);

crate::enumeration! {
    Contest:
    None
    Deathmatch
    // Weapons are taken away when picked up, and items come back.
    AltDeath
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    pub skill: Skill,
    pub contest: Contest,
    pub respawn: bool,
    pub fast: bool,
    pub no_monsters: bool,
    /// Who is in the game. At least one is.
    pub present: [bool; PlayerId::COUNT],
}

impl Setup {
    pub const fn solo(skill: Skill) -> Self {
        let present = [true, false, false, false];
        Self { skill, contest: Contest::None, respawn: false, fast: false, no_monsters: false, present }
    }

    /// As in the original's demos, it is the second player that makes a network game.
    #[inline]
    pub fn is_network(&self) -> bool {
        self.present[PlayerId::Grey]
    }

    pub fn is_deathmatch(&self) -> bool {
        self.contest != Contest::None
    }

    #[inline]
    pub fn has_fast_monsters(&self) -> bool {
        self.fast || self.skill == Skill::Nightmare
    }

    #[inline]
    pub fn respawns_monsters(&self) -> bool {
        self.respawn || self.skill == Skill::Nightmare
    }

    pub fn players(&self) -> impl Iterator<Item = PlayerId> + use<> {
        let present = self.present;
        PlayerId::ALL.iter().copied().filter(move |&id| present[id])
    }

    pub(crate) fn includes(&self, spot: &Spot) -> bool {
        let skill_bit = 1 << (self.skill as u8).clamp(1, 3) >> 1;
        spot.options & skill_bit != 0 && (self.is_network() || spot.options & Spot::NETWORK_ONLY == 0)
    }
}
