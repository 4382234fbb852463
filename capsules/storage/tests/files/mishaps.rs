//! Cards that are missing, foreign, full, pulled, cut off or damaged.

use std::collections::HashMap;
use std::os::unix::fs::FileExt;

use capsules_files::{DRIVER, Error};
use test_cards::{FORMATS, Format, MIB, Table, TestCard, blank};

use crate::rig::{App, Rig, TO_LIST, TO_READ, failure};
use crate::{add_fragmented, noise};

#[test]
fn a_card_that_cannot_be_used_is_named() {
    let rig = Rig::new(None);
    let app = rig.app("doom");
    assert_eq!(app.mount(), failure(Error::NoCard));
    rig.slot.change(Some(blank(8 * MIB).as_file()));
    assert_eq!(app.load("/a"), failure(Error::Unformatted));
    for table in [Table::Mbr, Table::Gpt] {
        let card = TestCard::new(Format::ExFat, table);
        card.file().write_all_at(b"NTFS    ", card.volume.start + 3).unwrap();
        rig.slot.change(Some(card.file()));
        assert_eq!(app.mount(), failure(Error::Ntfs));
    }
    assert_eq!(app.puppet.upcall(DRIVER, 1), Some([3, 0, 0]));
}

#[test]
fn an_open_file_waits_for_its_own_card() {
    let [mine, other] = [Format::Fat32; 2].map(|format| TestCard::new(format, Table::Mbr));
    mine.append([("a.wad", &b"mine"[..])]);
    other.append([("a.wad", &b"else"[..])]);
    let rig = Rig::new(Some(mine.file()));
    let app = rig.app("doom");
    let file = app.open("/a.wad", TO_READ).unwrap();
    let read_from = |card: Option<&TestCard>| {
        rig.slot.change(card.map(TestCard::file));
        app.read(file, 0, 9)
    };
    assert_eq!(read_from(None), failure(Error::NoCard));
    assert_eq!(read_from(Some(&other)), failure(Error::OtherCard));
    assert_eq!(read_from(Some(&mine)).unwrap(), b"mine");
    mine.append([("a.wad", &b", changed"[..])]);
    assert_eq!(read_from(Some(&mine)), failure(Error::OtherCard));
}

#[test]
fn a_full_card_refuses_more_and_stays_clean() {
    for format in FORMATS {
        let card = TestCard::new(format, Table::None);
        card.append([("hellcat/doom/slot", &[1; 9000][..])]);
        card.fill_up();
        let app = Rig::new(Some(card.file())).app("doom");
        assert_eq!(app.save("new", &[2; 9000]), failure(Error::Full), "{format:?}");
        assert_eq!(app.make_folder("folder"), failure(Error::Full));
        app.save("slot", &[3; 9000]).unwrap();
        assert_eq!(app.load("slot").unwrap(), [3; 9000]);
        assert_eq!(card.fsck(), Ok(()));
    }
}

#[test]
fn a_cut_at_any_write_harms_no_other_file_and_saving_then_works() {
    for format in [Format::Fat32, Format::ExFat] {
        let card = TestCard::new(format, Table::None);
        let names = Vec::from_iter((0..9).map(|index| format!("A neighbour {index}")));
        card.append(names.iter().map(|name| (name.as_str(), name.as_bytes())));
        let rig = Rig::new(None);
        let app = rig.app("doom");
        let saves =
            [("slot 0 a", noise(1, 5000)), ("slot 0 b", noise(2, 5000)), ("slot 0 a", noise(3, 9000))];
        for cut in 0.. {
            rig.slot.overlay.replace(Some(HashMap::new()));
            rig.slot.writes_left.set(Some(cut));
            rig.slot.change(Some(card.file()));
            let saved = saves.iter().take_while(|(name, bytes)| app.save(name, bytes).is_ok()).count();
            rig.slot.writes_left.set(None);
            rig.slot.change(Some(card.file()));

            let whole = |(name, bytes): &(&str, Vec<u8>)| app.load(name).as_ref() == Ok(bytes);
            assert!(saves[..saved].last().is_none_or(whole), "{format:?}, cut {cut}");
            for (name, bytes) in &saves[1..] {
                assert_eq!(app.save(name, bytes), Ok(()), "{format:?}, cut {cut}");
            }
            assert!(saves[1..].iter().all(whole), "{format:?}, cut {cut}");
            for name in &names {
                assert_eq!(app.load(&format!("/{name}")).unwrap(), name.as_bytes(), "{format:?}, cut {cut}");
            }
            if saved == saves.len() {
                assert!(cut > 40);
                break;
            }
        }
    }
}

/// Does all that the launcher and Doom would, and returns how many steps failed.
fn use_card(app: &App) -> usize {
    let list = |path| {
        app.with(path, TO_LIST, |folder| {
            app.list(folder)?.iter().filter(|entry| !entry.is_folder).take(12).try_for_each(|entry| {
                let file = app.open_listed(folder, entry)?;
                let read = app.read_lent(file, entry.len / 8 * 4, 16 * 1024).and(app.read(file, 0, 3000));
                app.close(file);
                read.map(drop)
            })
        })
    };
    let steps = [
        list("/"),
        list("/wads"),
        app.save("old", &[1; 9000]),
        app.save("a/new", &[2; 5000]),
        app.remove("old"),
    ];
    steps.iter().filter(|step| step.is_err()).count()
}

#[test]
fn a_thousand_damaged_cards_cause_no_panic_or_hang() {
    let mut random = fastrand::Rng::with_seed(9);
    let mut noticed = 0;
    for (format, table) in [
        (Format::Fat16, Table::None),
        (Format::Fat32, Table::Mbr),
        (Format::ExFat, Table::Mbr),
        (Format::Fat32, Table::Gpt),
    ] {
        let card = TestCard::new(format, table);
        add_fragmented(&card, "wads/A fragmented one.wad", &noise(1, 40_000));
        card.append([("doom1.wad", &[0; 40_000][..]), ("hellcat/doom/old", &[0; 2000])]);
        let rig = Rig::new(Some(card.file()));
        let app = rig.app("doom");
        rig.slot.overlay.replace(Some(HashMap::new()));
        assert_eq!(use_card(&app), 0);

        // The damage goes where it matters: to blocks that were read, and hold structure rather than noise.
        rig.slot.overlay.take();
        let read = rig.slot.reads.take().into_iter().flat_map(|(first, len)| first..first + len as u64 / 512);
        let mut targets = Vec::from_iter(read.map(|block| (block, rig.slot.load(block).unwrap())));
        targets.retain(|(_, bytes)| (20..512).contains(&bytes.iter().filter(|&&byte| byte == 0).count()));
        for _ in 0..250 {
            let mut damaged = HashMap::new();
            for _ in 0..random.usize(1..12) {
                let (block, bytes) = random.choice(&targets).unwrap();
                let used = random.choice(Vec::from_iter((0..512).filter(|&at| bytes[at] != 0))).unwrap();
                let value = [0, 0xFF, random.u8(..), random.u8(..16)][random.usize(..4)];
                damaged.entry(*block).or_insert(*bytes)[used ^ random.usize(..4)] = value;
            }
            rig.slot.overlay.replace(Some(damaged));
            rig.slot.change(Some(card.file()));
            noticed += usize::from(use_card(&app) > 0);
        }
    }
    assert!(noticed > 300, "the damage is too mild: {noticed}");
}
