use crate::{BLOCK, Clip, SAMPLE_RATE};

const FRACTION_BITS: u32 = 16;
const SILENCE: i32 = 128;

/// A clip being played.
pub struct Voice {
    clip: Clip,
    index: usize,
    fraction: u32,
    step: u32,
    gain: i32,
    wanted_gain: i32,
}

impl Voice {
    pub fn new(clip: Clip, gain: i32) -> Self {
        let step = (u32::from(clip.rate.max(1)) << FRACTION_BITS) / SAMPLE_RATE;
        Self { clip, index: 0, fraction: 0, step, gain: 0, wanted_gain: gain }
    }

    pub fn set_gain(&mut self, gain: i32) {
        self.wanted_gain = gain;
    }

    pub fn is_audible(&self) -> bool {
        self.gain != 0
    }

    /// Adds the next block, and tells whether more follow.
    pub fn add_to(&mut self, sum: &mut [i32; BLOCK]) -> bool {
        let samples = &self.clip.samples[self.index..];
        let end = self.fraction + self.step * BLOCK as u32;
        let advance = (end >> FRACTION_BITS) as usize;
        let more_follow = advance + 1 < samples.len();

        // A window of a fixed size spares the loop its bounds checks. Only a clip's tail needs padding.
        let padded;
        let window: &[u8; WINDOW] = match samples.first_chunk() {
            Some(window) => window,
            None => {
                let last = samples.last().copied().unwrap_or(SILENCE as u8);
                padded = core::array::from_fn(|index| samples.get(index).copied().unwrap_or(last));
                &padded
            }
        };

        let wanted_gain = if more_follow { self.wanted_gain } else { 0 };
        if wanted_gain == self.gain {
            self.resample(window, sum, |sample| sample * wanted_gain);
        } else {
            let mut gain = self.gain * BLOCK as i32;
            self.resample(window, sum, |sample| {
                gain += wanted_gain - self.gain;
                (sample * gain) >> BLOCK.ilog2()
            });
        }

        self.index += advance;
        self.fraction = end % (1 << FRACTION_BITS);
        self.gain = wanted_gain;
        more_follow
    }

    fn resample(&self, window: &[u8; WINDOW], sum: &mut [i32; BLOCK], mut amplify: impl FnMut(i32) -> i32) {
        let mut position = self.fraction;
        for total in sum {
            let index = (position >> FRACTION_BITS) as usize % (WINDOW - 1);
            let (before, after) = (i32::from(window[index]), i32::from(window[index + 1]));
            let weight = i32::from((position >> (FRACTION_BITS - 8)) as u8);
            *total += amplify(((before - SILENCE) << 8) + (after - before) * weight);
            position += self.step;
        }
    }
}

/// More samples than a block takes from a clip at the highest rate, and one to interpolate toward.
const WINDOW: usize = 2 * BLOCK + 1;
