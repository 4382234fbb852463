//! Freedoom 2 from the flash, with no card: every level, and every demo in real time. It prints its figures.

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use doom_game::{Event, MemoryHost, Options};
use doom_render::PixelFormat;
use hellcat::flash::game::Game;
use support::from_flash::{self, Times};
use support::wad;

static DATA: LazyLock<PathBuf> =
    LazyLock::new(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("../../apps/doom/game/tests/data"));

fn report(what: &str, runs: impl Iterator<Item = (String, Times)>) {
    let runs = Vec::from_iter(runs.inspect(|(name, times)| println!("{name}: {times:.2?}")));
    let (load, loaded) = runs.iter().map(|(name, times)| (times.load, name)).max().unwrap();
    let (frame, drawn) = runs.iter().map(|(name, times)| (times.frame, name)).max().unwrap();
    let mean = runs.iter().map(|(_, times)| times.load).sum::<Duration>() / runs.len() as u32;
    println!("{} {what} load in {mean:.2?}, and at most {load:.2?} ({loaded})", runs.len());
    println!("Their longest frame takes {frame:.0?} ({drawn})");
    assert!(runs.iter().all(|(_, times)| times.are_in_bounds()));
}

#[test]
fn every_level_loads_and_plays_in_time() {
    let game = Game::of(&[wad("freedoom2.wad")], None).unwrap();
    for flag in ["", " -awake"] {
        let spin = |map| (format!("MAP{map:02}{flag}"), from_flash::spin(&game, &format!("{map}{flag}"), 0));
        report("levels", (1..=32).map(spin));
    }
}

/// How often the engine on the host loads a level when it plays this demo.
fn level_loads(add_on: &str, demo: &str) -> usize {
    let mut host = MemoryHost::default();
    for (name, file) in
        [("/game", wad("freedoom2.wad")), (add_on, DATA.join(add_on)), (demo, DATA.join(demo))]
    {
        host.files.extend(fs::read(file).map(|bytes| (name.into(), bytes.into())));
    }
    let arguments = ["/game", add_on, "-timedemo", demo].into_iter().filter(|&word| word != "-");
    let options = Options::parse(arguments).unwrap();
    let mut game = doom_game::Game::new(&options, PixelFormat::Index, 1 << 20, &mut host).unwrap();
    let mut loads = 0;
    loop {
        match game.next_event() {
            Some(Event::Timed(_)) => return loads,
            Some(event) => loads += usize::from(matches!(event, Event::LevelLoaded)),
            None => game.tick(&mut host).unwrap(),
        }
    }
}

#[test]
fn every_demo_plays_in_time() {
    let table = fs::read_to_string(DATA.join("demos.tsv")).unwrap();
    let rows =
        table.lines().map(|row| Vec::from_iter(row.split('\t'))).filter(|row| row[1] == "freedoom2.wad");
    let mut demos = Vec::from_iter(rows.map(|row| [row[2], row[3]]).chain([["-", "DEMO2"]]));
    demos.sort_by_key(|&[_, demo]| demo);

    let mut files =
        Vec::from_iter(demos.iter().flatten().map(|file| DATA.join(file)).filter(|it| it.is_file()));
    files.sort();
    files.dedup();
    let game = Game::of(&[&[wad("freedoom2.wad")], &files[..]].concat(), None).unwrap();
    let in_pack = |file: &str| Some(format!("/freedoom2.pack:{}", file.split_once('/')?.1));
    let watch = |[add_on, demo]: [&str; 2]| {
        let reloads = level_loads(add_on, demo) - 1;
        let (add_on, played) = (in_pack(add_on).unwrap_or_default(), in_pack(demo).unwrap_or(demo.into()));
        let arguments = format!("/freedoom2.pack:freedoom2.wad {add_on} -playdemo {played}");
        (demo.into(), from_flash::watch(&game, &arguments, reloads))
    };
    report("demos", demos.into_iter().map(watch));
}
