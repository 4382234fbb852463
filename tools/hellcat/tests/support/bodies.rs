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
}

impl Bodies {
    /// Turns the player by a hair, and looks for the record that follows.
    pub fn find(player: &mut Player) -> Self {
        let mut suspects: Vec<_> = records(RAM_BASE, RAM_SIZE / size_of::<Thing>())
            .map(|address| (address, Body::read(&player.machine, address)))
            .filter(|(_, body)| body.flags.contains(Flags::SOLID | Flags::SHOOTABLE | Flags::PICKS_UP))
            .collect();
        player.drag(1, DRAG, -1);
        player.let_go();
        suspects.retain(|&(address, before)| {
            let after = Body::read(&player.machine, address);
            after.at == before.at && (0.004..0.005).contains(&(after.angle - before.angle).rem_euclid(TAU))
        });
        let [(own, _)] = suspects[..] else { panic!("{} things turn like the player", suspects.len()) };
        Self { own }
    }

    pub fn own(&self, machine: &Machine) -> Body {
        Body::read(machine, self.own)
    }

    /// The level's first `count` things, among which the player's has the place `own_index`.
    pub fn all(&self, machine: &Machine, own_index: usize, count: usize) -> impl Iterator<Item = Body> {
        let first = self.own - (own_index * size_of::<Thing>()) as u32;
        records(first, count).map(move |address| Body::read(machine, address))
    }
}

fn records(first: u32, count: usize) -> impl Iterator<Item = u32> {
    (first..).step_by(size_of::<Thing>()).take(count)
}
