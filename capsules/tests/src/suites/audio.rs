use alloc::vec::Vec;
use core::ops::RangeInclusive;

use capsules_media::audio::{Audio, DRIVER};
use kernel::hil::audio::AudioRing;
use kernel::puppet::Puppet;

use crate::bench::Bench;
use crate::fakes::{FakeSpeaker, fake};

tests!(samples_play_in_order, a_late_refill_plays_silence, only_the_front_is_heard);

const USUAL_VOLUME: u8 = 100;

pub fn add(bench: Bench) -> &'static FakeSpeaker {
    let speaker = fake::<FakeSpeaker>();
    speaker.set_client(bench.add(DRIVER, |grant| Audio::new(speaker, USUAL_VOLUME, grant)));
    speaker
}

fn write(app: &Puppet, samples: RangeInclusive<i16>) -> usize {
    app.allow_read_only(DRIVER, 0, &samples.flat_map(i16::to_le_bytes).collect::<Vec<_>>());
    app.command(DRIVER, 2, 0, 0).values()[0]
}

/// The samples queued, and the underruns.
fn status(app: &Puppet) -> [usize; 2] {
    let [queued, underruns, _] = app.command(DRIVER, 3, 0, 0).values();
    [queued, underruns]
}

fn samples_play_in_order() {
    let bench = Bench::new();
    let (speaker, app) = (add(bench), bench.process("app"));
    assert_eq!(app.command(DRIVER, 1, 0, 0).values(), [8000, 16, 4]);
    assert_eq!([write(&app, 1..=1), write(&app, 2..=10)], [1, 9]);
    assert_eq!(speaker.play(1), [0; 4]);
    let mut played = speaker.play(1);
    assert_eq!(app.upcall(DRIVER, 0), Some([6, 0, 0]));
    assert_eq!(write(&app, 11..=99), 10);
    assert_eq!(status(&app), [16, 0]);
    played.extend(speaker.play(3));
    assert_eq!(played, (1..=16).collect::<Vec<_>>());
}

fn a_late_refill_plays_silence() {
    let bench = Bench::new();
    let (speaker, app) = (add(bench), bench.process("app"));
    write(&app, 1..=6);
    let played: Vec<_> = (0..8).flat_map(|_| speaker.play(1)).skip(4).collect();
    assert_eq!((&played[..6], &played[6..]), (&[1, 2, 3, 4, 5, 6][..], &[0; 22][..]));
    assert_eq!(status(&app), [0, 1]);
    write(&app, 7..=10);
    assert_eq!(speaker.play(3), [0, 0, 0, 0, 0, 0, 0, 0, 7, 8, 9, 10]);
    assert_eq!(status(&app), [0, 2]);
}

fn only_the_front_is_heard() {
    let bench = Bench::new();
    let (speaker, first) = (add(bench), bench.process("first"));
    first.command(DRIVER, 4, 7, 0);
    write(&first, 1..=16);
    assert_eq!(speaker.volume.get(), 7);
    let second = bench.process("second");
    assert_eq!((speaker.running.get(), write(&first, 1..=4), status(&first)), (false, 0, [16, 0]));
    write(&second, 21..=22);
    first.command(DRIVER, 5, 0, 0);
    first.command(DRIVER, 4, 8, 0);
    assert_eq!((speaker.play(2), speaker.volume.get()), ([0, 0, 0, 0, 21, 22, 0, 0].into(), USUAL_VOLUME));
    second.exit(0);
    assert_eq!((speaker.running.get(), first.upcall(DRIVER, 0)), (false, Some([0; 3])));
}
