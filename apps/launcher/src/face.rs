//! How a tile looks: a picture above two lines of text.

use alloc::format;
use alloc::string::String;

use crate::catalog::{self, Kind};
use crate::sheet::{Colour, Ink, Palette, Sheet, Style, inks_on};
use crate::shelf::Shelf;
use crate::wad_file::{Maps, TITLE_HEIGHT, TITLE_WIDTH, WadFile};

pub const CAPTION_HEIGHT: usize = 80;
const PADDING: usize = 14;

/// For tiles without a title picture.
const PAPERS: [Colour; 6] =
    [[112, 32, 32], [120, 64, 24], [40, 84, 56], [32, 68, 104], [76, 48, 104], [72, 72, 80]];

pub struct Face {
    pub picture: Sheet,
    pub palette: Palette,
    /// Made in a second step, since both would not fit between two pictures of a scroll.
    pub caption: Option<Sheet>,
}

/// Makes faces, and keeps the palette of the game that it last needed one of.
#[derive(Default)]
pub struct Painter {
    game_palette: Option<(usize, Option<Palette>)>,
}

impl Painter {
    /// A face without its caption.
    pub fn face(&mut self, shelf: &mut Shelf, index: usize) -> Face {
        let (mut title, mut palette, mut maps) = (None, None, Maps::None);
        for wad in shelf.wads(index) {
            (title, palette, maps) = (wad.title().or(title), wad.palette().or(palette), maps.max(wad.maps()));
        }
        shelf.learn(index, maps);
        let borrowed = || {
            let game = shelf.partner(index).ok().or(shelf.games().next())?;
            self.palette_of(shelf, game)
        };
        let titled = title.and_then(|title| Some((title, palette.or_else(borrowed)?)));
        let (picture, palette) = titled.unwrap_or_else(|| lettering(&shelf.tiles[index].name));
        Face { picture, palette, caption: None }
    }

    fn palette_of(&mut self, shelf: &Shelf, game: usize) -> Option<Palette> {
        self.game_palette.take_if(|(other, _)| *other != game);
        self.game_palette
            .get_or_insert_with(|| {
                (game, WadFile::open(&shelf.tiles[game].path).and_then(|wad| wad.palette()))
            })
            .1
    }
}

pub fn caption(shelf: &mut Shelf, index: usize) -> Sheet {
    let (note, ink): (String, _) = match shelf.tiles[index].kind {
        Kind::AddOn => match shelf.partner(index) {
            Ok(game) => (format!("with {}", shelf.tiles[game].name), Ink::Grey),
            Err(missing) => (format!("needs {missing}"), Ink::Amber),
        },
        Kind::Archive => ("unpack it first".into(), Ink::Amber),
        Kind::App => ("app".into(), Ink::Grey),
        Kind::Game => (catalog::file_name(&shelf.tiles[index].path).into(), Ink::Grey),
    };
    let mut caption = Sheet::new(TITLE_WIDTH, CAPTION_HEIGHT);
    for (text, style, baseline) in
        [(&shelf.tiles[index].name, Style::NAME, 34), (&note, Style::NOTE.in_ink(ink), 66)]
    {
        caption.write(&style.shorten(text, TITLE_WIDTH - 2 * PADDING), style, PADDING, baseline);
    }
    caption
}

/// The name in large letters, on a colour that it always gets.
fn lettering(name: &str) -> (Sheet, Palette) {
    const LINE_HEIGHT: usize = 46;
    let mut sheet = Sheet::new(TITLE_WIDTH, TITLE_HEIGHT);
    let lines = Style::HEADING.wrap(name, TITLE_WIDTH - 2 * PADDING, 3);
    let first_baseline = (TITLE_HEIGHT - lines.len() * LINE_HEIGHT) / 2 + 38;
    for (line, baseline) in lines.iter().zip((first_baseline..).step_by(LINE_HEIGHT)) {
        sheet.write_centred(line, Style::HEADING, baseline);
    }
    (sheet, inks_on(PAPERS[name.bytes().map(usize::from).sum::<usize>() % PAPERS.len()]))
}
