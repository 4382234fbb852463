//! The launcher, on the model.

mod support;

use std::fs;
use std::process::Command;
use std::time::Duration;

use f101_model::{Card, Event, Machine};
use support::{boot_from, boot_with, built, ms, wad};
use test_cards::{Format, MIB, Table, TestCard};

const AMBER: [u8; 3] = [255, 178, 33];
const RIGHT: u8 = 0x4F;
const LEFT: u8 = 0x50;
const DOWN: u8 = 0x51;
const ENTER: u8 = 0x28;

/// A WAD with these empty lumps.
fn with_lumps(kind: &[u8; 4], names: &[&str]) -> Vec<u8> {
    let mut bytes = wad::build(names.iter().map(|&name| (name, &[][..])));
    bytes[..4].copy_from_slice(kind);
    bytes
}

fn card(files: &[(&str, &[u8])]) -> TestCard {
    let card = TestCard::with_volume(Format::ExFat, Table::Mbr, MIB..300 * MIB);
    card.append(files.iter().copied());
    card
}

fn boot(card: &TestCard) -> Machine {
    boot_from(card.path(), "")
}

/// The board with the menu showing.
fn menu(card: &TestCard, tiles: usize) -> Machine {
    let mut machine = boot(card);
    assert_eq!(machine.run_until_line("launcher: ", ms(5000)).unwrap(), format!("launcher: {tiles} tiles"));
    machine
}

fn hold(machine: &mut Machine, (x, y): (u16, u16), time: Duration) {
    machine.touch(0, x, y);
    machine.run_for(time).unwrap();
    machine.lift(0);
}

/// The middle of a tile, before any scrolling.
fn tile(index: u16) -> (u16, u16) {
    (176 + index % 3 * 336, 220 + index / 3 * 336)
}

/// What the launcher starts next, or why it does not.
fn verdict(machine: &mut Machine, limit: Duration) -> String {
    let line = machine.run_until("a verdict", limit, |event| match event {
        Event::Line(line) if line.starts_with("launcher: doom") || line.starts_with("error: ") => {
            Some(line.clone())
        }
        _ => None,
    });
    line.unwrap().trim_start_matches("launcher: doom ").into()
}

fn choose_by_keys(card: &TestCard, tiles: usize, index: usize) -> String {
    let mut machine = menu(card, tiles);
    for usage in [vec![LEFT; tiles], vec![RIGHT; index], vec![ENTER]].concat() {
        machine.run_for(ms(3)).unwrap();
        machine.key(usage, true);
        machine.key(usage, false);
    }
    verdict(&mut machine, ms(500))
}

#[test]
fn files_and_folders_become_the_right_command_lines() {
    let (numbered, episodes) = (with_lumps(b"PWAD", &["MAP07"]), with_lumps(b"PWAD", &["E2M3"]));
    let plain = with_lumps(b"PWAD", &["D_RUNNIN"]);
    let card = card(&[
        ("DOOM1.WAD", &with_lumps(b"IWAD", &["E1M1"])),
        ("games/freedoom1.wad", &with_lumps(b"IWAD", &["E1M1", "E4M1"])),
        ("games/freedoom2.wad", &with_lumps(b"IWAD", &["MAP01"])),
        ("a Größe.WAD", &numbered),
        ("A GRÖßE.Deh", b""),
        ("._a Größe.WAD", b"a twin"),
        ("wads/b.wad", &episodes),
        ("wads/c.wad", &numbered),
        ("wads/c.txt", b"Title: c\r\nPlay it with doom -file c.wad"),
        ("d set/maps.wad", &numbered),
        ("d set/Art.wad", &plain),
        ("d set/rules.bex", b""),
        ("mod/e.bat", b"\xEF\xBB\xBF@echo off\r\nDOOM.EXE -IWAD C:\\x\\FREEDOOM1.WAD -file \"my map.wad\" ..\\wads\\b.wad -warp 2 3\r\n"),
        ("mod/my map.wad", &episodes),
        ("f.txt", b"-iwad tnt.wad -warp 1"),
        ("g.zip", b"PK"),
        ("broken.tab", b"no archive"),
        ("deep/down/h.wad", &numbered),
    ]);
    let expected = [
        "-iwad /DOOM1.WAD",
        "-iwad /games/freedoom1.wad",
        "-iwad /games/freedoom2.wad",
        "error: Cannot start broken: it is not a TAB file with a program for RV32",
        r#"-iwad /games/freedoom2.wad -file "/a Größe.WAD" -deh "/A GRÖßE.Deh""#,
        "-iwad /games/freedoom1.wad -file /wads/b.wad",
        "-iwad /games/freedoom2.wad -file /wads/c.wad",
        r#"-iwad /games/freedoom2.wad -file "/d set/Art.wad" "/d set/maps.wad" -deh "/d set/rules.bex""#,
        r#"-iwad /games/freedoom1.wad -file "/mod/my map.wad" /wads/b.wad -warp 2 3"#,
        "error: Cannot start f: it needs tnt.wad on the card",
        "error: Cannot start g: it is an archive; unpack it on a computer, and copy its files to the card",
    ];
    assert_eq!(
        Vec::from_iter((0..expected.len()).map(|index| choose_by_keys(&card, expected.len(), index))),
        expected
    );
}

#[test]
fn one_game_starts_at_once_and_of_more_the_last_played_after_three_seconds() {
    let game = with_lumps(b"IWAD", &["MAP01"]);
    let card = card(&[("doom1.wad", &game), ("readme.txt", b"hello"), ("._doom1.wad", b"a twin")]);
    assert_eq!(verdict(&mut boot(&card), ms(100)), "-iwad /doom1.wad");

    card.append([
        ("doom2.wad", &game[..]),
        ("doom.wad", &game),
        ("mod.wad", &with_lumps(b"PWAD", &["MAP01"])),
    ]);
    let mut machine = menu(&card, 4);
    let shown = machine.time();
    assert_eq!(verdict(&mut machine, ms(3100)), "-iwad /doom1.wad");
    assert!(machine.time() - shown > ms(2980));

    let mut machine = menu(&card, 4);
    hold(&mut machine, tile(3), ms(600));
    machine.run_for(ms(3000)).unwrap();
    assert!(!machine.console().contains("launcher: doom"));
    hold(&mut machine, tile(3), ms(60));
    assert_eq!(verdict(&mut machine, ms(200)), "-iwad /doom.wad -file /mod.wad");
    assert_eq!(verdict(&mut menu(&card, 4), ms(3100)), "-iwad /doom.wad -file /mod.wad");
}

#[test]
fn what_is_wrong_with_the_card_is_shown_until_a_good_one_comes() {
    let mut machine = boot_with(None, "", 0);
    assert!(verdict(&mut machine, ms(500)).contains("there is no card"));
    let (blank, empty) = (test_cards::blank(8 * MIB), card(&[("notes.txt", b"")]));
    let mut pictures = Vec::new();
    for (image, words) in [(blank.path(), "not formatted"), (empty.path(), "there is no WAD")] {
        machine.run_for(ms(600)).unwrap();
        pictures.push(machine.pixels(&machine.layers()[0]));
        machine.eject();
        machine.insert(Card::open(image).unwrap());
        assert!(verdict(&mut machine, ms(600)).contains(words));
    }
    assert!(pictures[0] != pictures[1]);
    machine.eject();
    machine.insert(Card::open(card(&[("x.wad", &with_lumps(b"IWAD", &[]))]).path()).unwrap());
    assert_eq!(verdict(&mut machine, ms(600)), "-iwad /x.wad");
}

fn shareware_title() -> Vec<u8> {
    let shareware = wad::Library::open("doom1.wad", fs::read(wad("doom1.wad")).unwrap()).unwrap();
    shareware.read(shareware.find("TITLEPIC").unwrap()).unwrap()
}

/// Three real games, and add-ons with the shareware game's title picture.
fn collection(wads: usize) -> TestCard {
    let games =
        ["doom1.wad", "freedoom1.wad", "freedoom2.wad"].map(|name| (name, fs::read(wad(name)).unwrap()));
    let title = shareware_title();
    let add_on = wad::build([("MAP01", &[][..]), ("TITLEPIC", &title)]);
    let names = Vec::from_iter((games.len()..wads).map(|index| format!("wads/Megawad number {index}.wad")));
    let card = card(&games.each_ref().map(|(name, bytes)| (*name, &bytes[..])));
    card.append(names.iter().map(|name| (name.as_str(), &add_on[..])));
    card
}

#[test]
fn three_hundred_wads_show_within_a_second_and_scroll_smoothly() {
    let mut machine = menu(&collection(300), 300);
    let shown = machine.stats().first_picture.unwrap();
    assert!(shown < ms(1000), "{shown:?}");
    let screen = machine.screenshot();
    assert_eq!(screen.pixel(18, 98), AMBER);
    for (x, y) in (0..6).map(tile) {
        let colours = std::collections::BTreeSet::from_iter(
            (x - 100..x + 100).map(|x| screen.pixel(x.into(), y.into())),
        );
        assert!(colours.len() > 10, "the tile at {x} {y} has no title picture");
    }

    // A drag of 2,000 pixels a second, and the fling after it.
    let mut flips = Vec::new();
    for step in 0..100 {
        if step < 30 {
            machine.touch(0, 500, 750 - 20 * step)
        } else {
            machine.lift(0)
        }
        let until = machine.time() + ms(10);
        while let Some(event) = machine.next_event(until).unwrap() {
            flips.extend(if let Event::Flip(flip) = event { Some(flip.time) } else { None });
        }
    }
    let longest_gap = flips.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap();
    println!("shown at {shown:?}; {} pictures in a second, at most {longest_gap:?} apart", flips.len());
    assert!(flips.len() >= 50 && longest_gap < ms(35));
    assert!(!machine.console().contains("launcher: doom"));
}

#[test]
fn more_files_than_tiles_are_cut_off_with_a_word() {
    let mut machine = menu(&collection(1100), 1000);
    assert!(machine.console().contains("only 1000"));
    for _ in 0..2 {
        hold(&mut machine, tile(4), ms(60));
        machine.run_for(ms(150)).unwrap();
    }
    assert!(machine.console().contains("launcher: doom -iwad /freedoom2.wad -file"), "{}", machine.console());
}

#[test]
fn huge_and_damaged_wads_get_a_tile_like_any_other() {
    let (card, title) = (card(&[("game.wad", &with_lumps(b"IWAD", &["MAP01"]))]), shareware_title());
    let mut random = fastrand::Rng::with_seed(1);
    for index in 0..27 {
        let filler = std::iter::repeat_n(("LUMP", &[][..]), index * 2500);
        let mut bytes = wad::build(filler.chain([("PLAYPAL", &title[..768]), ("TITLEPIC", &title)]));
        (0..index % 3 * 100).for_each(|_| bytes[random.usize(4..2000)] = random.u8(..));
        card.append([(format!("{index:02}.wad").as_str(), &bytes[..])]);
    }
    let mut machine = menu(&card, 28);
    for _ in 0..9 {
        machine.key(DOWN, true);
        machine.key(DOWN, false);
        machine.run_for(ms(400)).unwrap();
    }
    machine.key(ENTER, true);
    assert_eq!(verdict(&mut machine, ms(2000)), "-iwad /game.wad -file /26.wad");
}

fn example(name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let mut build = Command::new(built("hellcat"));
    build.arg("build").arg(built("../apps/examples")).args(["--bin", name, "--output"]).arg(folder.path());
    assert!(build.output().unwrap().status.success());
    fs::read(folder.path().join(name).with_extension("tab")).unwrap()
}

fn tap(machine: &mut Machine, point: (u16, u16), then_wait: u64) {
    hold(machine, point, ms(70));
    machine.run_for(ms(then_wait)).unwrap();
}

/// The middle of a row of one of Doom's menus.
fn menu_row(row: u16) -> (u16, u16) {
    (600, (69 + 29 * row) * 96 / 25)
}

/// From Doom's title through these rows of its menus into a level, and from there back to the launcher.
fn play_and_quit(machine: &mut Machine, rows: &[u16]) {
    const MENU: (u16, u16) = (56, 84);
    const FIRE: (u16, u16) = (924, 548);
    const YES: (u16, u16) = (384, 572);
    machine.run_for(ms(300)).unwrap();
    tap(machine, MENU, 100);
    rows.iter().for_each(|&row| tap(machine, menu_row(row), 100));
    machine.run_for(ms(2000)).unwrap();
    let before = machine.pixels(&machine.layers()[0]);
    tap(machine, FIRE, 100);
    assert!(machine.pixels(&machine.layers()[0]) != before);
    tap(machine, MENU, 100);
    tap(machine, menu_row(4), 100);
    machine.touch(0, YES.0, YES.1);
    machine.run_until_line("doom exited with code 0", ms(2000)).unwrap();
    machine.run_until_line("launcher: 5 tiles", ms(500)).unwrap();
    // The finger is still down, now on a tile.
    hold(machine, YES, ms(50));
    machine.run_for(ms(150)).unwrap();
    assert!(machine.console().trim_end().ends_with("tiles"), "{}", machine.console());
}

#[test]
fn by_touch_alone_a_game_then_an_add_on_then_an_app() {
    let ([shareware, full], paint) =
        (["doom1.wad", "freedoom2.wad"].map(|name| fs::read(wad(name)).unwrap()), example("paint"));
    let add_on = wad::build([("TITLEPIC", &shareware_title()[..])]);
    let card = card(&[
        ("doom1.wad", &shareware),
        ("freedoom2.wad", &full),
        ("apps/paint.tab", &paint),
        ("apps/twin.tab", &paint),
        ("title.wad", &add_on),
    ]);
    let mut machine = menu(&card, 5);
    hold(&mut machine, tile(0), ms(70));
    machine.run_until_line("WAD /doom1.wad", ms(500)).unwrap();
    play_and_quit(&mut machine, &[0, 0, 2]);
    hold(&mut machine, tile(4), ms(70));
    machine.run_until_line("WAD /freedoom2.wad", ms(500)).unwrap();
    machine.run_until_line("WAD /title.wad", ms(500)).unwrap();
    play_and_quit(&mut machine, &[0, 2]);

    tap(&mut machine, tile(2), 300);
    tap(&mut machine, (500, 400), 100);
    let screen = machine.screenshot();
    assert_eq!([screen.pixel(100, 100), screen.pixel(500, 400)], [[255, 255, 255], [255, 0, 0]]);
    assert_eq!((machine.stats().process_faults, machine.stats().audio_underruns), (0, 0));
    assert_eq!(card.fsck(), Ok(()));

    // Another file may not take the app's name, and with it the app's folder.
    assert!(choose_by_keys(&card, 5, 3).contains("its name, paint, belongs to /apps/paint.tab"));
}
