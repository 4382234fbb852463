use crate::{BLOCK, GAIN_BITS};

const UNITY_BITS: u32 = 12;
const UNITY: i32 = 1 << UNITY_BITS;
/// The gain comes back by this much a block: from a half to full in a third of a second.
const RELEASE: i32 = 8;

/// Keeps a mix within 16 bits. It runs one block behind, so the gain is down before a peak arrives.
pub struct Limiter {
    waiting: [i32; BLOCK],
    /// The highest gain at which the waiting block does not clip.
    waiting_ceiling: i32,
    gain: i32,
}

impl Default for Limiter {
    fn default() -> Self {
        Self { waiting: [0; BLOCK], waiting_ceiling: UNITY, gain: UNITY }
    }
}

impl Limiter {
    /// Takes a block with [`GAIN_BITS`] of fraction, and gives the one before it.
    pub fn process(&mut self, input: &[i32; BLOCK], output: &mut [i16; BLOCK]) {
        const LOUDEST: i32 = i16::MAX as i32 - 1;
        let peak = input.iter().fold(LOUDEST, |peak, sample| peak.max((sample >> GAIN_BITS).abs()));
        let ceiling = LOUDEST * UNITY / peak;
        let wanted = (self.gain + RELEASE).min(ceiling).min(self.waiting_ceiling);

        let mut gain = self.gain * BLOCK as i32;
        for ((output, waiting), &input) in output.iter_mut().zip(&mut self.waiting).zip(input) {
            *output = ((*waiting * (gain >> BLOCK.ilog2())) >> UNITY_BITS) as i16;
            *waiting = input >> GAIN_BITS;
            gain += wanted - self.gain;
        }
        (self.gain, self.waiting_ceiling) = (wanted, ceiling);
    }
}
