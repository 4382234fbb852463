//! Attacks that fly.

use crate::*;

const LAUNCH_HEIGHT: Fixed = Fixed::from_int(32);
const FAST_FIREBALL: Fixed = Fixed::from_int(20);

/// The climb a tic that gains `rise` while covering `way` at `speed`.
pub(crate) fn climb_for(rise: Fixed, way: Point, speed: Fixed) -> Fixed {
    rise / (way.rough_length() / speed.0).0.max(1)
}

impl World {
    pub(crate) fn missile_speed(&self, id: ThingId) -> Fixed {
        match self.things[id].kind {
            Kind::ImpBall | Kind::CacodemonBall | Kind::BaronBall if self.setup.has_fast_monsters() => {
                FAST_FIREBALL
            }
            _ => Fixed(self.info_of(id).speed),
        }
    }

    pub(crate) fn steer(&mut self, id: ThingId, angle: Angle) {
        let velocity = angle.vector(self.missile_speed(id));
        let missile = &mut self.things[id];
        (missile.angle, missile.velocity) = (angle, velocity);
    }

    pub(crate) fn launch_at(&mut self, shooter: ThingId, target: ThingId, kind: Kind) -> ThingId {
        let id = self.load_missile(shooter, kind);
        let (from, to) = (self.things[shooter], self.things[target]);
        let error = if to.is(Flags::SHADOW) { self.random.stray(20) } else { Angle::ZERO };
        let climb = climb_for(to.z - from.z, to.at - from.at, self.missile_speed(id));
        self.release(id, from.at.angle_to(to.at) + error, climb);
        id
    }

    pub(crate) fn launch_ahead(&mut self, shooter: ThingId, kind: Kind) {
        let aim = self.auto_aim(shooter);
        let id = self.load_missile(shooter, kind);
        self.release(id, aim.angle, self.missile_speed(id) * aim.slope);
    }

    fn load_missile(&mut self, shooter: ThingId, kind: Kind) -> ThingId {
        let Thing { at, z, .. } = self.things[shooter];
        let id = self.spawn(kind, at, z + LAUNCH_HEIGHT);
        self.things[id].target = Some(shooter);
        self.play(id, self.info_of(id).sight_sound);
        id
    }

    /// A missile starts half a step out, and explodes there if that is in a wall.
    fn release(&mut self, id: ThingId, angle: Angle, climb: Fixed) {
        self.steer(id, angle);
        self.hasten(id, 3);
        let missile = &mut self.things[id];
        (missile.climb, missile.z) = (climb, missile.z + (climb >> 1));
        let start = missile.at + Point::new(missile.velocity.x >> 1, missile.velocity.y >> 1);
        self.nudge(id, start);
        if !self.try_move(id, start) {
            self.explode_missile(id);
        }
    }

    pub(crate) fn explode_missile(&mut self, id: ThingId) {
        self.things[id].stop();
        self.set_state(id, self.info_of(id).death);
        self.hasten(id, 3);
        self.things[id].flags.remove(Flags::MISSILE);
        self.play(id, self.info_of(id).death_sound);
    }
}
