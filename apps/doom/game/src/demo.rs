//! Demos in the original's format: a header, a command for each player and tic, and an end marker.

use alloc::string::String;

use doom_world::{Buttons, Command, Contest, Flaw, Level, PlayerId, Setup, Skill};
use wad::Array;

use crate::{Error, Problem};

/// Over ten hours of one player.
pub const MAX_SIZE: usize = 6 << 20;

const VERSION: u8 = 109;
/// A patched version 1.9, which keeps all 16 bits of each turn.
const FINE_TURN_VERSION: u8 = 111;
const HEADER_SIZE: usize = 13;
pub const END: u8 = 0x80;

pub fn is_demo(head: &[u8]) -> bool {
    matches!(head, [104..=VERSION | FINE_TURN_VERSION, 0..=4, ..])
}

/// Other boards' commands cannot be rounded, so the demo of a linked game keeps whole turns.
pub fn has_fine_turns(setup: &Setup) -> bool {
    setup.is_network()
}

pub fn header(setup: &Setup, level: Level, viewpoint: PlayerId) -> [u8; HEADER_SIZE] {
    let [respawn, fast, no_monsters] = [setup.respawn, setup.fast, setup.no_monsters].map(u8::from);
    let ([a, b, c, d], episode) = (setup.present.map(u8::from), level.episode.max(1));
    [
        if has_fine_turns(setup) { FINE_TURN_VERSION } else { VERSION },
        setup.skill as u8,
        episode,
        level.map,
        setup.contest as u8,
        respawn,
        fast,
        no_monsters,
        viewpoint as u8,
        a,
        b,
        c,
        d,
    ]
}

/// A command with its whole turn.
pub fn encode(command: Command) -> [u8; 5] {
    let [low, high] = command.turn.to_le_bytes();
    [command.forward as u8, command.sideways as u8, low, high, command.buttons.bits()]
}

pub fn decode([forward, sideways, low, high, buttons]: [u8; 5]) -> Command {
    let (turn, buttons) = (i16::from_le_bytes([low, high]), Buttons::from_bits_retain(buttons));
    Command { forward: forward as i8, sideways: sideways as i8, turn, buttons }
}

pub struct Playback {
    name: String,
    bytes: Array<u8>,
    position: usize,
    pub setup: Setup,
    pub episode: u8,
    pub map: u8,
    pub viewpoint: PlayerId,
}

impl Playback {
    pub fn new(name: &str, bytes: Array<u8>) -> Result<Self, Error> {
        let damaged = |cause| Error::in_file(name, Flaw::Damaged(cause));
        let header: [u8; HEADER_SIZE] =
            *bytes.first_chunk().ok_or_else(|| damaged("too short for a demo"))?;
        let [version, skill, episode, map, contest, respawn, fast, no_monsters, viewpoint, present @ ..] =
            header;
        if !is_demo(&[version, 0]) {
            return Err(Error::in_file(name, Problem::DemoVersion(version)));
        }
        let setup = Setup {
            skill: Skill::numbered(skill).unwrap_or(Skill::Nightmare),
            contest: Contest::numbered(contest).unwrap_or(Contest::Deathmatch),
            respawn: respawn != 0,
            fast: fast != 0,
            no_monsters: no_monsters != 0,
            present: present.map(|flag| flag != 0),
        };
        let viewpoint = PlayerId::numbered(viewpoint).filter(|&id| setup.present[id]);
        let viewpoint = viewpoint.ok_or_else(|| damaged("the demo's player is not in its game"))?;
        Ok(Self { name: name.into(), bytes, position: HEADER_SIZE, setup, episode, map, viewpoint })
    }

    /// `None` at the end marker.
    pub fn next_command(&mut self) -> Result<Option<Command>, Error> {
        let (fine, length) = if self.bytes[0] == FINE_TURN_VERSION { (true, 5) } else { (false, 4) };
        let rest = &self.bytes[self.position..];
        if rest.first() == Some(&END) {
            return Ok(None);
        }
        let Some(&[forward, sideways, low, ref high @ .., buttons]) = rest.get(..length) else {
            return Err(Error::in_file(&self.name, Flaw::Damaged("the demo is cut short")));
        };
        self.position += length;
        let [low, high] = if fine { [low, high[0]] } else { [0, low] };
        Ok(Some(decode([forward, sideways, low, high, buttons])))
    }
}
