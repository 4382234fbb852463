//! The map of the level as far as it has been seen.

use alloc::{format, string::String};

use doom_render::{Rect, Surface, WIDTH};
use doom_world::{Fixed, Line, LineFlags, LineId, PlayerId, Point, Power, Thing, Vertex, World};

use super::BAR_TOP;
use crate::{
    Control,
    input::Hands,
    paint::{BLACK, Painter, lump},
    text::Texts,
};

const AREA: Rect = Rect::new(0, 0, WIDTH, BAR_TOP);
/// In pixels a unit. At the most, a player fills the height of the screen.
const CLOSEST: Fixed = Fixed(Fixed::ONE.0 * BAR_TOP / 32);
const PIXELS_PER_TIC: i32 = 4;
/// A spread of this many pixels doubles the scale.
const ZOOM_SPAN: i32 = 100;
const GRID_SPACING: i32 = 128;
const MARKS: usize = 10;
const TELEPORTER: u16 = 39;

mod colour {
    pub const WALL: u8 = 176;
    pub const TELEPORTER: u8 = 184;
    pub const STEP: u8 = 64;
    pub const LINTEL: u8 = 231;
    pub const FLUSH: u8 = 96;
    pub const UNSEEN: u8 = 99;
    pub const GRID: u8 = 104;
    pub const THING: u8 = 112;
    pub const LONE_PLAYER: u8 = 209;
    pub const INVISIBLE_PLAYER: u8 = 246;
    pub const PLAYERS: [u8; 4] = [112, 96, 64, 176];
}

/// Strokes in map units, for a thing that faces east.
type Shape = [[i8; 4]];
#[rustfmt::skip]
const ARROW: &Shape = &[
    [-16, 0, 18, 0], [18, 0, 9, 5], [18, 0, 9, -5],
    [-16, 0, -21, 5], [-16, 0, -21, -5], [-11, 0, -16, 5], [-11, 0, -16, -5],
];
const TRIANGLE: &Shape = &[[-8, -11, 16, 0], [16, 0, -8, 11], [-8, 11, -8, -11]];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Reveal {
    #[default]
    Seen,
    AllLines,
    AllThings,
}

#[derive(Default)]
pub struct Automap {
    pub is_open: bool,
    /// The corners of the level. They are found when the map is first opened.
    bounds: Option<[Point; 2]>,
    centre: Point,
    scale: Fixed,
    /// Whether it has stopped following the player.
    is_free: bool,
    /// The scale to go back to after an overview.
    former_scale: Option<Fixed>,
    has_grid: bool,
    reveal: Reveal,
    marks: [Option<Point>; MARKS],
    next_mark: usize,
}

impl Automap {
    pub fn enter_level(&mut self) {
        *self = Self { has_grid: self.has_grid, reveal: self.reveal, ..Self::default() };
    }

    pub fn toggle(&mut self, world: &World, id: PlayerId) {
        (self.is_open, self.is_free, self.centre) = (!self.is_open, false, world.body_of(id).at);
        if self.bounds.is_none() {
            let ends = || world.map.lines.iter().flat_map(|line| [line.start, line.end]);
            let corner = |pick: fn(i16, i16) -> i16| {
                ends()
                    .reduce(|a, b| Vertex { x: pick(a.x, b.x), y: pick(a.y, b.y) })
                    .unwrap_or_default()
                    .point()
            };
            self.bounds = Some([corner(i16::min), corner(i16::max)]);
            self.scale = (self.widest_scale() * 10 / 7).min(CLOSEST);
        }
    }

    /// The scale at which the whole level fits.
    fn widest_scale(&self) -> Fixed {
        let [low, high] = self.bounds.unwrap_or_default();
        let fit =
            |pixels, low: Fixed, high: Fixed| Fixed::from_int(pixels) / (high.to_int() - low.to_int()).max(1);
        fit(AREA.width, low.x, high.x).min(fit(AREA.height, low.y, high.y)).min(CLOSEST)
    }

    pub fn takes_arrows(&self) -> bool {
        self.is_open && self.is_free
    }

    /// Drags the map by so many pixels.
    pub fn pan(&mut self, right: i32, down: i32) {
        let Some([low, high]) = self.bounds.filter(|_| self.is_open && (right, down) != (0, 0)) else {
            return;
        };
        let moved = |from: Fixed, pixels: i32, low: Fixed, high: Fixed| {
            let distance = Fixed::from_int(pixels.clamp(-WIDTH, WIDTH)) / self.scale;
            Fixed(from.0.saturating_add(distance.0)).clamp(low, high)
        };
        let Point { x, y } = self.centre;
        self.centre =
            Point::new(moved(x, right.saturating_neg(), low.x, high.x), moved(y, down, low.y, high.y));
        self.is_free = true;
    }

    pub fn zoom(&mut self, spread: i32) {
        if self.is_open {
            let span = ZOOM_SPAN + spread.saturating_abs().min(ZOOM_SPAN);
            let scale =
                if spread < 0 { self.scale * ZOOM_SPAN / span } else { self.scale * span / ZOOM_SPAN };
            self.scale = scale.clamp(self.widest_scale(), CLOSEST);
        }
    }

    /// Follows the buttons that are held, for a tic.
    pub fn steer(&mut self, hands: &Hands) {
        if self.is_open {
            self.zoom(2 * hands.axis(Control::ZoomIn, Control::ZoomOut));
        }
        if self.takes_arrows() {
            let (right, down) =
                (hands.axis(Control::Left, Control::Right), hands.axis(Control::Up, Control::Down));
            self.pan(PIXELS_PER_TIC * right, PIXELS_PER_TIC * down);
        }
    }

    /// Returns what to tell the player.
    pub fn obey(&mut self, control: Control, texts: &Texts) -> Option<String> {
        let key = match control {
            Control::Follow => {
                self.is_free ^= true;
                if self.is_free { "AMSTR_FOLLOWOFF" } else { "AMSTR_FOLLOWON" }
            }
            Control::Grid => {
                self.has_grid ^= true;
                if self.has_grid { "AMSTR_GRIDON" } else { "AMSTR_GRIDOFF" }
            }
            Control::Mark => {
                let number = self.next_mark;
                (self.marks[number], self.next_mark) = (Some(self.centre), (number + 1) % MARKS);
                return Some(format!("{} {number}", texts.get("AMSTR_MARKEDSPOT")));
            }
            Control::ClearMarks => {
                (self.marks, self.next_mark) = Default::default();
                "AMSTR_MARKSCLEARED"
            }
            _ => {
                (self.scale, self.former_scale) = match self.former_scale {
                    Some(scale) => (scale, None),
                    None => (self.widest_scale(), Some(self.scale)),
                };
                return None;
            }
        };
        Some(texts.get(key).into())
    }

    pub fn reveal_more(&mut self) {
        self.reveal = match self.reveal {
            Reveal::Seen => Reveal::AllLines,
            Reveal::AllLines => Reveal::AllThings,
            Reveal::AllThings => Reveal::Seen,
        };
    }

    #[inline(never)]
    pub fn draw(&mut self, painter: &mut Painter, world: &World, id: PlayerId, texts: &Texts) {
        if !self.is_free {
            self.centre = world.body_of(id).at;
        }
        let surface = &mut *painter.surface;
        surface.fill(AREA, BLACK);
        if self.has_grid {
            self.draw_grid(surface, world.map.blockmap.origin);
        }
        let has_map = world.players[id].has(Power::AreaMap);
        for (id, line) in world.map.lines.entries() {
            if let Some(colour) = self.colour_of(world, id, line, has_map) {
                stroke(surface, self.project(line.start.point()), self.project(line.end.point()), colour);
            }
        }
        for thing in world.live_things().take_while(|_| self.reveal == Reveal::AllThings) {
            self.draw_shape(surface, TRIANGLE, &world.things.get(thing), colour::THING);
        }
        for other in world.setup.players().filter(|&other| other == id || !world.setup.is_deathmatch()) {
            let colour = match world.players[other].has(Power::Invisibility) {
                _ if !world.setup.is_network() => colour::LONE_PLAYER,
                true => colour::INVISIBLE_PLAYER,
                false => colour::PLAYERS[other],
            };
            self.draw_shape(surface, ARROW, world.body_of(other), colour);
        }
        surface.plot(AREA.width / 2, AREA.height / 2, colour::FLUSH);
        for (number, mark) in self.marks.iter().enumerate() {
            if let Some([x, y]) =
                mark.map(|mark| self.project(mark)).filter(|&[x, y]| AREA.contains(x, y + 6))
            {
                painter.draw(x, y, lump!("AMMNUM{number}"));
            }
        }
        painter.text(0, BAR_TOP - 8, &texts.level_name(world.edition, world.level));
    }

    fn colour_of(&self, world: &World, id: LineId, line: &Line, has_map: bool) -> Option<u8> {
        let cheating = self.reveal > Reveal::Seen;
        if !cheating && line.flags.contains(LineFlags::NEVER_ON_MAP) {
            return None;
        }
        if !cheating && !world.seen_lines.contains(id) && !line.flags.contains(LineFlags::ALWAYS_ON_MAP) {
            return has_map.then_some(colour::UNSEEN);
        }
        let front = &world.sectors[line.front];
        match line.back().map(|back| &world.sectors[back]) {
            None => Some(colour::WALL),
            Some(_) if world.line_special(id) == TELEPORTER => Some(colour::TELEPORTER),
            Some(_) if line.flags.contains(LineFlags::SECRET) => Some(colour::WALL),
            Some(back) if back.floor != front.floor => Some(colour::STEP),
            Some(back) if back.ceiling != front.ceiling => Some(colour::LINTEL),
            Some(_) => cheating.then_some(colour::FLUSH),
        }
    }

    /// Both points are rounded apart, so that lines do not shimmer as the map moves.
    fn project(&self, point: Point) -> [i32; 2] {
        let pixels = |along: Fixed| ((i64::from(along.0) * i64::from(self.scale.0)) >> 32) as i32;
        let Point { x, y } = self.centre;
        [AREA.width / 2 + pixels(point.x) - pixels(x), AREA.height / 2 - pixels(point.y) + pixels(y)]
    }

    fn draw_grid(&self, surface: &mut dyn Surface, origin: Point) {
        let offsets = (0..1 << 16).step_by(GRID_SPACING as usize).map(Fixed::from_int);
        for [x, y] in offsets.map(|offset| self.project(origin + Point::new(offset, offset))) {
            surface.fill(Rect { x, width: 1, ..AREA }.intersection(AREA), colour::GRID);
            surface.fill(Rect { y, height: 1, ..AREA }.intersection(AREA), colour::GRID);
        }
    }

    fn draw_shape(&self, surface: &mut dyn Surface, shape: &Shape, thing: &Thing, colour: u8) {
        let (cos, sin) = (thing.angle.cos(), thing.angle.sin());
        let place = |x: i8, y: i8| {
            let (x, y) = (i32::from(x), i32::from(y));
            self.project(thing.at + Point::new(cos * x - sin * y, sin * x + cos * y))
        };
        for &[x1, y1, x2, y2] in shape {
            stroke(surface, place(x1, y1), place(x2, y2), colour);
        }
    }
}

/// Draws the part of a line that lies on the map.
fn stroke(surface: &mut dyn Surface, from: [i32; 2], to: [i32; 2], colour: u8) {
    let size = [AREA.width, AREA.height];
    if (0..2).any(|axis| from[axis].max(to[axis]) < 0 || from[axis].min(to[axis]) >= size[axis]) {
        return;
    }
    let long = usize::from((to[1] - from[1]).abs() > (to[0] - from[0]).abs());
    let (from, to) = if from[long] <= to[long] { (from, to) } else { (to, from) };
    let slope = Fixed(to[1 - long] - from[1 - long]) / Fixed((to[long] - from[long]).max(1));
    for along in from[long].max(0)..=to[long].min(size[long] - 1) {
        let across =
            from[1 - long] + ((i64::from(along - from[long]) * i64::from(slope.0) + 0x8000) >> 16) as i32;
        let (x, y) = if long == 0 { (along, across) } else { (across, along) };
        if AREA.contains(x, y) {
            surface.put_row(x as usize, y as usize, &[colour]);
        }
    }
}
