//! Attacks that arrive at once.

use super::{AIM_RANGE, MELEE_RANGE};
use crate::{physics::*, *};

/// The steepest slope that is on the screen.
const VIEW_SLOPE: Fixed = Fixed(Fixed::ONE.0 * 100 / 160);
/// How far to either side a player's aim looks when nothing is straight ahead.
const AIM_SWEEP: Angle = Angle(1 << 26);

#[derive(Clone, Copy)]
pub(crate) struct Aim {
    pub angle: Angle,
    /// Level if there is no target.
    pub slope: Fixed,
    pub target: Option<ThingId>,
}

impl World {
    /// The path of a shot, and the height at which it starts.
    fn line_of_fire(&mut self, shooter: ThingId, angle: Angle, range: Fixed) -> (Ray, Fixed) {
        self.leftovers.punched = range == MELEE_RANGE;
        let thing = &self.things[shooter];
        let path = self.path(thing.at, thing.at + angle.vector(Fixed::from_int(range.to_int())));
        (path, thing.z + (thing.height >> 1) + Fixed::from_int(8))
    }

    pub(crate) fn aim(&mut self, shooter: ThingId, angle: Angle, range: Fixed) -> Aim {
        let (path, eye) = self.line_of_fire(shooter, angle, range);
        let mut wedge = Wedge { eye, top: VIEW_SLOPE, bottom: -VIEW_SLOPE };
        let miss = Aim { angle, slope: Fixed::ZERO, target: None };
        let found = self.find_on_path(&path, true, |world, Crossing { fraction, obstacle }| match obstacle {
            Obstacle::Line(line) => {
                let opening = world.opening_of(&world.map.lines[line]);
                (!opening.is_some_and(|opening| wedge.pass(&opening, range * fraction))).then_some(miss)
            }
            Obstacle::Thing(id) => {
                let [bottom, top] = slopes_to(&world.things[id], eye, range * fraction);
                let slope = (top.min(wedge.top) + bottom.max(wedge.bottom)) / 2;
                let in_view = top >= wedge.bottom && bottom <= wedge.top;
                (id != shooter && in_view).then_some(Aim { angle, slope, target: Some(id) })
            }
        });
        found.unwrap_or(miss)
    }

    /// A player's aim: straight ahead, or else a little to the left or right.
    pub(crate) fn auto_aim(&mut self, shooter: ThingId) -> Aim {
        let angle = self.things[shooter].angle;
        let tries = [angle, angle + AIM_SWEEP, angle - AIM_SWEEP].into_iter();
        let found = tries.map(|angle| self.aim(shooter, angle, AIM_RANGE)).find(|aim| aim.target.is_some());
        found.unwrap_or(Aim { angle, slope: Fixed::ZERO, target: None })
    }

    pub(crate) fn shoot(&mut self, shooter: ThingId, angle: Angle, slope: Fixed, range: Fixed, damage: i32) {
        let (path, muzzle) = self.line_of_fire(shooter, angle, range);
        let hit = self.find_on_path(&path, true, |world, crossing| {
            let distance = range * crossing.fraction;
            let stopped = match crossing.obstacle {
                Obstacle::Line(line) => {
                    world.shoot_line(line, shooter);
                    world.opening_of(&world.map.lines[line]).is_none_or(|gap| {
                        gap.floors_differ && (gap.bottom - muzzle) / distance > slope
                            || gap.ceilings_differ && (gap.top - muzzle) / distance < slope
                    })
                }
                Obstacle::Thing(id) => {
                    let [bottom, top] = slopes_to(&world.things[id], muzzle, distance);
                    id != shooter && (bottom..=top).contains(&slope)
                }
            };
            stopped.then_some(crossing)
        });
        let Some(Crossing { fraction, obstacle }) = hit else { return };
        let short_by = |units| {
            let fraction = fraction - Fixed::from_int(units) / range;
            (path.origin + path.delta * fraction, muzzle + slope * (fraction * range))
        };
        match obstacle {
            Obstacle::Line(line) => {
                let ((at, z), line) = (short_by(4), self.map.lines[line]);
                let open_above = z > self.sectors[line.front].ceiling
                    || line.back().is_some_and(|back| self.has_sky(back));
                if !(self.has_sky(line.front) && open_above) {
                    self.spawn_puff(at, z);
                }
            }
            Obstacle::Thing(id) => {
                let (at, z) = short_by(10);
                match self.things[id].is(Flags::BLOODLESS) {
                    true => self.spawn_puff(at, z),
                    false => self.spawn_blood(at, z, damage),
                }
                self.damage(id, Some(shooter), Some(shooter), damage);
            }
        }
    }

    pub(crate) fn spawn_rising(&mut self, kind: Kind, at: Point, z: Fixed, speed: i32) -> ThingId {
        let id = self.spawn(kind, at, z);
        self.things[id].climb = Fixed::from_int(speed);
        self.hasten(id, 3);
        id
    }

    pub(crate) fn spawn_puff(&mut self, at: Point, z: Fixed) {
        let z = z + self.random.scatter(10);
        let puff = self.spawn_rising(Kind::Puff, at, z, 1);
        if self.leftovers.punched {
            self.set_state(puff, StateId::PUFF_FADING);
        }
    }

    fn spawn_blood(&mut self, at: Point, z: Fixed, damage: i32) {
        let z = z + self.random.scatter(10);
        let blood = self.spawn_rising(Kind::Blood, at, z, 2);
        match damage {
            ..=8 => self.set_state(blood, StateId::BLOOD_SMALL),
            9..=12 => self.set_state(blood, StateId::BLOOD_MEDIUM),
            _ => {}
        }
    }
}

/// The slopes to a thing's feet and head.
fn slopes_to(thing: &Thing, eye: Fixed, distance: Fixed) -> [Fixed; 2] {
    [thing.z, thing.top()].map(|z| (z - eye) / distance)
}
