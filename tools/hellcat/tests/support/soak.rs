//! Hard play on a slow card, during which the sound must not break.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::player::{FIRE, MENU, Player, SAVE, STICK};
use super::{boot_with, card_with, ms, wad};

const GAME: &str = "freedoom2.wad";
const WRITE_STALL_MS: u64 = 100;

fn on_a_slow_card() -> Player {
    let card = card_with(&[wad(GAME)]);
    let mut machine = boot_with(Some(&card), "doom -warp 30 -skill 4", 0);
    machine.card().unwrap().write_stall = ms(WRITE_STALL_MS);
    Player { machine, card, wad: GAME }
}

/// On each map: runs about firing, saves, plays on, and loads through the menu. Gives the board time.
pub fn play_maps(maps: RangeInclusive<u8>, seconds_a_map: u64) -> Duration {
    let mut player = on_a_slow_card();
    // The first files take seconds to make, and play goes on meanwhile.
    player.wait(1000);
    rampage(&mut player, 7);
    wait_for_the_card(&mut player);
    player.machine.run_until_line("sound underruns", ms(6000)).unwrap();
    let console = player.machine.console().into_owned();
    let tics = |line: &str| line.strip_prefix("doom: ")?.split_once(" tics")?.0.parse::<usize>().ok();
    let reports = Vec::from_iter(console.lines().filter_map(tics));
    assert_eq!(reports.iter().sum::<usize>(), 175 * reports.len(), "{console}");
    wait_for_the_card(&mut player);

    for map in maps {
        // One map in eight is played at 640x400, whose pictures take longest.
        if matches!(map % 8, 2 | 3) {
            switch_resolution(&mut player);
        }
        player.type_cheat(&format!("idclev{map:02}"));
        player.wait(1500);
        player.type_cheat("iddqdidkfa4");
        player.machine.take_sound();
        rampage(&mut player, seconds_a_map / 2);
        player.tap(SAVE);
        rampage(&mut player, seconds_a_map / 2);
        let loudest = player.machine.take_sound().into_iter().map(i16::unsigned_abs).max();
        assert!(loudest > Some(1000), "map {map} is silent\n{}", player.machine.console());

        wait_for_the_card(&mut player);
        player.tap(MENU);
        player.pick(2, 5);
        player.pick(0, 2);
        player.wait(1500);
        assert_eq!(player.on_host(&["-loadgame", "6"]).world().unwrap().level.map, map);
        assert_eq!(player.machine.stats().audio_underruns, 0, "map {map}\n{}", player.machine.console());
    }

    // The model counts a dry FIFO, and the kernel a period that came late.
    let console = player.machine.console().into_owned();
    let report = player.machine.run_until_line("sound underruns", ms(6000)).unwrap();
    assert!(report.ends_with("underruns 0") && !console.contains("error"), "{console}{report}");
    assert_eq!(player.machine.process_faults(), 0);
    player.machine.time()
}

fn switch_resolution(player: &mut Player) {
    let before = player.picture().len();
    player.tap(MENU);
    [(1, 5), (0, 6), (5, 6)].into_iter().for_each(|(row, rows)| player.pick(row, rows));
    [MENU; 3].into_iter().for_each(|back| player.tap(back));
    wait_for_the_card(player);
    assert_ne!(player.picture().len(), before);
}

fn wait_for_the_card(player: &mut Player) {
    let mut written = None;
    while written.replace(player.machine.card().unwrap().sectors_written)
        != Some(player.machine.card().unwrap().sectors_written)
    {
        player.wait(3 * WRITE_STALL_MS);
    }
}

fn rampage(player: &mut Player, seconds: u64) {
    for _ in 0..seconds {
        player.touch(0, STICK);
        player.drag(1, FIRE, -300);
        player.touch(0, (STICK.0, STICK.1 - 60));
        player.wait(800);
        player.let_go();
    }
}
