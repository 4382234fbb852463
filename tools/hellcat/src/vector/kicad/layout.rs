//! Where a sketch falls on an A4 page. Lengths are in micrometres.

use doom_render::{Class, Figure, HEIGHT, Mark, Sketch, Stroke, WIDTH};

use super::packages::Package;
use crate::vector::nearness;

pub const VIA_DIAMETER: i32 = 2000;
pub const VIA_DRILL: i32 = 1000;
pub const PEN: i32 = 150;

const PIXEL: i32 = 800;
const ORIGIN: [i32; 2] = [20_500, 20_000];
/// Room for half of the largest footprint.
const MARGIN: i32 = 7000;
pub const OUTLINE: [[i32; 2]; 2] = [
    [ORIGIN[0] - MARGIN, ORIGIN[1] - MARGIN],
    [ORIGIN[0] + WIDTH * PIXEL + MARGIN, ORIGIN[1] + HEIGHT * PIXEL + MARGIN],
];

/// What an object is for all its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Shape {
    Track,
    Via,
    Footprint(Package),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub shape: Shape,
    pub at: [i32; 2],
    /// These two are a track's.
    pub end: [i32; 2],
    pub width: i32,
}

fn place(mark: Mark) -> [i32; 2] {
    [ORIGIN[0] + i32::from(mark.x) * PIXEL, ORIGIN[1] + i32::from(mark.y) * PIXEL]
}

pub fn track(&Stroke { from, to }: &Stroke) -> Object {
    // With few widths, a line that keeps its place mostly needs no change.
    let width = 200 + 150 * (5.0 * nearness(from, to)).round() as i32;
    Object { shape: Shape::Track, at: place(from), end: place(to), width }
}

pub fn part(figure: &Figure) -> Object {
    let shape = match figure.class {
        Class::Pickup => Shape::Footprint(Package::Sot23),
        Class::Decoration => Shape::Footprint(Package::Soic8),
        Class::Monster => Shape::Footprint(Package::Qfp64),
        Class::Projectile => Shape::Via,
    };
    let at = [0, 1].map(|axis| place(figure.top_left)[axis].midpoint(place(figure.bottom_right)[axis]));
    Object { shape, at, end: at, width: 0 }
}

pub fn objects(sketch: &Sketch) -> Vec<Object> {
    sketch.strokes.iter().map(track).chain(sketch.figures.iter().map(part)).collect()
}
