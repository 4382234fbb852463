//! Sixteen channels of notes on the chip's nine voices, by the rules of Doom 1.9's sound driver.

use heapless::Vec;

use crate::FULL_VOLUME;
use crate::bank::{Bank, OperatorPatch};
use crate::opl::{Registers, VOICES, register};
use crate::song::{Action, CHANNELS, DRUM_CHANNEL, Event};

const QUIETEST: u8 = 0x3F;
const DRUM_NOTE: u8 = 60;
const STEPS_PER_SEMITONE: i32 = 32;
const STEPS_PER_OCTAVE: usize = 12 * STEPS_PER_SEMITONE as usize;
/// The pitches below the first octave that the chip's blocks repeat.
const LOW_STEPS: usize = 284;

/// The chip's frequency number for each step of pitch, from two semitones below note 0.
static FREQUENCIES: [u16; LOW_STEPS + STEPS_PER_OCTAVE] = {
    const STEP: f64 = 1.001_806_700_903_654;
    let (mut table, mut frequency, mut step) = ([0; _], 307.2455, 0);
    while step < table.len() {
        table[step] = frequency as u16;
        (frequency, step) = (frequency * STEP, step + 1);
    }
    table
};

/// The driver's curve for both velocity and channel volume.
#[rustfmt::skip]
static LOUDNESS: [u8; 128] = [
    0, 1, 3, 5, 6, 8, 10, 11, 13, 14, 16, 17, 19, 20, 22, 23, 25, 26, 27, 29, 30, 32, 33, 34, 36, 37, 39, 41,
    43, 45, 47, 49, 50, 52, 54, 55, 57, 59, 60, 61, 63, 64, 66, 67, 68, 69, 71, 72, 73, 74, 75, 76, 77, 79, 80,
    81, 82, 83, 84, 84, 85, 86, 87, 88, 89, 90, 91, 92, 92, 93, 94, 95, 96, 96, 97, 98, 99, 99, 100, 101, 101,
    102, 103, 103, 104, 105, 105, 106, 107, 107, 108, 109, 109, 110, 110, 111, 112, 112, 113, 113, 114, 114,
    115, 115, 116, 117, 117, 118, 118, 119, 119, 120, 120, 121, 121, 122, 122, 123, 123, 123, 124, 124, 125,
    125, 126, 126, 127, 127,
];

#[derive(Clone, Copy)]
struct Channel {
    program: u8,
    volume: u8,
    /// In steps of pitch.
    bend: i8,
}

const NEW_CHANNEL: Channel = Channel { program: 0, volume: 100, bend: 0 };

/// One patch of an instrument, sounding on one voice.
#[derive(Clone, Copy)]
struct Note {
    voice: u8,
    channel: u8,
    key: u8,
    velocity: u8,
    instrument: u8,
    patch: u8,
    /// The chip's block and frequency number.
    frequency: u16,
}

pub struct Driver {
    /// No channel plays louder than this.
    pub volume: u8,
    bank: Bank,
    channels: [Channel; CHANNELS],
    /// The oldest first.
    notes: Vec<Note, VOICES>,
    /// The one released longest ago first, so that releases ring out.
    free: Vec<u8, VOICES>,
    /// The instrument and patch that each voice holds.
    loaded: [Option<(u8, u8)>; VOICES],
}

impl Driver {
    pub fn new(bank: Bank) -> Self {
        let (notes, free) = (Vec::new(), Vec::new());
        Self {
            bank,
            volume: FULL_VOLUME,
            channels: [NEW_CHANNEL; CHANNELS],
            notes,
            free,
            loaded: [None; VOICES],
        }
    }

    /// Takes over a chip that is fresh from its reset.
    pub fn start(&mut self, chip: &mut impl Registers) {
        (self.notes, self.free, self.loaded) = (Vec::new(), (0..VOICES as u8).collect(), [None; VOICES]);
        self.reset_channels();
        chip.write(register::KEYBOARD_SPLIT, register::SPLIT_BY_BIT_8);
    }

    pub fn reset_channels(&mut self) {
        self.channels = [NEW_CHANNEL; CHANNELS];
    }

    pub fn set_volume(&mut self, volume: u8, chip: &mut impl Registers) {
        self.volume = volume;
        self.notes.iter().for_each(|note| self.write_levels(note, chip));
    }

    pub fn release_all(&mut self, chip: &mut impl Registers) {
        self.release(chip, |_| true);
    }

    pub fn play(&mut self, Event { channel, action }: Event, chip: &mut impl Registers) {
        let state = &mut self.channels[usize::from(channel)];
        match action {
            Action::Release { key } | Action::Press { key, velocity: 0 } => {
                self.release(chip, |note| note.channel == channel && note.key == key);
            }
            Action::Press { key, velocity } => self.press(channel, key, velocity, chip),
            Action::ReleaseAll => self.release(chip, |note| note.channel == channel),
            Action::Program(program) => state.program = program,
            Action::Volume(volume) => {
                state.volume = volume;
                self.notes
                    .iter()
                    .filter(|note| note.channel == channel)
                    .for_each(|note| self.write_levels(note, chip));
            }
            Action::Bend(bend) => {
                state.bend = bend;
                // Notes that bend count as the newest.
                let (bent, others): (Vec<Note, VOICES>, Vec<Note, VOICES>) =
                    self.notes.iter().partition(|note| note.channel == channel);
                self.notes =
                    others.into_iter().chain(bent.into_iter().map(|note| self.tune(note, chip))).collect();
            }
        }
    }

    fn release(&mut self, chip: &mut impl Registers, ends: impl Fn(&Note) -> bool) {
        for note in self.notes.iter().filter(|note| ends(note)) {
            chip.write(register::KEY_AND_BLOCK + note.voice, (note.frequency >> 8) as u8);
            self.free.extend([note.voice]);
        }
        self.notes.retain(|note| !ends(note));
    }

    fn press(&mut self, channel: u8, key: u8, velocity: u8, chip: &mut impl Registers) {
        let program = self.channels[usize::from(channel)].program;
        let Some(instrument) = (if channel == DRUM_CHANNEL { Bank::drum(key) } else { Some(program) }) else {
            return;
        };
        // A second patch, or a note of a higher channel, gives way first. Only one does, so a second patch
        // sounds only if there is room.
        let weaker = |victim: Note, note: Note| {
            if note.patch != 0 || note.channel >= victim.channel { note } else { victim }
        };
        if let Some(victim) = self.notes.iter().copied().reduce(weaker).filter(|_| self.free.is_empty()) {
            self.release(chip, |note| note.voice == victim.voice);
        }
        for patch in 0..self.bank.instrument(instrument).voices().min(self.free.len()) as u8 {
            let note =
                Note { voice: self.free.remove(0), channel, key, velocity, instrument, patch, frequency: 0 };
            self.load(&note, chip);
            self.write_levels(&note, chip);
            self.notes.extend([self.tune(note, chip)]);
        }
    }

    fn load(&mut self, note: &Note, chip: &mut impl Registers) {
        let wanted = (note.instrument, note.patch);
        if self.loaded[usize::from(note.voice)].replace(wanted) == Some(wanted) {
            return;
        }
        let patch = &self.bank.instrument(note.instrument).patches[usize::from(note.patch)];
        for (slot, operator) in
            register::slots(note.voice).into_iter().zip([&patch.modulator, &patch.carrier])
        {
            write_level(slot, operator, operator.level, chip);
            chip.write(register::CHARACTER + slot, operator.character);
            chip.write(register::ATTACK_DECAY + slot, operator.attack_decay);
            chip.write(register::SUSTAIN_RELEASE + slot, operator.sustain_release);
            chip.write(register::WAVEFORM + slot, operator.waveform);
        }
        chip.write(register::CONNECTION + note.voice, patch.connection);
    }

    fn write_levels(&self, note: &Note, chip: &mut impl Registers) {
        let loudness = |volume: u8| u16::from(LOUDNESS[usize::from(volume)]);
        let volume = self.channels[usize::from(note.channel)].volume.min(self.volume);
        let level = QUIETEST - ((loudness(note.velocity) * (loudness(volume) + 1)) >> 8) as u8;
        let patch = &self.bank.instrument(note.instrument).patches[usize::from(note.patch)];
        let [modulator, carrier] = register::slots(note.voice);
        write_level(carrier, &patch.carrier, level, chip);
        if patch.is_additive() {
            write_level(modulator, &patch.modulator, level.max(patch.modulator.level), chip);
        }
    }

    /// Sounds the note at its pitch.
    fn tune(&self, note: Note, chip: &mut impl Registers) -> Note {
        let instrument = self.bank.instrument(note.instrument);
        let played = if note.channel == DRUM_CHANNEL { DRUM_NOTE } else { note.key };
        let in_range = match instrument.sounding_note(note.patch.into(), played) {
            low @ ..0 => low.rem_euclid(12),
            high @ 96.. => 84 + high % 12,
            sounding => sounding,
        };
        let detuning = if note.patch == 0 { 0 } else { i32::from(instrument.detuning / 2) - 64 };
        let bend = i32::from(self.channels[usize::from(note.channel)].bend);
        let step = (STEPS_PER_SEMITONE * (in_range + 2) + bend + detuning).max(0) as usize;
        let block = step.saturating_sub(LOW_STEPS) / STEPS_PER_OCTAVE;
        let frequency = FREQUENCIES[step - block * STEPS_PER_OCTAVE] | (block.min(7) as u16) << 10;
        if frequency != note.frequency {
            chip.write(register::FREQUENCY + note.voice, frequency as u8);
            chip.write(register::KEY_AND_BLOCK + note.voice, (frequency >> 8) as u8 | register::KEY_ON);
        }
        Note { frequency, ..note }
    }
}

fn write_level(slot: u8, operator: &OperatorPatch, level: u8, chip: &mut impl Registers) {
    chip.write(register::LEVEL + slot, operator.key_scaling | level);
}
