//! How soon Doom answers a finger on the board, what its pad costs, and how a player changes the pad.

mod support;

use std::time::Duration;

use doom_world::Ammo;
use f101_model::SOUND_HZ;
use support::bodies::{Bodies, Body};
use support::player::{DRAG, FIRE, FOLDER, MAP, MENU, Player, STICK, USE};
use support::{ms, soak};

const GAME: &str = "freedoom1.wad";
const EMPTY_LEVEL: &str = "doom -warp 1 1 -nomonsters -nomusic";
const POLL: Duration = Duration::from_micros(250);

fn in_an_empty_level() -> (Player, Bodies) {
    let mut player = Player::switch_on(GAME, EMPTY_LEVEL);
    player.wait(500);
    let bodies = Bodies::find(&mut player);
    (player, bodies)
}

/// Runs until a tic has changed the player's body.
fn next_change(player: &mut Player, bodies: &Bodies) -> Body {
    let before = bodies.own(&player.machine);
    for _ in 0..400 {
        player.machine.run_for(POLL).unwrap();
        if bodies.own(&player.machine) != before {
            return bodies.own(&player.machine);
        }
    }
    panic!("the player stands still");
}

#[test]
fn a_touch_acts_on_the_next_tic() {
    // The controller scans every 10 ms, and its report has to cross the bus.
    const SENSING: Duration = Duration::from_millis(12);
    let (mut player, bodies) = in_an_empty_level();
    // A slow walk makes each tic show.
    player.touch(1, DRAG);
    player.drag(0, STICK, 6);

    let mut slowest = Duration::ZERO;
    for trial in 1..=30 {
        player.wait(trial.into());
        let (touched, angle) = (player.machine.time(), bodies.own(&player.machine).angle);
        player.touch(1, (DRAG.0 + trial, DRAG.1));
        while next_change(&mut player, &bodies).angle == angle {
            let late = player.machine.time() - touched;
            assert!(late < SENSING, "a tic missed a touch of {late:?} before");
        }
        slowest = slowest.max(player.machine.time() - touched);
    }
    println!("from a touch to its tic: at most {slowest:.1?}");
}

#[test]
fn an_effect_is_heard_within_45_ms_of_its_tic() {
    let (mut player, bodies) = in_an_empty_level();
    // About turn, to the wall. Pushing at it gives a grunt, in the tic that shows the other finger's turn.
    player.drag(1, DRAG, -680);
    player.let_go();
    player.touch(0, DRAG);

    let delays = (1..=12).map(|trial| {
        player.wait(700 + u64::from(trial));
        player.touch(0, (DRAG.0 + trial, DRAG.1));
        player.touch(1, USE);
        next_change(&mut player, &bodies);
        player.machine.lift(1);
        let rest = *player.machine.take_sound().last().unwrap();
        player.wait(100);
        let silent = player.machine.take_sound().iter().position(|&sample| sample != rest);
        ms(1000) * silent.expect("a grunt") as u32 / SOUND_HZ
    });
    let delays: Vec<_> = delays.collect();
    println!("from a tic to its effect: {delays:.1?}");
    assert!(delays.iter().all(|delay| (ms(15)..ms(45)).contains(delay)));
}

#[test]
fn the_sound_outlasts_level_changes_and_saves_on_a_slow_card() {
    soak::play_maps(1..=2, 4);
}

/// What the display engine reads for the overlay, in MB/s.
fn bandwidth(player: &Player) -> f64 {
    const REFRESH_HZ: f64 = 59.9;
    let windows = player.machine.layers().into_iter().filter(|layer| layer.channel != 0);
    windows.map(|layer| layer.bytes_per_frame()).sum::<usize>() as f64 * REFRESH_HZ / 1e6
}

#[test]
fn the_overlay_reads_at_most_20_mb_a_second_whatever_the_settings() {
    // Keys get about, since the buttons move with the settings.
    let [escape, backspace, tab, end_game, no, right, left] = [0x29, 0x2A, 0x2B, 0x40, 0x11, 0x4F, 0x50];
    let after_key = |player: &mut Player, usage| {
        player.press_key(usage);
        player.wait(40);
        bandwidth(player)
    };
    let mut player = Player::switch_on(GAME, EMPTY_LEVEL);
    player.type_cheat("idkfa");
    println!("layout, size: [play, map, menu, prompt, keyboard]");

    // Each with the row of the Controls page that leads to it.
    let layouts =
        [("thumbs", None), ("left thumbs", Some(1)), ("left buttons", Some(0)), ("buttons", Some(1))];
    for (layout, switch) in layouts {
        for size in 0..5 {
            player.press_key(escape);
            [(1, 5), (2, 6), (3, 6)].into_iter().for_each(|(row, rows)| player.pick(row, rows));
            if size == 0 {
                [left; 4].into_iter().for_each(|key| player.press_key(key));
                switch.into_iter().for_each(|row| player.pick(row, 6));
            } else {
                player.press_key(right);
            }
            let menu = after_key(&mut player, backspace);
            player.pick(4, 6);
            let keyboard = bandwidth(&player);
            let [play, map, _, prompt, _] =
                [escape, tab, tab, end_game, no].map(|key| after_key(&mut player, key));

            let figures = [play, map, menu, prompt, keyboard];
            println!("{layout}, {size}: {figures:.1?}");
            assert!(figures.iter().all(|&figure| figure <= 20.0));
            assert!(prompt < menu && menu < map && map < play.min(keyboard), "a screen was missed");
        }
    }
}

/// Doom with the default layout's file as it wrote it, and as a player then edited it.
fn with_edited_layout(edit: impl FnOnce(String) -> String) -> Player {
    let card = Player::switch_on(GAME, "doom").card;
    let path = format!("{FOLDER}/thumbs.txt");
    let edited = card.with_volume(|volume| {
        Ok(volume.write(&path, edit(String::from_utf8(volume.read(&path)?)?).as_bytes())?)
    });
    edited.unwrap();
    Player::switch_on_with(card, GAME, EMPTY_LEVEL)
}

#[test]
fn the_layout_file_moves_and_rebinds_buttons() {
    let mut player = with_edited_layout(|text| {
        let kept: Vec<_> = text.lines().filter(|line| !line.starts_with("fire")).collect();
        kept.join("\r\n").replace("\nmap ", "\nFire ") + "\r\nfire play 600 200 100 100 round 0 50 BANG"
    });
    for (place, bullets) in [(FIRE, 50), ((650, 250), 49), (MAP, 48)] {
        player.tap(place);
        assert_eq!(player.saved_game().player().unwrap().ammo[Ammo::Bullets], bullets);
    }
}

#[test]
fn a_bad_line_of_the_layout_file_is_named_and_the_game_stays_playable() {
    let mut player = with_edited_layout(|text| text.replace("fire+drag", "shoot"));
    let console = player.machine.console().into_owned();
    assert!(
        console.contains("/hellcat/doom/thumbs.txt: line 21: 'shoot' is not a valid action"),
        "{console}"
    );
    player.tap(FIRE);
    assert_eq!(player.saved_game().player().unwrap().ammo[Ammo::Bullets], 49);
}

#[test]
fn tapping_one_top_corner_while_a_finger_rests_in_the_other_closes_nothing() {
    let (mut player, bodies) = in_an_empty_level();
    player.touch(1, MAP);
    // The eleventh tap is down two seconds after the first.
    for _ in 0..12 {
        player.tap(MENU);
        player.wait(17);
    }
    player.let_go();
    let before = bodies.own(&player.machine);
    player.drag(1, DRAG, 50);
    assert!(bodies.own(&player.machine).angle != before.angle, "{}", player.machine.console());
}
