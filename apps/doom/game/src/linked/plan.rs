//! What a linked game is to be.

use alloc::{format, string::String, vec::Vec};

use doom_world::{Contest, Edition, Level, Setup, Skill};
use link::Terms;

use crate::{Options, paint::Art};

/// What the lobby has a row for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Term {
    Contest,
    Level,
    Skill,
    Monsters,
}

impl Term {
    pub const ALL: [Self; 4] = [Self::Contest, Self::Level, Self::Skill, Self::Monsters];
}

/// Whether there are none, whether they are fast, and whether they come back.
const MONSTERS: [([bool; 3], &str); 5] = [
    ([false, false, false], "Monsters"),
    ([true, false, false], "No monsters"),
    ([false, true, false], "Fast monsters"),
    ([false, false, true], "Respawning"),
    ([false, true, true], "Fast, respawning"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Plan {
    pub setup: Setup,
    pub level: Level,
}

/// The choice after this one, or before it. After the last comes the first.
fn beside<T: Copy + PartialEq>(current: T, choices: &[T], backwards: bool) -> T {
    let Some(place) = choices.iter().position(|&choice| choice == current) else {
        return choices.first().copied().unwrap_or(current);
    };
    choices[(place + if backwards { choices.len() - 1 } else { 1 }) % choices.len()]
}

impl Plan {
    pub fn of(options: &Options, edition: Edition) -> Self {
        let setup = options.setup(options.skill.unwrap_or(Skill::Medium));
        Self {
            setup: Setup { contest: options.contest.unwrap_or(Contest::None), ..setup },
            level: options.first_level(edition).unwrap_or(edition.level(1, 1)),
        }
    }

    pub fn terms(self) -> Terms {
        let [none, fast, respawn] = self.monsters().map(u8::from);
        let Level { episode, map } = self.level;
        [self.setup.contest as u8, episode, map, self.setup.skill as u8, none, fast, respawn, 0]
    }

    pub fn agreed(terms: Terms, players: usize, edition: Edition) -> Self {
        let [contest, episode, map, skill, none, fast, respawn, _] = terms;
        let setup = Setup {
            skill: Skill::numbered(skill).unwrap_or(Skill::Medium),
            contest: Contest::numbered(contest).unwrap_or(Contest::None),
            no_monsters: none != 0,
            fast: fast != 0,
            respawn: respawn != 0,
            present: core::array::from_fn(|seat| seat < players),
        };
        Self { setup, level: edition.level(episode, map) }
    }

    fn monsters(self) -> [bool; 3] {
        let Setup { no_monsters, fast, respawn, .. } = self.setup;
        [no_monsters, fast && !no_monsters, respawn && !no_monsters]
    }

    pub fn vary(&mut self, term: Term, backwards: bool, edition: Edition, art: &Art) {
        match term {
            Term::Contest => self.setup.contest = beside(self.setup.contest, Contest::ALL, backwards),
            Term::Skill => self.setup.skill = beside(self.setup.skill, Skill::ALL, backwards),
            Term::Level => {
                let (episodes, maps) =
                    if edition.has_episodes() { (1..=edition.episodes(), 9) } else { (0..=0, 99) };
                let levels = episodes.flat_map(|episode| (1..=maps).map(move |map| Level { episode, map }));
                let levels = Vec::from_iter(levels.filter(|level| art.has(level.lump_name())));
                self.level = beside(self.level, &levels, backwards);
            }
            Term::Monsters => {
                [self.setup.no_monsters, self.setup.fast, self.setup.respawn] =
                    beside(self.monsters(), &MONSTERS.map(|choice| choice.0), backwards);
            }
        }
    }

    pub fn describe(self, term: Term) -> String {
        match term {
            Term::Contest => ["Co-op", "Deathmatch", "Altdeath"][self.setup.contest].into(),
            Term::Level => format!("{}", self.level),
            Term::Skill => format!("Skill {}", self.setup.skill.name()),
            Term::Monsters => MONSTERS.iter().filter(|it| it.0 == self.monsters()).map(|it| it.1).collect(),
        }
    }
}
