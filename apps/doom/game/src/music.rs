//! Which music goes with what.

use doom_world::Level;
use wad::LumpName;

/// Doom II's tracks, in the order of its maps.
const DOOM_2: &str = "RUNNIN STALKS COUNTD BETWEE DOOM THE_DA SHAWN DDTBLU IN_CIT DEAD STLKS2 THEDA2 DOOM2 DDTBL2 \
    RUNNI2 DEAD2 STLKS3 ROMERO SHAWN2 MESSAG COUNT2 DDTBL3 AMPIE THEDA3 ADRIAN MESSG2 ROMER2 TENSE SHAWN3 \
    OPENIN EVIL ULTIMA READ_M DM2TTL DM2INT";
/// The fourth episode borrows from the others.
const EPISODE_4: &str = "E3M4 E3M2 E3M3 E1M5 E2M7 E2M4 E2M6 E2M5 E1M9";

pub fn track(name: impl core::fmt::Display) -> LumpName {
    LumpName::format(format_args!("D_{name}"))
}

pub fn of_level(level: Level) -> LumpName {
    let list = match level.episode {
        0 => DOOM_2,
        4 => EPISODE_4,
        _ => return track(level),
    };
    track(list.split(' ').nth(usize::from(level.map).wrapping_sub(1)).unwrap_or_default())
}
