//! Watches the things of a running level in the model's RAM.
//!
//! A `Thing` holds no pointer, so the host and the board lay it out alike.

use std::f64::consts::TAU;
use std::mem::offset_of;

use doom_world::{Fixed, Flags, Thing};
use f101_model::{Machine, RAM_BASE, RAM_SIZE};

use super::player::{DRAG, Player};

/// In the map's units, tics and radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    pub at: [f64; 2],
    pub z: f64,
    pub height: f64,
    pub velocity: [f64; 2],
    pub angle: f64,
    pub flags: Flags,
    pub has_target: bool,
}

impl Body {
    fn read(machine: &Machine, address: u32) -> Self {
        let record = machine.peek(address, size_of::<Thing>()).unwrap();
        let word = |offset: usize| u32::from_le_bytes(*record[offset..].first_chunk().unwrap());
        let fixed = |offset| f64::from(word(offset) as i32) / f64::from(Fixed::ONE.0);
        Self {
            at: [offset_of!(Thing, at.x), offset_of!(Thing, at.y)].map(fixed),
            z: fixed(offset_of!(Thing, z)),
            height: fixed(offset_of!(Thing, height)),
            velocity: [offset_of!(Thing, velocity.x), offset_of!(Thing, velocity.y)].map(fixed),
            angle: f64::from(word(offset_of!(Thing, angle))) * TAU / 2_f64.powi(32),
            flags: Flags::from_bits_retain(word(offset_of!(Thing, flags))),
            has_target: record[offset_of!(Thing, target)..][..2] != [0; 2],
        }
    }
}

/// Good until the next level or save is loaded.
pub struct Bodies {
    own: u32,
    monsters: Vec<u32>,
}

impl Bodies {
    /// Turns the player by a hair, and looks for the record that follows.
    pub fn find(player: &mut Player) -> Self {
        let standing = |flags| -> Vec<_> {
            let addresses = (RAM_BASE..).step_by(size_of::<Thing>()).take(RAM_SIZE / size_of::<Thing>());
            let bodies = addresses.map(|address| (address, Body::read(&player.machine, address)));
            bodies
                .filter(|(_, body)| body.height == 56.0 && body.flags.contains(flags | Flags::SOLID))
                .collect()
        };
        let monsters = standing(Flags::COUNTS_AS_KILL).into_iter().map(|(address, _)| address).collect();
        let mut suspects = standing(Flags::PICKS_UP);
        player.drag(1, DRAG, -1);
        player.let_go();
        suspects.retain(|&(address, before)| {
            let after = Body::read(&player.machine, address);
            after.at == before.at && (0.004..0.005).contains(&(after.angle - before.angle).rem_euclid(TAU))
        });
        let [(own, _)] = suspects[..] else { panic!("{} things turn like the player", suspects.len()) };
        Self { own, monsters }
    }

    pub fn own(&self, machine: &Machine) -> Body {
        Body::read(machine, self.own)
    }

    /// Those of a man's height that were alive when the bodies were found.
    pub fn monsters(&self, machine: &Machine) -> impl Iterator<Item = Body> {
        self.monsters.iter().map(|&address| Body::read(machine, address))
    }
}
