//! A piece of music, read an event at a time. Damage past the header ends the track that it is in.

mod midi;
mod mus;

use alloc::borrow::Cow;

pub use midi::MOST_TRACKS;
use midi::Midi;
use mus::Mus;

use crate::Error;

pub const CHANNELS: usize = 16;
/// The highest channel, and so the first to lose a voice.
pub const DRUM_CHANNEL: u8 = 15;

/// Keys, programs, velocities and volumes are below 128.
#[derive(Clone, Copy)]
pub enum Action {
    Press {
        key: u8,
        velocity: u8,
    },
    Release {
        key: u8,
    },
    ReleaseAll,
    Program(u8),
    Volume(u8),
    /// In 32nds of a semitone.
    Bend(i8),
}

#[derive(Clone, Copy)]
pub struct Event {
    pub channel: u8,
    pub action: Action,
}

pub enum Item {
    Event(Event),
    /// In ticks.
    Wait(u32),
    /// An event that an AdLib has no use for.
    Nothing,
}

enum Reader {
    Mus(Mus),
    Midi(Midi),
}

pub struct Song {
    pub(crate) ticks_per_beat: u16,
    pub(crate) beat_microseconds: u32,
    first_tempo: u32,
    bytes: Cow<'static, [u8]>,
    reader: Reader,
}

impl Song {
    /// Tells MUS from MIDI by the header.
    pub fn new(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self, Error> {
        let bytes = bytes.into();
        let (reader, (ticks_per_beat, tempo)) = match bytes.first_chunk() {
            Some(b"MUS\x1A") => (Reader::Mus(Mus::new(&bytes)?), mus::TIMING),
            Some(b"MThd") => Midi::new(&bytes).map(|(midi, timing)| (Reader::Midi(midi), timing))?,
            _ => return Err(Error::UnknownFormat),
        };
        Ok(Self { ticks_per_beat, beat_microseconds: tempo, first_tempo: tempo, bytes, reader })
    }

    pub(crate) fn rewind(&mut self) {
        self.beat_microseconds = self.first_tempo;
        match &mut self.reader {
            Reader::Mus(mus) => mus.rewind(),
            Reader::Midi(midi) => midi.rewind(&self.bytes),
        }
    }

    /// `None` at the end.
    pub(crate) fn next_item(&mut self) -> Option<Item> {
        match &mut self.reader {
            Reader::Mus(mus) => mus.next_item(&self.bytes),
            Reader::Midi(midi) => midi.next_item(&self.bytes, &mut self.beat_microseconds),
        }
    }
}
