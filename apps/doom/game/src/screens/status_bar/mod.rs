//! The status bar. A frame gets only the parts that it lacks.

mod easel;
mod reading;

pub use doom_render::BAR_TOP;
use doom_render::{HEIGHT, Rect, Sheet, Surface, WIDTH};
use doom_world::{PlayerId, Setup, World};

use super::face::Expression;
use crate::paint::Art;
use easel::{Easel, union};
pub use reading::NO_NUMBER;
use reading::{Reading, Shown, place, read};

const BAR: Rect = Rect::new(0, 0, WIDTH, HEIGHT - BAR_TOP);
const BLANK: Reading = [Shown::Nothing; _];

pub struct StatusBar {
    shown: Option<Reading>,
    /// The number of the picture that first showed it.
    latest: u32,
    memory: Memory,
    /// Whose colour is behind the face, in a game for several.
    colour: PlayerId,
}

/// How the bar gets back onto a frame that has lost it.
enum Memory {
    Sheets(Sheets),
    /// It is drawn again, with the marks that each widget's erasing has left.
    Erased([Rect; place::COUNT]),
}

/// The bar as palette indices.
struct Sheets {
    backdrop: Sheet,
    sheet: Sheet,
    /// The area of each widget's changes and the picture that first showed the last.
    changes: [(Rect, u32); place::COUNT],
    repainted: u32,
}

impl StatusBar {
    /// A frugal one is slower, and does without 20 KiB of sheets.
    pub fn new(is_frugal: bool) -> Self {
        let sheet = || Sheet::new(BAR.width as u16, BAR.height as u16);
        let sheets =
            || Sheets { backdrop: sheet(), sheet: sheet(), changes: Default::default(), repainted: 0 };
        let memory = if is_frugal { Memory::Erased(Default::default()) } else { Memory::Sheets(sheets()) };
        Self { shown: None, latest: 0, memory, colour: PlayerId::Green }
    }

    pub fn reset(&mut self, colour: PlayerId) {
        (self.shown, self.colour) = (None, colour);
    }

    /// Draws it on picture number `serial`. `held` is the picture that the frame holds, if any.
    #[inline(never)]
    pub fn draw(
        &mut self,
        frame: &mut impl Surface,
        art: &mut Art,
        (world, id, expression): (&World, PlayerId, Expression),
        (serial, held): (u32, Option<u32>),
    ) {
        let (new, is_current) = (read(world, id, expression), held.is_some_and(|held| held >= self.latest));
        if !is_current || self.shown.as_ref() != Some(&new) {
            self.update(frame, art, (world.setup, &new), (serial, held));
        }
    }

    #[inline(never)]
    fn update(
        &mut self,
        frame: &mut impl Surface,
        art: &mut Art,
        (setup, new): (Setup, &Reading),
        (serial, held): (u32, Option<u32>),
    ) {
        let is_current = held.is_some_and(|held| held >= self.latest);
        let (old, colour) = (self.shown.replace(*new), self.colour);
        if old.as_ref() != Some(new) {
            self.latest = serial;
        }
        let (is_new, old) = (old.is_none(), old.as_ref().unwrap_or(&BLANK));
        let changes = (0..place::COUNT).filter(|&place| old[place] != new[place]);

        match &mut self.memory {
            Memory::Sheets(sheets) => {
                let Sheets { backdrop, sheet, changes: areas, repainted } = sheets;
                if is_new {
                    Easel { surface: backdrop, top: 0, backdrop: None, art, setup, colour }.erase(BAR);
                    Easel { surface: sheet, top: 0, backdrop: Some(backdrop), art, setup, colour }.clear();
                    *repainted = serial;
                }
                let mut easel =
                    Easel { surface: sheet, top: 0, backdrop: Some(backdrop), art, setup, colour };
                for place in changes {
                    let [_, touched] = easel.change(place, old[place], new[place]);
                    areas[place] = (union(touched, areas[place].0), serial);
                }
                sheets.copy_to(frame, held);
            }
            Memory::Erased(areas) => {
                let mut easel = Easel { surface: frame, top: BAR_TOP, backdrop: None, art, setup, colour };
                if is_new {
                    *areas = Default::default();
                }
                if !is_current || is_new {
                    easel.clear();
                    areas.iter().for_each(|&area| _ = easel.erase(area));
                    (0..place::COUNT).for_each(|place| _ = easel.change(place, Shown::Nothing, old[place]));
                }
                for place in changes {
                    let [erased, _] = easel.change(place, old[place], new[place]);
                    areas[place] = union(erased, areas[place]);
                }
            }
        }
    }
}

impl Sheets {
    fn copy_to(&self, frame: &mut impl Surface, held: Option<u32>) {
        let mut copy = |area: Rect| frame.copy(area.x, BAR_TOP + area.y, &self.sheet, area);
        match held.filter(|&held| held >= self.repainted) {
            None => copy(BAR),
            Some(held) => {
                self.changes.iter().filter(|change| change.1 > held).for_each(|change| copy(change.0))
            }
        }
    }
}
