//! The three WADs' own demos on the model: our pictures, and the peer's cost.

mod support;

use support::on_board::{bench, compare_pictures, compare_small_pictures};

/// With the peer's thousands of instructions and of modelled cycles for a frame, as another interpreter
/// counted them for a build by GCC 14.
const DEMOS: [(&str, &str, f64, f64); 11] = [
    ("doom1.wad", "DEMO1", 1367.0, 3423.0),
    ("doom1.wad", "DEMO2", 1338.0, 3490.0),
    ("doom1.wad", "DEMO3", 1369.0, 3532.0),
    ("freedoom1.wad", "DEMO1", 1702.0, 4383.0),
    ("freedoom1.wad", "DEMO2", 1598.0, 4094.0),
    ("freedoom1.wad", "DEMO3", 1477.0, 3691.0),
    ("freedoom1.wad", "DEMO4", 1471.0, 3823.0),
    ("freedoom2.wad", "DEMO1", 1568.0, 4157.0),
    ("freedoom2.wad", "DEMO2", 1726.0, 4681.0),
    ("freedoom2.wad", "DEMO3", 1620.0, 4280.0),
    ("freedoom2.wad", "DEMO4", 1401.0, 3754.0),
];

#[test]
fn the_display_engine_is_given_the_pictures_that_the_host_draws() {
    DEMOS.into_iter().for_each(|(iwad, demo, ..)| compare_pictures(iwad, demo));
}

#[test]
fn the_small_board_draws_every_shareware_demo_as_the_host_does() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../apps/doom/game/tests/data/demos");
    let files = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path().display().to_string());
    let demos = Vec::from_iter(
        files
            .filter(|path| path.contains("/doom1-"))
            .chain(["1", "2", "3"].map(|number| format!("DEMO{number}"))),
    );
    assert_eq!(demos.len(), 10);
    demos.iter().for_each(|demo| compare_small_pictures(demo));
}

#[test]
fn the_peer_costs_within_15_percent_of_an_independent_count() {
    for (iwad, demo, instructions, cycles) in DEMOS {
        let figures = bench(iwad, demo, &["--peer"]);
        println!("{iwad} {demo}: {figures}");
        for (name, thousands) in [("peer_instructions", instructions), ("peer_cycles", cycles)] {
            let ratio = figures[name].as_f64().unwrap() / (1000.0 * thousands);
            assert!((0.85..=1.15).contains(&ratio), "{iwad} {demo}: {name} is {ratio:.3} of the count");
        }
    }
}
