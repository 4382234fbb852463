//! Draws the status bar's widgets, on a sheet of its own or straight on the frame.

use doom_render::{Rect, Sheet, Surface};
use doom_world::{Ammo, PlayerId, Setup};
use wad::LumpName;

use super::BAR;
use super::reading::{NO_NUMBER, Shown, place};
use crate::paint::{Art, BLACK, lump};

const LARGE: &str = "STTNUM";
const SMALL: &str = "STYSNUM";
/// The row of each ammunition in the table on the right.
const AMMO_ROWS: [i32; Ammo::COUNT] = [5, 11, 23, 17];

pub struct Easel<'a> {
    pub surface: &'a mut dyn Surface,
    /// The bar's first row on the surface.
    pub top: i32,
    /// A quicker way to erase.
    pub backdrop: Option<&'a Sheet>,
    pub art: &'a mut Art,
    pub setup: Setup,
    pub colour: PlayerId,
}

impl Easel<'_> {
    /// Paints the bar without its widgets.
    pub fn clear(&mut self) {
        self.erase(BAR);
        self.stamp(90, 3, "STTPRCNT".into());
        self.stamp(221, 3, "STTPRCNT".into());
        if !self.setup.is_deathmatch() {
            self.stamp(104, 0, "STARMS".into());
        }
    }

    /// Gives the area of the icon that it erased, and all that it touched.
    pub fn change(&mut self, place: usize, old: Shown, new: Shown) -> [Rect; 2] {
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
            return [
                Rect::default(),
                self.write((x, y), font, if place == place::FRAGS { 2 } else { 3 }, number),
            ];
        }
        let icon = |shown| match shown {
            Shown::Arm { owned } => lump!("{}{}", if owned { SMALL } else { "STGNUM" }, nth(place::ARMS) + 2),
            Shown::Face(expression) => expression.picture(),
            Shown::Key(key) => lump!("STKEYS{key}"),
            _ => LumpName::new("-"),
        };
        let erased = self.art.extent(icon(old));
        let erased = self.erase(Rect { x: erased.x + x, y: erased.y + y, ..erased });
        [erased, union(erased, self.stamp(x, y, icon(new)))]
    }

    /// Writes a number that ends at `x`.
    fn write(&mut self, (mut x, y): (i32, i32), font: &str, digits: u32, number: i32) -> Rect {
        let Rect { width, height, .. } = self.art.extent(lump!("{font}0"));
        let mut area = self.erase(Rect::new(x - width * digits as i32, y, width * digits as i32, height));
        if number == NO_NUMBER {
            return area;
        }
        let magnitude = number.max(1 - 10_i32.pow(digits - 1)).unsigned_abs();
        for power in 0..digits.min(magnitude.checked_ilog10().unwrap_or(0) + 1) {
            x -= width;
            area = union(area, self.stamp(x, y, lump!("{font}{}", magnitude / 10_u32.pow(power) % 10)));
        }
        if number < 0 { union(area, self.stamp(x - 8, y, "STTMINUS".into())) } else { area }
    }

    /// As in the original, what this leaves lacks the panel of weapon numbers.
    pub fn erase(&mut self, area: Rect) -> Rect {
        match self.backdrop {
            _ if area.is_empty() => {}
            Some(backdrop) => self.surface.copy(area.x, self.top + area.y, backdrop, area),
            None => {
                let bar = self.art.extent("STBAR");
                if bar.width < BAR.width || bar.height < BAR.height {
                    self.surface.fill(self.on_surface(area), BLACK);
                }
                self.stamp_within(area, (BAR.width - bar.width) / 2 - bar.x, 0, "STBAR".into());
                if self.setup.is_network() {
                    self.stamp_within(area, 143, 0, lump!("STFB{}", self.colour as u8));
                }
            }
        }
        area
    }

    fn stamp(&mut self, x: i32, y: i32, name: LumpName) -> Rect {
        self.stamp_within(BAR, x, y, name)
    }

    fn stamp_within(&mut self, area: Rect, x: i32, y: i32, name: LumpName) -> Rect {
        let clip = self.on_surface(area);
        let Some(picture) = self.art.picture(name) else { return Rect::default() };
        self.surface.picture_within(clip, x, self.top + y, &picture);
        Rect::of_picture(x, y, &picture)
    }

    fn on_surface(&self, area: Rect) -> Rect {
        let area = area.intersection(BAR);
        Rect { y: self.top + area.y, ..area }
    }
}

pub fn union(one: Rect, other: Rect) -> Rect {
    if one.is_empty() || other.is_empty() {
        return if one.is_empty() { other } else { one };
    }
    let (x, y) = (one.x.min(other.x), one.y.min(other.y));
    Rect::new(x, y, one.columns().end.max(other.columns().end) - x, one.rows().end.max(other.rows().end) - y)
}
