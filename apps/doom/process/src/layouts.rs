//! The pad's layouts: files in the game's folder on the card, which start as copies of the built-in ones.

use alloc::{format, string::String, vec};
use core::str::FromStr;

use doom_game::{Control, Game, Screen};
use embedded_graphics::prelude::Size;
use libtock::files::{self, File};
use libtock::println;
use pad::Layout;

use crate::Profile;

/// The panel that the layouts are written for.
const PANEL: Size = Size::new(1024, 768);
const MAX_FILE_BYTES: u32 = 64 << 10;

macro_rules! built_in {
    ($name:literal) => {
        (
            $name,
            concat!(
                include_str!("../layouts/legend.txt"),
                include_str!(concat!("../layouts/", $name)),
                include_str!("../layouts/common.txt")
            ),
        )
    };
}

/// In the order of the layout setting.
const BUILT_IN: [(&str, &str); 2] = [built_in!("thumbs.txt"), built_in!("buttons.txt")];

const SCREENS: [(Screen, &str); 7] = [
    (Screen::Title, "title"),
    (Screen::Play, "play"),
    (Screen::Automap, "map"),
    (Screen::Menu, "menu"),
    (Screen::Prompt, "prompt"),
    (Screen::Interlude, "interlude"),
    (Screen::Keyboard, "keyboard"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Control(Control),
    Character(u8),
}

impl FromStr for Action {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        match name.strip_prefix("key-").map(str::as_bytes) {
            Some(&[character]) => Ok(Self::Character(character)),
            _ => Control::named(name).map(Self::Control).ok_or(()),
        }
    }
}

pub fn name_of(screen: Screen) -> &'static str {
    SCREENS.iter().find(|&&(it, _)| it == screen).map_or("", |&(_, name)| name)
}

/// A file that cannot be used is named on the console and left as it is.
pub fn load(profile: Profile, setting: u8, game: &mut Game) -> Layout<Action> {
    let (name, built_in) = BUILT_IN[usize::from(setting) % BUILT_IN.len()];
    let parse = |text: &str| Layout::parse(text, PANEL, &SCREENS.map(|(_, name)| name));
    if profile == Profile::Small {
        return parse(include_str!("../layouts/zones.txt")).expect("the built-in layouts are valid");
    }
    let from_card =
        read_or_write(name, built_in, game).and_then(|text| parse(&text).map_err(|error| format!("{error}")));
    from_card.unwrap_or_else(|problem| {
        println!("error: /hellcat/doom/{name}: {problem}; the built-in layout is used");
        parse(built_in).expect("the built-in layouts are valid")
    })
}

/// An empty file counts as missing: that is what a power cut while writing it leaves.
fn read_or_write(name: &str, default: &str, game: &mut Game) -> Result<String, String> {
    // Only there can it be edited.
    let path = format!("card:{name}");
    match File::open(&path) {
        Ok(file) if file.len() > MAX_FILE_BYTES => {
            Err(format!("it is larger than {} KiB", MAX_FILE_BYTES >> 10))
        }
        Ok(file) if !file.is_empty() => {
            let mut bytes = vec![0; file.len() as usize];
            file.read_at(0, &mut bytes).map_err(files::Error::message)?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        }
        Ok(_) | Err(files::Error::NotFound) => {
            game.write_file(path, default.into());
            Ok(default.into())
        }
        Err(_) if files::card().is_err() => Ok(default.into()),
        Err(error) => Err(error.message().into()),
    }
}
