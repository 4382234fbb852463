//! The status bar. It is kept as palette indices, and a frame gets only the parts that it lacks.

use doom_render::{HEIGHT, Rect, Sheet, Surface, WIDTH};
use doom_world::{Ammo, Player, PlayerId, World};
use wad::LumpName;

use super::face::Expression;
use crate::paint::{Art, Painter, lump};

pub const BAR_TOP: i32 = 168;
const BAR: Rect = Rect::new(0, 0, WIDTH, HEIGHT - BAR_TOP);
/// The original's way of saying that a number is not to be shown.
pub const NO_NUMBER: i32 = 1994;
const LARGE: &str = "STTNUM";
const SMALL: &str = "STYSNUM";
/// The row of each ammunition in the table on the right.
const AMMO_ROWS: [i32; Ammo::COUNT] = [5, 11, 23, 17];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    Nothing,
    Number(i32),
    Arm { owned: bool },
    Face(Expression),
    Key(u8),
}

/// The places of the widgets in a reading, in drawing order.
mod place {
    pub const READY_AMMO: usize = 0;
    pub const AMMO: usize = 1;
    pub const AMMO_LIMITS: usize = 5;
    pub const HEALTH: usize = 9;
    pub const ARMOR: usize = 10;
    pub const ARMS: usize = 11;
    pub const FACE: usize = 17;
    pub const KEYS: usize = 18;
    pub const FRAGS: usize = 21;
    pub const COUNT: usize = 22;
}

type Reading = [Shown; place::COUNT];

fn read(world: &World, id: PlayerId, expression: Expression) -> Reading {
    let player: &Player = &world.players[id];
    let mut reading = [Shown::Nothing; place::COUNT];
    let ready = world.definitions.weapons[player.weapon].ammo.map_or(NO_NUMBER, |ammo| player.ammo[ammo]);
    reading[place::READY_AMMO] = Shown::Number(ready);
    reading[place::AMMO..place::AMMO_LIMITS].copy_from_slice(&player.ammo.map(Shown::Number));
    reading[place::AMMO_LIMITS..place::HEALTH].copy_from_slice(&player.ammo_limits.map(Shown::Number));
    reading[place::HEALTH] = Shown::Number(player.health);
    reading[place::ARMOR] = Shown::Number(player.armor);
    reading[place::FACE] = Shown::Face(expression);
    for colour in 0..3 {
        let held = [colour + 3, colour].into_iter().find(|&key| player.keys[key]);
        reading[place::KEYS + colour] = held.map_or(Shown::Nothing, |key| Shown::Key(key as u8));
    }
    if world.setup.is_deathmatch() {
        reading[place::FRAGS] = Shown::Number(player.score.frag_balance(id));
    } else {
        let arms = reading[place::ARMS..place::FACE].iter_mut();
        arms.zip(&player.weapons[1..]).for_each(|(arm, &owned)| *arm = Shown::Arm { owned });
    }
    reading
}

pub struct StatusBar {
    /// What erasing shows. As in the original, it lacks the panel of weapon numbers.
    backdrop: Sheet,
    sheet: Sheet,
    reading: Option<Reading>,
    /// The area of each widget's last change and the picture that first showed it.
    changes: [(Rect, u32); place::COUNT],
    repainted: u32,
    latest: u32,
}

impl Default for StatusBar {
    fn default() -> Self {
        let sheet = Sheet::new(BAR.width as u16, BAR.height as u16);
        Self {
            backdrop: sheet.clone(),
            sheet,
            reading: None,
            changes: Default::default(),
            repainted: 0,
            latest: 0,
        }
    }
}

impl StatusBar {
    pub fn reset(&mut self) {
        self.reading = None;
    }

    /// Brings the bar up to date for picture number `serial`.
    pub fn update(
        &mut self,
        art: &mut Art,
        world: &World,
        id: PlayerId,
        expression: Expression,
        serial: u32,
    ) {
        let new = read(world, id, expression);
        if self.reading == Some(new) {
            return;
        }
        let old = self.reading.replace(new).unwrap_or_else(|| {
            self.repaint(art, world);
            self.repainted = serial;
            [Shown::Nothing; _]
        });
        self.latest = serial;
        for place in (0..place::COUNT).filter(|&place| old[place] != new[place]) {
            let area = self.change(art, place, old[place], new[place]);
            self.changes[place] = (union(area, self.changes[place].0), serial);
        }
    }

    fn repaint(&mut self, art: &mut Art, world: &World) {
        let mut painter = Painter { surface: &mut self.backdrop, art };
        painter.draw_wide(0, "STBAR");
        if world.setup.is_network() {
            // The original picks this colour before it has read a demo's header, so it is always green.
            painter.draw(143, 0, "STFB0");
        }
        self.sheet.copy(0, 0, &self.backdrop, BAR);
        let mut painter = Painter { surface: &mut self.sheet, art };
        painter.draw(90, 3, "STTPRCNT");
        painter.draw(221, 3, "STTPRCNT");
        if !world.setup.is_deathmatch() {
            painter.draw(104, 0, "STARMS");
        }
    }

    /// Returns the area that it touched.
    fn change(&mut self, art: &mut Art, place: usize, old: Shown, new: Shown) -> Rect {
        let nth = |first: usize| (place - first) as i32;
        let (x, y, font) = match place {
            place::READY_AMMO => (44, 3, LARGE),
            place::AMMO..place::AMMO_LIMITS => (288, AMMO_ROWS[place - place::AMMO], SMALL),
            place::AMMO_LIMITS..place::HEALTH => (314, AMMO_ROWS[place - place::AMMO_LIMITS], SMALL),
            place::HEALTH => (90, 3, LARGE),
            place::ARMOR => (221, 3, LARGE),
            place::ARMS..place::FACE => (111 + nth(place::ARMS) % 3 * 12, 4 + nth(place::ARMS) / 3 * 10, ""),
            place::FACE => (143, 0, ""),
            place::KEYS..place::FRAGS => (239, 3 + 10 * nth(place::KEYS), ""),
            _ => (138, 3, LARGE),
        };
        if let Shown::Number(number) = new {
            return self.write(art, (x, y), font, if place == place::FRAGS { 2 } else { 3 }, number);
        }
        let icon = |shown| match shown {
            Shown::Arm { owned } => lump!("{}{}", if owned { SMALL } else { "STGNUM" }, nth(place::ARMS) + 2),
            Shown::Face(expression) => expression.picture(),
            Shown::Key(key) => lump!("STKEYS{key}"),
            _ => LumpName::new("-"),
        };
        let erased = art.extent(icon(old));
        let erased = self.erase(Rect { x: erased.x + x, y: erased.y + y, ..erased });
        union(erased, self.stamp(art, x, y, icon(new)))
    }

    /// Writes a number that ends at `x`.
    fn write(&mut self, art: &mut Art, (mut x, y): (i32, i32), font: &str, digits: u32, number: i32) -> Rect {
        let Rect { width, height, .. } = art.extent(lump!("{font}0"));
        let mut area = self.erase(Rect::new(x - width * digits as i32, y, width * digits as i32, height));
        if number == NO_NUMBER {
            return area;
        }
        let magnitude = number.max(1 - 10_i32.pow(digits - 1)).unsigned_abs();
        for power in 0..digits.min(magnitude.checked_ilog10().unwrap_or(0) + 1) {
            x -= width;
            area = union(area, self.stamp(art, x, y, lump!("{font}{}", magnitude / 10_u32.pow(power) % 10)));
        }
        if number < 0 { union(area, self.stamp(art, x - 8, y, "STTMINUS".into())) } else { area }
    }

    fn erase(&mut self, area: Rect) -> Rect {
        self.sheet.copy(area.x, area.y, &self.backdrop, area);
        area
    }

    fn stamp(&mut self, art: &mut Art, x: i32, y: i32, name: LumpName) -> Rect {
        let Some(picture) = art.picture(name) else { return Rect::default() };
        self.sheet.picture(x, y, &picture);
        Rect::of_picture(x, y, &picture)
    }

    /// `held` is the number of the picture that the frame holds, if any.
    pub fn draw(&self, frame: &mut impl Surface, held: Option<u32>) {
        let mut copy = |area: Rect| frame.copy(area.x, BAR_TOP + area.y, &self.sheet, area);
        match held.filter(|&held| held >= self.repainted) {
            None => copy(BAR),
            Some(held) if held >= self.latest => {}
            Some(held) => {
                self.changes.iter().filter(|change| change.1 > held).for_each(|change| copy(change.0))
            }
        }
    }
}

fn union(one: Rect, other: Rect) -> Rect {
    if one.is_empty() || other.is_empty() {
        return if one.is_empty() { other } else { one };
    }
    let (x, y) = (one.x.min(other.x), one.y.min(other.y));
    Rect::new(x, y, one.columns().end.max(other.columns().end) - x, one.rows().end.max(other.rows().end) - y)
}
