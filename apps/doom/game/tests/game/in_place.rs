//! In-place packs, and the frugal game that plays them.

use doom_game::{Control::*, Error, MemoryHost, Setting, in_place::lay_out};
use doom_render::Resolution;

use crate::support::*;

const PACK: &str = "/game.pack";

fn start(pack: &[u8], arguments: &str) -> Result<Console, Error> {
    Console::try_boot(with(MemoryHost::default(), PACK, pack), &format!("{PACK} {arguments}"))
}

fn refusal(pack: &[u8], arguments: &str) -> String {
    start(pack, arguments).err().expect("a refusal").to_string()
}

#[test]
fn an_add_on_a_patch_and_a_demo_go_into_the_pack() {
    let files = [
        ("/specials.wad", data("wads/specials.wad")),
        ("/strong.deh", b"Misc 0\nInitial Health = 150\n"[..].into()),
        ("/A long name.LMP", data("demos/freedoom2-specials-map01-sk2.lmp")),
    ];
    let mut card = files.iter().fold(card(FREEDOOM_2), |card, (path, bytes)| with(card, path, bytes.clone()));
    let paths = Vec::from_iter(card.files.keys().cloned());
    let pack = lay_out(&paths, &["map01".into()], &mut card).unwrap();

    let card = with(card, "/demo.lmp", files[2].1.clone());
    let mut plain = Console::boot(card, "/freedoom2.wad /specials.wad /strong.deh -timedemo /demo.lmp");
    let options = doom_game::Options::parse([PACK, "-timedemo", "/a LONG name.lmp"]).unwrap();
    let mut packed = start(&pack, "").unwrap();
    packed.game =
        doom_game::Game::new(&options, doom_render::PixelFormat::Rgb565, 0, &mut packed.card).unwrap();
    packed.run(1);
    assert_eq!(packed.player().health, 150);
    for tic in 0..1200 {
        assert!(packed.picture() == plain.picture(), "tic {tic}");
        [&mut packed, &mut plain].into_iter().for_each(|console| console.run(1));
    }
    assert_eq!(saved(packed.world()), saved(plain.world()));
}

/// A pack holds the engine's own records, so a change to one of them is a new version of the format.
#[test]
fn version_1_has_not_changed() {
    assert_eq!(crc32fast::hash(&in_place(SHAREWARE, &["E1M1"])), 0xf783_a2a5);
}

#[test]
fn a_damaged_pack_is_refused_by_name() {
    let (pack, mut random) = (in_place(SHAREWARE, &["E1M1"]), fastrand::Rng::with_seed(8));
    for round in 0..24 {
        let mut damaged = pack.to_vec();
        match round % 3 {
            0 => damaged.truncate(random.usize(12..pack.len())),
            1 => damaged[random.usize(12..24)] ^= 1 << random.u8(..8),
            _ => damaged[random.usize(24..pack.len())] ^= 1 << random.u8(..8),
        }
        assert!(
            refusal(&damaged, "").starts_with("/game.pack: the pack is cut short or damaged"),
            "round {round}"
        );
    }
    let mut newer = pack.to_vec();
    newer[8] += 1;
    assert!(refusal(&newer, "").starts_with("/game.pack: the pack has the unknown version 2"));
}

#[test]
fn what_a_pack_cannot_do_is_named() {
    let pack = in_place(SHAREWARE, &["E1M1"]);
    assert_eq!(refusal(&pack, "-warp 1 2"), "/game.pack: E1M2: this level is not in the pack");

    let card = with(with(MemoryHost::default(), PACK, pack), "/more.wad", build(&map_of(SHAREWARE, "E1M2")));
    let error = Console::try_boot(card, &format!("{PACK} /more.wad")).err().unwrap();
    assert_eq!(error.to_string(), "/more.wad: an in-place pack goes with no other WAD; pack them together");

    let error =
        lay_out(&[format!("/{SHAREWARE}")], &["MAP01".into()], &mut self::card(SHAREWARE)).unwrap_err();
    assert_eq!(error.to_string(), "there is no level MAP01");
}

#[test]
fn gamma_works_as_with_a_wad_and_the_costly_settings_are_off() {
    let mut consoles = [
        start(&in_place(SHAREWARE, &["E1M1"]), "-warp 1 1").unwrap(),
        Console::boot(card(SHAREWARE), "-warp 1 1"),
    ];
    for _ in 0..5 {
        consoles.iter_mut().for_each(|console| console.press(&[Gamma]));
        assert!(consoles[0].picture() == consoles[1].picture());
    }
    let settings = consoles[0].game.settings();
    assert!(!settings.is_on(Setting::Smooth) && consoles[0].game.resolution() == Resolution::Original);
}

#[test]
fn the_one_frame_melts_to_black() {
    let mut console = start(&in_place(SHAREWARE, &["E1M1"]), "").unwrap();
    let lit = |console: &mut Console| console.picture().iter().filter(|&&pixel| pixel != 0).count();
    let mut counts = vec![lit(&mut console)];
    console.press(&[Menu, Enter, Enter, Enter]);
    for _ in 0..WIPE_TICS {
        counts.push(lit(&mut console));
        console.run(1);
    }
    let darkest = (0..counts.len()).min_by_key(|&tic| counts[tic]).unwrap();
    assert!(
        darkest > 25 && counts[darkest] < counts[0] / 20 && counts[..=darkest].is_sorted_by(|a, b| a >= b),
        "{counts:?}"
    );
    assert!(console.level() == "E1M1" && counts[WIPE_TICS] > counts[0] / 2, "{counts:?}");
}
