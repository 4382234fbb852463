//! The signal for an oscilloscope in X-Y mode. The beam cannot be blanked, so it creeps along lines and
//! crosses each gap in a single sample.

use doom_render::{HEIGHT, Sketch, WIDTH};

use super::{Point, point, sides};

pub const HZ: u32 = 96_000;
/// Of a sample, for each pixel. The screen's width takes nearly the whole range.
pub const UNITS: f32 = 200.0;

const MIDDLE: Point = [WIDTH as f32 / 2.0, HEIGHT as f32 / 2.0];
/// In pixels. The longest leaves room for the rounding of samples.
const STEPS: [f32; 2] = [0.5, 1.98];
/// The samples of one pass: it aims for the first, and lengthens its steps past the longest to keep the second.
const PASSES: [f32; 2] = [HZ as f32 / 70.0, HZ as f32 / 20.0];

fn distance(from: Point, to: Point) -> f32 {
    (to[0] - from[0]).hypot(to[1] - from[1])
}

/// Turns and orders the lines so that each starts as near as can be to the end of the one before.
fn order(lines: &mut [[Point; 2]]) {
    for next in 1..lines.len() {
        let [x, y] = lines[next - 1][1];
        let gaps = lines[next..].as_flattened().iter().map(|end| (end[0] - x).powi(2) + (end[1] - y).powi(2));
        let nearest = (0..).zip(gaps).min_by_key(|(_, gap)| gap.to_bits()).map_or(0, |(end, _)| end);
        lines.swap(next, next + nearest / 2);
        lines[next].rotate_left(nearest % 2);
    }
}

fn trace(lines: &[[Point; 2]], step: f32) -> Vec<Point> {
    let mut path = Vec::new();
    for &[from, to] in lines {
        let steps = (distance(from, to) / step).ceil().max(1.0);
        let first = usize::from(path.last() == Some(&from));
        let at = |index| [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * index as f32 / steps);
        path.extend((first..=steps as usize).map(at));
    }
    path
}

/// One pass over a sketch, as X and Y. Y points up.
pub fn pass(sketch: &Sketch) -> Vec<[i16; 2]> {
    let strokes = sketch.strokes.iter().map(|stroke| [point(stroke.from), point(stroke.to)]);
    let mut lines: Vec<_> = strokes.chain(sketch.figures.iter().flat_map(sides)).collect();
    order(&mut lines);
    let length: f32 = lines.iter().map(|&[from, to]| distance(from, to)).sum();
    let mut step = (length / PASSES[0]).clamp(STEPS[0], STEPS[1]);
    let mut path = trace(&lines, step);
    while path.len() as f32 > PASSES[1] && step < WIDTH as f32 {
        step *= 1.25;
        path = trace(&lines, step);
    }
    let sample = |[x, y]: Point| [x - MIDDLE[0], MIDDLE[1] - y].map(|offset| (offset * UNITS).round() as i16);
    path.into_iter().map(sample).collect()
}

/// Endless samples. A new sketch takes over when the pass that has begun is complete.
#[derive(Default)]
pub struct Beam {
    waiting: Option<Sketch>,
    pass: Vec<[i16; 2]>,
    position: usize,
}

impl Beam {
    pub fn show(&mut self, sketch: &Sketch) {
        self.waiting = Some(sketch.clone());
    }
}

impl Iterator for Beam {
    type Item = [i16; 2];

    fn next(&mut self) -> Option<[i16; 2]> {
        if self.position >= self.pass.len() {
            self.position = 0;
            if let Some(sketch) = self.waiting.take() {
                self.pass = pass(&sketch);
            }
        }
        self.position += 1;
        Some(self.pass.get(self.position - 1).copied().unwrap_or_default())
    }
}
