//! Every map of the three WADs, and every bot demo, in the shipped image.

mod support;

use std::fs;

use doom_game::trace::{sectors_crc, things_crc};
use doom_game::{Game, MemoryHost, Options};
use doom_render::PixelFormat;
use f101_model::Machine;
use support::on_board::compare_pictures_with;
use support::{boot_with, card_with, ms, wad};

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../apps/doom/game/tests/data");
const FOLDER: &str = "hellcat/doom/";
const QUICK_SAVE: u8 = 0x3f;
const QUICK_LOAD: u8 = 0x42;
const ENTER: u8 = 0x28;
const SHIFT_UP_LEFT: [u8; 3] = [0xe1, 0x52, 0x50];

#[test]
fn the_bot_demos_give_the_pictures_that_the_host_draws() {
    let index = fs::read_to_string(format!("{DATA}/demos.tsv")).unwrap();
    let rows = index.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let played = rows.filter(|row| row[3].ends_with(".lmp")).map(|row| {
        let add_on = format!("{DATA}/{}", row[2]);
        let flags = if row[2] == "-" { &[][..] } else { &["--file", &add_on] };
        compare_pictures_with(row[1], &format!("{DATA}/{}", row[3]), flags);
    });
    assert_eq!(played.count(), 48);
}

fn press(machine: &mut Machine, usage: u8, then_ms: u64) {
    machine.key(usage, true);
    machine.key(usage, false);
    machine.run_for(ms(then_ms)).unwrap();
}

fn on_host(card: &mut MemoryHost, arguments: &str) -> Game {
    let mut game =
        Game::new(&Options::parse(arguments.split(' ')).unwrap(), PixelFormat::Index, 1 << 20, card).unwrap();
    game.tick(card).unwrap();
    game
}

/// The board saves, loads, plays on and saves again, while the player stands still. That second save
/// must hold what the host has after as many tics without a stop. Then the player runs through walls.
fn check_map(iwad: &str, host: &mut MemoryHost, warp: &str) {
    let (card, arguments) = (card_with(&[wad(iwad)]), format!("-skill 4 -warp {warp}"));
    let mut machine = boot_with(Some(&card), &format!("doom -iwad /{iwad} -nosound {arguments}"), 0);
    machine.run_until_flip(ms(3000)).unwrap();
    machine.run_for(ms(500)).unwrap();
    for (key, wait) in [(QUICK_SAVE, 600), (QUICK_LOAD, 100), (ENTER, 2200), (QUICK_SAVE, 100)] {
        press(&mut machine, key, wait);
    }
    "idclip".bytes().for_each(|letter| press(&mut machine, 4 + letter - b'a', 5));
    let before = machine.stats().frames;
    for turning in [false, true, false, false].repeat(3) {
        SHIFT_UP_LEFT.into_iter().zip([true, true, turning]).for_each(|(key, down)| machine.key(key, down));
        machine.run_for(ms(200)).unwrap();
    }
    let console = machine.console().into_owned();
    assert!(machine.stats().frames > before + 50 && machine.process_faults() == 0, "{warp}: {console}");
    assert!(!console.contains("error"), "{warp}: {console}");
    drop(machine);

    let saves = card.with_volume(|volume| {
        let names = volume.entries(FOLDER)?.into_iter().map(|entry| entry.0);
        names
            .filter(|name| name.ends_with("quick.sav"))
            .map(|name| Ok((volume.read(&format!("{FOLDER}{name}"))?, name)))
            .collect::<anyhow::Result<Vec<_>>>()
    });
    let [(bytes, name)] = saves.unwrap().try_into().unwrap();
    assert!(bytes[..bytes.len() / 2].ends_with(b"HSV1"), "{warp}: there is no second save");
    host.files.insert(name, bytes.into());
    let (loaded, mut unbroken) = (on_host(host, "-loadgame 6"), on_host(host, &arguments));
    let state = |game: &Game| {
        game.world()
            .map(|world| (world.progress.time, world.random, things_crc(world), sectors_crc(world)))
            .unwrap()
    };
    while state(&unbroken).0 < state(&loaded).0 {
        unbroken.tick(host).unwrap();
    }
    assert_eq!(state(&loaded), state(&unbroken), "{iwad} {warp}");
}

fn check_maps(iwad: &str, warps: impl Iterator<Item = String>) {
    let mut host = MemoryHost::default();
    host.files.insert(format!("/{iwad}"), fs::read(wad(iwad)).unwrap().into());
    warps.for_each(|warp| check_map(iwad, &mut host, &warp));
}

#[test]
fn every_map_loads_draws_saves_and_goes_on_as_it_would_have() {
    let episodes = |count: u8| (0..9 * count).map(|index| format!("{} {}", index / 9 + 1, index % 9 + 1));
    check_maps("doom1.wad", episodes(1));
    check_maps("freedoom1.wad", episodes(4));
    check_maps("freedoom2.wad", (1..=32).map(|map: u8| map.to_string()));
}
