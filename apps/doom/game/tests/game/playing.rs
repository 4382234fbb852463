//! The game as a player meets it.

use doom_game::{Control::*, Event, Frame, Input, Screen, Setting, Stage};
use doom_world::{Fixed, Power, Skill, Weapon};

use crate::support::*;

/// The game, with a map whose every line is an exit switch.
fn at_the_exit(game: &str, map: &str, special: u8, warp: &str) -> Console {
    let mut lumps = map_of(game, if game == FREEDOOM_2 { "MAP01" } else { "E1M1" });
    lumps[0].0 = map.into();
    lump(&mut lumps, "LINEDEFS").chunks_mut(14).for_each(|line| line[6] = special);
    Console::boot(
        with(card(game), "/exits.wad", build(&lumps)),
        &format!("/exits.wad -nomonsters -warp {warp}"),
    )
}

impl Console {
    /// Walks and presses use until the stage changes.
    fn press_on_to(&mut self, stage: Stage) {
        let before = self.game.stage();
        self.input(Input::Press(Up));
        for _ in 0..500 {
            if self.game.stage() == before {
                self.press(&[Use, Run]);
            }
        }
        self.input(Input::Release(Up));
        assert_eq!(self.game.stage(), stage);
        self.picture();
        self.run(WIPE_TICS);
    }

    fn music(&self) -> String {
        let lump = self
            .events
            .iter()
            .rev()
            .find_map(|event| if let Event::Music { lump, .. } = event { *lump } else { None });
        self.game.library().name(lump.unwrap()).to_string()
    }

    fn sounds(&self) -> Vec<String> {
        let lumps = self
            .events
            .iter()
            .filter_map(|event| if let Event::Play { lump, .. } = event { Some(*lump) } else { None });
        lumps.map(|lump| self.game.library().name(lump).to_string()).collect()
    }
}

#[test]
fn the_title_loop_goes_round_its_demos() {
    let mut console = Console::boot(card(SHAREWARE), "");
    assert_eq!(console.music(), "D_INTRO");
    let mut levels = Vec::new();
    while levels.len() < 4 {
        console.events.clear();
        console.run(1);
        levels.extend(console.events.contains(&Event::LevelLoaded).then(|| console.level()));
        assert_eq!(console.game.screen(), Screen::Title);
    }
    assert_eq!(levels, ["E1M5", "E1M3", "E1M7", "E1M5"]);
}

#[test]
fn a_game_is_started_by_taps_alone() {
    let mut console = Console::boot(card(FREEDOOM_1), "");
    console.input(Input::Tap { x: 5, y: 5 });
    console.tap_row(0, 5);
    console.tap_row(2, 4);
    console.tap_row(4, 5);
    assert_eq!(console.game.screen(), Screen::Prompt);
    console.input(Input::Tap { x: 80, y: 150 });
    console.run(WIPE_TICS);
    assert_eq!((console.level(), console.world().setup.skill), ("E3M1".into(), Skill::Nightmare));
    assert_eq!((console.game.screen(), console.music()), (Screen::Play, "D_E3M1".into()));
}

#[test]
fn a_slider_goes_where_it_is_tapped() {
    let mut console = Console::boot(card(SHAREWARE), "");
    console.press(&[Volume]);
    for (x, volume) in [(319, 15), (170, 0), (220, 5), (60, 5)] {
        console.input(Input::Tap { x, y: 98 });
        assert_eq!(console.game.settings()[Setting::MusicVolume], volume);
    }
}

#[test]
fn a_press_between_two_tics_fires_but_the_one_that_closes_a_menu_does_not() {
    let mut console = Console::boot(card(SHAREWARE), "");
    console.press(&[Menu, Fire, Fire]);
    console.hold(Fire, 100);
    assert_eq!(console.player().ammo[0], 50);
    console.events.clear();
    console.hold(Fire, 0);
    console.run(10);
    assert_eq!((console.player().ammo[0], console.sounds()), (49, vec!["DSPISTOL".into()]));
}

#[test]
fn the_menu_and_the_pause_key_hold_the_world() {
    let mut console = Console::boot(card(SHAREWARE), "-warp 1");
    for control in [Menu, Pause] {
        let time = console.world().progress.time;
        console.hold(control, 10);
        assert_eq!(console.world().progress.time, time);
        console.hold(control, 10);
        assert_eq!(console.world().progress.time, time + 10);
    }
}

#[test]
fn cheats_work_and_the_weapon_button_goes_through_every_weapon() {
    let mut console = Console::boot(card(FREEDOOM_2), "-warp 1 -nomonsters");
    ["iddqd", "IDKFA", "idclip", "idbeholds", "idmus07"].into_iter().for_each(|code| console.cheat(code));
    let player = console.player();
    assert!(
        player.is_god
            && player.keys == [true; 6]
            && player.walks_through_walls
            && player.has(Power::Strength)
    );
    assert_eq!(console.music(), "D_SHAWN");
    let mut held = [(); Weapon::COUNT].map(|()| {
        console.hold(NextWeapon, 40);
        console.player().weapon
    });
    held.sort();
    assert_eq!(held, Weapon::ALL);
    console.cheat("idclev99");
    console.cheat("idclev21");
    assert_eq!(console.level(), "MAP21");
}

#[test]
fn the_automap_shows_what_has_been_seen() {
    let mut console = Console::boot(card(SHAREWARE), "-warp 1");
    let lit =
        |console: &mut Console| console.picture()[..352 * 160].iter().filter(|&&pixel| pixel != 0).count();
    console.picture();
    console.press(&[Map]);
    assert_eq!(console.game.screen(), Screen::Automap);
    let seen = lit(&mut console);
    console.cheat("iddt");
    assert!(seen > 100 && lit(&mut console) > 2 * seen);
    let before = console.picture();
    console.input(Input::Pan { x: 10, y: 0 });
    let moved = console.picture();
    assert!((20..150).all(|row| {
        before[row * 352..][..300]
            .iter()
            .filter(|&&pixel| pixel != 0)
            .count()
            .abs_diff(moved[row * 352 + 10..][..300].iter().filter(|&&pixel| pixel != 0).count())
            <= 4
    }));
    assert_ne!(before, moved);
}

#[test]
fn frames_that_are_used_in_turn_equal_fresh_ones() {
    let [mut console, mut twin] = [(); 2].map(|()| Console::boot(card(SHAREWARE), ""));
    let mut frames = [(); 3].map(|()| (vec![0; console.game.resolution().frame_len()], 0));
    // The view is left out. It is drawn whole, but for the odd pixel that the original leaves too.
    let visible = |pixels: &[u16], tic| {
        let has_view = (160..500).contains(&tic);
        let edges = pixels.chunks(352).enumerate().map(|(y, row)| match y {
            168.. => &row[..320],
            _ if has_view => &[],
            0..8 => &row[..320],
            _ => &row[..16],
        });
        edges.collect::<Vec<_>>().concat()
    };
    for tic in 0..700 {
        for console in [&mut console, &mut twin] {
            match tic {
                100 | 110 | 400 | 405 => console.press(&[Menu]),
                500 | 510 => console.press(&[ZoomOut]),
                _ => console.run(1),
            }
        }
        let (pixels, stamp) = &mut frames[tic % 3];
        console.game.draw(Frame { pixels, stamp, zeroes_lines: false }, Fixed::ONE).unwrap();
        assert!(visible(pixels, tic) == visible(&twin.picture(), tic), "tic {tic}");
    }
}

#[test]
fn a_secret_exit_leads_through_the_intermission_to_the_secret_level() {
    let mut console = at_the_exit(SHAREWARE, "E1M3", 51, "1 3");
    console.press_on_to(Stage::Intermission);
    assert_eq!((console.game.screen(), console.music()), (Screen::Interlude, "D_INTER".into()));
    console.press_on_to(Stage::Level);
    assert_eq!(console.level(), "E1M9");
}

#[test]
fn the_third_episode_ends_with_its_story_and_the_scroll() {
    let mut console = at_the_exit(FREEDOOM_1, "E3M8", 11, "3 8");
    console.press_on_to(Stage::Finale);
    while console.music() != "D_BUNNY" {
        console.run(1);
    }
    console.events.clear();
    let pictures = [100, 500, 700].map(|tics| {
        console.run(tics);
        console.picture()
    });
    assert!(pictures[0] != pictures[1] && pictures[1] != pictures[2]);
    assert_eq!(console.sounds(), ["DSPISTOL"; 6]);
}

#[test]
fn doom_2_ends_with_a_cast_that_can_be_shot() {
    let mut console = at_the_exit(FREEDOOM_2, "MAP30", 11, "30");
    console.press_on_to(Stage::Intermission);
    console.press_on_to(Stage::Finale);
    console.run(60);
    for _ in 0..18 {
        console.press(&[Fire]);
        console.run(200);
        console.picture();
    }
    assert_eq!(console.music(), "D_EVIL");
    assert!(
        ["DSPODTH1", "DSRLAUNC", "DSCYBDTH", "DSPLDETH"]
            .iter()
            .all(|name| console.sounds().contains(&name.to_string()))
    );
}
