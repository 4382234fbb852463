use std::f64::consts::TAU;

use mixer::{BLOCK, CHANNELS, Clip, Mixer, Placement};

fn tone(hertz: f64, rate: u16) -> Clip {
    let sample =
        |index| (128.0 + 127.0 * (TAU * hertz * f64::from(index) / f64::from(rate)).sin()).round() as u8;
    Clip::new(Vec::from_iter((0..rate).map(sample)), rate)
}

fn run(mixer: &mut Mixer, blocks: usize, background: i16) -> Vec<i32> {
    let mut mixed = vec![[background; BLOCK]; blocks];
    mixed.iter_mut().for_each(|block| mixer.mix(block));
    mixed.into_iter().flatten().map(i32::from).collect()
}

fn peak(samples: &[i32]) -> i32 {
    samples.iter().map(|sample| sample.abs()).max().unwrap()
}

fn steepest_step(samples: &[i32]) -> i32 {
    samples.windows(2).map(|pair| (pair[1] - pair[0]).abs()).max().unwrap()
}

fn loudness(placement: Placement) -> i32 {
    let mut mixer = Mixer::default();
    mixer.play(0, tone(440.0, 11_025), placement);
    peak(&run(&mut mixer, 20, 0))
}

#[test]
fn a_clip_keeps_its_pitch_and_length_at_any_rate() {
    for rate in [8000, 11_025, 22_050, 44_100, 65_535] {
        let mut mixer = Mixer::default();
        mixer.play(3, tone(440.0, rate), Placement::FULL);
        let samples = run(&mut mixer, 749, 0);
        let cycles = samples.windows(2).filter(|pair| pair[0] > 0 && pair[1] <= 0).count();
        assert!((438..=440).contains(&cycles), "{cycles} cycles at {rate}");
        assert!(mixer.is_playing(3));
        run(&mut mixer, 2, 0);
        assert!(!mixer.is_playing(3));
    }
}

#[test]
fn interpolation_leaves_no_staircase() {
    let mut mixer = Mixer::default();
    mixer.play(0, tone(440.0, 11_025), Placement::FULL);
    let samples = run(&mut mixer, 100, 0);
    let ideal = f64::from(peak(&samples)) * TAU * 440.0 / 48_000.0;
    assert!(f64::from(steepest_step(&samples)) < 1.1 * ideal);
}

#[test]
fn volume_and_panning_soften_a_sound() {
    let at = |volume| loudness(Placement { volume, ..Placement::FULL });
    assert_eq!(at(0), 0);
    assert!((at(64) * 2 - at(127)).abs() < at(127) / 50);

    let left = Placement { pan: 0, ..Placement::FULL };
    assert_eq!(left.stereo(), [254, 0]);
    assert!((loudness(left) * 3 / 2 - at(127)).abs() < at(127) / 50);
}

#[test]
fn starts_moves_replacements_and_ends_do_not_click() {
    let level = |value| Clip::new(vec![value; 200], 11_025);
    let mut mixer = Mixer::default();
    mixer.play(0, level(255), Placement::FULL);
    let mut samples = run(&mut mixer, 3, 0);
    mixer.place(0, Placement { volume: 20, pan: 0 });
    samples.extend(run(&mut mixer, 3, 0));
    mixer.play(0, level(0), Placement::FULL);
    samples.extend(run(&mut mixer, 30, 0));
    mixer.play(0, level(255), Placement::FULL);
    samples.extend(run(&mut mixer, 3, 0));
    mixer.stop(0);
    samples.extend(run(&mut mixer, 3, 0));

    assert!(peak(&samples) > 20_000 && steepest_step(&samples) < 500);
    assert_eq!(samples.last(), Some(&0));
}

#[test]
fn eight_loud_effects_over_music_are_turned_down_and_not_clipped() {
    let mut mixer = Mixer::default();
    (0..CHANNELS).for_each(|channel| mixer.play(channel, tone(200.0, 11_025), Placement::FULL));
    let samples = run(&mut mixer, 300, 20_000);
    let settled = &samples[10 * BLOCK..];

    assert!((30_000..32_767).contains(&peak(&samples)));
    let ideal = 32_767.0 * TAU * 200.0 / 48_000.0;
    assert!(f64::from(steepest_step(settled)) < 1.2 * ideal, "a clipped wave would be steeper");
}
