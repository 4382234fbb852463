//! Music as DOS Doom plays it on an AdLib: a MUS or MIDI [`Song`], the instruments of a GENMIDI lump, and an
//! OPL2 synthesizer. [`Music`] puts them together, and gives mono samples at 48 kHz.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod bank;
mod driver;
mod opl;
mod output;
mod player;
mod song;

pub use bank::Bank;
pub use opl::{BLOCK, CHIP_RATE, Opl, Registers};
use output::Output;
pub use player::Player;
pub use song::Song;

pub const SAMPLE_RATE: u32 = 48_000;
pub const FULL_VOLUME: u8 = 127;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it is no GENMIDI instrument bank")]
    BadBank,
    #[error("it is neither MUS nor MIDI")]
    UnknownFormat,
    #[error("its header is damaged")]
    BadHeader,
    #[error("it has more than {} tracks", song::MOST_TRACKS)]
    TooManyTracks,
    #[error("there is no memory for it")]
    OutOfMemory,
}

/// Stopping, pausing and changing songs fade over a few milliseconds, so nothing clicks.
pub struct Music {
    player: Player,
    chip: Opl,
    output: Output,
    /// What takes over once the sound has faded out. No song means silence.
    next: Option<(Option<Song>, bool)>,
    paused: bool,
    volume: u8,
}

impl Music {
    /// Silence, at full volume.
    pub fn new(bank: Bank) -> Self {
        let (player, chip) = (Player::new(bank), Opl::default());
        Self { player, chip, output: Output::default(), next: None, paused: false, volume: FULL_VOLUME }
    }

    /// Plays a song in place of any other, and ends a pause.
    pub fn play(&mut self, song: Song, looping: bool) {
        (self.next, self.paused) = (Some((Some(song), looping)), false);
    }

    pub fn stop(&mut self) {
        self.next = Some((None, false));
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// From 0 to [`FULL_VOLUME`]. As in the DOS game it caps each channel's volume, so the loudest fall first.
    /// At 0 the song stands still.
    pub fn set_volume(&mut self, volume: u8) {
        self.volume = volume.min(FULL_VOLUME);
    }

    /// Whether a song has events still to come, paused or not.
    pub fn is_playing(&self) -> bool {
        self.next.as_ref().map_or(self.player.is_playing(), |(song, _)| song.is_some())
    }

    /// Overwrites `samples` with what comes next. Silence costs next to nothing.
    pub fn render(&mut self, samples: &mut [i16]) {
        if self.output.has_faded() {
            self.start_next();
        }
        let Self { player, chip, output, volume, .. } = self;
        let sounding = player.is_playing() || chip.is_sounding();
        let audible = sounding && !self.paused && *volume > 0 && self.next.is_none();
        if !audible && output.has_faded() {
            return samples.fill(0);
        }
        output.render(samples, audible, |block| {
            // A step for each block is too small to click.
            player.set_volume((*volume).clamp(player.volume().saturating_sub(1), player.volume() + 1), chip);
            player.advance(chip);
            chip.render(block);
        });
    }

    /// Out of line, so that rendering does not keep room on the stack for a new chip.
    #[inline(never)]
    fn start_next(&mut self) {
        if let Some((song, looping)) = self.next.take() {
            self.chip = Opl::default();
            self.output = if self.volume > 0 { Output::unfaded() } else { Output::default() };
            self.player.start(song, looping, &mut self.chip);
        }
        self.player.set_volume(self.volume, &mut self.chip);
    }
}
