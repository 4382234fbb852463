//! A sound effect mixer: eight channels of 8-bit clips at any rate, mixed to 48 kHz mono.
//!
//! Every change of loudness is a short ramp, so nothing clicks, and a limiter turns the whole mix
//! down rather than let it clip.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod limiter;
mod placement;
mod voice;

use alloc::{borrow::Cow, rc::Rc};

use limiter::Limiter;
pub use placement::Placement;
use voice::Voice;

pub const SAMPLE_RATE: u32 = 48_000;
pub const CHANNELS: usize = 8;

/// The samples that are mixed at a time, and the length of a ramp: 1.3 ms.
pub const BLOCK: usize = 64;

/// A gain's fraction. The sum keeps these bits, which spares each voice a shift.
const GAIN_BITS: u32 = 8;

/// Recorded sound.
#[derive(Clone)]
pub struct Clip {
    samples: Rc<Cow<'static, [u8]>>,
    rate: u16,
}

impl Clip {
    /// `samples` are unsigned, with silence at 128, and `rate` of them make a second.
    /// Those that lie in read-only memory are played from there.
    pub fn new(samples: impl Into<Cow<'static, [u8]>>, rate: u16) -> Self {
        Self { samples: Rc::new(samples.into()), rate }
    }

    pub fn samples(&self) -> &[u8] {
        &self.samples
    }
}

#[derive(Default)]
pub struct Mixer {
    channels: [Option<Voice>; CHANNELS],
    /// What each channel played before, for the one block in which it fades out.
    fading: [Option<Voice>; CHANNELS],
    limiter: Limiter,
}

impl Mixer {
    /// Plays a clip in place of whatever the channel was playing.
    pub fn play(&mut self, channel: usize, clip: Clip, placement: Placement) {
        self.stop(channel);
        self.channels[channel] = Some(Voice::new(clip, placement.gain()));
    }

    /// Moves what a channel is playing.
    pub fn place(&mut self, channel: usize, placement: Placement) {
        if let Some(voice) = &mut self.channels[channel] {
            voice.set_gain(placement.gain());
        }
    }

    pub fn stop(&mut self, channel: usize) {
        if let Some(mut voice) = self.channels[channel].take().filter(Voice::is_audible) {
            voice.set_gain(0);
            self.fading[channel] = Some(voice);
        }
    }

    pub fn is_playing(&self, channel: usize) -> bool {
        self.channels[channel].is_some()
    }

    /// Mixes the next block over what `block` holds, which is music or silence.
    pub fn mix(&mut self, block: &mut [i16; BLOCK]) {
        let mut sum = block.map(|sample| i32::from(sample) << GAIN_BITS);
        for channel in &mut self.channels {
            channel.take_if(|voice| !voice.add_to(&mut sum));
        }
        for mut voice in self.fading.iter_mut().filter_map(Option::take) {
            voice.add_to(&mut sum);
        }
        self.limiter.process(&sum, block);
    }
}
