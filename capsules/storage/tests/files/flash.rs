//! A card and a flash together.

use capsules_files::Error;
use kernel_tests::fake_flash::Cells;
use test_cards::{Format, Table, TestCard};

use crate::noise;
use crate::rig::{App, GAME, Rig, TO_LIST, TO_READ, failure};

fn with_game(content: &[u8]) -> Cells {
    let mut bytes =
        [b"HCFLFILE\x01\0\0\0", &(content.len() as u32).to_le_bytes()[..], b"game.pack\0"].concat();
    bytes.resize(4096, 0);
    let mut cells = Cells::default();
    bytes.iter().chain(content).zip(GAME..).for_each(|(&byte, address)| *cells.byte(address) = byte);
    cells
}

fn listing(app: &App, path: &str) -> Vec<(String, usize)> {
    let entries = app.with(path, TO_LIST, |folder| app.list(folder)).unwrap();
    let mut listing = Vec::from_iter(entries.into_iter().map(|entry| (entry.name, entry.len)));
    listing.sort();
    listing
}

#[test]
fn the_game_lies_in_the_root_with_or_without_a_card() {
    let (card, game) = (TestCard::new(Format::Fat32, Table::Mbr), noise(1, 40_000));
    card.append([("GAME.PACK", &b"hidden"[..]), ("other.wad", b"other")]);
    let rig = Rig::with_flash(None, with_game(&game));
    let app = rig.app("doom");
    assert_eq!(listing(&app, "/"), [("game.pack".into(), game.len())]);
    assert_eq!((app.mount(), app.load("/other.wad")), (failure(Error::NoCard), failure(Error::NotFound)));
    let file = app.open("/Game.Pack", TO_READ).unwrap();

    rig.slot.change(Some(card.file()));
    assert_eq!(listing(&app, "/"), [("game.pack".into(), game.len()), ("other.wad".into(), 5)]);
    assert!(
        app.read(file, 3, 50_000).unwrap() == game[3..] && app.read_lent(file, 0, 64).unwrap() == game[..64]
    );
    assert_eq!(app.load("card:/game.pack").unwrap(), b"hidden");
    assert_eq!(app.write(file, 0, b"x"), failure(Error::Forbidden));
    assert_eq!(
        [app.save("/game.pack", b"x"), app.remove("flash:/game.pack")],
        [failure(Error::Forbidden); 2]
    );
}

#[test]
fn what_was_written_last_is_read_as_the_card_comes_and_goes() {
    let card = TestCard::new(Format::ExFat, Table::Mbr);
    let rig = Rig::with_flash(Some(card.file()), Cells::default());
    let app = rig.app("doom");
    ["both", "saves/on card"].into_iter().for_each(|path| app.save(path, b"1").unwrap());
    rig.slot.change(None);
    assert_eq!(app.load("both"), failure(Error::NotFound));
    ["both", "saves/in flash"].into_iter().for_each(|path| app.save(path, b"22").unwrap());

    rig.slot.change(Some(card.file()));
    app.save("both", b"333").unwrap();
    assert_eq!([app.load("both").unwrap(), app.load("card:both").unwrap()], [&b"333"[..], b"1"]);
    assert_eq!(listing(&app, ""), [("both".into(), 3), ("saves".into(), 0)]);
    let own = app.open("", TO_LIST).unwrap();
    let entry = app.list(own).unwrap().into_iter().find(|entry| entry.is_folder).unwrap();
    let saves = app.open_listed(own, &entry).unwrap();
    let read = |entry| app.read(app.open_listed(saves, entry).unwrap(), 0, 9).unwrap();
    assert_eq!(Vec::from_iter(app.list(saves).unwrap().iter().map(read)), [&b"1"[..], b"22"]);

    app.remove("both").unwrap();
    assert_eq!(app.load("both"), failure(Error::NotFound));
    assert_eq!(rig.app("spy").load("flash:/hellcat/doom/saves/in flash"), failure(Error::Forbidden));
    assert_eq!(card.fsck(), Ok(()));
}
