//! The command line.

use alloc::{format, string::String, vec::Vec};

use doom_world::{Contest, Edition, Level, Setup, Skill};

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DemoMode {
    Play,
    /// One picture for each tic, without wipes.
    Time,
}

/// How a linked game comes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Net {
    /// A player starts it.
    Lobby,
    /// It starts when so many boards are there.
    Boards(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub iwad: Option<String>,
    /// WADs, patches and demos in load order. They are told apart by their content.
    pub files: Vec<String>,
    pub patches: Vec<String>,
    /// Ignores the DEHACKED lumps of the WADs.
    pub no_dehacked: bool,
    /// A map, or an episode and a map.
    pub warp: Vec<u8>,
    pub skill: Option<Skill>,
    pub fast: bool,
    pub respawn: bool,
    pub no_monsters: bool,
    /// Every monster hunts the player from the start, except in demos.
    pub awake: bool,
    /// A file or a lump.
    pub demo: Option<(DemoMode, String)>,
    pub record: Option<String>,
    pub load_slot: Option<u8>,
    pub no_music: bool,
    pub no_effects: bool,
    /// Plays as the reference traces were made: default settings, no messages, no DEHACKED lumps.
    pub trace: bool,
    /// Also sends the view as lines, over the serial port.
    pub vector: bool,
    pub net: Option<Net>,
    /// Of a linked game.
    pub contest: Option<Contest>,
}

impl Options {
    pub fn parse(arguments: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        let words: Vec<String> = arguments.into_iter().map(|word| word.as_ref().into()).collect();
        let mut options = Self::default();
        for group in words.chunk_by(|_, next| !next.starts_with('-')) {
            let spare = match group {
                [flag, values @ ..] if flag.starts_with('-') => {
                    options.take(&flag.to_ascii_lowercase(), values)?
                }
                files => files,
            };
            options.files.extend_from_slice(spare);
        }
        if options.record.is_some() && (options.demo.is_some() || options.load_slot.is_some()) {
            return Err(Error::Usage(
                "-record starts a new game, so it goes with no demo and no save".into(),
            ));
        }
        if options.net.is_some() && (options.demo.is_some() || options.load_slot.is_some() || options.vector)
        {
            return Err(Error::Usage("-net goes with no demo, no save and no -vector".into()));
        }
        if options.contest.is_some() && options.net.is_none() {
            return Err(Error::Usage("a deathmatch needs -net".into()));
        }
        Ok(options)
    }

    /// Returns the words that the flag has no use for, which are files.
    fn take<'a>(&mut self, flag: &str, values: &'a [String]) -> Result<&'a [String], Error> {
        let needs = |what| Error::Usage(format!("{flag} needs {what}"));
        let name = || values.first().cloned().ok_or_else(|| needs("a name"));
        let mut numbers = values.iter().map_while(|word| word.parse::<u8>().ok());
        let mut used = 0;
        match flag {
            "-iwad" => (self.iwad, used) = (Some(name()?), 1),
            "-file" => _ = name()?,
            "-deh" => {
                name()?;
                self.patches.extend_from_slice(values);
                used = values.len();
            }
            "-playdemo" => (self.demo, used) = (Some((DemoMode::Play, name()?)), 1),
            "-timedemo" => (self.demo, used) = (Some((DemoMode::Time, name()?)), 1),
            "-record" => (self.record, used) = (Some(name()?), 1),
            "-warp" => {
                self.warp = numbers.take(2).collect();
                used = self.warp.len();
                if used == 0 {
                    return Err(needs("the number of a map, or of an episode and a map"));
                }
            }
            "-skill" => {
                let skill = numbers.next().and_then(|number| Skill::numbered(i32::from(number) - 1));
                (self.skill, used) = (Some(skill.ok_or_else(|| needs("a number from 1 to 5"))?), 1);
            }
            "-loadgame" => {
                let slot = numbers.next().filter(|&slot| slot <= 7);
                (self.load_slot, used) = (Some(slot.ok_or_else(|| needs("a slot from 0 to 7"))?), 1);
            }
            "-net" => {
                (self.net, used) = match numbers.next().map(usize::from) {
                    None => (Some(Net::Lobby), 0),
                    Some(boards @ 2..=link::MAX_BOARDS) => (Some(Net::Boards(boards)), 1),
                    Some(_) => return Err(needs("a number of boards from 2 to 4, or none")),
                }
            }
            "-deathmatch" => self.contest = Some(Contest::Deathmatch),
            "-altdeath" => self.contest = Some(Contest::AltDeath),
            "-vector" => self.vector = true,
            "-nodeh" => self.no_dehacked = true,
            "-awake" => self.awake = true,
            "-fast" => self.fast = true,
            "-respawn" => self.respawn = true,
            "-nomonsters" => self.no_monsters = true,
            "-nomusic" => self.no_music = true,
            "-nosfx" => self.no_effects = true,
            "-nosound" => (self.no_music, self.no_effects) = (true, true),
            "-trace" => (self.trace, self.no_dehacked) = (true, true),
            _ => return Err(Error::Usage(format!("there is no option {flag}"))),
        }
        Ok(&values[used..])
    }

    pub fn is_timed(&self) -> bool {
        matches!(self.demo, Some((DemoMode::Time, _)))
    }

    pub(crate) fn setup(&self, skill: Skill) -> Setup {
        Setup { fast: self.fast, respawn: self.respawn, no_monsters: self.no_monsters, ..Setup::solo(skill) }
    }

    /// The level to start on at once, if the options ask for a game.
    pub(crate) fn first_level(&self, edition: Edition) -> Option<Level> {
        match self.warp[..] {
            [episode, map] => Some(edition.level(episode, map)),
            [episode] if edition.has_episodes() => Some(edition.level(episode, 1)),
            [map] => Some(edition.level(1, map)),
            _ => (self.skill.is_some() || self.record.is_some()).then(|| edition.level(1, 1)),
        }
    }
}
