//! How a player glides along a wall.

use super::{Obstacle, STEP};
use crate::*;

/// How much of a move is held back, so as to stop short of the wall.
const CLEARANCE: Fixed = Fixed(0x800);

impl World {
    pub(super) fn slide(&mut self, id: ThingId) {
        for _ in 0..2 {
            let Some((fraction, line)) = self.first_wall(id) else { break };
            let Thing { at, velocity, .. } = self.things[id];
            if fraction > CLEARANCE && !self.try_move(id, at + velocity * (fraction - CLEARANCE)) {
                break;
            }
            if fraction == Fixed::ONE {
                return;
            }
            let Thing { at, velocity, .. } = self.things[id];
            let along = deflect(velocity * (Fixed::ONE - fraction), &self.map.lines[line].ray(), at);
            self.things[id].velocity = along;
            if self.try_move(id, at + along) {
                return;
            }
        }
        let Thing { at, velocity, .. } = self.things[id];
        if !self.try_move(id, Point::new(at.x, at.y + velocity.y)) {
            let Thing { at, velocity, .. } = self.things[id];
            self.try_move(id, Point::new(at.x + velocity.x, at.y));
        }
    }

    /// The nearest wall in the way of the three leading corners.
    fn first_wall(&mut self, id: ThingId) -> Option<(Fixed, LineId)> {
        let thing = self.things[id];
        let ahead = |speed: Fixed| if speed > Fixed::ZERO { thing.radius } else { -thing.radius };
        let (x, y) = (ahead(thing.velocity.x), ahead(thing.velocity.y));
        let walls = [Point::new(x, y), Point::new(-x, y), Point::new(x, -y)].map(|corner| {
            let path = self.path(thing.at + corner, thing.at + corner + thing.velocity);
            self.find_on_path(&path, false, |world, crossing| match crossing.obstacle {
                Obstacle::Line(line) if world.bars(line, &thing) => Some((crossing.fraction, line)),
                _ => None,
            })
        });
        walls.into_iter().flatten().min_by_key(|&(fraction, _)| fraction)
    }

    fn bars(&self, line: LineId, thing: &Thing) -> bool {
        let line = &self.map.lines[line];
        let Some(gap) = self.opening_of(line) else { return !line.ray().wall_hides(thing.at) };
        gap.top - gap.bottom < thing.height || gap.top - thing.z < thing.height || gap.bottom - thing.z > STEP
    }
}

/// The part of a move that runs along a wall.
fn deflect(step: Point, wall: &Ray, from: Point) -> Point {
    if wall.delta.x.is_zero() {
        return Point::new(Fixed::ZERO, step.y);
    }
    if wall.delta.y.is_zero() {
        return Point::new(step.x, Fixed::ZERO);
    }
    let direction = Angle::of(wall.delta) + if wall.wall_hides(from) { Angle::DEG_180 } else { Angle::ZERO };
    let mut between = Angle::of(step) - direction;
    if between > Angle::DEG_180 {
        between += Angle::DEG_180;
    }
    direction.vector(step.rough_length() * between.cos())
}
