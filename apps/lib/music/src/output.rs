//! From the chip's rate to 48 kHz, without its DC offset, and with fades.

use crate::SAMPLE_RATE;
use crate::opl::{BLOCK, CHIP_RATE};

/// The samples of the block before that the interpolation reaches back to.
const HISTORY: usize = 3;
const FRACTION_BITS: u32 = 24;
const STEP: u32 = ((CHIP_RATE as u64) << FRACTION_BITS).div_ceil(SAMPLE_RATE as u64) as u32;
const BLOCK_END: u32 = (BLOCK as u32) << FRACTION_BITS;
/// The offset is followed with a time constant of 2 to this many samples: a high-pass at 4 Hz.
const OFFSET_BITS: u32 = 11;
/// The length of a fade in samples, which is also the gain between fades.
const FADE: i32 = 256;

pub struct Output {
    chip: [i32; HISTORY + BLOCK],
    position: u32,
    offset: i32,
    gain: i32,
}

impl Default for Output {
    fn default() -> Self {
        Self { chip: [0; _], position: BLOCK_END, offset: 0, gain: 0 }
    }
}

/// The Catmull-Rom spline between the middle two, at `t` of 2048.
fn interpolate([a, b, c, d]: [i32; 4], t: i32) -> i32 {
    let cubic = 3 * (b - c) + d - a;
    let square = a - 2 * b + c - cubic;
    let times_t = |value: i32| (value * t) >> 11;
    b + (times_t(times_t(times_t(cubic) + square) + c - a) >> 1)
}

impl Output {
    pub fn unfaded() -> Self {
        Self { gain: FADE, ..Self::default() }
    }

    pub fn has_faded(&self) -> bool {
        self.gain == 0
    }

    /// `synthesize` is called for each block of the chip's that is needed.
    pub fn render(
        &mut self,
        mut samples: &mut [i16],
        audible: bool,
        mut synthesize: impl FnMut(&mut [i32; BLOCK]),
    ) {
        while !samples.is_empty() {
            if self.position >= BLOCK_END {
                self.position -= BLOCK_END;
                self.chip.copy_within(BLOCK.., 0);
                self.chip.last_chunk_mut().into_iter().for_each(&mut synthesize);
            }
            let count = ((BLOCK_END - self.position).div_ceil(STEP) as usize).min(samples.len());
            let run;
            (run, samples) = samples.split_at_mut(count);
            self.resample(run);
            if !audible || self.gain != FADE {
                self.fade(run, if audible { 1 } else { -1 });
            }
        }
    }

    fn resample(&mut self, samples: &mut [i16]) {
        let (mut position, mut offset) = (self.position, self.offset);
        for sample in samples {
            let first = (position >> FRACTION_BITS) as usize % BLOCK;
            let around = core::array::from_fn(|index| self.chip[first + index]);
            let value = interpolate(around, (position >> (FRACTION_BITS - 11) & 2047) as i32)
                - (offset >> OFFSET_BITS);
            *sample = value.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
            (position, offset) = (position + STEP, offset + value);
        }
        (self.position, self.offset) = (position, offset);
    }

    fn fade(&mut self, samples: &mut [i16], direction: i32) {
        for sample in samples {
            self.gain = (self.gain + direction).clamp(0, FADE);
            *sample = (i32::from(*sample) * self.gain / FADE) as i16;
        }
    }
}
