//! Drawing the WAD's pictures and letters by name.

use doom_render::{Graphics, HEIGHT, Rect, Surface, WIDTH};
use wad::{Cause, Library, LumpId, LumpName, Picture, PictureHeader};

pub const SCREEN: Rect = Rect::new(0, 0, WIDTH, HEIGHT);
pub const BLACK: u8 = 0;

const FIRST_LETTER: u8 = b'!';
const SPACE_WIDTH: i32 = 4;

/// Formats the name of a lump.
macro_rules! lump {
    ($($format:tt)*) => { wad::LumpName::format(format_args!($($format)*)) };
}
pub(crate) use lump;

pub struct Art {
    pub library: Library,
    pub graphics: Graphics,
    font: [Option<LumpId>; 63],
    /// A picture that is missing or damaged is just left out, but a card that fails is reported.
    pub failure: Option<wad::Error>,
}

impl Art {
    pub fn new(library: Library, budget: usize) -> Self {
        let font = core::array::from_fn(|index| {
            library.find(lump!("STCFN{:03}", index + usize::from(FIRST_LETTER)))
        });
        Self { library, graphics: Graphics::new(budget), font, failure: None }
    }

    /// An in-place pack is for a small chip, where memory counts for more than speed.
    pub fn is_frugal(&self) -> bool {
        self.library.is_in_place()
    }

    pub fn has(&self, name: impl Into<LumpName>) -> bool {
        self.library.find(name).is_some()
    }

    pub fn load(&mut self, lump: Option<LumpId>) -> Option<Picture<'_>> {
        self.graphics.picture(&self.library, lump?).unwrap_or_else(|error| {
            if matches!(error.cause, Cause::Read(_)) {
                self.failure = Some(error);
            }
            None
        })
    }

    pub fn picture(&mut self, name: impl Into<LumpName>) -> Option<Picture<'_>> {
        self.load(self.library.find(name))
    }

    /// What a picture covers when it is drawn at the origin.
    pub fn extent(&mut self, name: impl Into<LumpName>) -> Rect {
        self.picture(name).map(|picture| Rect::of_picture(0, 0, &picture)).unwrap_or_default()
    }

    fn letter(&mut self, character: char) -> Option<Picture<'_>> {
        let index = (character.to_ascii_uppercase() as usize).checked_sub(FIRST_LETTER.into())?;
        self.load(*self.font.get(index)?)
    }

    pub fn text_width(&mut self, text: &str) -> i32 {
        text.chars()
            .map(|each| self.letter(each).map_or(SPACE_WIDTH, |letter| letter.header.width.into()))
            .sum()
    }
}

pub struct Painter<'a> {
    pub surface: &'a mut dyn Surface,
    pub art: &'a mut Art,
}

impl Painter<'_> {
    pub fn draw(&mut self, x: i32, y: i32, name: impl Into<LumpName>) {
        if let Some(picture) = self.art.picture(name) {
            self.surface.picture(x, y, &picture);
        }
    }

    pub fn draw_centred(&mut self, y: i32, name: impl Into<LumpName> + Copy) {
        let x = (WIDTH - self.art.extent(name).width) / 2;
        self.draw(x, y, name);
    }

    /// Draws a picture of the screen's width at `x`. Of a wider one it draws the middle.
    pub fn draw_wide(&mut self, x: i32, name: impl Into<LumpName>) {
        let Some(picture) = self.art.picture(name) else { return };
        let PictureHeader { width, left, .. } = picture.header;
        let margin = (i32::from(width) - WIDTH) / 2;
        self.surface.picture_within(Rect { x, ..SCREEN }, x - margin + i32::from(left), 0, &picture);
    }

    /// Fills the screen with a picture, or with black where there is none.
    pub fn backdrop(&mut self, name: impl Into<LumpName> + Copy) {
        let Rect { width, height, .. } = self.art.extent(name);
        if width < WIDTH || height < HEIGHT {
            self.surface.fill(SCREEN, BLACK);
        }
        self.draw_wide(0, name);
    }

    pub fn tile(&mut self, area: Rect, name: impl Into<LumpName>) {
        let Art { library, graphics, .. } = self.art;
        match library.find(name).and_then(|lump| graphics.flat(library, lump).ok()) {
            Some(flat) => self.surface.tile(area, flat),
            None => self.surface.fill(area, BLACK),
        }
    }

    /// Writes a line in the small font.
    pub fn text(&mut self, mut x: i32, y: i32, text: &str) {
        for character in text.chars() {
            x += self.art.letter(character).map_or(SPACE_WIDTH, |letter| {
                self.surface.picture(x, y, &letter);
                letter.header.width.into()
            });
            if x >= WIDTH {
                return;
            }
        }
    }

    pub fn text_centred(&mut self, y: i32, text: &str) {
        let x = (WIDTH - self.art.text_width(text)) / 2;
        self.text(x, y, text);
    }

    /// Writes a line at twice the size, which a panel of 65 mm needs.
    pub fn large_text(&mut self, x: i32, y: i32, text: &str) {
        Painter { surface: &mut Magnified { surface: self.surface, x, y }, art: self.art }.text(0, 0, text);
    }
}

/// Draws each pixel as four, from a corner on another surface.
struct Magnified<'a> {
    surface: &'a mut dyn Surface,
    x: i32,
    y: i32,
}

impl Surface for Magnified<'_> {
    fn bounds(&self) -> Rect {
        SCREEN
    }

    fn put_column(&mut self, x: usize, y: usize, indices: &[u8]) {
        (y..).zip(indices).for_each(|(y, &index)| self.put_row(x, y, &[index]));
    }

    fn put_row(&mut self, x: usize, y: usize, indices: &[u8]) {
        for (x, &index) in (x as i32..).zip(indices) {
            self.surface.fill(Rect::new(self.x + 2 * x, self.y + 2 * y as i32, 2, 2), index);
        }
    }
}
