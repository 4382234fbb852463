//! The three WADs' music, and its comparison with the reference synthesizer.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use music::{BLOCK, Bank, CHIP_RATE, Music, Opl, Player, Registers, Song};
use wad::Library;

pub const WINDOW: usize = 32768;
pub const BANDS: usize = 29;
/// The lowest third-octave band is centred here.
const LOWEST_HZ: f32 = 25.0;
/// A band carries energy if it is within this of the second's total, and above the floor.
const RANGE_DB: f32 = 30.0;
/// 50 dB below one operator at full level.
const FLOOR_DB: f32 = 19.0;
pub const TOLERANCE_DB: f32 = 1.5;

pub struct Track {
    pub name: String,
    pub bytes: Vec<u8>,
    pub genmidi: Vec<u8>,
}

impl Track {
    pub fn bank(&self) -> Bank {
        Bank::new(&self.genmidi).unwrap()
    }

    pub fn song(&self) -> Song {
        Song::new(self.bytes.clone()).unwrap()
    }
}

pub fn tracks() -> Vec<Track> {
    let mut tracks = Vec::new();
    for wad in ["doom1", "freedoom1", "freedoom2"] {
        let bytes = std::fs::read(format!("{}/{wad}.wad", env!("HELLCAT_WADS"))).unwrap();
        let library = Library::open(wad, bytes).unwrap();
        let genmidi = library.read(library.find("GENMIDI").unwrap()).unwrap();
        for id in library.ids().filter(|&id| library.name(id).to_string().starts_with("D_")) {
            let name = format!("{wad} {}", library.name(id));
            tracks.push(Track { name, bytes: library.read(id).unwrap(), genmidi: genmidi.clone() });
        }
    }
    assert_eq!(tracks.len(), 80);
    tracks
}

/// A MIDI file of 96 ticks a beat, with these tracks' events.
pub fn midi(tracks: &[&[u8]]) -> Vec<u8> {
    let mut file = [b"MThd\0\0\0\x06\0\x01", &(tracks.len() as u16).to_be_bytes()[..], &[0, 96]].concat();
    for events in tracks {
        file.extend(
            [b"MTrk", &(events.len() as u32 + 4).to_be_bytes()[..], events, &[0, 0xFF, 0x2F, 0]].concat(),
        );
    }
    file
}

pub fn render(music: &mut Music, length: usize) -> Vec<f32> {
    let mut samples = vec![0; length];
    music.render(&mut samples);
    samples.into_iter().map(f32::from).collect()
}

/// Our chip and the reference, given the same writes.
pub struct Pair {
    ours: Opl,
    reference: oplon::Opl2,
    registers: [u8; 256],
}

impl Registers for Pair {
    fn write(&mut self, register: u8, value: u8) {
        let old = std::mem::replace(&mut self.registers[usize::from(register)], value);
        match register {
            // The reference lacks the keyboard split.
            0x08 => return,
            // It also starts a note again at any write with the key on; the chip only when the key goes down.
            0xB0..=0xB8 if old & value & 0x20 != 0 => {
                let voice = usize::from(register - 0xB0);
                let number = u16::from_le_bytes([self.registers[0xA0 + voice], value & 3]);
                self.reference.set_frequency(voice, number, value >> 2 & 7);
            }
            // An OPL2 has no stereo switches.
            0xC0..=0xC8 => self.reference.write_reg(register, value & 0xF),
            _ => self.reference.write_reg(register, value),
        }
        self.ours.write(register, value);
    }
}

impl Pair {
    pub fn new() -> Self {
        let mut pair =
            Self { ours: Opl::default(), reference: oplon::Opl2::new(CHIP_RATE), registers: [0; 256] };
        // The reference runs four samples ahead of its output, and counts from 1. This aligns the clocks.
        pair.ours.render(&mut [0; BLOCK]);
        (5..BLOCK).for_each(|_| _ = pair.reference.render_frame());
        pair
    }

    /// Appends a block of our sound and of the reference's.
    pub fn render(&mut self, [ours, theirs]: &mut [Vec<f32>; 2]) {
        let mut block = [0; BLOCK];
        self.ours.render(&mut block);
        ours.extend(block.map(|sample| sample as f32));
        theirs.extend((0..BLOCK).map(|_| self.reference.render_frame().0 as f32));
    }
}

/// The mean square in each bin, under a Hann window.
pub fn spectrum(samples: &[f32]) -> Vec<f32> {
    static HANN: std::sync::LazyLock<Vec<f32>> = std::sync::LazyLock::new(|| {
        (0..WINDOW).map(|index| (std::f32::consts::PI * index as f32 / WINDOW as f32).sin().powi(2)).collect()
    });
    let mut windowed: Vec<f32> = samples.iter().zip(&*HANN).map(|(sample, weight)| sample * weight).collect();
    let bins = microfft::real::rfft_32768(windowed.as_mut_slice().try_into().unwrap());
    bins.iter().map(|bin| bin.norm_sqr() * 16.0 / 3.0 / (WINDOW as f32).powi(2)).collect()
}

/// The mean square in each third-octave band of about a second of sound at `rate`.
pub fn bands(second: &[f32], rate: u32) -> [f32; BANDS] {
    let spectra = [&second[..WINDOW], &second[second.len() - WINDOW..]].map(spectrum);
    let edge =
        |band: usize| (LOWEST_HZ * ((band as f32 - 0.5) / 3.0).exp2() * WINDOW as f32 / rate as f32) as usize;
    std::array::from_fn(|band| {
        spectra.iter().flat_map(|bins| &bins[edge(band)..edge(band + 1)]).sum::<f32>() / 2.0
    })
}

pub fn decibels(power: f32) -> f32 {
    10.0 * power.log10()
}

/// The difference in each band that carries energy in either.
pub fn differences(ours: [f32; BANDS], theirs: [f32; BANDS]) -> impl Iterator<Item = (usize, f32)> {
    let least = (decibels(theirs.iter().sum()) - RANGE_DB).max(FLOOR_DB);
    let carrying = (0..BANDS).filter(move |&band| decibels(ours[band].max(theirs[band])) > least);
    carrying.map(move |band| (band, decibels(ours[band] / theirs[band])))
}

/// Plays every track for at most `seconds`, and checks each band of each second.
pub fn compare_with_reference(seconds: usize) {
    let (mut compared, mut worst, mut misses) = (0, 0f32, Vec::new());
    for track in tracks() {
        let (mut player, mut pair) = (Player::new(track.bank()), Pair::new());
        player.start(Some(track.song()), false, &mut pair);
        for second in 0..seconds {
            if !player.is_playing() {
                break;
            }
            let mut sound = [Vec::new(), Vec::new()];
            for _ in 0..CHIP_RATE as usize / BLOCK {
                player.advance(&mut pair);
                pair.render(&mut sound);
            }
            for (band, difference) in differences(bands(&sound[0], CHIP_RATE), bands(&sound[1], CHIP_RATE)) {
                (compared, worst) = (compared + 1, worst.max(difference.abs()));
                if difference.abs() > TOLERANCE_DB {
                    misses.push(format!("{}, second {second}, band {band}: {difference:+.1} dB", track.name));
                }
            }
        }
    }
    println!("{compared} bands, the worst off by {worst:.2} dB");
    assert!(
        compared > 80 * 10 && misses.is_empty(),
        "{} of {compared} bands differ: {misses:#?}",
        misses.len()
    );
}
