//! What the status bar's widgets show.

use doom_world::{Player, PlayerId, World};

use crate::screens::face::Expression;

/// The original's way of saying that a number is not to be shown.
pub const NO_NUMBER: i32 = 1994;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    Nothing,
    Number(i32),
    Arm { owned: bool },
    Face(Expression),
    Key(u8),
}

/// The places of the widgets in a reading, in drawing order.
pub mod place {
    pub const READY_AMMO: usize = 0;
    pub const AMMO: usize = 1;
    pub const AMMO_LIMITS: usize = 5;
    pub const HEALTH: usize = 9;
    pub const ARMOR: usize = 10;
    pub const ARMS: usize = 11;
    pub const FACE: usize = 17;
    pub const KEYS: usize = 18;
    pub const FRAGS: usize = 21;
    pub const COUNT: usize = 22;
}

pub type Reading = [Shown; place::COUNT];

pub fn read(world: &World, id: PlayerId, expression: Expression) -> Reading {
    let player: &Player = &world.players[id];
    let mut reading = [Shown::Nothing; place::COUNT];
    let ready = world.definitions.weapons[player.weapon].ammo.map_or(NO_NUMBER, |ammo| player.ammo[ammo]);
    reading[place::READY_AMMO] = Shown::Number(ready);
    reading[place::AMMO..place::AMMO_LIMITS].copy_from_slice(&player.ammo.map(Shown::Number));
    reading[place::AMMO_LIMITS..place::HEALTH].copy_from_slice(&player.ammo_limits.map(Shown::Number));
    reading[place::HEALTH] = Shown::Number(player.health);
    reading[place::ARMOR] = Shown::Number(player.armor);
    reading[place::FACE] = Shown::Face(expression);
    for colour in 0..3 {
        let held = [colour + 3, colour].into_iter().find(|&key| player.keys[key]);
        reading[place::KEYS + colour] = held.map_or(Shown::Nothing, |key| Shown::Key(key as u8));
    }
    if world.setup.is_deathmatch() {
        reading[place::FRAGS] = Shown::Number(player.score.frag_balance(id));
    } else {
        let arms = reading[place::ARMS..place::FACE].iter_mut();
        arms.zip(&player.weapons[1..]).for_each(|(arm, &owned)| *arm = Shown::Arm { owned });
    }
    reading
}
