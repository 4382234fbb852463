//! Being hurt, and dying.

use crate::{lifecycle::Height, specials::END_OF_GAME_SECTOR, *};

/// For how many steps a monster stays after whoever hurt it.
const GRUDGE: u8 = 100;

impl World {
    /// `weapon` is what touched the victim, and pushes it away. `culprit` is who gets the blame.
    pub(crate) fn damage(
        &mut self,
        id: ThingId,
        weapon: Option<ThingId>,
        culprit: Option<ThingId>,
        amount: i32,
    ) {
        if self.agenda.note(self.things.embody(id)).is_none()
            || !self.things[id].is(Flags::SHOOTABLE)
            || self.things.health(id) <= 0
        {
            return;
        }
        let victim = &mut self.things[id];
        if victim.is(Flags::CHARGING) {
            victim.stop();
        }
        let player = victim.player;
        let mut amount =
            if player.is_some() && self.setup.skill == Skill::Baby { amount >> 1 } else { amount };

        let sawing =
            self.player_of(culprit).is_some_and(|player| self.players[player].weapon == Weapon::Chainsaw);
        if let Some(weapon) = weapon.filter(|_| !sawing && !self.things[id].is(Flags::NO_CLIP)) {
            self.knock_back(id, weapon, amount);
        }
        if let Some(player) = player {
            if self.sectors[self.things[id].sector].special == END_OF_GAME_SECTOR {
                amount = amount.min(self.things.health(id) - 1);
            }
            let Some(wound) = self.players[player].absorb(amount, culprit) else { return };
            amount = wound;
        }

        let health = &mut self.things.traits_mut(id).health;
        *health = health.wrapping_sub(amount);
        if *health <= 0 { self.kill(id, culprit) } else { self.react(id, culprit) }
    }

    fn player_of(&self, id: Option<ThingId>) -> Option<PlayerId> {
        self.things[id?].player
    }

    fn knock_back(&mut self, id: ThingId, weapon: ThingId, amount: i32) {
        let (victim, weapon) = (&self.things[id], &self.things[weapon]);
        let mut angle = weapon.at.angle_to(victim.at);
        let mut thrust = Fixed::ONE / 8 * 100 * amount / self.info_of(id).mass;
        // One who is killed from far below sometimes falls forwards, off the ledge.
        let from_below = victim.z - weapon.z > Fixed::from_int(64);
        if from_below && amount < 40 && amount > self.things.health(id) && self.random.draw() & 1 != 0 {
            (angle, thrust) = (angle + Angle::DEG_180, thrust * 4);
        }
        self.things[id].velocity += angle.vector(thrust);
    }

    fn react(&mut self, id: ThingId, culprit: Option<ThingId>) {
        let KindInfo { pain_chance, pain, spawn, run, .. } = *self.info_of(id);
        if self.random.draw() < pain_chance.into() && !self.things[id].is(Flags::CHARGING) {
            self.things[id].flags.insert(Flags::JUST_HIT);
            self.set_state(id, pain);
        }
        let provoker =
            culprit.filter(|&culprit| culprit != id && self.things[culprit].kind != Kind::ArchVile);
        let victim = &mut self.things[id];
        victim.reaction_time = 0;
        if provoker.is_some() && (victim.grudge == 0 || victim.kind == Kind::ArchVile) {
            (victim.target, victim.grudge) = (provoker, GRUDGE);
            if self.things.state(id) == spawn && run != StateId::NULL {
                self.set_state(id, run);
            }
        }
    }

    fn kill(&mut self, id: ThingId, culprit: Option<ThingId>) {
        self.tally_kill(id, culprit);
        let victim = &mut self.things[id];
        victim.flags.remove(Flags::SHOOTABLE | Flags::FLIES | Flags::CHARGING);
        victim.flags.insert(Flags::CORPSE | Flags::DROPS_OFF);
        victim.height = victim.height >> 2;
        if victim.kind != Kind::LostSoul {
            victim.flags.remove(Flags::WEIGHTLESS);
        }
        if let Some(player) = victim.player {
            victim.flags.remove(Flags::SOLID);
            self.players[player].life = Life::Dead;
            self.put_weapon_away(player);
        }

        let info = self.info_of(id);
        let overkill = self.things.health(id) < info.health.wrapping_neg();
        self.set_state(id, info.gibbed.defined().filter(|_| overkill).unwrap_or(info.death));
        self.hasten(id, 3);

        let loot = match self.things[id].kind {
            Kind::Zombieman | Kind::SsGuard => Kind::Clip,
            Kind::ShotgunGuy => Kind::Shotgun,
            Kind::Chaingunner => Kind::Chaingun,
            _ => return,
        };
        let item = self.spawn(loot, self.things[id].at, Height::Floor);
        self.things[item].flags.insert(Flags::DROPPED);
    }

    fn tally_kill(&mut self, id: ThingId, culprit: Option<ThingId>) {
        let (victim, killer) = (&self.things[id], self.player_of(culprit));
        // A lone player is credited with every death.
        let credited = killer.or((!self.setup.is_network()).then_some(PlayerId::Green));
        if let Some(player) = credited.filter(|_| victim.is(Flags::COUNTS_AS_KILL)) {
            let kills = &mut self.players[player].score.kills;
            *kills = kills.wrapping_add(1);
        }
        if let Some(fallen) = victim.player
            && let Some(player) = if culprit.is_some() { killer } else { Some(fallen) }
        {
            let frags = &mut self.players[player].score.frags[fallen];
            *frags = frags.wrapping_add(1);
        }
    }

    /// Hurts whatever is within `power` units of `centre` and in sight of it, the nearer the more.
    pub(crate) fn blast(&mut self, centre: ThingId, culprit: Option<ThingId>, power: i32) {
        let blocks = self.map.blockmap.around(self.things[centre].at, Fixed::from_int(power));
        self.all_things_in(blocks.by_rows(), |world, id| {
            let thing = world.things.get(id);
            let immune = matches!(thing.kind, Kind::Cyberdemon | Kind::SpiderMastermind);
            let distance = (thing.at.axis_distance(world.things[centre].at) - thing.radius).to_int().max(0);
            if thing.is(Flags::SHOOTABLE)
                && !immune
                && distance < power
                && world.agenda.note(world.things.embody(id)).is_some()
                && world.sees(id, centre)
            {
                world.damage(id, Some(centre), culprit, power - distance);
            }
            true
        });
    }
}

impl Player {
    /// Takes a hit, and returns what armor lets through. An invulnerable player feels nothing.
    fn absorb(&mut self, amount: i32, culprit: Option<ThingId>) -> Option<i32> {
        if amount < 1000 && (self.is_god || self.has(Power::Invulnerability)) {
            return None;
        }
        let mut saved = 0;
        if self.armor_class != 0 {
            saved = amount / if self.armor_class == 1 { 3 } else { 2 };
            if self.armor <= saved {
                (saved, self.armor_class) = (self.armor, 0);
            }
            self.armor = self.armor.wrapping_sub(saved);
        }
        let wound = amount.wrapping_sub(saved);
        self.health = self.health.wrapping_sub(wound).max(0);
        self.hurt = self.hurt.wrapping_add(wound).min(100);
        self.attacker = culprit;
        Some(wound)
    }
}
