//! Someone who plays Doom on the model with their fingers.

use std::fs;

use doom_game::{Game, MemoryHost, Options};
use doom_render::PixelFormat;
use f101_model::{FINGERS, Machine};
use hellcat::card::CardImage;

use super::{boot_with, card_with, ms, wad};

/// Places on the panel that both layouts share.
pub const MENU: (u16, u16) = (56, 84);
pub const SAVE: (u16, u16) = (56, 196);
pub const MAP: (u16, u16) = (968, 84);
pub const FIRE: (u16, u16) = (924, 548);
pub const USE: (u16, u16) = (948, 400);
/// In the default layout: where the left thumb finds the stick, and where the right one only drags.
pub const STICK: (u16, u16) = (200, 600);
pub const DRAG: (u16, u16) = (700, 300);

pub const FOLDER: &str = "hellcat/doom";

pub struct Player {
    pub machine: Machine,
    pub card: CardImage,
    pub wad: &'static str,
}

impl Player {
    /// The board with one game on its card, once the first picture is up.
    pub fn switch_on(game: &'static str, command: &str) -> Self {
        Self::switch_on_with(card_with(&[wad(game)]), game, command)
    }

    pub fn switch_on_with(card: CardImage, game: &'static str, command: &str) -> Self {
        let mut player = Self { machine: boot_with(Some(&card), command, 0), card, wad: game };
        player.wait(1000);
        player
    }

    pub fn wait(&mut self, milliseconds: u64) {
        let run = self.machine.run_for(ms(milliseconds));
        run.unwrap_or_else(|stop| panic!("{stop}\n{}", self.machine.console()));
    }

    pub fn touch(&mut self, finger: usize, (x, y): (u16, u16)) {
        self.machine.touch(finger, x, y);
    }

    pub fn tap(&mut self, at: (u16, u16)) {
        self.touch(0, at);
        self.wait(60);
        self.machine.lift(0);
        self.wait(120);
    }

    /// Moves a finger sideways, and leaves it on the glass.
    pub fn drag(&mut self, finger: usize, (x, y): (u16, u16), pixels: i16) {
        for x in [x, x.strict_add_signed(pixels)] {
            self.touch(finger, (x, y));
            self.wait(50);
        }
    }

    pub fn let_go(&mut self) {
        (0..FINGERS).for_each(|finger| self.machine.lift(finger));
        self.wait(100);
    }

    /// Taps a row of a menu page.
    pub fn pick(&mut self, row: u16, rows: u16) {
        self.tap((400, middle_of_row(row, rows)));
    }

    /// Presses and releases a key of the console's keyboard, by its USB HID usage.
    pub fn press_key(&mut self, usage: u8) {
        [true, false].into_iter().for_each(|pressed| self.machine.key(usage, pressed));
        self.wait(30);
    }

    pub fn type_cheat(&mut self, cheat: &str) {
        for character in cheat.chars() {
            self.press_key(4 + "abcdefghijklmnopqrstuvwxyz1234567890".find(character).unwrap() as u8);
        }
    }

    /// The picture that the display engine is given.
    pub fn picture(&self) -> Vec<u16> {
        let layer = self.machine.layers().into_iter().find(|layer| layer.channel == 0).unwrap();
        self.machine.pixels(&layer).as_chunks().0.iter().map(|&pixel| u16::from_le_bytes(pixel)).collect()
    }

    /// The same WAD on the host, with whatever Doom has stored on the card, after its first tic.
    pub fn on_host(&self, arguments: &[&str]) -> Game {
        let mut host = MemoryHost::default();
        host.files.insert(format!("/{}", self.wad), fs::read(wad(self.wad)).unwrap().into());
        let copy = self.card.with_volume(|volume| {
            for (name, _) in volume.entries(FOLDER)?.into_iter().filter(|(_, size)| size.is_some()) {
                host.files.insert(name.clone(), volume.read(&format!("{FOLDER}/{name}"))?.into());
            }
            Ok(())
        });
        copy.unwrap();
        let options = Options::parse(arguments).unwrap();
        let mut game = Game::new(&options, PixelFormat::Rgb565, 8 << 20, &mut host).unwrap();
        game.tick(&mut host).unwrap();
        game
    }

    /// How the game stands, by way of a quick save.
    pub fn saved_game(&mut self) -> Game {
        self.tap(SAVE);
        self.wait(700);
        self.on_host(&["-loadgame", "6"])
    }
}

/// A menu's rows are 29 of the picture's 200 high, and six end at its bottom.
pub fn middle_of_row(row: u16, rows: u16) -> u16 {
    (200 - 29 * (rows.max(5) - row) + 14) * 96 / 25
}
