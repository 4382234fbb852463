//! Standard MIDI files, with their tracks merged as they play.

use alloc::vec::Vec;
use core::ops::Range;

use midly::{EventIter, MetaMessage, MidiMessage, Timing, TrackEventKind};

use super::{Action, DRUM_CHANNEL, Event, Item};
use crate::Error;

pub const MOST_TRACKS: usize = 256;
const MIDI_DRUM_CHANNEL: u8 = 9;
const VOLUME: u8 = 7;
const ALL_NOTES_OFF: u8 = 123;

/// What a track does next.
#[derive(Clone, Copy)]
enum Cue {
    Play(Event),
    Tempo(u32),
    Nothing,
}

struct Track {
    /// Where its events lie in the file.
    extent: Range<usize>,
    position: usize,
    running_status: Option<u8>,
    /// With its time in ticks. `None` once the track has ended.
    next: Option<(u32, Cue)>,
}

pub struct Midi {
    tracks: Vec<Track>,
    now: u32,
    /// Tracks before this one have nothing more at `now`.
    turn: usize,
    /// Time is in frames of film, which no tempo changes.
    fixed_tempo: bool,
}

fn action(message: MidiMessage) -> Option<Action> {
    Some(match message {
        MidiMessage::NoteOn { key, vel } => Action::Press { key: key.into(), velocity: vel.into() },
        MidiMessage::NoteOff { key, .. } => Action::Release { key: key.into() },
        MidiMessage::ProgramChange { program } => Action::Program(program.into()),
        MidiMessage::PitchBend { bend } => Action::Bend((bend.as_int() >> 7) as i8),
        MidiMessage::Controller { controller, value } if controller == VOLUME => Action::Volume(value.into()),
        MidiMessage::Controller { controller, .. } if controller == ALL_NOTES_OFF => Action::ReleaseAll,
        _ => return None,
    })
}

fn cue(kind: TrackEventKind) -> Cue {
    match kind {
        TrackEventKind::Midi { channel, message } => {
            let channel = match channel.into() {
                MIDI_DRUM_CHANNEL => DRUM_CHANNEL,
                DRUM_CHANNEL => MIDI_DRUM_CHANNEL,
                other => other,
            };
            action(message).map_or(Cue::Nothing, |action| Cue::Play(Event { channel, action }))
        }
        TrackEventKind::Meta(MetaMessage::Tempo(microseconds)) => Cue::Tempo(microseconds.into()),
        _ => Cue::Nothing,
    }
}

impl Track {
    fn read_ahead(&mut self, bytes: &[u8], now: u32) {
        let mut events = EventIter::new(&bytes[self.position..self.extent.end]);
        *events.running_status_mut() = self.running_status;
        let event = events.next().and_then(Result::ok);
        let ended = event.is_some_and(|event| event.kind == TrackEventKind::Meta(MetaMessage::EndOfTrack));
        self.next = event.and_then(|event| Some((now.checked_add(event.delta.into())?, cue(event.kind))));
        self.position = self.extent.end - if ended { 0 } else { events.unread().len() };
        // The standard has meta events cancel the running status, but real files rely on it lasting.
        self.running_status = events.running_status().or(self.running_status);
    }
}

impl Midi {
    /// Also returns the ticks in a beat, and a beat's length in microseconds until the file sets one.
    pub fn new(bytes: &[u8]) -> Result<(Self, (u16, u32)), Error> {
        let (header, chunks) = midly::parse(bytes).map_err(|_| Error::BadHeader)?;
        let timing = match header.timing {
            Timing::Metrical(ticks) => (ticks.into(), 500_000),
            Timing::Timecode(rate, ticks) => (u16::from(rate.as_int()) * u16::from(ticks), 1_000_000),
        };
        let mut tracks = Vec::new();
        for events in chunks.map_while(Result::ok) {
            if tracks.len() == MOST_TRACKS {
                return Err(Error::TooManyTracks);
            }
            let start = events.unread().first().and_then(|first| bytes.element_offset(first)).unwrap_or(0);
            let extent = start..start + events.unread().len();
            tracks.try_reserve(1).map_err(|_| Error::OutOfMemory)?;
            tracks.push(Track { extent, position: start, running_status: None, next: None });
        }
        if timing.0 == 0 || tracks.is_empty() {
            return Err(Error::BadHeader);
        }
        let mut midi =
            Self { tracks, now: 0, turn: 0, fixed_tempo: matches!(header.timing, Timing::Timecode(..)) };
        midi.rewind(bytes);
        Ok((midi, timing))
    }

    pub fn rewind(&mut self, bytes: &[u8]) {
        (self.now, self.turn) = (0, 0);
        for track in &mut self.tracks {
            (track.position, track.running_status) = (track.extent.start, None);
            track.read_ahead(bytes, 0);
        }
    }

    pub fn next_item(&mut self, bytes: &[u8], tempo: &mut u32) -> Option<Item> {
        while let Some(track) = self.tracks.get_mut(self.turn) {
            let Some((_, cue)) = track.next.filter(|&(time, _)| time == self.now) else {
                self.turn += 1;
                continue;
            };
            track.read_ahead(bytes, self.now);
            match cue {
                Cue::Play(event) => return Some(Item::Event(event)),
                Cue::Tempo(microseconds) if !self.fixed_tempo => *tempo = microseconds,
                _ => {}
            }
            return Some(Item::Nothing);
        }
        let next = self.tracks.iter().filter_map(|track| Some(track.next?.0)).min()?;
        self.turn = 0;
        Some(Item::Wait(next - core::mem::replace(&mut self.now, next)))
    }
}
