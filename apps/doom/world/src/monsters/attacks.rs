//! Each monster's way of hurting.

use crate::{combat::*, *};

const CHARGE_SPEED: Fixed = Fixed::from_int(20);
/// With more lost souls than this on the level, a pain elemental makes none.
const MAX_SOULS: usize = 20;
/// How far a homing missile turns at a time.
const HOMING_TURN: Angle = Angle(0x0c00_0000);

impl World {
    pub(super) fn face_target(&mut self, id: ThingId) {
        let Some(target) = self.things[id].target.map(|target| self.things[target]) else { return };
        let error = if target.is(Flags::SHADOW) { self.random.stray(21) } else { Angle::ZERO };
        let monster = &mut self.things[id];
        monster.flags.remove(Flags::AMBUSH);
        monster.angle = monster.at.angle_to(target.at) + error;
    }

    /// The actions that need a target.
    pub(super) fn attack(&mut self, id: ThingId, target: ThingId, action: ThingAction) {
        use ThingAction::*;
        if action != BaronAttack {
            self.face_target(id);
        }
        match action {
            ShootRifle => self.fire_bullets(id, 1, Effect::Pistol),
            ShootChaingun => self.fire_bullets(id, 1, Effect::Shotgn),
            ShootShotgun => self.fire_bullets(id, 3, Effect::Shotgn),
            ShootPlasma => _ = self.launch_at(id, target, Kind::ArachnotronShot),
            ShootRocket => _ = self.launch_at(id, target, Kind::Rocket),
            ImpAttack => self.strike(id, target, (8, 3), Some(Effect::Claw), Some(Kind::ImpBall)),
            DemonBite => self.strike(id, target, (10, 4), None, None),
            CacodemonAttack => self.strike(id, target, (6, 10), None, Some(Kind::CacodemonBall)),
            BaronAttack => self.strike(id, target, (8, 10), Some(Effect::Claw), Some(Kind::BaronBall)),
            RevenantPunch => self.strike(id, target, (10, 6), Some(Effect::Skepch), None),
            RevenantSwing => self.play(id, Effect::Skeswg),
            RevenantLaunch => self.launch_homing(id, target),
            Charge => self.charge(id, target),
            SpitSoul => self.spit_soul(id, self.things[id].angle),
            VileIgnite => self.ignite(id, target),
            VileBlast => self.vile_blast(id, target),
            _ => {}
        }
    }

    fn fire_bullets(&mut self, id: ThingId, count: u8, effect: Effect) {
        self.play(id, effect);
        let aim = self.aim(id, self.things[id].angle, BULLET_RANGE);
        for _ in 0..count {
            let angle = aim.angle + self.random.stray(20);
            let damage = self.random.roll(5) * 3;
            self.shoot(id, angle, aim.slope, BULLET_RANGE, damage);
        }
    }

    /// Hits the target for a roll of a die times a factor, or throws something if it is out of reach.
    fn strike(
        &mut self,
        id: ThingId,
        target: ThingId,
        (sides, factor): (i32, i32),
        effect: Option<Effect>,
        missile: Option<Kind>,
    ) {
        if self.can_reach(id, target) {
            self.play(id, effect);
            let damage = self.random.roll(sides) * factor;
            self.damage(target, Some(id), Some(id), damage);
        } else if let Some(kind) = missile {
            self.launch_at(id, target, kind);
        }
    }

    /// `persistence` in 256 times, it does not even check whether the target is still there.
    pub(super) fn keep_firing(&mut self, id: ThingId, persistence: i32) {
        self.face_target(id);
        if self.random.draw() >= persistence
            && !self.things[id]
                .target
                .is_some_and(|target| self.things.health(target) > 0 && self.sees(id, target))
        {
            self.set_state(id, self.info_of(id).run);
        }
    }

    fn launch_homing(&mut self, id: ThingId, target: ThingId) {
        const SHOULDER: Fixed = Fixed::from_int(16);
        self.things[id].z += SHOULDER;
        let missile = self.launch_at(id, target, Kind::RevenantMissile);
        self.things[id].z -= SHOULDER;
        self.nudge(missile, self.things[missile].at + self.things[missile].velocity);
        self.things.traits_mut(missile).quarry = self.things[id].target;
    }

    /// A missile whose states fall on the wrong tics never homes.
    pub(super) fn home_in(&mut self, id: ThingId) {
        if !self.game_tics.is_multiple_of(4) {
            return;
        }
        let Thing { at, z, angle, velocity, .. } = self.things[id];
        self.spawn_puff(at, z);
        self.spawn_rising(Kind::Smoke, at - velocity, z, 1);

        let Some(quarry) = self.things.traits(id).quarry.filter(|&quarry| self.things.health(quarry) > 0)
        else {
            return;
        };
        let (way, chest) = (self.things[quarry].at - at, self.things[quarry].z + Fixed::from_int(40));
        let error = Angle::of(way) - angle;
        let turn = if error > Angle::DEG_180 { error.max(-HOMING_TURN) } else { error.min(HOMING_TURN) };
        self.steer(id, angle + turn);
        let wanted = climb_for(chest - z, way, self.missile_speed(id));
        let missile = &mut self.things[id];
        missile.climb += Fixed::ONE / if wanted < missile.climb { -8 } else { 8 };
    }

    /// The mancubus turns, and then two shots turn from the target, all by 64ths of a circle.
    pub(super) fn fire_pair(&mut self, id: ThingId, turn: i32, shots: [i32; 2]) {
        let angle_of = |steps: i32| Angle((steps << 26) as u32);
        self.face_target(id);
        self.things[id].angle += angle_of(turn);
        let target = self.things[id].target.unwrap_or(ThingId::NOBODY);
        for turn in shots {
            let shot = self.launch_at(id, target, Kind::MancubusShot);
            if turn != 0 {
                self.steer(shot, self.things[shot].angle + angle_of(turn));
            }
        }
    }

    fn charge(&mut self, id: ThingId, target: ThingId) {
        self.play(id, self.info_of(id).attack_sound);
        let target = self.things[target];
        let soul = &mut self.things[id];
        soul.flags.insert(Flags::CHARGING);
        soul.velocity = soul.angle.vector(CHARGE_SPEED);
        soul.climb = climb_for(target.z + (target.height >> 1) - soul.z, target.at - soul.at, CHARGE_SPEED);
    }

    pub(super) fn spit_soul(&mut self, id: ThingId, angle: Angle) {
        if self.live_things().filter(|&each| self.things.kind(each) == Kind::LostSoul).count() > MAX_SOULS {
            return;
        }
        let radii = self.info_of(id).radius + self.definitions.kind(Kind::LostSoul).radius;
        let at = self.things[id].at + angle.vector(Fixed::from_int(4) + radii * 3 / 2);
        let soul = self.spawn(Kind::LostSoul, at, self.things[id].z + Fixed::from_int(8));
        if self.try_move(soul, at) {
            self.things[soul].target = self.things[id].target;
            self.act(soul, ThingAction::Charge);
        } else {
            self.damage(soul, Some(id), Some(id), 10_000);
        }
    }

    /// The BFG's rays fan out from the shooter, in the direction that the ball flew.
    pub(super) fn spray(&mut self, ball: ThingId) {
        const RAYS: u32 = 40;
        let shooter = self.things[ball].target;
        for ray in 0..RAYS {
            let angle = self.things[ball].angle - Angle::DEG_45 + Angle(Angle::DEG_90.0 / RAYS * ray);
            if let Some(victim) = self.aim(shooter.unwrap_or(ThingId::NOBODY), angle, AIM_RANGE).target {
                let Thing { at, z, height, .. } = self.things[victim];
                self.spawn(Kind::BfgHit, at, z + (height >> 2));
                let damage = (0..15).map(|_| self.random.roll(8)).sum();
                self.damage(victim, shooter, shooter, damage);
            }
        }
    }
}
