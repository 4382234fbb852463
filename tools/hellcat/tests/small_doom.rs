//! Doom on `boards/small`.

mod support;

use f101_model::Machine;
use hellcat::bench::memory::{boot, rampage};
use hellcat::firmware::Firmware;
use support::on_board::compare_small_pictures;
use support::{built, ms, wad};

fn playing(map: u8) -> Machine {
    let options = format!("-warp 1 {map}");
    boot(Some(&built("small.bin")), &wad("doom1.wad"), &format!("E1M{map}"), &options, map.into()).unwrap()
}

fn picture(machine: &Machine) -> Vec<u8> {
    machine.pixels(&machine.layers()[0])
}

#[test]
fn every_shareware_map_plays_with_sound_and_saves() {
    for map in 1..=9 {
        let mut machine = playing(map);
        rampage(&mut machine, 2, 0).unwrap();
        let (stats, sound) = (machine.stats(), machine.take_sound());
        assert!(stats.ram_bytes <= 264 << 10 && stats.audio_underruns == 0, "E1M{map}: {stats:?}");
        assert!(sound.iter().filter(|sample| sample.abs() > 200).count() > sound.len() / 8, "E1M{map}");
        assert!(machine.nor().operations > 0, "E1M{map}");
    }
}

#[test]
fn the_image_with_the_shareware_game_fits_the_loader_of_route_a() {
    let firmware = Firmware::load(Some(&built("small.bin"))).unwrap().with_game(&[wad("doom1.wad")]).unwrap();
    assert!(firmware.bytes.len() <= 6 << 20, "{}", firmware.bytes.len());
}

#[test]
fn a_demo_has_the_pictures_that_the_host_draws_from_the_wad() {
    compare_small_pictures("DEMO3");
}

#[test]
fn unmarked_zones_walk_turn_fire_and_open_the_map_and_the_menu() {
    let after_touch = |from: (u16, u16), to: (u16, u16)| {
        let mut machine =
            boot(Some(&built("small.bin")), &wad("doom1.wad"), "E1M1", "-warp 1 1 -nomonsters", 0).unwrap();
        machine.run_for(ms(1200)).unwrap();
        for (x, y) in [from, to] {
            machine.touch(0, x, y);
            machine.run_for(ms(200)).unwrap();
        }
        assert_eq!(machine.layers().len(), 1);
        picture(&machine)
    };
    // A drag that goes nowhere, then the stick, a drag, fire, the map and the menu.
    let touches = [
        ((600, 400), (600, 400)),
        ((200, 600), (200, 500)),
        ((600, 400), (700, 400)),
        ((900, 600), (900, 600)),
        ((900, 100), (900, 100)),
        ((100, 100), (100, 100)),
    ];
    let pictures = touches.map(|(from, to)| after_touch(from, to));
    for (index, picture) in pictures.iter().enumerate() {
        assert!(!pictures[..index].contains(picture), "touch {index}");
    }
}
