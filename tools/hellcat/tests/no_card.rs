//! The game in the flash: starting it, and where its saves go as cards come and go.

mod support;

use f101_model::{Card, Machine};
use hellcat::flash::game::STORE;
use support::flash::{
    Change, QUIET, after, boot, cut_every_step, in_level, press, quick_save, settle, shareware,
};
use support::power_cuts::QUICK_SAVE;
use support::{boot_with, card_with, ms, press_and_settle, wad};
use test_cards::{Format, Table, TestCard};

const LOAD_MENU: u8 = 0x3C;
const DOWN: u8 = 0x51;
const ENTER: u8 = 0x28;

fn noise() -> Vec<u8> {
    let mut bytes = vec![0; STORE.len()];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

fn press_each(machine: &mut Machine, usages: &[u8]) {
    for &usage in usages {
        press(machine, usage);
        machine.run_for(ms(100)).unwrap();
    }
}

#[test]
fn the_game_starts_by_itself_with_no_card_or_an_unreadable_one() {
    let blank = TestCard::new(Format::Fat16, Table::None);
    blank.file().set_len(0).and_then(|()| blank.file().set_len(1 << 24)).unwrap();
    for card in [None, Some(Card::open(blank.path()).unwrap())] {
        let (mut machine, has_card) = (boot(&shareware(), None, ""), card.is_some());
        card.into_iter().for_each(|card| machine.insert(card));
        machine.run_for(ms(700)).unwrap();
        let console = machine.console();
        assert!(console.contains("WAD /doom1.pack") && console.contains("error") == has_card, "{console}");
        assert!(machine.stats().first_picture.unwrap() < ms(550));
    }
}

#[test]
fn the_launcher_shows_its_title_beside_the_cards_games() {
    let card = card_with(&[wad("doom1.wad")]);
    let mut machine = boot(&shareware(), Some(&card), "");
    machine.run_until_line("launcher: 2 tiles", ms(1000)).unwrap();
    machine.run_for(ms(300)).unwrap();
    let screen = machine.screenshot();
    let title = |left: usize| Vec::from_iter((0..150).map(|at| screen.pixel(left + 2 * at, 130 + at)));
    assert!(title(26) == title(362) && title(26) != title(698));

    machine.touch(0, 512, 220);
    machine.run_for(ms(60)).unwrap();
    machine.lift(0);
    assert_eq!(machine.run_until_line("WAD ", ms(1000)).unwrap(), "WAD /doom1.pack:doom1.wad");
}

#[test]
fn the_last_save_is_the_one_that_loads_whatever_the_card_does() {
    // From the card, with no game in the flash, saves go to the card.
    let card = card_with(&[wad("doom1.wad")]);
    let mut machine = boot_with(Some(&card), &format!("{QUIET} -warp 1 2"), 0);
    machine.run_for(ms(600)).unwrap();
    press_and_settle(&mut machine, QUICK_SAVE);
    assert_eq!(machine.nor().operations, 0);
    let on_card = quick_save(&machine.take_nor(), Some(&card));
    assert!(on_card.is_some());

    // The flash's game finds that save, but makes its own where pulling the card does not take it away.
    let mut machine = boot(&shareware(), Some(&card), &format!("{QUIET} /doom1.pack -warp 1 3"));
    machine.run_for(ms(1000)).unwrap();
    press(&mut machine, QUICK_SAVE);
    assert!(settle(&mut machine));
    assert_eq!(machine.card().unwrap().sectors_written, 0);
    let nor = machine.take_nor();
    let in_flash = quick_save(&nor, None);
    assert!(in_flash.is_some() && in_flash != on_card && quick_save(&nor, Some(&card)) == in_flash);

    // A card that is put in during play has its hidden save offered too: after the quick and the automatic one.
    let mut machine = in_level(&nor, None, 1);
    machine.insert(card.card().unwrap());
    machine.run_until_line("card: ", ms(500)).unwrap();
    press_each(&mut machine, &[LOAD_MENU, DOWN, DOWN, ENTER]);
    machine.run_for(ms(1500)).unwrap();
    machine.eject();
    press(&mut machine, QUICK_SAVE);
    assert!(settle(&mut machine) && !machine.console().contains("error"), "{}", machine.console());
    let (reloaded, on_card) = (quick_save(&machine.take_nor(), None).unwrap(), on_card.unwrap());
    let alike = reloaded.iter().zip(&on_card).filter(|(new, old)| new == old).count();
    assert!(alike > on_card.len() * 3 / 4, "{alike} bytes of the picture are those of the card's save");
}

#[test]
fn a_save_made_while_the_games_card_is_out_goes_to_a_flash_that_is_not_another_systems() {
    for is_foreign in [false, true] {
        let card = card_with(&[wad("doom1.wad")]);
        let mut machine = boot_with(Some(&card), &format!("{QUIET} -warp 1 1"), 0);
        machine.nor().load(STORE.start, &noise()[..usize::from(is_foreign) * 100]);
        press_and_settle(&mut machine, QUICK_SAVE);
        machine.run_for(ms(2500)).unwrap();
        machine.eject();
        machine.run_until_line("card: none", ms(500)).unwrap();
        press(&mut machine, QUICK_SAVE);
        machine.run_for(ms(200)).unwrap();
        assert_eq!(
            machine.console().contains("quick.sav: cannot be written: there is no card"),
            is_foreign,
            "{}",
            machine.console()
        );
        assert_eq!(machine.nor().operations == 0, is_foreign);
        assert_eq!(
            quick_save(&machine.take_nor(), Some(&card_with(&[wad("doom1.wad")]))).is_none(),
            is_foreign
        );
    }
}

#[test]
fn a_power_cut_in_a_store_that_began_as_noise_leaves_the_old_save_or_the_new() {
    let mut nor = shareware();
    nor.load(STORE.start, &noise());
    let saved = cut_every_step(&after(&nor, Change::Save(2)), Change::Save(1));
    assert!(saved.content()[..STORE.start] == nor.content()[..STORE.start]);
}

/// A sector of the store, as `docs/flash.md` describes it, that holds another app's file of one byte.
fn another_file(sector: u16) -> Vec<u8> {
    let mut head = [sector.into(), 1].map(u32::to_le_bytes).concat();
    head.extend(format!("hellcat/other/{sector}").bytes());
    head.resize(8 + 76, 0);
    head.extend(sector.to_le_bytes());
    head.resize(256 - 12, 0xFF);
    [b"HCFS\x01\xFE\0\0", &crc32fast::hash(&head).to_le_bytes()[..], &head].concat()
}

#[test]
fn a_full_store_is_named_and_play_goes_on() {
    let mut nor = shareware();
    // Beside the reserve, this leaves room for the automatic save alone.
    (0..384 - 17)
        .for_each(|sector| nor.load(STORE.start + 4096 * usize::from(sector), &another_file(sector)));
    let mut machine = in_level(&nor, None, 1);
    press(&mut machine, QUICK_SAVE);
    let error = machine.run_until_line("error: ", ms(500)).unwrap();
    assert!(error.ends_with("quick.sav: cannot be written: there is no room for it in the flash"), "{error}");
    press(&mut machine, ENTER);
    let frames = machine.stats().frames;
    machine.run_for(ms(300)).unwrap();
    assert!(machine.stats().frames > frames + 10 && machine.stats().first_picture.unwrap() < ms(1000));
    let others = STORE.start..STORE.end - 17 * 4096;
    assert!(machine.nor().content()[others.clone()] == nor.content()[others]);
}
