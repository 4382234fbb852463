//! Doom on the board, played by touch alone.

mod support;

use doom_game::{Frame, Game};
use doom_render::Resolution;
use doom_world::{Ammo, Angle, Fixed, Thing};
use support::player::{FIRE, MENU, Player};
use support::{boot, boot_with, card_with, ms, wad};

const WHITE: [u8; 3] = [255; 3];
const AMBER: [u8; 3] = [255, 187, 0];

/// In the layout of buttons, each clear of its label.
const FORWARD: (u16, u16) = (168, 346);
const LEFT: (u16, u16) = (60, 454);
const FIRE_RIM: (u16, u16) = (924, 505);

fn drawn(game: &mut Game) -> Vec<u16> {
    let mut pixels = vec![0; Resolution::Original.frame_len()];
    game.draw(Frame { pixels: &mut pixels, stamp: &mut 0, zeroes_lines: false }, Fixed::ONE).unwrap();
    pixels.chunks(Resolution::Original.stride()).flat_map(|row| &row[..320]).copied().collect()
}

/// The picture's colour under a point of the panel.
fn under(picture: &[u16], (x, y): (u16, u16)) -> [f32; 3] {
    let pixel = picture[usize::from(y) * 200 / 768 * 320 + usize::from(x) * 320 / 1024];
    [(pixel >> 11, 31.0), (pixel >> 5 & 63, 63.0), (pixel & 31, 31.0)]
        .map(|(value, top)| f32::from(value) * 255.0 / top)
}

/// How far the panel is, around these points, from the picture with a tint over it: from 0 to 255.
fn error(player: &Player, points: impl Iterator<Item = (u16, u16)>, tint: [u8; 3], opacity: f32) -> f32 {
    let (panel, picture) = (player.machine.screenshot(), player.picture());
    let errors: Vec<f32> = points
        .flat_map(|at| {
            let (shown, below) = (panel.pixel(at.0.into(), at.1.into()), under(&picture, at));
            [0, 1, 2]
                .map(|c| (below[c] + (f32::from(tint[c]) - below[c]) * opacity - f32::from(shown[c])).abs())
        })
        .collect();
    errors.iter().sum::<f32>() / errors.len() as f32
}

#[track_caller]
fn assert_button(player: &Player, (x, y): (u16, u16), tint: [u8; 3], opacity: f32) {
    let error = error(player, (x - 12..x + 12).map(|x| (x, y)), tint, opacity);
    assert!(error < 12.0, "the button at {x},{y} is off by {error}");
}

fn body(game: &Game) -> Thing {
    game.world().unwrap().things[game.player().unwrap().body]
}

/// The best normalised correlation of the pistol's sound with any part of a recording.
fn likeness_to_pistol(recording: &[i16], game: &Game) -> f64 {
    let lump = game.library().read(game.library().find("DSPISTOL").unwrap()).unwrap();
    let shot = wad::Sound::parse(&lump).unwrap();
    let shot: Vec<f64> =
        (0..2400).map(|at| f64::from(shot.samples[at * usize::from(shot.rate) / 48_000]) - 128.0).collect();
    let energy: f64 = shot.iter().map(|sample| sample * sample).sum();
    let likeness = |part: &[i16]| {
        let product: f64 = part.iter().zip(&shot).map(|(&heard, shot)| f64::from(heard) * shot).sum();
        product / (energy * part.iter().map(|&heard| f64::from(heard).powi(2)).sum::<f64>()).sqrt().max(1.0)
    };
    recording.windows(shot.len()).step_by(2).map(likeness).fold(0.0, f64::max)
}

#[test]
fn from_the_title_to_walking_turning_and_firing_with_three_fingers() {
    let mut player = Player::switch_on("freedoom2.wad", "");
    let title = drawn(&mut player.on_host(&[]));
    assert!(player.picture() == title);
    // The scaler blends neighbours, except at the centre of a pixel of the picture.
    let centres = (47..320).flat_map(|x| (0..200).map(move |y| ((x * 32 + 16) / 10, (y * 96 + 48) / 25)));
    let scaling_error = error(&player, centres, WHITE, 0.0);
    assert!(scaling_error < 6.0, "{scaling_error}");

    player.tap((500, 400));
    assert!(player.picture() != title);
    // Options, Controls, the layout of buttons; back twice; New Game, the easiest skill.
    [(1, 5), (2, 4), (0, 6)].into_iter().for_each(|(row, rows)| player.pick(row, rows));
    [MENU, MENU].into_iter().for_each(|back| player.tap(back));
    [(0, 5), (0, 6)].into_iter().for_each(|(row, rows)| player.pick(row, rows));
    player.wait(2000);
    let start = player.saved_game();
    [FORWARD, LEFT, FIRE_RIM].into_iter().for_each(|button| assert_button(&player, button, WHITE, 0.3));
    let before = player.machine.take_sound();

    [FORWARD, LEFT, FIRE].into_iter().enumerate().for_each(|(finger, button)| player.touch(finger, button));
    player.wait(600);
    [FORWARD, LEFT, FIRE_RIM].into_iter().for_each(|button| assert_button(&player, button, AMBER, 0.7));
    (0..3).for_each(|finger| player.machine.lift(finger));
    let during = player.machine.take_sound();
    player.wait(500);

    let mut end = player.saved_game();
    assert!((body(&end).at - body(&start).at).rough_length() > Fixed::from_int(64));
    assert!((Angle::DEG_45..Angle::DEG_90).contains(&(body(&end).angle - body(&start).angle)));
    assert_eq!([&start, &end].map(|game| game.player().unwrap().ammo[Ammo::Bullets]), [50, 48]);
    let ammo_count = |picture: Vec<u16>| {
        picture[171 * 320..187 * 320].chunks(320).flat_map(|row| row[..48].to_vec()).collect::<Vec<_>>()
    };
    assert!(ammo_count(player.picture()) == ammo_count(drawn(&mut end)));

    assert!(likeness_to_pistol(&before[before.len() - during.len()..], &end) < 0.4);
    assert!(likeness_to_pistol(&during, &end) > 0.8);
    assert_eq!((player.machine.stats().audio_underruns, player.machine.process_faults()), (0, 0));
}

#[test]
fn two_thumbs_run_and_turn_while_firing() {
    let mut player = Player::switch_on("doom1.wad", "doom -warp 1 1 -nomonsters");
    player.wait(1500);
    let start = body(&player.saved_game());

    player.touch(0, (200, 600));
    player.touch(1, FIRE);
    player.wait(30);
    player.touch(0, (200, 500));
    player.wait(400);
    player.touch(1, (FIRE.0 - 200, FIRE.1));
    player.machine.lift(0);
    player.wait(100);
    assert_button(&player, FIRE_RIM, AMBER, 0.7);
    player.machine.lift(1);
    player.wait(100);

    let end = player.saved_game();
    assert_eq!(body(&end).angle - start.angle, Angle((200 * 48) << 16));
    assert!(body(&end).at.y - start.at.y > Fixed::from_int(180), "a walk gets no further than 120");
    assert!(end.player().unwrap().ammo[Ammo::Bullets] < 50);
}

#[test]
fn a_missing_card_or_game_is_named_on_the_console_and_the_panel() {
    for command in ["", "doom"] {
        for (mut machine, cause) in [(boot_with(None, command, 0), "no card"), (boot(&[], command), "WAD")] {
            let line = machine.run_until_line("error:", ms(3000)).unwrap();
            assert!(line.contains(cause), "{line}");
            machine.run_for(ms(700)).unwrap();
            let lit =
                machine.screenshot().pixels.iter().filter(|&&pixel| pixel & 0x80_8080 == 0x80_8080).count();
            assert!(lit > 1000, "no text shows for '{line}'");
        }
    }
}

#[test]
fn doom_starts_once_the_card_is_in() {
    let mut machine = boot_with(None, "doom", 0);
    machine.run_until_line("error:", ms(3000)).unwrap();
    machine.insert(card_with(&[wad("freedoom1.wad"), wad("doom1.wad")]).card().unwrap());
    assert_eq!(machine.run_until_line("WAD", ms(3000)).unwrap(), "WAD /doom1.wad");
}
