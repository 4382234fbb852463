//! An operator: an oscillator under an envelope.

use super::envelope::Envelope;
use super::register;
use super::tables::{self, TABLES, WAVE_LENGTH};

/// Twice what each setting multiplies the voice's frequency by.
const MULTIPLES: [u8; 16] = [1, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 20, 24, 24, 30, 30];
/// How far a high note is turned down, by the top bits of its frequency number.
const KEY_SCALING: [u8; 16] = [0, 32, 40, 45, 48, 51, 53, 55, 56, 58, 59, 60, 61, 62, 63, 64];
const KEY_SCALING_SHIFTS: [u8; 4] = [8, 1, 2, 0];
const PHASE_FRACTION_BITS: u32 = 9;

// The character register
const TREMOLO: u8 = 0x80;
const VIBRATO: u8 = 0x40;
const SUSTAINS: u8 = 0x20;
const RATES_SCALE: u8 = 0x10;

#[derive(Clone, Copy)]
pub struct Pitch {
    pub number: u32,
    pub block: u32,
    pub split_by_bit_8: bool,
}

#[derive(Default)]
pub struct Operator {
    pub envelope: Envelope,
    phase: u32,
    step: u32,
    /// From the level register and the pitch, in the envelope's units.
    attenuation: u16,
    character: u8,
    level: u8,
    attack_decay: u8,
    sustain_release: u8,
    waveform: u8,
}

/// An operator for as long as its loudness is held.
#[derive(Clone, Copy)]
pub struct Tone {
    wave: &'static [u16; WAVE_LENGTH],
    phase: u32,
    step: u32,
    /// A logarithm.
    gain: u32,
}

impl Tone {
    /// All that is left of it is the sign, in its last bit.
    pub fn is_inaudible(&self) -> bool {
        self.gain == u32::from(tables::NOTHING)
    }

    pub fn skip(&mut self, samples: u32) {
        self.phase = self.phase.wrapping_add(self.step.wrapping_mul(samples));
    }

    /// The next sample, taken `bend` places further on in the wave.
    #[inline(always)]
    pub fn next(&mut self, bend: i32) -> i32 {
        self.phase = self.phase.wrapping_add(self.step);
        let place = (self.phase >> PHASE_FRACTION_BITS).wrapping_add_signed(bend);
        tables::power(u32::from(self.wave[place as usize % WAVE_LENGTH]) + self.gain)
    }
}

impl Operator {
    pub fn write(&mut self, group: u8, value: u8) {
        *match group {
            register::CHARACTER => &mut self.character,
            register::LEVEL => &mut self.level,
            register::ATTACK_DECAY => &mut self.attack_decay,
            register::SUSTAIN_RELEASE => &mut self.sustain_release,
            _ => &mut self.waveform,
        } = value;
    }

    pub fn key(&mut self, on: bool) {
        self.envelope.key(on);
        if on {
            self.phase = 0;
        }
    }

    pub fn is_sounding(&self) -> bool {
        self.envelope.is_sounding()
    }

    /// Works out all that depends on its registers and the voice's pitch.
    pub fn tune(&mut self, pitch: Pitch, vibrato_step: u32) {
        let multiple = i32::from(MULTIPLES[usize::from(self.character & 0xF)]);
        let step_for = |number: i32| (((number << pitch.block) >> 1) * multiple) >> 1;
        let depth = if self.character & VIBRATO == 0 { 0 } else { pitch.number as i32 >> 8 };
        let deviation =
            [0, depth / 2, depth, depth / 2, 0, -depth / 2, -depth, -depth / 2][vibrato_step as usize % 8];
        self.step = (step_for(pitch.number as i32) + step_for(deviation)) as u32;

        let height = 4 * u32::from(KEY_SCALING[pitch.number as usize >> 6 & 15]);
        let scaling =
            height.saturating_sub(32 * (8 - pitch.block)) >> KEY_SCALING_SHIFTS[usize::from(self.level >> 6)];
        self.attenuation = 4 * u16::from(self.level & 0x3F) + scaling as u16;

        let half_octave =
            (2 * pitch.block + (pitch.number >> if pitch.split_by_bit_8 { 8 } else { 9 } & 1)) as u8;
        let speed_up = if self.character & RATES_SCALE == 0 { half_octave / 4 } else { half_octave };
        self.envelope.configure(
            self.attack_decay,
            self.sustain_release,
            self.character & SUSTAINS != 0,
            speed_up,
        );
    }

    /// Moves on by `length` samples in which its envelope stands still, and returns what it sounds like in them.
    #[inline(always)]
    pub fn run(&mut self, length: u32, tremolo: u32) -> Tone {
        let tremolo = if self.character & TREMOLO == 0 { 0 } else { tremolo };
        let gain = tables::logarithm(self.envelope.level() + u32::from(self.attenuation) + tremolo);
        let tone = Tone {
            wave: &TABLES.waves[usize::from(self.waveform & 3)],
            phase: self.phase,
            step: self.step,
            gain,
        };
        self.phase = self.phase.wrapping_add(self.step.wrapping_mul(length));
        tone
    }
}
