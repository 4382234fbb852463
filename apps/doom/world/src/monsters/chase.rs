//! How monsters walk after their targets.

use crate::{physics::FLOAT_SPEED, *};

impl Heading {
    fn opposite(self) -> Self {
        Self::ALL[(self as usize + Self::COUNT / 2) % Self::COUNT]
    }

    fn angle(self) -> Angle {
        Angle(Angle::DEG_45.0 * self as u32)
    }

    pub(super) fn step(self, length: i32) -> Point {
        const ALONG: [i32; Heading::COUNT] = [65_536, 47_000, 0, -47_000, -65_536, -47_000, 0, 47_000];
        let (x, y) = (ALONG[self], ALONG[(self as usize + 6) % Self::COUNT]);
        Point::new(Fixed(x) * length, Fixed(y) * length)
    }
}

impl Thing {
    fn turn_towards_heading(&mut self) {
        let Some(heading) = self.heading else { return };
        let angle = Angle(self.angle.0 & !(Angle::DEG_45.0 - 1));
        let error = ((angle - heading.angle()).0 as i32).signum();
        self.angle = angle - Angle(Angle::DEG_45.0.wrapping_mul(error as u32));
    }
}

impl World {
    pub(super) fn chase(&mut self, id: ThingId) {
        let Thing { target, grudge, .. } = self.things[id];
        let bears_grudge = grudge != 0 && target.is_some_and(|target| self.things.health(target) > 0);
        let monster = &mut self.things[id];
        monster.grudge = if bears_grudge { grudge - 1 } else { 0 };
        if monster.reaction_time != 0 {
            monster.reaction_time = monster.reaction_time.wrapping_sub(1);
        }
        monster.turn_towards_heading();

        let Some(target) = target.filter(|&target| self.things[target].is(Flags::SHOOTABLE)) else {
            if !self.find_player(id, true) {
                self.set_state(id, self.info_of(id).spawn);
            }
            return;
        };
        if self.things[id].is(Flags::JUST_ATTACKED) {
            self.things[id].flags.remove(Flags::JUST_ATTACKED);
            if !self.setup.has_fast_monsters() {
                self.choose_heading(id, target);
            }
            return;
        }
        if self.start_attack(id, target) {
            return;
        }
        let may_switch = self.setup.is_network() && self.things[id].grudge == 0;
        if may_switch && !self.sees(id, target) && self.find_player(id, true) {
            return;
        }

        let monster = &mut self.things[id];
        monster.steps = monster.steps.saturating_sub(1);
        if monster.steps < 0 || !self.step(id) {
            self.choose_heading(id, self.things[id].target.unwrap_or(target));
        }
        if let Some(effect) = self.info_of(id).roam_sound
            && self.random.draw() < 3
        {
            self.play(id, effect);
        }
    }

    fn start_attack(&mut self, id: ThingId, target: ThingId) -> bool {
        let KindInfo { melee, attack, attack_sound, .. } = *self.info_of(id);
        if melee != StateId::NULL && self.can_reach(id, target) {
            self.play(id, attack_sound);
            self.set_state(id, melee);
            return true;
        }
        let ready = self.things[id].steps == 0 || self.setup.has_fast_monsters();
        let fires = attack != StateId::NULL && ready && self.dares_to_fire(id, target);
        if fires {
            self.set_state(id, attack);
            self.things[id].flags.insert(Flags::JUST_ATTACKED);
        }
        fires
    }

    /// Takes a step, or changes height or opens a door in order to. Says whether it did anything.
    fn step(&mut self, id: ThingId) -> bool {
        let Some(heading) = self.things[id].heading else { return false };
        let moved = self.try_move(id, self.things[id].at + heading.step(self.info_of(id).speed));
        let monster = &mut self.things[id];
        if moved {
            monster.flags.remove(Flags::CHANGING_HEIGHT);
            if !monster.is(Flags::FLIES) {
                monster.z = monster.floor;
            }
            return true;
        }
        if monster.is(Flags::FLIES) && self.probe.has_room {
            monster.z += if monster.z < self.probe.floor { FLOAT_SPEED } else { -FLOAT_SPEED };
            monster.flags.insert(Flags::CHANGING_HEIGHT);
            return true;
        }
        let mut used = false;
        while let Some(line) = self.probe.specials.pop() {
            self.things[id].heading = None;
            used |= self.use_line(line, id);
        }
        used
    }

    fn sets_off(&mut self, id: ThingId, heading: Heading) -> bool {
        self.things[id].heading = Some(heading);
        let walks = self.step(id);
        if walks {
            self.things[id].steps = (self.random.draw() & 15) as i16;
        }
        walks
    }

    /// Tries the ways towards the target, then the old way, then any other, and turning back last.
    fn choose_heading(&mut self, id: ThingId, target: ThingId) {
        use Heading::*;
        let (old, way) = (self.things[id].heading, self.things[target].at - self.things[id].at);
        let back = old.map(Heading::opposite);
        let towards = |distance: Fixed, less, more| {
            (distance.abs() > Fixed::from_int(10)).then_some(if distance < Fixed::ZERO { less } else { more })
        };
        let mut direct = [towards(way.x, West, East), towards(way.y, South, North)];
        let diagonal = match direct {
            [Some(East), Some(North)] => Some(NorthEast),
            [Some(West), Some(North)] => Some(NorthWest),
            [Some(West), Some(South)] => Some(SouthWest),
            [Some(East), Some(South)] => Some(SouthEast),
            _ => None,
        };
        let tries = |world: &mut Self, heading: Option<Heading>| {
            heading != back && heading.is_some_and(|heading| world.sets_off(id, heading))
        };
        if tries(self, diagonal) {
            return;
        }
        if self.random.draw() > 200 || way.y.abs() > way.x.abs() {
            direct.reverse();
        }
        if [direct[0], direct[1], old].into_iter().any(|heading| tries(self, heading)) {
            return;
        }
        let mirror = if self.random.draw() & 1 != 0 { 0 } else { Heading::COUNT - 1 };
        let found = (0..Heading::COUNT).any(|index| tries(self, Heading::numbered(index ^ mirror)));
        if !found && !back.is_some_and(|back| self.sets_off(id, back)) {
            self.things[id].heading = None;
        }
    }
}
