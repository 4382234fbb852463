//! The three WADs' music, and its comparison with the reference synthesizer.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use music::{BLOCK, Bank, CHIP_RATE, Music, Opl, Player, Registers, Song};
use wad::Library;

const VOICES: i32 = 9;

pub struct Track {
    pub name: String,
    pub bytes: Vec<u8>,
    pub genmidi: Vec<u8>,
}

impl Track {
    pub fn bank(&self) -> Bank {
        Bank::new(self.genmidi.clone()).unwrap()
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
struct Pair {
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
    fn new() -> Self {
        let mut pair =
            Self { ours: Opl::default(), reference: oplon::Opl2::new(CHIP_RATE), registers: [0; 256] };
        // The reference runs four samples ahead of its output, and counts from 1. This aligns the clocks.
        pair.ours.render(&mut [0; BLOCK]);
        (5..BLOCK).for_each(|_| _ = pair.reference.render_frame());
        pair
    }
}

/// Plays every track for at most `seconds` on both chips, and compares each sample.
pub fn compare_with_reference(seconds: usize) {
    let mut sounding = 0;
    for track in tracks() {
        let (mut player, mut pair) = (Player::new(track.bank()), Pair::new());
        player.start(Some(track.song()), false, &mut pair);
        // The reference's resampler holds two samples back.
        let mut ours = [0; 2 + BLOCK];
        for block in 0..seconds.saturating_mul(CHIP_RATE as usize / BLOCK) {
            player.advance(&mut pair);
            ours.copy_within(BLOCK.., 0);
            pair.ours.render(ours.last_chunk_mut().unwrap());
            let theirs: [i32; BLOCK] = std::array::from_fn(|_| pair.reference.render_frame().0);
            // A voice that has faded out is 0 here, and 0 or -1 there.
            let equal = ours.iter().zip(theirs).all(|(ours, theirs)| (0..=VOICES).contains(&(ours - theirs)));
            assert!(equal, "{}, block {block}: {ours:?} against {theirs:?}", track.name);
            sounding += theirs.iter().filter(|&&sample| sample != 0).count();
            if !player.is_playing() {
                break;
            }
        }
    }
    println!("{} s of sound are equal", sounding / CHIP_RATE as usize);
    assert!(sounding > 80 * CHIP_RATE as usize);
}
