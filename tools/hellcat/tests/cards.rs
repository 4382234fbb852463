//! Doom on cards as people have them, and with the mishaps that cards have.

mod support;

use std::fs;

use f101_model::{Card, CardFault};
use support::{boot_from, ms, power_cuts, press_and_settle, wad};
use test_cards::{FORMATS, Format, MIB, TABLES, Table, TestCard};

const ENTER: u8 = 0x28;
const QUICK_SAVE: u8 = 0x3F;
const GAME: &str = "Spiele für unterwegs/Größe des Schreckens.WAD";

/// The game lies in hundreds of pieces, among what a Mac and Windows leave on a card.
fn furnish(card: &TestCard) {
    let game = fs::read(wad("doom1.wad")).unwrap();
    card.append([
        ("Spiele für unterwegs/._Größe des Schreckens.WAD", &b"\0\x05\x16\x07"[..]),
        (".Trashes/old.wad", b"IWAD"),
        ("System Volume Information/IndexerVolumeGuid", b"{}"),
    ]);
    card.append(
        game.chunks(16 * 1024)
            .flat_map(|piece| [(GAME, piece), ("DCIM/IMG_0001.JPG", &piece[..piece.len() / 4])]),
    );
}

/// From power-on through the menus into a level, and a save there. Returns the console's text.
fn play_and_save(card: &TestCard) -> String {
    let before = card.contents();
    let mut machine = boot_from(card.path(), "");
    machine.run_until_line(&format!("WAD /{GAME}"), ms(500)).unwrap();
    machine.run_for(ms(500)).unwrap();
    (0..4).for_each(|_| press_and_settle(&mut machine, ENTER));
    machine.run_for(ms(1200)).unwrap();
    press_and_settle(&mut machine, QUICK_SAVE);
    assert_eq!((machine.stats().process_faults, machine.stats().audio_underruns), (0, 0));

    assert_eq!(card.fsck(), Ok(()));
    let mut after = card.contents();
    after.retain(|path, _| !path.starts_with("hellcat/doom/"));
    assert!(after == before);
    machine.console().into()
}

fn assert_saves(card: &TestCard) {
    furnish(card);
    let console = play_and_save(card);
    assert!(!console.contains("error"), "{console}");
    assert!(
        card.contents().iter().any(|(path, bytes)| path.ends_with("-quick.sav") && bytes.ends_with(b"HSV1"))
    );
}

#[test]
fn doom_plays_and_saves_on_every_format_behind_every_table() {
    FORMATS
        .into_iter()
        .for_each(|format| TABLES.into_iter().for_each(|table| assert_saves(&TestCard::new(format, table))));
}

#[test]
fn doom_plays_and_saves_at_the_end_of_an_sdhc_and_an_sdxc_card() {
    assert_saves(&TestCard::with_volume(Format::Fat32, Table::Mbr, 30_000 * MIB..30_040 * MIB));
    assert_saves(&TestCard::with_volume(Format::ExFat, Table::Gpt, 120_000 * MIB..120_300 * MIB));
}

#[test]
fn doom_plays_from_a_full_card_and_says_that_it_cannot_save() {
    for format in [Format::Fat32, Format::ExFat] {
        let card = TestCard::new(format, Table::Mbr);
        furnish(&card);
        card.fill_up();
        let console = play_and_save(&card);
        assert!(console.contains("the card is full"), "{console}");
    }
}

#[test]
fn play_goes_on_after_faults_and_once_a_pulled_card_is_back() {
    use CardFault::*;
    let card = TestCard::new(Format::Fat32, Table::Mbr);
    furnish(&card);
    let mut machine = boot_from(card.path(), "");
    machine.card().unwrap().faults.extend([DataCrc, ResponseTimeout, DataTimeout]);
    machine.run_until_line("WAD /", ms(1500)).unwrap();
    machine.run_for(ms(1000)).unwrap();

    // The title loop now goes on to a demo, for which it has to read a level.
    machine.eject();
    machine.run_until_line("error: there is no card", ms(8000)).unwrap();
    let mut back = Card::open(card.path()).unwrap();
    back.faults.extend([ResponseCrc, DataCrc]);
    machine.insert(back);
    machine.run_for(ms(2000)).unwrap();
    let frames = machine.stats().frames;
    machine.run_for(ms(1000)).unwrap();
    assert!(
        machine.stats().frames >= frames + 35 && machine.card().unwrap().faults.is_empty(),
        "{}",
        machine.console()
    );
    assert_eq!(machine.stats().process_faults, 0);
}

#[test]
fn a_power_cut_on_fat32_leaves_the_old_save_or_the_new() {
    power_cuts::cut_at_every(150, Format::Fat32);
}

#[test]
fn a_power_cut_on_exfat_leaves_the_old_save_or_the_new() {
    power_cuts::cut_at_every(150, Format::ExFat);
}
