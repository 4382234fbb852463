//! A player's tic.

use crate::{combat::MELEE_RANGE, physics::Obstacle, *};

const MAX_BOB: Fixed = Fixed::from_int(16);
const DEAD_EYE_HEIGHT: Fixed = Fixed::from_int(6);
/// How far a dead player turns towards the killer in a tic.
const DEAD_TURN: Angle = Angle(Angle::DEG_90.0 / 18);
const THRUST: Fixed = Fixed(2048);
/// The chainsaw drags its wielder into what it cuts.
const SAW_PULL: i8 = 100;
const INVULNERABILITY_COLORMAP: u8 = 32;
const VISOR_COLORMAP: u8 = 1;

impl Command {
    pub(crate) fn is_moving(&self) -> bool {
        self.forward != 0 || self.sideways != 0
    }
}

fn count_down(tics: &mut i32) {
    *tics = tics.wrapping_sub((*tics != 0).into());
}

impl World {
    pub(crate) fn run_player(&mut self, id: PlayerId) {
        let player = &mut self.players[id];
        let body = &mut self.things[player.body];
        body.flags.set(Flags::NO_CLIP, player.walks_through_walls);
        if body.is(Flags::JUST_ATTACKED) {
            body.flags.remove(Flags::JUST_ATTACKED);
            player.command = Command { forward: SAW_PULL, sideways: 0, turn: 0, ..player.command };
        }
        if player.life == Life::Dead {
            return self.lie_dead(id);
        }
        match body.reaction_time {
            0 => self.walk(id),
            _ => body.reaction_time = body.reaction_time.wrapping_sub(1),
        }
        self.place_eyes(id);
        self.feel_floor(id);
        self.press_buttons(id);
        self.run_weapon(id);
        self.wear_off(id);
    }

    fn walk(&mut self, id: PlayerId) {
        let Player { body: body_id, command, .. } = self.players[id];
        let body = &mut self.things[body_id];
        body.angle += Angle((command.turn as u32) << 16);
        self.leftovers.on_ground = body.z <= body.floor;
        if self.leftovers.on_ground {
            body.velocity += body.angle.vector(THRUST * i32::from(command.forward));
            body.velocity += (body.angle - Angle::DEG_90).vector(THRUST * i32::from(command.sideways));
        }
        if command.is_moving() && self.things.state(body_id) == StateId::PLAYER {
            self.set_state(body_id, StateId::PLAYER_RUN);
        }
    }

    fn place_eyes(&mut self, id: PlayerId) {
        let Thing { velocity: Point { x, y }, z, ceiling, .. } = *self.body_of(id);
        let player = &mut self.players[id];
        player.bob = ((x * x + y * y) >> 2).min(MAX_BOB);
        if !self.leftovers.on_ground {
            player.view_z = z + player.eye_height;
            return;
        }
        if player.life == Life::Alive {
            player.straighten_up();
        }
        let phase = (FINE_ANGLES / 20).wrapping_mul(self.progress.time as usize) % FINE_ANGLES;
        let sway = player.bob / 2 * sine(phase);
        player.view_z = (z + player.eye_height + sway).min(ceiling - Fixed::from_int(4));
    }

    fn lie_dead(&mut self, id: PlayerId) {
        self.run_weapon(id);
        self.leftovers.on_ground = self.body_of(id).z <= self.body_of(id).floor;
        let player = &mut self.players[id];
        (player.eye_height, player.eye_climb) =
            ((player.eye_height - Fixed::ONE).max(DEAD_EYE_HEIGHT), Fixed::ZERO);
        self.place_eyes(id);

        let player = &mut self.players[id];
        let killer = player.attacker.filter(|&attacker| attacker != player.body).map(|id| self.things[id].at);
        let body = &mut self.things[player.body];
        let error = killer.map_or(Angle::ZERO, |killer| body.at.angle_to(killer) - body.angle);
        if error < DEAD_TURN || error > -DEAD_TURN {
            body.angle += error;
            count_down(&mut player.hurt);
        } else {
            body.angle += if error < Angle::DEG_180 { DEAD_TURN } else { -DEAD_TURN };
        }
        if player.command.buttons.contains(Buttons::USE) {
            player.life = Life::Returning;
        }
    }

    fn press_buttons(&mut self, id: PlayerId) {
        let player = &mut self.players[id];
        if player.command.buttons.contains(Buttons::SPECIAL) {
            player.command.buttons = Buttons::empty();
        }
        if let Some(key) = player.command.buttons.selection() {
            let weapon = player.weapon_on_key(key, self.edition);
            if player.weapons[weapon] && weapon != player.weapon && self.edition.allows(weapon) {
                player.next_weapon = Some(weapon);
            }
        }
        let (pressed, was_pressed) = (player.command.buttons.contains(Buttons::USE), player.holds_use);
        player.holds_use = pressed;
        if pressed && !was_pressed {
            self.reach_out(self.players[id].body);
        }
    }

    fn reach_out(&mut self, body: ThingId) {
        let Thing { at, angle, .. } = self.things[body];
        self.find_on_path(&self.path(at, at + angle.vector(MELEE_RANGE)), false, |world, crossing| {
            let Obstacle::Line(id) = crossing.obstacle else { return None };
            let line = world.map.lines[id];
            if world.line_special(id) != 0 {
                _ = line.ray().wall_hides(at) || world.use_line(id, body);
                return Some(());
            }
            let shut = line.back().is_none_or(|back| world.opening(line.front, back).is_shut());
            shut.then(|| world.play(body, Effect::Noway))
        });
    }

    fn wear_off(&mut self, id: PlayerId) {
        let player = &mut self.players[id];
        if player.has(Power::Strength) {
            player.powers[Power::Strength] = player.powers[Power::Strength].wrapping_add(1);
        }
        if player.powers[Power::Invisibility] == 1 {
            self.things[player.body].flags.remove(Flags::SHADOW);
        }
        for power in [Power::Invulnerability, Power::Invisibility, Power::Visor, Power::RadiationSuit] {
            count_down(&mut player.powers[power]);
        }
        count_down(&mut player.hurt);
        count_down(&mut player.bonus);
        player.fixed_colormap = match player.has(Power::Invulnerability) {
            true if player.shows(Power::Invulnerability) => INVULNERABILITY_COLORMAP,
            false if player.shows(Power::Visor) => VISOR_COLORMAP,
            _ => 0,
        };
    }
}

impl Player {
    /// Brings the eyes back up after a step or a landing.
    fn straighten_up(&mut self) {
        let least = Fixed(1);
        self.eye_height += self.eye_climb;
        if self.eye_height > Self::EYE_HEIGHT {
            (self.eye_height, self.eye_climb) = (Self::EYE_HEIGHT, Fixed::ZERO);
        } else if self.eye_height < Self::EYE_HEIGHT / 2 {
            (self.eye_height, self.eye_climb) = (Self::EYE_HEIGHT / 2, self.eye_climb.max(least));
        }
        if !self.eye_climb.is_zero() {
            self.eye_climb += Fixed::ONE / 4;
            if self.eye_climb.is_zero() {
                self.eye_climb = least;
            }
        }
    }

    /// What a weapon's key selects just now, where two weapons share it.
    pub fn weapon_on_key(&self, key: Weapon, edition: Edition) -> Weapon {
        let (better, back_to_plain) = match key {
            Weapon::Fist => (Weapon::Chainsaw, self.has(Power::Strength)),
            Weapon::Shotgun => (Weapon::SuperShotgun, true),
            _ => return key,
        };
        let available = self.weapons[better] && edition.allows(better);
        if available && !(self.weapon == better && back_to_plain) { better } else { key }
    }
}
