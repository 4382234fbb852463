//! The card's tiles in order, and the game that goes with each add-on.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;

use libtock::files::{self, Error};

use crate::catalog::{self, Kind, MOST_TILES, Tile};
use crate::command_line;
use crate::memory::Memory;
use crate::menu::Notice;
use crate::wad_file::{Maps, WadFile};

const FIRST_GAME: &str = "doom1";

pub struct Shelf {
    pub tiles: Vec<Tile>,
    /// Why there are no tiles, or not all.
    pub trouble: Option<Notice>,
    /// Each tile's maps, once they have been looked up.
    maps: Vec<Option<Maps>>,
    memory: Memory,
}

impl Shelf {
    pub fn load() -> Self {
        let mut tiles = Vec::new();
        let trouble = match catalog::scan(&mut tiles).and_then(|()| files::card()) {
            Err(Error::NoCard) if !tiles.is_empty() => None,
            Err(Error::NoCard) => {
                Some(("Put in a card", "there is no card; copy your WAD files to one".into()))
            }
            Err(error) => Some(("Cannot read the card", error.to_string())),
            Ok(()) if tiles.is_empty() => Some((
                "Nothing to play",
                "there is no WAD on the card; copy one to it, such as freedoom1.wad".into(),
            )),
            Ok(()) if tiles.len() > MOST_TILES => {
                Some(("Too many files", format!("only {MOST_TILES} of them are shown")))
            }
            Ok(()) => None,
        };
        tiles.truncate(MOST_TILES);
        tiles.sort_by_cached_key(|tile| (tile.kind, tile.name.to_lowercase()));
        let memory = if tiles.len() > 1 { Memory::load() } else { Memory::default() };
        let trouble = trouble.map(|(title, reason)| Notice::error(title.into(), reason));
        Self { maps: vec![None; tiles.len()], tiles, trouble, memory }
    }

    /// The one last played, or at first a game.
    pub fn favourite(&self) -> Option<usize> {
        let last_played = self.memory.last_played().and_then(|path| self.find(path));
        let first = self
            .games()
            .find(|&index| catalog::stem(&self.tiles[index].path).eq_ignore_ascii_case(FIRST_GAME));
        last_played.or(first).or(self.games().next())
    }

    pub fn remember_played(&mut self, index: usize) {
        if self.tiles.len() > 1 {
            self.memory.set_last_played(&self.tiles[index].path);
        }
    }

    /// The WADs that a tile loads, in order, without an add-on's game.
    pub fn wads(&self, index: usize) -> impl Iterator<Item = WadFile> {
        let Tile { kind, path, arguments, entry, .. } = &self.tiles[index];
        let paths = Some(path)
            .filter(|_| *kind == Kind::Game)
            .into_iter()
            .chain(command_line::values(arguments, "-file"));
        paths.filter_map(move |path| match entry {
            Some(entry) => WadFile::open_listed(path, entry),
            None => WadFile::open(path),
        })
    }

    /// Spares a second look at a WAD that is open anyway.
    pub fn learn(&mut self, index: usize, maps: Maps) {
        self.maps[index] = Some(maps);
    }

    /// The game that plays an add-on, or what is missing.
    pub fn partner(&mut self, index: usize) -> Result<usize, String> {
        if let Some(wanted) = command_line::values(&self.tiles[index].arguments, "-iwad").next() {
            // The line may come from a computer, where the game lay elsewhere.
            let is_named = |&game: &usize| {
                catalog::stem(&self.tiles[game].path).eq_ignore_ascii_case(catalog::stem(wanted))
            };
            return self
                .find(wanted)
                .or(self.games().find(is_named))
                .ok_or_else(|| catalog::file_name(wanted).into());
        }
        let fitting = self.fitting_games(index);
        let chosen = self.memory.get(&self.tiles[index].path).and_then(|path| self.find(path));
        chosen.filter(|game| fitting.contains(game)).or(fitting.first().copied()).ok_or_else(|| {
            match self.maps(index) {
                Maps::None => "a full game",
                Maps::Episodes(_) => "Doom or Freedoom 1",
                Maps::Numbered => "Doom II or Freedoom 2",
            }
            .into()
        })
    }

    /// Pairs an add-on with the next game that fits it.
    pub fn change_partner(&mut self, index: usize) {
        let (fitting, partner) = (self.fitting_games(index), self.partner(index));
        if let Some(place) = fitting.iter().position(|&game| Ok(game) == partner) {
            self.memory.set(&self.tiles[index].path, &self.tiles[fitting[(place + 1) % fitting.len()]].path);
        }
    }

    /// An error completes the sentence "Cannot start it".
    pub fn doom_arguments(&mut self, index: usize) -> Result<String, String> {
        let game = match self.tiles[index].kind {
            Kind::AddOn => {
                self.partner(index).map_err(|missing| format!("it needs {missing} on the card"))?
            }
            Kind::Archive => {
                return Err(
                    "it is an archive; unpack it on a computer, and copy its files to the card".into()
                );
            }
            Kind::Game | Kind::App => index,
        };
        let mut words = self.tiles[index].arguments.clone();
        if let Some(option) = words.iter().position(|word| word == "-iwad") {
            words.drain(option..words.len().min(option + 2));
        }
        words.splice(..0, ["-iwad".into(), self.tiles[game].path.clone()]);
        Ok(command_line::join(&words))
    }

    fn fitting_games(&mut self, add_on: usize) -> Vec<usize> {
        let (needs, mut games) = (self.maps(add_on), Vec::from_iter(self.games()));
        games.retain(|&game| self.maps(game).can_play(needs));
        games.sort_by_key(|&game| catalog::known_game(&self.tiles[game].path).unwrap_or(usize::MAX));
        games
    }

    fn maps(&mut self, index: usize) -> Maps {
        let maps = self.maps[index]
            .unwrap_or_else(|| self.wads(index).map(|wad| wad.maps()).max().unwrap_or(Maps::None));
        *self.maps[index].insert(maps)
    }

    pub fn games(&self) -> impl Iterator<Item = usize> + use<> {
        0..self.tiles.partition_point(|tile| tile.kind == Kind::Game)
    }

    fn find(&self, path: &str) -> Option<usize> {
        self.tiles.iter().position(|tile| tile.path.eq_ignore_ascii_case(path))
    }
}
