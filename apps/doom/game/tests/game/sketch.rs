//! The vector view against the painted one, on every 35th frame of the built-in demos.

use std::collections::BTreeSet;

use doom_game::Stage;
use doom_game::trace::Tracer;
use doom_render::{Class, Figure, Sketch, Stroke};
use doom_world::{Definitions, Kind};

use crate::stencil::{COLUMNS, ROWS, Stencil, View};
use crate::support::*;

type Point = [f32; 2];

fn distance(point: Point, [from, to]: [Point; 2]) -> f32 {
    let ([x, y], [dx, dy]) = ([point[0] - from[0], point[1] - from[1]], [to[0] - from[0], to[1] - from[1]]);
    let along = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
    (x - along * dx).hypot(y - along * dy)
}

/// The left and upper sides of a pixel, where another surface lies across them.
fn boundaries(view: &View, x: usize, y: usize) -> impl Iterator<Item = [Point; 2]> {
    let at = |x, y| (x < COLUMNS && y < ROWS).then(|| view.surfaces[y * COLUMNS + x]).filter(|&id| id != 0);
    let differs = |other: Option<usize>| at(x, y).zip(other).is_some_and(|(one, other)| one != other);
    let (left, above) = (differs(at(x.wrapping_sub(1), y)), differs(at(x, y.wrapping_sub(1))));
    let [x, y] = [x as f32, y as f32];
    left.then_some([[x, y], [x, y + 1.0]]).into_iter().chain(above.then_some([[x, y], [x + 1.0, y]]))
}

#[derive(Default)]
struct Share {
    good: f64,
    all: f64,
}

impl Share {
    fn add(&mut self, good: bool, weight: f32) {
        self.good += f64::from(if good { weight } else { 0.0 });
        self.all += f64::from(weight);
    }

    fn percent(&self) -> f64 {
        if self.all == 0.0 { 100.0 } else { 100.0 * self.good / self.all }
    }
}

/// How much of the drawn length lies on a boundary, and how much of the boundaries is drawn.
fn compare_strokes(strokes: &[Stroke], view: &View) -> [Share; 2] {
    let (mut right, mut complete, mut drawn) = (Share::default(), Share::default(), BTreeSet::new());
    let middle = |[from, to]: [Point; 2]| [(from[0] + to[0]) / 2.0, (from[1] + to[1]) / 2.0];
    for stroke in strokes {
        let [from, to] = [stroke.from, stroke.to].map(|mark| [f32::from(mark.x), f32::from(mark.y)]);
        let length = (to[0] - from[0]).hypot(to[1] - from[1]);
        let steps = (2.0 * length).ceil();
        for along in (0..steps as usize).map(|step| (step as f32 + 0.5) / steps) {
            let point = [0, 1].map(|axis| from[axis] + along * (to[axis] - from[axis]));
            let [columns, rows] = point.map(|at| (at as usize).saturating_sub(1)..=at as usize + 1);
            let mut is_near = false;
            for edge in columns.flat_map(|x| rows.clone().flat_map(move |y| boundaries(view, x, y))) {
                is_near |= distance(point, edge) <= 1.0;
                drawn.extend(
                    (distance(middle(edge), [from, to]) <= 1.0).then(|| middle(edge).map(f32::to_bits)),
                );
            }
            right.add(is_near, length / steps);
        }
    }
    for edge in (0..ROWS).flat_map(|y| (0..COLUMNS).flat_map(move |x| boundaries(view, x, y))) {
        complete.add(drawn.contains(&middle(edge).map(f32::to_bits)), 1.0);
    }
    [right, complete]
}

fn shows(figure: &Figure, view: &View) -> bool {
    let Figure { top_left, bottom_right, kind, .. } = *figure;
    let rows = view.things.chunks(COLUMNS).take(bottom_right.y.into()).skip(top_left.y.into());
    let mut things = rows.flat_map(|row| &row[top_left.x.into()..bottom_right.x.into()]).flatten();
    things.any(|&id| view.world.things[id].kind == kind)
}

fn check(game: &str, demos: &[&str]) {
    let (mut stencil, mut sketch) = (Stencil::new(game), Sketch::default());
    let (mut frames, mut figures, mut things, mut worst) = (0, 0, 0, [100.0_f64; 2]);
    for demo in demos {
        let mut card = card(game);
        let mut tracer = Tracer::new(&["-timedemo", demo], &mut card).unwrap();
        for tic in 0.. {
            if tracer.tick(&mut card).unwrap().is_none() {
                break;
            }
            if tic % 35 != 0 || tracer.game.stage() != Stage::Level {
                continue;
            }
            tracer.game.sketch(&mut sketch).unwrap();
            let view = stencil.view(tracer.game.world().unwrap());
            let shares = compare_strokes(&sketch.strokes, &view).map(|share| share.percent());
            worst = [0, 1].map(|index| worst[index].min(shares[index]));
            for figure in &sketch.figures {
                assert!(shows(figure, &view), "{demo}, tic {tic}: {figure:?} is hidden");
            }
            frames += 1;
            figures += sketch.figures.len();
            things += view.things.iter().flatten().collect::<BTreeSet<_>>().len();
        }
    }
    println!("{game}: {frames} frames, at worst {worst:.2?}% right and drawn; {figures} of {things} things");
    assert!(frames > 100 && figures * 100 >= things * 98);
    assert!(worst[0] >= 99.0 && worst[1] >= 95.0);
}

#[test]
fn shareware() {
    check(SHAREWARE, &["DEMO1", "DEMO2", "DEMO3"]);
}

#[test]
fn freedoom_1() {
    check(FREEDOOM_1, &["DEMO1", "DEMO2", "DEMO3", "DEMO4"]);
}

#[test]
fn freedoom_2() {
    check(FREEDOOM_2, &["DEMO1", "DEMO2", "DEMO3", "DEMO4"]);
}

#[test]
fn every_kind_of_thing_has_its_class() {
    let definitions = Definitions::default();
    let class = |kind| Class::of(definitions.kind(kind));
    let count = |&wanted: &Class| Kind::ALL.iter().filter(|&&kind| class(kind) == wanted).count();
    assert_eq!(Class::ALL.iter().map(count).collect::<Vec<_>>(), [36, 62, 21, 18]);
    assert_eq!([Kind::Medikit, Kind::Barrel, Kind::LostSoul, Kind::Rocket].map(class), Class::ALL);
}
