//! Songs, and what a game does with them.

mod support;

use std::collections::BTreeMap;

use music::{BLOCK, Bank, CHIP_RATE, Error, Music, Player, Registers, SAMPLE_RATE, Song};
use support::*;

const SECOND: usize = SAMPLE_RATE as usize;
const FLUTE: u8 = 73;

/// When keys go down on the chip, and the frequency that each voice has.
#[derive(Default)]
struct Keys {
    block: usize,
    pressed_ms: Vec<usize>,
    down: BTreeMap<u8, u16>,
    low_bytes: [u8; 9],
}

impl Registers for Keys {
    fn write(&mut self, register: u8, value: u8) {
        let voice = register & 0xF;
        match register & 0xF0 {
            0xA0 => self.low_bytes[usize::from(voice)] = value,
            0xB0 if value & 0x20 == 0 => drop(self.down.remove(&voice)),
            0xB0 => {
                let frequency = u16::from_le_bytes([self.low_bytes[usize::from(voice)], value & 0x1F]);
                let is_new = self.down.insert(voice, frequency).is_none();
                self.pressed_ms.extend(is_new.then_some(self.block * BLOCK * 1000 / CHIP_RATE as usize));
            }
            _ => {}
        }
    }
}

/// Plays for at most `seconds`, and tells whether the song goes on.
fn play(bank: Bank, song: Song, looping: bool, seconds: usize) -> (Keys, bool) {
    let (mut player, mut keys) = (Player::new(bank), Keys::default());
    player.start(Some(song), looping, &mut keys);
    while player.is_playing() && keys.block < seconds * CHIP_RATE as usize / BLOCK {
        player.advance(&mut keys);
        keys.block += 1;
    }
    (keys, player.is_playing())
}

fn doom_bank() -> Bank {
    tracks()[0].bank()
}

fn keys_of(tracks: &[&[u8]], looping: bool, seconds: usize) -> Keys {
    play(doom_bank(), Song::new(midi(tracks)).unwrap(), looping, seconds).0
}

#[test]
fn every_track_plays_notes_to_its_end() {
    for track in tracks() {
        let (keys, playing) = play(track.bank(), track.song(), false, 900);
        assert!(!playing && keys.pressed_ms.len() > 10 && keys.down.is_empty(), "{}", track.name);
    }
}

#[test]
fn tracks_share_a_tempo_and_a_loop_starts_with_the_first() {
    let double_tempo_after_a_beat = [96, 0xFF, 0x51, 3, 0x03, 0xD0, 0x90];
    let three_beats =
        [0, 0xC0, FLUTE, 0, 0x90, 60, 100, 96, 60, 0, 0, 62, 100, 96, 62, 0, 0, 64, 100, 96, 64, 0];
    let keys = keys_of(&[&double_tempo_after_a_beat, &three_beats], true, 2);
    let expected = [0, 500, 750, 1005, 1505, 1755];
    assert_eq!(keys.pressed_ms.len(), expected.len());
    assert!(
        keys.pressed_ms.iter().zip(expected).all(|(time, due)| time.abs_diff(due) <= 1),
        "{:?}",
        keys.pressed_ms
    );
}

#[test]
fn the_pitch_wheel_bends_two_semitones() {
    let frequencies = |key: u8, wheel: u8| {
        keys_of(&[&[0, 0x90, key, 100, 0, 0xE0, 0, wheel, 0xFF, 0x7F, 0x80, key, 0]], false, 1).down
    };
    assert_eq!(frequencies(62, 0), frequencies(60, 64));
    assert_ne!(frequencies(62, 64), frequencies(60, 64));
}

#[test]
fn a_tenth_note_takes_the_voice_of_the_highest_channel() {
    let chord = |channels: &[u8]| {
        let notes = channels
            .iter()
            .flat_map(|channel| [0, 0xC0 | channel, FLUTE, 0, 0x90 | channel, 50 + channel, 100]);
        let events: Vec<u8> = notes.chain([0xFF, 0x7F, 0x80, 0, 0]).collect();
        let mut frequencies: Vec<u16> = keys_of(&[&events], false, 1).down.into_values().collect();
        frequencies.sort_unstable();
        frequencies
    };
    assert_eq!(chord(&[1, 2, 3, 12, 4, 5, 6, 7, 8, 0]), chord(&[0, 1, 2, 3, 4, 5, 6, 7, 8]));
}

fn loudest(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |loudest, sample| sample.abs().max(loudest))
}

fn steepest(samples: &[f32]) -> f32 {
    loudest(&samples.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>())
}

#[test]
fn pausing_muting_and_stopping_fall_silent_without_a_click() {
    let silencers: [fn(&mut Music); 3] =
        [|music| music.set_paused(true), |music| music.set_volume(0), Music::stop];
    for silence in silencers {
        let mut music = Music::new(doom_bank());
        music.play(
            Song::new(midi(&[&[0, 0xC0, FLUTE, 0, 0x90, 48, 127, 0xFF, 0x7F, 0x80, 48, 0]])).unwrap(),
            true,
        );
        let mut sound = render(&mut music, SECOND);
        while sound[sound.len() - 1].abs() < 0.8 * loudest(&sound[SECOND / 2..]) {
            sound.extend(render(&mut music, 1));
        }
        let usual = steepest(&sound);
        silence(&mut music);
        sound.extend(render(&mut music, SECOND / 100));
        assert!(usual > 0.0 && steepest(&sound) <= 1.2 * usual, "{} against {usual}", steepest(&sound));
        assert_eq!(loudest(&render(&mut music, SECOND)), 0.0);
    }
}

#[test]
fn a_paused_song_goes_on_where_it_was_and_a_new_one_starts_afresh() {
    let tracks = tracks();
    let started = |index: usize| {
        let mut music = Music::new(tracks[0].bank());
        music.play(tracks[index].song(), true);
        music
    };
    let (mut paused, mut unbroken) = (started(0), started(0));
    render(&mut paused, SECOND);
    paused.set_paused(true);
    (0..100).for_each(|_| drop(render(&mut paused, 256)));
    paused.set_paused(false);
    assert_eq!(render(&mut paused, SECOND)[256..], render(&mut unbroken, 2 * SECOND + 256)[SECOND + 512..]);

    paused.play(tracks[1].song(), true);
    render(&mut paused, 256);
    assert_eq!(render(&mut paused, SECOND), render(&mut started(1), SECOND));
}

#[test]
fn other_formats_are_refused_by_name() {
    let refusal = |bytes: &[u8]| Song::new(bytes.to_vec()).err();
    assert_eq!(refusal(b"OggS\0\x02"), Some(Error::UnknownFormat));
    assert_eq!(refusal(b""), Some(Error::UnknownFormat));
    assert_eq!(refusal(b"MUS\x1A\0\0\xFF\0"), Some(Error::BadHeader));
    assert_eq!(refusal(&midi(&[&[][..]; 257])), Some(Error::TooManyTracks));
    assert_eq!(Bank::new(b"#OPL_II#").err(), Some(Error::BadBank));
}

#[test]
fn damaged_songs_and_banks_neither_panic_nor_hang() {
    let (tracks, mut rng) = (tracks(), fastrand::Rng::with_seed(7));
    let mut played = 0;
    for _ in 0..400 {
        let track = rng.choice(&tracks).unwrap();
        let (mut bytes, mut genmidi) = (track.bytes.clone(), track.genmidi.clone());
        bytes.truncate(rng.usize(1..600));
        for _ in 0..rng.usize(..12) {
            let place = rng.usize(..bytes.len());
            bytes[place] = rng.u8(..);
        }
        rng.fill(&mut genmidi[8..]);
        let Ok(song) = Song::new(bytes) else { continue };
        let mut music = Music::new(Bank::new(genmidi.clone()).unwrap());
        music.play(song, true);
        played += usize::from(loudest(&render(&mut music, SECOND / 2)) > 0.0);
    }
    assert!(played > 20, "only {played} made a sound");
}
