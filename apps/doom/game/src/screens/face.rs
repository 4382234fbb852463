//! The face on the status bar.

use doom_world::{Angle, Player, PlayerId, Power, TICS_PER_SECOND, Weapon, World};
use wad::LumpName;

use crate::paint::lump;

const SECOND: i32 = TICS_PER_SECOND as i32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Look {
    /// To the left, ahead or to the right.
    Idle(u8),
    TurnedRight,
    TurnedLeft,
    Shocked,
    Grinning,
    Grim,
    Godlike,
    Dead,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Expression {
    look: Look,
    /// From 0 to 4.
    wounds: u8,
}

impl Expression {
    const FRESH: Self = Self { look: Look::Idle(0), wounds: 0 };

    pub fn picture(self) -> LumpName {
        let wounds = self.wounds;
        match self.look {
            Look::Idle(glance) => lump!("STFST{wounds}{glance}"),
            Look::TurnedRight => lump!("STFTR{wounds}0"),
            Look::TurnedLeft => lump!("STFTL{wounds}0"),
            Look::Shocked => lump!("STFOUCH{wounds}"),
            Look::Grinning => lump!("STFEVL{wounds}"),
            Look::Grim => lump!("STFKILL{wounds}"),
            Look::Godlike => "STFGOD0".into(),
            Look::Dead => "STFDEAD0".into(),
        }
    }
}

/// A mood lasts until its time is up, or one comes that is at least as strong.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mood {
    Calm,
    Immortal,
    Rampaging,
    Hurt,
    Attacked,
    Armed,
    Dead,
}

pub struct Face {
    pub expression: Expression,
    mood: Mood,
    tics_left: i32,
    /// Tics until holding fire shows.
    rampage_in: Option<i32>,
    health: i32,
    weapons: [bool; Weapon::COUNT],
}

impl Default for Face {
    fn default() -> Self {
        let (expression, weapons) = (Expression::FRESH, [false; _]);
        Self { expression, mood: Mood::Calm, tics_left: 0, rampage_in: None, health: -1, weapons }
    }
}

impl Face {
    /// The mood carries over into a new life or level.
    pub fn wake_up(&mut self, player: &Player) {
        (self.expression, self.health, self.weapons) = (Expression::FRESH, -1, player.weapons);
    }

    pub fn tick(&mut self, world: &World, id: PlayerId, draw: i32) {
        let player = &world.players[id];
        let bored = (Mood::Calm, Look::Idle((draw % 3) as u8), SECOND / 2);
        if let Some((mood, look, tics)) = self.react(world, player).or((self.tics_left == 0).then_some(bored))
        {
            let wounds = (100 - player.health.clamp(0, 100)) * 5 / 101;
            (self.mood, self.tics_left) = (mood, tics);
            self.expression = Expression { look, wounds: wounds as u8 };
        }
        self.tics_left -= 1;
        self.health = player.health;
    }

    fn react(&mut self, world: &World, player: &Player) -> Option<(Mood, Look, i32)> {
        if player.health == 0 {
            return Some((Mood::Dead, Look::Dead, 1));
        }
        if self.mood <= Mood::Armed && player.bonus != 0 && self.weapons != player.weapons {
            self.weapons = player.weapons;
            return Some((Mood::Armed, Look::Grinning, 2 * SECOND));
        }
        if player.hurt != 0 {
            // The original has this subtraction backwards, so the shock shows on gaining health.
            let shocked = player.health.saturating_sub(self.health) > 20;
            let attacker = player.attacker.filter(|&attacker| attacker != player.body);
            match attacker {
                _ if self.mood > Mood::Attacked || attacker.is_none() && self.mood > Mood::Hurt => {}
                _ if shocked => return Some((Mood::Attacked, Look::Shocked, SECOND)),
                None => return Some((Mood::Hurt, Look::Grim, SECOND)),
                Some(attacker) => {
                    let body = &world.things[player.body];
                    let look = look_towards(body.at.angle_to(world.things[attacker].at), body.angle);
                    return Some((Mood::Attacked, look, SECOND));
                }
            }
        }
        if self.mood <= Mood::Rampaging {
            let next = self.rampage_in.map_or(2 * SECOND, |tics| (tics - 1).max(0));
            self.rampage_in = player.holds_fire.then_some(next);
            if self.rampage_in == Some(0) {
                return Some((Mood::Rampaging, Look::Grim, 1));
            }
        }
        let immortal = player.is_god || player.has(Power::Invulnerability);
        (immortal && self.mood <= Mood::Immortal).then_some((Mood::Immortal, Look::Godlike, 1))
    }
}

/// The angles are compared as plain numbers, so an attacker just across due east counts as aside.
fn look_towards(attacker: Angle, facing: Angle) -> Look {
    match Angle(attacker.0.abs_diff(facing.0)) {
        apart if apart < Angle::DEG_45 => Look::Grim,
        apart if (apart > Angle::DEG_180) == (attacker > facing) => Look::TurnedRight,
        _ => Look::TurnedLeft,
    }
}
