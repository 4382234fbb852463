//! Bullets, missiles, blasts, and what they do.

mod damage;
mod hitscan;
mod missile;

pub(crate) use missile::climb_for;

use crate::Fixed;

pub(crate) const MELEE_RANGE: Fixed = Fixed::from_int(64);
/// How far a player's weapons look for something to aim at.
pub(crate) const AIM_RANGE: Fixed = Fixed::from_int(1024);
pub(crate) const BULLET_RANGE: Fixed = Fixed::from_int(2048);
