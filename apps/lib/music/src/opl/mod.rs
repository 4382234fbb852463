//! An OPL2 (Yamaha YM3812) in melodic mode, worked out a block at a time.
//!
//! It does the chip's arithmetic at the chip's rate, so it beats, aliases and hisses as the chip does. It is
//! cheap because a voice is worked out in runs between the ticks of its envelopes, where only phases move.

mod envelope;
mod operator;
mod tables;

use operator::{Operator, Pitch, Tone};

/// The chip's samples in a second, and in a block: the time between two steps of its tremolo.
pub const CHIP_RATE: u32 = 49_716;
pub const BLOCK: usize = 64;
pub const VOICES: usize = 9;

const TREMOLO_STEPS: u32 = 210;

/// Something with an OPL2's registers.
pub trait Registers {
    fn write(&mut self, register: u8, value: u8);
}

pub mod register {
    pub const KEYBOARD_SPLIT: u8 = 0x08;
    pub const SPLIT_BY_BIT_8: u8 = 0x40;
    // One for each operator's slot
    pub const CHARACTER: u8 = 0x20;
    pub const LEVEL: u8 = 0x40;
    pub const ATTACK_DECAY: u8 = 0x60;
    pub const SUSTAIN_RELEASE: u8 = 0x80;
    pub const WAVEFORM: u8 = 0xE0;
    // One for each voice
    pub const FREQUENCY: u8 = 0xA0;
    pub const KEY_AND_BLOCK: u8 = 0xB0;
    pub const KEY_ON: u8 = 0x20;
    pub const CONNECTION: u8 = 0xC0;

    /// The slots of a voice's modulator and carrier.
    pub fn slots(voice: u8) -> [u8; 2] {
        [0, 3].map(|operator| voice / 3 * 8 + voice % 3 + operator)
    }
}

/// What all operators share during a block.
#[derive(Clone, Copy, Default)]
struct Clock {
    /// Samples since the reset.
    time: u32,
    tremolo_step: u32,
}

impl Clock {
    /// An attenuation of up to 1 dB.
    fn tremolo(self) -> u32 {
        self.tremolo_step.min(TREMOLO_STEPS - 1 - self.tremolo_step) / 16
    }

    fn vibrato_step(self) -> u32 {
        self.time >> 10 & 7
    }
}

#[derive(Default)]
struct Voice {
    /// The modulator and the carrier.
    operators: [Operator; 2],
    /// The modulator's last two samples.
    history: [i32; 2],
    frequency: u8,
    key_and_block: u8,
    connection: u8,
    /// A register has been written since the operators last looked.
    changed: bool,
}

#[derive(Default)]
pub struct Opl {
    voices: [Voice; VOICES],
    clock: Clock,
    split_by_bit_8: bool,
}

impl Registers for Opl {
    fn write(&mut self, address: u8, value: u8) {
        let (group, slot) = (address & 0xE0, usize::from(address & 0x1F));
        match (group, slot / 8, slot % 8) {
            (0, ..) if address == register::KEYBOARD_SPLIT => {
                self.split_by_bit_8 = value & register::SPLIT_BY_BIT_8 != 0;
            }
            (register::FREQUENCY | register::CONNECTION, ..) => {
                self.voices
                    .iter_mut()
                    .skip(slot % 16)
                    .take(1)
                    .for_each(|voice| voice.write(address & 0xF0, value));
            }
            (register::CHARACTER.., row @ ..3, column @ ..6) => {
                let voice = &mut self.voices[3 * row + column % 3];
                voice.operators[column / 3].write(group, value);
                voice.changed = true;
            }
            _ => {}
        }
    }
}

impl Opl {
    pub fn is_sounding(&self) -> bool {
        self.voices.iter().any(Voice::is_sounding)
    }

    /// Overwrites `block` with the sum of the voices. An operator at full level reaches 4084.
    pub fn render(&mut self, block: &mut [i32; BLOCK]) {
        block.fill(0);
        let Clock { time, tremolo_step } = self.clock;
        let tremolo_step = if tremolo_step + 1 == TREMOLO_STEPS { 0 } else { tremolo_step + 1 };
        // The tremolo steps on a block's last sample, though most steps leave its level as it is.
        let last = Clock { time: time + (BLOCK as u32 - 1), tremolo_step };
        let (body, tail) = block.split_at_mut(BLOCK - usize::from(last.tremolo() != self.clock.tremolo()));
        for (samples, clock) in
            [(body, self.clock), (tail, last)].into_iter().filter(|part| !part.0.is_empty())
        {
            for voice in self.voices.iter_mut().filter(|voice| voice.is_sounding()) {
                voice.render(samples, clock, self.split_by_bit_8);
            }
        }
        self.clock = Clock { time: last.time.wrapping_add(1), tremolo_step };
    }
}

impl Voice {
    fn write(&mut self, group: u8, value: u8) {
        match group {
            register::FREQUENCY => self.frequency = value,
            register::CONNECTION => self.connection = value,
            register::KEY_AND_BLOCK if (self.key_and_block ^ value) & register::KEY_ON != 0 => {
                self.key_and_block = value;
                self.operators.iter_mut().for_each(|operator| operator.key(value & register::KEY_ON != 0));
            }
            register::KEY_AND_BLOCK => self.key_and_block = value,
            _ => {}
        }
        self.changed = true;
    }

    fn is_additive(&self) -> bool {
        self.connection & 1 != 0
    }

    fn is_sounding(&self) -> bool {
        let [modulator, carrier] = &self.operators;
        carrier.is_sounding() || self.is_additive() && modulator.is_sounding()
    }

    fn render(&mut self, samples: &mut [i32], clock: Clock, split_by_bit_8: bool) {
        // The vibrato moves on every 1024 samples.
        if core::mem::take(&mut self.changed) || clock.time.is_multiple_of(1024) {
            let number = u32::from(self.key_and_block & 3) << 8 | u32::from(self.frequency);
            let pitch = Pitch { number, block: u32::from(self.key_and_block >> 2 & 7), split_by_bit_8 };
            self.operators.iter_mut().for_each(|operator| operator.tune(pitch, clock.vibrato_step()));
        }
        let (additive, feedback) = (self.is_additive(), u32::from(self.connection >> 1 & 7));
        let (mut rest, mut time) = (samples, clock.time);
        while !rest.is_empty() && self.is_sounding() {
            let [modulator, carrier] = &mut self.operators;
            let length =
                modulator.envelope.tick(time).min(carrier.envelope.tick(time)).min(rest.len() as u32);
            let tones = [modulator.run(length, clock.tremolo()), carrier.run(length, clock.tremolo())];
            let run;
            (run, rest) = rest.split_at_mut(length as usize);
            time = time.wrapping_add(length);
            match (additive, feedback) {
                (false, 0) if tones[1].is_inaudible() => {
                    idle::<false>(length, tones[0], 0, &mut self.history)
                }
                (false, _) if tones[1].is_inaudible() => {
                    idle::<true>(length, tones[0], 9 - feedback, &mut self.history)
                }
                (false, 0) => synthesize::<false, false>(run, tones, 0, &mut self.history),
                (false, _) => synthesize::<false, true>(run, tones, 9 - feedback, &mut self.history),
                (true, 0) => synthesize::<true, false>(run, tones, 0, &mut self.history),
                (true, _) => synthesize::<true, true>(run, tones, 9 - feedback, &mut self.history),
            }
        }
    }
}

/// Adds a voice to `samples`.
#[inline(always)]
fn synthesize<const ADDITIVE: bool, const FEEDBACK: bool>(
    samples: &mut [i32],
    [mut modulator, mut carrier]: [Tone; 2],
    feedback_shift: u32,
    history: &mut [i32; 2],
) {
    let mut recent = *history;
    let mut add_to = |sample: &mut i32| {
        let first = modulate::<FEEDBACK>(&mut modulator, feedback_shift, &mut recent);
        *sample += if ADDITIVE { first + carrier.next(0) } else { carrier.next(first) };
    };
    // In pairs, the two samples of history take turns and need no moving.
    let (pairs, odd) = samples.as_chunks_mut();
    for [first, second] in pairs {
        add_to(first);
        add_to(second);
    }
    odd.first_mut().into_iter().for_each(add_to);
    *history = recent;
}

/// Keeps only the history of a voice that cannot be heard, for the feedback of its next note.
#[inline(always)]
fn idle<const FEEDBACK: bool>(length: u32, mut modulator: Tone, feedback_shift: u32, history: &mut [i32; 2]) {
    let skipped = if FEEDBACK { 0 } else { length.saturating_sub(2) };
    let mut recent = *history;
    modulator.skip(skipped);
    (skipped..length).for_each(|_| _ = modulate::<FEEDBACK>(&mut modulator, feedback_shift, &mut recent));
    *history = recent;
}

#[inline(always)]
fn modulate<const FEEDBACK: bool>(modulator: &mut Tone, feedback_shift: u32, history: &mut [i32; 2]) -> i32 {
    let [older, newer] = *history;
    *history = [newer, modulator.next(if FEEDBACK { (older + newer) >> feedback_shift } else { 0 })];
    history[1]
}
