//! A game on a card in memory.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use doom_game::{Control, Error, Event, Frame, Game, Input, MemoryHost, Options};
use doom_render::PixelFormat;
use doom_world::{Fixed, Player, World};
use wad::Library;

pub const SHAREWARE: &str = "doom1.wad";
pub const FREEDOOM_1: &str = "freedoom1.wad";
pub const FREEDOOM_2: &str = "freedoom2.wad";
/// Long enough for any wipe.
pub const WIPE_TICS: usize = 45;

fn read(path: PathBuf) -> Rc<[u8]> {
    thread_local!(static FILES: RefCell<HashMap<PathBuf, Rc<[u8]>>> = RefCell::default());
    let load = |path: &PathBuf| {
        std::fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display())).into()
    };
    FILES.with_borrow_mut(|files| files.entry(path).or_insert_with_key(load).clone())
}

pub fn wad(name: &str) -> Rc<[u8]> {
    read(Path::new(env!("HELLCAT_WADS")).join(name))
}

pub fn data(name: &str) -> Rc<[u8]> {
    read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name))
}

/// A card with one of the three games on it.
pub fn card(game: &str) -> MemoryHost {
    with(MemoryHost::default(), &format!("/{game}"), wad(game))
}

/// The in-place pack of some levels of a game, or of all.
pub fn in_place(game: &str, levels: &[&str]) -> Rc<[u8]> {
    let levels: Vec<_> = levels.iter().map(|&level| level.into()).collect();
    doom_game::in_place::lay_out(&[format!("/{game}")], &levels, &mut card(game)).unwrap().into()
}

pub fn with(mut card: MemoryHost, path: &str, bytes: impl Into<Rc<[u8]>>) -> MemoryHost {
    card.files.insert(path.into(), bytes.into());
    card
}

pub type Lumps = Vec<(String, Vec<u8>)>;

pub fn lumps_of(game: &str) -> Lumps {
    let library = Library::open(game, wad(game)).unwrap();
    library.ids().map(|id| (library.name(id).to_string(), library.read(id).unwrap())).collect()
}

/// The marker and the ten lumps of a map.
pub fn map_of(game: &str, map: &str) -> Lumps {
    lumps_of(game).into_iter().skip_while(|lump| lump.0 != map).take(11).collect()
}

pub fn lump<'a>(lumps: &'a mut Lumps, name: &str) -> &'a mut Vec<u8> {
    &mut lumps.iter_mut().find(|lump| lump.0 == name).expect(name).1
}

pub fn build(lumps: &Lumps) -> Vec<u8> {
    wad::build(lumps.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())))
}

pub struct Console {
    pub game: Game,
    pub card: MemoryHost,
    pub events: Vec<Event>,
    pixels: Vec<u16>,
}

impl Console {
    /// Starts the game, and runs its first tic.
    pub fn try_boot(mut card: MemoryHost, arguments: &str) -> Result<Self, Error> {
        let options = Options::parse(arguments.split_whitespace())?;
        let game = Game::new(&options, PixelFormat::Rgb565, 4 << 20, &mut card)?;
        let mut console = Self { game, card, events: Vec::new(), pixels: Vec::new() };
        console.try_tick().map(|()| console)
    }

    pub fn boot(card: MemoryHost, arguments: &str) -> Self {
        Self::try_boot(card, arguments).unwrap()
    }

    pub fn try_tick(&mut self) -> Result<(), Error> {
        self.game.tick(&mut self.card)?;
        self.events.extend(std::iter::from_fn(|| self.game.next_event()));
        Ok(())
    }

    pub fn run(&mut self, tics: usize) {
        (0..tics).for_each(|_| self.try_tick().unwrap());
    }

    pub fn input(&mut self, input: Input) {
        self.game.input(input, &mut self.card);
    }

    pub fn hold(&mut self, control: Control, tics: usize) {
        self.input(Input::Press(control));
        self.run(tics);
        self.input(Input::Release(control));
    }

    /// Presses each in turn, for a tic.
    pub fn press(&mut self, controls: &[Control]) {
        controls.iter().for_each(|&control| self.hold(control, 1));
    }

    /// Taps a row of a menu page that has so many.
    pub fn tap_row(&mut self, row: i32, rows: i32) {
        self.input(Input::Tap { x: 100, y: 200 - 29 * (rows.max(5) - row) + 14 });
        self.run(1);
    }

    pub fn cheat(&mut self, code: &str) {
        code.bytes().for_each(|character| self.input(Input::Character(character)));
        self.run(1);
    }

    pub fn try_draw(&mut self) -> Result<&[u16], Error> {
        self.pixels.resize(self.game.resolution().frame_len(), 0);
        self.game.draw(Frame { pixels: &mut self.pixels, stamp: &mut 0, zeroes_lines: false }, Fixed::ONE)?;
        Ok(&self.pixels)
    }

    pub fn picture(&mut self) -> Vec<u16> {
        self.try_draw().unwrap().to_vec()
    }

    pub fn world(&self) -> &World {
        self.game.world().expect("a level")
    }

    pub fn player(&self) -> &Player {
        self.game.player().expect("a level")
    }

    pub fn level(&self) -> String {
        self.world().level.to_string()
    }

    pub fn has_said(&self, text: &str) -> bool {
        self.card.console.iter().any(|line| line.contains(text))
    }
}

pub fn saved(world: &World) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.save(&mut bytes, &mut ()).unwrap();
    bytes
}
