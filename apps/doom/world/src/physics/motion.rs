//! Momentum, friction and gravity.

use super::FLOAT_SPEED;
use crate::*;

const TOP_SPEED: Fixed = Fixed::from_int(30);
const STOP_SPEED: Fixed = Fixed(0x1000);
const FRICTION: Fixed = Fixed(0xe800);
const GRAVITY: Fixed = Fixed::ONE;

impl Thing {
    /// Whether [`World::travel`] would leave it as it is.
    pub(crate) fn is_at_rest(&self) -> bool {
        let still = self.velocity == Point::ORIGIN && self.climb.is_zero() && !self.is(Flags::CHARGING);
        let follows = self.is(Flags::FLIES) && self.target.is_some();
        let hovers = self.is(Flags::WEIGHTLESS) && self.z > self.floor && self.top() <= self.ceiling;
        still && (self.z == self.floor || hovers && !follows)
    }
}

impl World {
    pub(crate) fn travel(&mut self, id: ThingId) {
        let thing = &self.things[id];
        if thing.velocity != Point::ORIGIN {
            self.move_across(id);
        } else if thing.is(Flags::CHARGING) {
            self.end_charge(id);
        }
        let thing = &self.things[id];
        if (thing.z != thing.floor || !thing.climb.is_zero()) && !self.things.is_removed(id) {
            self.move_vertically(id);
        }
    }

    fn move_across(&mut self, id: ThingId) {
        let thing = &mut self.things[id];
        let limited = |speed: Fixed| speed.clamp(-TOP_SPEED, TOP_SPEED);
        thing.velocity = Point::new(limited(thing.velocity.x), limited(thing.velocity.y));
        let Point { x, y } = thing.velocity;
        // Only moves to the east or north are split, and their two halves round differently.
        let halves = [Point::new(x / 2, y / 2), Point::new(x >> 1, y >> 1)];
        let steps = if x.max(y) > TOP_SPEED / 2 { &halves[..] } else { &[thing.velocity] };
        for &step in steps {
            if self.try_move(id, self.things[id].at + step) {
                continue;
            }
            if self.things[id].player.is_some() {
                self.slide(id);
            } else if !self.things[id].is(Flags::MISSILE) {
                self.things[id].velocity = Point::ORIGIN;
            } else if self.hit_the_sky() {
                return self.remove(id);
            } else {
                self.explode_missile(id);
            }
        }
        self.apply_friction(id);
    }

    fn hit_the_sky(&self) -> bool {
        self.probe.lintel.and_then(|line| self.map.lines[line].back()).is_some_and(|back| self.has_sky(back))
    }

    fn apply_friction(&mut self, id: ThingId) {
        let thing = &self.things[id];
        let speed = thing.velocity.axis_distance(Point::ORIGIN);
        if thing.is(Flags::MISSILE | Flags::CHARGING) || thing.z > thing.floor {
            return;
        }
        // A corpse that hangs over an edge keeps sliding.
        if thing.is(Flags::CORPSE)
            && speed > Fixed::ONE / 4
            && thing.floor != self.sectors[thing.sector].floor
        {
            return;
        }
        let player = thing.player.map(|player| &self.players[player]);
        let pushes = player.is_some_and(|player| player.command.is_moving());
        if speed >= STOP_SPEED || pushes {
            self.things[id].velocity = thing.velocity * FRICTION;
            return;
        }
        if let Some(&Player { body, .. }) = player
            && (StateId::PLAYER_RUN..StateId::PLAYER_ATTACK).contains(&self.things.state(body))
        {
            self.set_state(body, StateId::PLAYER);
        }
        self.things[id].velocity = Point::ORIGIN;
    }

    fn move_vertically(&mut self, id: ThingId) {
        let thing = &mut self.things[id];
        if let Some(player) = thing.player.filter(|_| thing.z < thing.floor) {
            let player = &mut self.players[player];
            player.eye_height -= thing.floor - thing.z;
            player.eye_climb = (Player::EYE_HEIGHT - player.eye_height) >> 3;
        }
        thing.z += thing.climb;
        self.float_towards_target(id);

        let thing = &mut self.things[id];
        let explodes = thing.is(Flags::MISSILE) && !thing.is(Flags::NO_CLIP);
        if thing.z <= thing.floor {
            self.land(id);
            if explodes {
                return self.explode_missile(id);
            }
        } else if !thing.is(Flags::WEIGHTLESS) {
            thing.climb -= if thing.climb.is_zero() { GRAVITY * 2 } else { GRAVITY };
        }

        let thing = &mut self.things[id];
        if thing.top() > thing.ceiling {
            thing.z = thing.ceiling - thing.height;
            thing.climb = thing.climb.min(Fixed::ZERO);
            if thing.is(Flags::CHARGING) {
                thing.climb = -thing.climb;
            }
            if explodes {
                self.explode_missile(id);
            }
        }
    }

    fn float_towards_target(&mut self, id: ThingId) {
        let thing = &self.things[id];
        let free = thing.is(Flags::FLIES) && !thing.is(Flags::CHARGING | Flags::CHANGING_HEIGHT);
        let Some(target) = thing.target.filter(|_| free).map(|target| &self.things[target]) else { return };
        let rise = target.z + (thing.height >> 1) - thing.z;
        if (thing.at - target.at).rough_length() < rise.abs() * 3 {
            self.things[id].z += FLOAT_SPEED * rise.0.signum();
        }
    }

    fn land(&mut self, id: ThingId) {
        // Older executables turn a charging soul round only after its fall has been stopped.
        let rebounds = self.edition == Edition::Ultimate || self.edition.is_final();
        let thing = &mut self.things[id];
        let charging = thing.is(Flags::CHARGING);
        let impact = if charging && rebounds { -thing.climb } else { thing.climb };
        let rest = impact.max(Fixed::ZERO);
        (thing.z, thing.climb) = (thing.floor, if charging && !rebounds { -rest } else { rest });
        if let Some(player) = thing.player.filter(|_| impact < -GRAVITY * 8) {
            self.players[player].eye_climb = impact >> 3;
            self.play(id, Effect::Oof);
        }
    }
}
