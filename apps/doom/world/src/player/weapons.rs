//! The weapon in a player's hands.

use crate::{combat::*, *};

/// Where the weapon's sprite is when it is up and when it is out of sight, and how fast it moves.
const RAISED: Fixed = Fixed::from_int(32);
const LOWERED: Fixed = Fixed::from_int(128);
const SWAP_SPEED: Fixed = Fixed::from_int(6);

/// What to change to when out of ammunition, best first, and the rounds that each must have more than.
const FALLBACKS: [(Weapon, Option<(Ammo, i32)>); 8] = [
    (Weapon::PlasmaGun, Some((Ammo::Cells, 0))),
    (Weapon::SuperShotgun, Some((Ammo::Shells, 2))),
    (Weapon::Chaingun, Some((Ammo::Bullets, 0))),
    (Weapon::Shotgun, Some((Ammo::Shells, 0))),
    (Weapon::Pistol, Some((Ammo::Bullets, 0))),
    (Weapon::Chainsaw, None),
    (Weapon::RocketLauncher, Some((Ammo::Rockets, 0))),
    (Weapon::Bfg, Some((Ammo::Cells, 40))),
];

impl World {
    pub(super) fn run_weapon(&mut self, id: PlayerId) {
        for &layer in Layer::ALL {
            let sprite = &mut self.players[id].sprites[layer];
            if sprite.state != StateId::NULL && sprite.tics != -1 {
                sprite.tics = sprite.tics.saturating_sub(1);
                if sprite.tics == 0 {
                    let next = self.definitions.state(sprite.state).next;
                    self.show(id, layer, next);
                }
            }
        }
        let sprites = &mut self.players[id].sprites;
        sprites[Layer::Flash].at = sprites[Layer::Weapon].at;
    }

    /// Enters a state and those of no duration that follow it.
    fn show(&mut self, id: PlayerId, layer: Layer, mut state: StateId) {
        while self.agenda.burn_fuel() {
            let sprite = &mut self.players[id].sprites[layer];
            sprite.state = state;
            if state == StateId::NULL {
                return;
            }
            let State { tics, action, .. } = *self.definitions.state(state);
            sprite.tics = tics;
            let offset = self.definitions.weapon_offsets.iter().find(|entry| entry.0 == state);
            if let Some(&(_, at)) = offset.filter(|(_, at)| !at.x.is_zero()) {
                sprite.at = at;
            }
            if let Some(Action::Weapon(action)) = action {
                self.nested(|world| world.wield(id, layer, action));
            }
            let sprite = self.players[id].sprites[layer];
            if sprite.state == StateId::NULL || sprite.tics != 0 {
                return;
            }
            state = self.definitions.state(sprite.state).next;
        }
    }

    fn weapon_of(&self, id: PlayerId) -> WeaponInfo {
        self.definitions.weapons[self.players[id].weapon]
    }

    pub(super) fn take_weapon_out(&mut self, id: PlayerId) {
        let player = &mut self.players[id];
        player.weapon = player.next_weapon.take().unwrap_or(player.weapon);
        player.sprites[Layer::Weapon].at.y = LOWERED;
        if player.weapon == Weapon::Chainsaw {
            self.play(self.players[id].body, Effect::Sawup);
        }
        self.show(id, Layer::Weapon, self.weapon_of(id).up);
    }

    pub(crate) fn put_weapon_away(&mut self, id: PlayerId) {
        self.show(id, Layer::Weapon, self.weapon_of(id).down);
    }

    fn wield(&mut self, id: PlayerId, layer: Layer, action: WeaponAction) {
        use WeaponAction::*;
        let player = &mut self.players[id];
        let (body, sprite) = (player.body, &mut player.sprites[layer]);
        match action {
            Ready => self.hold_ready(id, layer),
            Lower => self.lower(id, layer),
            Raise => {
                sprite.at.y = (sprite.at.y - SWAP_SPEED).max(RAISED);
                if sprite.at.y == RAISED {
                    self.show(id, Layer::Weapon, self.weapon_of(id).ready);
                }
            }
            Refire => {
                let wants_to = player.command.buttons.contains(Buttons::FIRE) && player.next_weapon.is_none();
                player.refiring = wants_to && player.health != 0;
                if player.refiring { self.pull_trigger(id) } else { _ = self.check_ammo(id) }
            }
            CheckAmmo => _ = self.check_ammo(id),
            FlashOff => player.extra_light = 0,
            FlashDim => player.extra_light = 1,
            FlashBright => player.extra_light = 2,
            MuzzleFlash => self.flash(id, 0),

            Punch => self.punch(id),
            Saw => self.saw(id),
            FirePistol => self.fire_bullet(id, 0),
            FireChaingun => {
                let barrel = i32::from(sprite.state.number()) - i32::from(StateId::CHAINGUN_FIRE.number());
                match self.weapon_of(id).ammo {
                    Some(ammo) if self.players[id].ammo[ammo] == 0 => self.play(body, Effect::Pistol),
                    _ => self.fire_bullet(id, barrel),
                }
            }
            FireShotgun => {
                let slope = self.discharge(id, Effect::Shotgn, 1, 0);
                (0..7).for_each(|_| self.fire_pellet(body, slope, Some(18), None));
            }
            FireSuperShotgun => {
                let slope = self.discharge(id, Effect::Dshtgn, 2, 0);
                (0..20).for_each(|_| self.fire_pellet(body, slope, Some(19), Some(5)));
            }
            OpenBreech => self.play(body, Effect::Dbopn),
            LoadBreech => self.play(body, Effect::Dbload),
            CloseBreech => {
                self.play(body, Effect::Dbcls);
                self.wield(id, layer, Refire);
            }
            FireRocket => {
                self.spend(id, 1);
                self.launch_ahead(body, Kind::Rocket);
            }
            FirePlasma => {
                self.spend(id, 1);
                let flash = self.weapon_of(id).flash.offset(self.random.draw() & 1);
                self.show(id, Layer::Flash, flash);
                self.launch_ahead(body, Kind::PlasmaBall);
            }
            ChargeBfg => self.play(body, Effect::Bfg),
            FireBfg => {
                self.spend(id, self.definitions.amounts[Amount::BfgCells]);
                self.launch_ahead(body, Kind::BfgBall);
            }
        }
    }

    fn hold_ready(&mut self, id: PlayerId, layer: Layer) {
        let Player { body, weapon, sprites, .. } = self.players[id];
        if matches!(self.things.state(body), StateId::PLAYER_ATTACK | StateId::PLAYER_FIRING) {
            self.set_state(body, StateId::PLAYER);
        }
        if weapon == Weapon::Chainsaw && sprites[layer].state == StateId::CHAINSAW_READY {
            self.play(body, Effect::Sawidl);
        }
        let player = &mut self.players[id];
        if player.next_weapon.is_some() || player.health == 0 {
            return self.put_weapon_away(id);
        }
        let pressed = player.command.buttons.contains(Buttons::FIRE);
        let needs_release = player.holds_fire && matches!(weapon, Weapon::RocketLauncher | Weapon::Bfg);
        player.holds_fire = pressed;
        if pressed && !needs_release {
            return self.pull_trigger(id);
        }
        let phase = (self.progress.time as usize).wrapping_mul(128) % FINE_ANGLES;
        let sway = Point::new(cosine(phase), sine(phase % (FINE_ANGLES / 2))) * player.bob;
        player.sprites[layer].at = Point::new(Fixed::ONE, RAISED) + sway;
    }

    fn lower(&mut self, id: PlayerId, layer: Layer) {
        let player = &mut self.players[id];
        let y = &mut player.sprites[layer].at.y;
        *y += SWAP_SPEED;
        if *y < LOWERED {
            return;
        }
        match (player.life, player.health) {
            (Life::Dead, _) => *y = LOWERED,
            (_, 0) => self.show(id, Layer::Weapon, StateId::NULL),
            _ => self.take_weapon_out(id),
        }
    }

    /// Whether there is enough for a shot. If not, the player changes weapon.
    fn check_ammo(&mut self, id: PlayerId) -> bool {
        let player = &self.players[id];
        let needed = match player.weapon {
            Weapon::Bfg => self.definitions.amounts[Amount::BfgCells],
            Weapon::SuperShotgun => 2,
            _ => 1,
        };
        if self.weapon_of(id).ammo.is_none_or(|ammo| player.ammo[ammo] >= needed) {
            return true;
        }
        let usable = FALLBACKS.iter().find(|&&(weapon, needs)| {
            let loaded = needs.is_none_or(|(ammo, least)| player.ammo[ammo] > least);
            player.weapons[weapon] && self.edition.allows(weapon) && loaded
        });
        self.players[id].next_weapon = Some(usable.map_or(Weapon::Fist, |&(weapon, _)| weapon));
        self.put_weapon_away(id);
        false
    }

    fn pull_trigger(&mut self, id: PlayerId) {
        if self.check_ammo(id) {
            let body = self.players[id].body;
            self.set_state(body, StateId::PLAYER_ATTACK);
            self.show(id, Layer::Weapon, self.weapon_of(id).fire);
            self.make_noise(body);
        }
    }

    fn spend(&mut self, id: PlayerId, rounds: i32) {
        if let Some(ammo) = self.weapon_of(id).ammo {
            self.players[id].ammo[ammo] = self.players[id].ammo[ammo].wrapping_sub(rounds);
        }
    }

    fn flash(&mut self, id: PlayerId, variant: i32) {
        self.set_state(self.players[id].body, StateId::PLAYER_FIRING);
        self.show(id, Layer::Flash, self.weapon_of(id).flash.offset(variant));
    }

    /// What all guns do as they go off. Returns the slope to shoot along.
    fn discharge(&mut self, id: PlayerId, effect: Effect, rounds: i32, flash: i32) -> Fixed {
        let body = self.players[id].body;
        self.play(body, effect);
        self.spend(id, rounds);
        self.flash(id, flash);
        self.auto_aim(body).slope
    }

    fn fire_bullet(&mut self, id: PlayerId, flash: i32) {
        let slope = self.discharge(id, Effect::Pistol, 1, flash);
        let Player { body, refiring, .. } = self.players[id];
        self.fire_pellet(body, slope, refiring.then_some(18), None);
    }

    /// The two spreads are powers of two: to the sides, and up and down.
    fn fire_pellet(&mut self, body: ThingId, slope: Fixed, sideways: Option<u32>, upwards: Option<u32>) {
        let damage = 5 * self.random.roll(3);
        let angle = self.things[body].angle + sideways.map_or(Angle::ZERO, |shift| self.random.stray(shift));
        let slope = slope + upwards.map_or(Fixed::ZERO, |shift| self.random.scatter(shift));
        self.shoot(body, angle, slope, BULLET_RANGE, damage);
    }

    /// Returns the direction of what was hit.
    fn swing(&mut self, body: ThingId, range: Fixed, strength: i32) -> Option<Angle> {
        let damage = 2 * self.random.roll(10) * strength;
        let angle = self.things[body].angle + self.random.stray(18);
        let aim = self.aim(body, angle, range);
        self.shoot(body, angle, aim.slope, range, damage);
        aim.target.map(|target| self.things[body].at.angle_to(self.things[target].at))
    }

    fn punch(&mut self, id: PlayerId) {
        let (body, berserk) = (self.players[id].body, self.players[id].has(Power::Strength));
        if let Some(angle) = self.swing(body, MELEE_RANGE, if berserk { 10 } else { 1 }) {
            self.play(body, Effect::Punch);
            self.things[body].angle = angle;
        }
    }

    /// The saw shakes its wielder from one side of the victim to the other.
    fn saw(&mut self, id: PlayerId) {
        const SHAKE: Angle = Angle(Angle::DEG_90.0 / 20);
        const NEARLY: Angle = Angle(Angle::DEG_90.0 / 21);
        let body = self.players[id].body;
        // The longer reach only keeps its puffs from being taken for those of a punch.
        let Some(victim) = self.swing(body, MELEE_RANGE + Fixed(1), 1) else {
            return self.play(body, Effect::Sawful);
        };
        self.play(body, Effect::Sawhit);
        let body = &mut self.things[body];
        body.flags.insert(Flags::JUST_ATTACKED);
        body.angle = match victim - body.angle {
            error if error <= SHAKE => body.angle + SHAKE,
            error if error <= Angle::DEG_180 => victim - NEARLY,
            error if error < -SHAKE => victim + NEARLY,
            _ => body.angle - SHAKE,
        };
    }
}
