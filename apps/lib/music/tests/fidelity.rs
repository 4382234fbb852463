//! The sound against `oplon`, and against recordings of Chocolate Doom.

mod support;

use music::{Music, Player, Registers, SAMPLE_RATE, Song};
use support::*;

const SECOND: usize = SAMPLE_RATE as usize;
const WINDOW: usize = 32768;
const BANDS: usize = 29;
/// The lowest third-octave band is centred here.
const LOWEST_HZ: f32 = 25.0;
/// A band carries energy if it is within this of the second's total, and above the floor.
const RANGE_DB: f32 = 30.0;
/// 50 dB below one operator at full level.
const FLOOR_DB: f32 = 19.0;
const TOLERANCE_DB: f32 = 1.5;

/// The mean square in each bin, under a Hann window.
fn spectrum(samples: &[f32]) -> Vec<f32> {
    static HANN: std::sync::LazyLock<Vec<f32>> = std::sync::LazyLock::new(|| {
        (0..WINDOW).map(|index| (std::f32::consts::PI * index as f32 / WINDOW as f32).sin().powi(2)).collect()
    });
    let mut windowed: Vec<f32> = samples.iter().zip(&*HANN).map(|(sample, weight)| sample * weight).collect();
    let bins = microfft::real::rfft_32768(windowed.as_mut_slice().try_into().unwrap());
    bins.iter().map(|bin| bin.norm_sqr() * 16.0 / 3.0 / (WINDOW as f32).powi(2)).collect()
}

/// The mean square in each third-octave band of about a second of sound at `rate`.
fn bands(second: &[f32], rate: u32) -> [f32; BANDS] {
    let spectra = [&second[..WINDOW], &second[second.len() - WINDOW..]].map(spectrum);
    let edge =
        |band: usize| (LOWEST_HZ * ((band as f32 - 0.5) / 3.0).exp2() * WINDOW as f32 / rate as f32) as usize;
    std::array::from_fn(|band| {
        spectra.iter().flat_map(|bins| &bins[edge(band)..edge(band + 1)]).sum::<f32>() / 2.0
    })
}

fn decibels(power: f32) -> f32 {
    10.0 * power.log10()
}

/// The difference in each band that carries energy in either.
fn differences(ours: [f32; BANDS], theirs: [f32; BANDS]) -> impl Iterator<Item = (usize, f32)> {
    let least = (decibels(theirs.iter().sum()) - RANGE_DB).max(FLOOR_DB);
    let carrying = (0..BANDS).filter(move |&band| decibels(ours[band].max(theirs[band])) > least);
    carrying.map(move |band| (band, decibels(ours[band] / theirs[band])))
}

#[test]
fn every_track_begins_with_the_reference_samples() {
    compare_with_reference(5);
}

/// The frequency of the strongest partial, from the levels of its bin and the two beside it.
fn pitch(samples: &[f32], rate: u32) -> f32 {
    let levels: Vec<f32> = spectrum(&samples[samples.len() - WINDOW..]).into_iter().map(f32::ln).collect();
    let peak = (4..levels.len() - 1).max_by(|&a, &b| levels[a].total_cmp(&levels[b])).unwrap();
    let (below, at, above) = (levels[peak - 1], levels[peak], levels[peak + 1]);
    (peak as f32 + 0.5 * (below - above) / (below - 2.0 * at + above)) * rate as f32 / WINDOW as f32
}

struct Reference(oplon::Opl2);

impl Registers for Reference {
    fn write(&mut self, register: u8, value: u8) {
        self.0.write_reg(register, value);
    }
}

#[test]
fn at_48_khz_notes_have_the_reference_pitch_and_spectrum() {
    const ORGAN: u8 = 19;
    let track = &tracks()[0];
    for key in (36..108).step_by(5) {
        let song =
            || Song::new(midi(&[&[0, 0xC0, ORGAN, 0, 0x90, key, 127, 0xFF, 0x7F, 0x80, key, 0]])).unwrap();
        let mut music = Music::new(track.bank());
        music.play(song(), false);
        let ours = render(&mut music, SECOND);

        let (mut player, mut reference) =
            (Player::new(track.bank()), Reference(oplon::Opl2::new(SAMPLE_RATE)));
        player.start(Some(song()), false, &mut reference);
        player.advance(&mut reference);
        let theirs: Vec<f32> = (0..SECOND).map(|_| reference.0.render_frame().0 as f32).collect();

        let cents = 1200.0 * (pitch(&ours, SAMPLE_RATE) / pitch(&theirs, SAMPLE_RATE)).log2();
        assert!(cents.abs() < 2.0, "key {key} is {cents} cents off");
        for (band, difference) in differences(bands(&ours, SAMPLE_RATE), bands(&theirs, SAMPLE_RATE)) {
            assert!(difference.abs() < TOLERANCE_DB, "key {key}, band {band}: {difference} dB");
        }
    }
}

fn from_first_sound(sound: &[f32]) -> &[f32] {
    &sound[sound.iter().position(|sample| sample.abs() > 64.0).unwrap()..]
}

/// The mean square in each band, over each ten seconds of the first minute.
fn spectra(sound: &[f32]) -> impl Iterator<Item = [f32; BANDS]> {
    from_first_sound(sound).chunks(10 * SECOND).take(6).map(|seconds| {
        let all: Vec<_> = seconds.chunks(SECOND).map(|second| bands(second, SAMPLE_RATE)).collect();
        std::array::from_fn(|band| all.iter().map(|second| second[band]).sum::<f32>() / 10.0)
    })
}

/// The level of the treble in each 10 ms of the minute's last two seconds, or of those `shift` steps later.
fn rhythm(sound: &[f32], shift: isize) -> impl Iterator<Item = f32> {
    const STEP: usize = SECOND / 100;
    let ending =
        &from_first_sound(sound)[(58 * SECOND).strict_add_signed(shift * STEP as isize)..][..2 * SECOND];
    ending
        .chunks(STEP)
        .map(|step| decibels(step.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f32>() + 1.0))
}

/// Single bands can differ by several decibels: voices in unison add up by their phases, which a fraction of
/// a millisecond in an event's time changes, and Chocolate Doom's linear resampler dulls the top octave.
#[test]
fn tempo_and_spectrum_agree_with_chocolate_doom() {
    let tracks = tracks();
    let recordings: Vec<&str> = include_str!("data/chocolate.txt").split("\n\n").skip(1).collect();
    assert_eq!(recordings.len(), 3);
    for recording in recordings {
        let (name, rows) = recording.split_once('\n').unwrap();
        let rows: Vec<Vec<f32>> =
            rows.lines().map(|row| row.split(' ').map(|it| it.parse().unwrap()).collect()).collect();
        let track = tracks.iter().find(|track| track.name == name).unwrap();
        let mut music = Music::new(track.bank());
        music.set_volume(120);
        music.play(track.song(), true);
        let sound = render(&mut music, 64 * SECOND);

        let recorded = rows.iter().map(|levels| std::array::from_fn(|band| 10f32.powf(levels[band] / 10.0)));
        let gaps = spectra(&sound).zip(recorded).flat_map(|(ours, theirs)| differences(ours, theirs));
        let gaps: Vec<f32> = gaps.map(|(_, difference)| difference.abs()).collect();
        let mean = gaps.iter().sum::<f32>() / gaps.len() as f32;
        let mismatch = |shift: &isize| {
            let pairs = rhythm(&sound, *shift).zip(&rows[6]);
            pairs.map(|(ours, theirs)| (ours - theirs).powi(2)).sum::<f32>() as u32
        };
        let drift_ms = 10 * (-50..=50).min_by_key(mismatch).unwrap();
        println!("{name}: bands differ by {mean:.2} dB on average, and a minute by {drift_ms} ms");
        assert!(gaps.len() > 100 && mean < 1.0 && drift_ms.abs() <= 30);
    }
}
