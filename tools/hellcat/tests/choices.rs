//! Doom boots, shows, sounds and answers a touch, whichever way each of the model's choices falls.

mod support;

use f101_model::{CardKind, Choices};
use support::{boot_with, card_with, title_loop, wad};

#[test]
fn doom_boots_with_every_choice() {
    let kinds = [CardKind::HighCapacity, CardKind::StandardCapacity, CardKind::Version1];
    for (seed, kind) in Choices::COVERING_SEEDS.zip(kinds.into_iter().cycle()) {
        let what = format!("seed {seed}, {kind:?}");
        let mut machine = boot_with(Some(&card_with(&[wad("doom1.wad")])), "doom -warp 1 1", seed);
        machine.card().unwrap().kind = kind;
        machine.run_for(support::ms(2000)).unwrap_or_else(|stop| panic!("{what}: {stop}"));
        let view = |machine: &f101_model::Machine| {
            (300..700).map(|x| machine.screenshot().pixel(x, 300)).collect::<Vec<_>>()
        };
        let before = view(&machine);
        title_loop::watch(&mut machine, 3, &what);
        assert!(before.iter().any(|&pixel| pixel != before[0]), "{what}: the panel is blank");
    }
}
