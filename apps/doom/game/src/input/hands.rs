//! Turns what is held into a command for each tic.

use doom_world::{Buttons, Command, Edition, Player, Weapon};

use super::{Control, STICK_RANGE};

/// Walking, then running.
const FORWARD: [i32; 2] = [25, 50];
const SIDEWAYS: [i32; 2] = [24, 40];
const TURN: [i32; 2] = [640, 1280];
/// A turn by button starts slowly, so that a tap aims.
const SLOW_TURN: i32 = 320;
const SLOW_TURN_TICS: u8 = 6;

const WEAPON_ORDER: [Weapon; Weapon::COUNT] = {
    use Weapon::*;
    [Chainsaw, Fist, Pistol, SuperShotgun, Shotgun, Chaingun, RocketLauncher, PlasmaGun, Bfg]
};

#[derive(Default)]
pub struct Hands {
    /// Each control that is down, with the key that holds it.
    held: heapless::Vec<(Control, Option<u8>), 24>,
    /// A bit for each control that was pressed since the last tic, however briefly.
    fresh: u64,
    stick: [i32; 2],
    turn: i32,
    turning_tics: u8,
}

impl Hands {
    pub fn press(&mut self, control: Control, key: Option<u8>) {
        if !self.held.contains(&(control, key)) {
            _ = self.held.push((control, key));
            self.fresh |= 1 << control as u8;
        }
    }

    pub fn release(&mut self, control: Control, key: Option<u8>) {
        self.held.retain(|&held| held != (control, key));
    }

    pub fn release_key(&mut self, usage: u8) {
        self.held.retain(|held| held.1 != Some(usage));
    }

    pub fn hold_stick(&mut self, forward: i32, right: i32) {
        self.stick = [forward, right].map(|axis| axis.clamp(-STICK_RANGE, STICK_RANGE));
    }

    pub fn turn(&mut self, amount: i32) {
        self.turn = self.turn.wrapping_add(amount);
    }

    fn is_fresh(&self, control: Control) -> bool {
        self.fresh >> control as u8 & 1 != 0
    }

    pub fn is_down(&self, control: Control) -> bool {
        self.is_fresh(control) || self.held.iter().any(|held| held.0 == control)
    }

    pub fn axis(&self, plus: Control, minus: Control) -> i32 {
        i32::from(self.is_down(plus)) - i32::from(self.is_down(minus))
    }

    /// Forgets the presses and turns that no command has taken.
    pub fn relax(&mut self) {
        (self.fresh, self.turn) = (0, 0);
    }

    /// Without `arrows`, the four directions are left to the automap.
    pub fn command(&mut self, player: &Player, edition: Edition, always_run: bool, arrows: bool) -> Command {
        use Control::*;
        let pace = usize::from(always_run != self.is_down(Run));
        let [ahead, mut left] =
            [(Up, Down), (Left, Right)].map(|(plus, minus)| self.axis(plus, minus) * i32::from(arrows));
        let mut right = self.axis(StrafeRight, StrafeLeft);
        self.turning_tics = if left == 0 { 0 } else { self.turning_tics.saturating_add(1) };
        if self.is_down(Strafe) {
            right -= core::mem::take(&mut left);
        }
        let speed = |buttons: i32, stick: i32, speeds: [i32; 2]| {
            (buttons * speeds[pace] + stick * speeds[1] / STICK_RANGE).clamp(-FORWARD[1], FORWARD[1]) as i8
        };
        let turn_speed = if self.turning_tics < SLOW_TURN_TICS { SLOW_TURN } else { TURN[pace] };

        let mut buttons = self.chosen_weapon(player, edition).map_or(Buttons::empty(), Buttons::selecting);
        buttons.set(Buttons::FIRE, self.is_down(Fire));
        buttons.set(Buttons::USE, self.is_down(Use));
        let command = Command {
            forward: speed(ahead, self.stick[0], FORWARD),
            sideways: speed(right, self.stick[1], SIDEWAYS),
            turn: self.turn.wrapping_add(left * turn_speed) as i16,
            buttons: if self.is_fresh(Pause) { Buttons::PAUSE } else { buttons },
        };
        self.relax();
        command
    }

    /// The weapon whose key is to be pressed.
    fn chosen_weapon(&self, player: &Player, edition: Edition) -> Option<Weapon> {
        let slots = Control::ALL[Control::Weapon1 as usize..=Control::Weapon8 as usize].iter();
        let step = match (self.is_fresh(Control::NextWeapon), self.is_fresh(Control::PreviousWeapon)) {
            (true, _) => 1,
            (_, true) => Weapon::COUNT - 1,
            _ => return slots.zip(Weapon::ALL).find(|(slot, _)| self.is_fresh(**slot)).map(|(_, &key)| key),
        };
        let current = player.next_weapon.unwrap_or(player.weapon);
        let place = WEAPON_ORDER.iter().position(|&weapon| weapon == current)?;
        (1..Weapon::COUNT).map(|count| WEAPON_ORDER[(place + count * step) % Weapon::COUNT]).find(|&weapon| {
            let selected =
                Buttons::selecting(weapon).selection().map(|key| player.weapon_on_key(key, edition));
            player.weapons[weapon]
                && edition.allows(weapon)
                && selected == Some(weapon)
                && weapon != player.weapon
        })
    }
}
