//! MUS, the compact single-track format of Doom's own music.

use super::{Action, CHANNELS, DRUM_CHANNEL, Event, Item};
use crate::Error;

/// 140 ticks a second.
pub const TIMING: (u16, u32) = (140, 1_000_000);

const MORE: u8 = 0x80;
const ALL_NOTES_OFF: u8 = 11;
const PROGRAM: u8 = 0;
const VOLUME: u8 = 3;

pub struct Mus {
    start: usize,
    position: usize,
    delay_follows: bool,
    velocities: [u8; CHANNELS],
    /// Channels rank by when the song first uses them.
    ranks: [Option<u8>; CHANNELS],
}

impl Mus {
    pub fn new(bytes: &[u8]) -> Result<Self, Error> {
        let &[.., low, high] = bytes.first_chunk::<8>().ok_or(Error::BadHeader)?;
        let start = usize::from(u16::from_le_bytes([low, high]));
        if start < bytes.len() { Ok(Self::at(start)) } else { Err(Error::BadHeader) }
    }

    fn at(start: usize) -> Self {
        Self {
            start,
            position: start,
            delay_follows: false,
            velocities: [127; CHANNELS],
            ranks: [None; CHANNELS],
        }
    }

    pub fn rewind(&mut self) {
        *self = Self::at(self.start);
    }

    fn byte(&mut self, bytes: &[u8]) -> Option<u8> {
        self.position += 1;
        bytes.get(self.position - 1).copied()
    }

    fn delay(&mut self, bytes: &[u8]) -> Option<u32> {
        let mut ticks = 0;
        for _ in 0..4 {
            let byte = self.byte(bytes)?;
            ticks = ticks << 7 | u32::from(byte & !MORE);
            if byte & MORE == 0 {
                return Some(ticks);
            }
        }
        None
    }

    fn rank(&mut self, channel: u8) -> u8 {
        match self.ranks[usize::from(channel)] {
            _ if channel == DRUM_CHANNEL => DRUM_CHANNEL,
            Some(rank) => rank,
            None => {
                let used = self.ranks.iter().flatten().count() as u8;
                *self.ranks[usize::from(channel)].insert(used)
            }
        }
    }

    pub fn next_item(&mut self, bytes: &[u8]) -> Option<Item> {
        if core::mem::take(&mut self.delay_follows) {
            return self.delay(bytes).map(Item::Wait);
        }
        let descriptor = self.byte(bytes)?;
        self.delay_follows = descriptor & MORE != 0;
        let channel = self.rank(descriptor & 0xF);
        let action = match (descriptor >> 4 & 7, self.byte(bytes)?) {
            (0, key) => Action::Release { key: key & !MORE },
            (1, key) => {
                if key & MORE != 0 {
                    self.velocities[usize::from(channel)] = self.byte(bytes)? & !MORE;
                }
                Action::Press { key: key & !MORE, velocity: self.velocities[usize::from(channel)] }
            }
            (2, wheel) => Action::Bend((wheel / 2) as i8 - 64),
            (3, ALL_NOTES_OFF) => Action::ReleaseAll,
            (3, _) => return Some(Item::Nothing),
            (4, controller) => match (controller, self.byte(bytes)?) {
                (PROGRAM, program) => Action::Program(program & !MORE),
                (VOLUME, volume) => Action::Volume(volume.min(127)),
                _ => return Some(Item::Nothing),
            },
            _ => return None,
        };
        Some(Item::Event(Event { channel, action }))
    }
}
