//! Doom boots, shows, sounds and follows a finger, whichever way each of the model's choices falls.

mod support;

use f101_model::{CardKind, Choices, Machine};
use support::{boot_with, card_with, ms, title_loop, wad};

/// A row of the panel, through the view and clear of the pad.
fn horizon(machine: &Machine) -> Vec<[u8; 3]> {
    let screenshot = machine.screenshot();
    (300..700).map(|x| screenshot.pixel(x, 300)).collect()
}

#[test]
fn doom_plays_with_every_choice_and_every_kind_of_card() {
    let kinds = [CardKind::HighCapacity, CardKind::StandardCapacity, CardKind::Version1];
    for (seed, kind) in Choices::COVERING_SEEDS.zip(kinds.into_iter().cycle()) {
        let what = format!("seed {seed}, {kind:?}");
        let mut machine = boot_with(Some(&card_with(&[wad("doom1.wad")])), "doom -warp 1 1", seed);
        machine.card().unwrap().kind = kind;
        title_loop::watch(&mut machine, 3, &what);

        let before = horizon(&machine);
        for x in (560..760).step_by(20) {
            machine.touch(0, x, 250);
            machine.run_for(ms(30)).unwrap();
        }
        machine.lift(0);
        let reports = title_loop::watch(&mut machine, 6, &what);
        let changed =
            before.iter().zip(horizon(&machine)).filter(|&(before, after)| *before != after).count();
        assert!(changed > before.len() / 2, "{what}: the drag changed {changed} pixels of the horizon");
        assert!(matches!(reports[..], [(_, 170..=176)]), "{what}: {reports:?}");
    }
}
