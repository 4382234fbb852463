//! The arch-vile, which raises the dead and sets the living on fire.

use crate::{map::SEARCH_MARGIN, *};

/// How far in front of its victim the flame stands.
const FLAME_DISTANCE: Fixed = Fixed::from_int(24);

impl World {
    pub(super) fn chase_or_revive(&mut self, id: ThingId) {
        let Some(corpse) = self.corpse_ahead(id) else { return self.chase(id) };
        let target = self.things[id].target.replace(corpse);
        self.face_target(id);
        self.things[id].target = target;
        self.set_state(id, StateId::ARCH_VILE_REVIVE);

        let KindInfo { rise, flags, health, .. } = *self.info_of(corpse);
        self.play(corpse, Effect::Slop);
        self.set_state(corpse, rise);
        self.things.traits_mut(corpse).health = health;
        // One that was crushed has no height to get back, and rises as a ghost.
        let monster = &mut self.things[corpse];
        let listing = Flags::UNSEEN | Flags::INTANGIBLE;
        monster.flags = flags.difference(listing) | monster.flags & listing;
        (monster.height, monster.target) = (monster.height << 2, None);
    }

    fn corpse_ahead(&mut self, id: ThingId) -> Option<ThingId> {
        let ahead = self.things[id].at + self.things[id].heading?.step(self.info_of(id).speed);
        let mut found = None;
        self.all_things_in(
            self.map.blockmap.around(ahead, SEARCH_MARGIN * 2).by_columns(),
            |world, other| {
                found = Some(other).filter(|&other| world.can_rise(other, ahead));
                found.is_none()
            },
        );
        found
    }

    fn can_rise(&mut self, id: ThingId, healer: Point) -> bool {
        let Some(corpse) = self.things.body(id) else { return false };
        if !corpse.is(Flags::CORPSE) || self.things.tics(id) != -1 {
            return false;
        }
        let (at, info) = (corpse.at, self.info_of(id));
        let reach = info.radius + self.definitions.kind(Kind::ArchVile).radius;
        if info.rise == StateId::NULL || at.axis_distance(healer) > reach {
            return false;
        }
        self.things[id].velocity = Point::ORIGIN;
        self.fits(id, at)
    }

    pub(super) fn ignite(&mut self, id: ThingId, victim: ThingId) {
        // The original passes x for y. That shows if the victim is out of sight just then.
        let Thing { at: Point { x, .. }, z, .. } = self.things[victim];
        let flame = self.spawn(Kind::VileFlame, Point::new(x, x), z);
        self.things.traits_mut(id).quarry = Some(flame);
        self.things[flame].target = Some(id);
        self.things.traits_mut(flame).quarry = Some(victim);
        self.follow_with_flame(flame, None);
    }

    pub(super) fn follow_with_flame(&mut self, flame: ThingId, effect: Option<Effect>) {
        self.play(flame, effect);
        let vile = self.things[flame].target.unwrap_or(ThingId::NOBODY);
        if let Some(victim) = self.things.traits(flame).quarry.filter(|&victim| self.sees(vile, victim)) {
            let Thing { at, z, angle, .. } = self.things[victim];
            let at = at + angle.vector(FLAME_DISTANCE);
            self.things[flame].z = z;
            self.relocate(flame, at, self.map.sector_at(at));
        }
    }

    pub(super) fn vile_blast(&mut self, id: ThingId, victim: ThingId) {
        if !self.sees(id, victim) {
            return;
        }
        self.play(id, Effect::Barexp);
        self.damage(victim, Some(id), Some(id), 20);
        self.things[victim].climb = Fixed::from_int(1000) / self.info_of(victim).mass;
        if let Some(flame) = self.things.traits(id).quarry {
            self.nudge(flame, self.things[victim].at - self.things[id].angle.vector(FLAME_DISTANCE));
            self.blast(flame, Some(id), 70);
        }
    }
}
