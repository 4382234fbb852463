//! GENMIDI: an OPL2 patch for each General MIDI program and drum.

use alloc::borrow::Cow;
use core::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};

use crate::Error;

const MAGIC: &[u8] = b"#OPL_II#";
const PROGRAMS: u8 = 128;
const DRUM_KEYS: RangeInclusive<u8> = 35..=81;
const INSTRUMENTS: usize = 175;

/// The values of an operator's registers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct OperatorPatch {
    pub character: u8,
    pub attack_decay: u8,
    pub sustain_release: u8,
    pub waveform: u8,
    pub key_scaling: u8,
    pub level: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Patch {
    pub modulator: OperatorPatch,
    pub connection: u8,
    pub carrier: OperatorPatch,
    unused: u8,
    transposition: [u8; 2],
}

impl Patch {
    /// Both operators are heard, and neither modulates the other.
    pub fn is_additive(&self) -> bool {
        self.connection & 1 != 0
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instrument {
    flags: [u8; 2],
    /// Of the second patch, in 64ths of a semitone, with 128 in tune.
    pub detuning: u8,
    fixed_note: u8,
    pub patches: [Patch; 2],
}

impl Instrument {
    /// How many of its patches sound for each note.
    pub fn voices(&self) -> usize {
        if self.flags[0] & 4 == 0 { 1 } else { 2 }
    }

    /// The note that a patch sounds when the instrument plays `note`.
    pub fn sounding_note(&self, patch: usize, note: u8) -> i32 {
        match self.flags[0] & 1 {
            0 => i32::from(note) + i32::from(i16::from_le_bytes(self.patches[patch].transposition)),
            _ => self.fixed_note.into(),
        }
    }
}

/// The lump, which may stay in read-only memory.
pub struct Bank(Cow<'static, [u8]>);

impl Bank {
    pub fn new(genmidi: impl Into<Cow<'static, [u8]>>) -> Result<Self, Error> {
        let genmidi = genmidi.into();
        let is_whole = |instruments: &[u8]| instruments.len() >= INSTRUMENTS * size_of::<Instrument>();
        genmidi.strip_prefix(MAGIC).is_some_and(is_whole).then_some(Self(genmidi)).ok_or(Error::BadBank)
    }

    /// The number of the instrument for a key of the drum channel. Those below are the programs.
    pub(crate) fn drum(key: u8) -> Option<u8> {
        DRUM_KEYS.contains(&key).then(|| PROGRAMS + (key - DRUM_KEYS.start()))
    }

    pub(crate) fn instrument(&self, number: u8) -> &Instrument {
        let start = MAGIC.len() + usize::from(number) * size_of::<Instrument>();
        bytemuck::from_bytes(&self.0[start..][..size_of::<Instrument>()])
    }
}
