//! The files capsule, through its system calls, on cards that the usual tools made.

mod flash;
mod heap;
mod mishaps;
mod rig;

use std::os::unix::fs::FileExt;

use capsules_files::{DRIVER, Error};
use capsules_storage::MAX_OPEN;
use rig::{Rig, TO_LIST, TO_READ, TO_WRITE, failure};
use test_cards::{FORMATS, Format, MIB, TABLES, Table, TestCard};

fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Writes `bytes` in pieces that alternate with those of another file.
fn add_fragmented(card: &TestCard, path: &str, bytes: &[u8]) {
    card.append(bytes.chunks(4096).flat_map(|piece| [(path, piece), ("spacer", piece)]));
}

#[test]
fn every_format_behind_every_table_is_read_and_written() {
    for (format, table) in FORMATS.into_iter().flat_map(|format| TABLES.map(|table| (format, table))) {
        let (card, wad, save) = (TestCard::new(format, table), noise(1, 100_001), noise(2, 70_003));
        card.append([("Größe Spiele/Ein sehr langer Name.WAD", &wad[..]), ("._twin", b"x")]);
        let mut expected = card.contents();
        let app = Rig::new(Some(card.file())).app("doom");

        assert!(app.load("/größe spiele/ein sehr langer name.wad") == Ok(wad), "{format:?} {table:?}");
        app.save("saves/Spielstand ü.sav", &save).unwrap();
        app.save("gone", b"soon").unwrap();
        app.remove("gone").unwrap();
        assert_eq!(app.load("gone"), failure(Error::NotFound));
        assert!(app.load("/HELLCAT/Doom/saves/spielstand Ü.sav").unwrap() == save);

        expected.insert("hellcat/doom/saves/Spielstand ü.sav".into(), save);
        assert!(card.contents() == expected, "{format:?} {table:?}");
        assert_eq!(card.fsck(), Ok(()));
    }
}

#[test]
fn any_part_of_a_fragmented_file_reads_true_by_copy_and_by_loan() {
    for format in FORMATS {
        let (card, wad) = (TestCard::new(format, Table::Mbr), noise(3, 1_500_123));
        // More pieces than the capsule keeps runs, and then one long run.
        add_fragmented(&card, "a.wad", &wad[..1_200_000]);
        card.append([("a.wad", &wad[1_200_000..])]);
        let app = Rig::new(Some(card.file())).app("doom");
        let file = app.open("/a.wad", TO_READ).unwrap();
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..150 {
            let offset = random.usize(..wad.len() + 10) & !random.usize(..1024);
            let len = 64 + 64 * (random.usize(..4000) >> random.usize(..12));
            let expected = &wad[offset.min(wad.len())..wad.len().min(offset + len)];
            assert!(app.read(file, offset, len).unwrap() == expected, "{format:?}: {len} at {offset}");
            assert!(
                app.read_lent(file, offset, len).unwrap() == expected,
                "{format:?}: {len} lent at {offset}"
            );
        }
    }
}

#[test]
fn a_lump_costs_one_command_and_a_loan_is_filled_in_long_ones() {
    let card = TestCard::new(Format::Fat32, Table::Mbr);
    card.append([("a.wad", &noise(5, 1 << 20)[..])]);
    let rig = Rig::new(Some(card.file()));
    let app = rig.app("doom");
    let file = app.open("/a.wad", TO_READ).unwrap();
    let lengths = || Vec::from_iter(rig.slot.reads.take().into_iter().map(|(_, len)| len));
    app.read(file, 0, 12).unwrap();
    lengths();

    app.read(file, 300_001, 20_000).unwrap();
    assert_eq!(lengths(), [20_992]);
    for offset in (500_000..503_000).step_by(100) {
        app.read(file, offset, 100).unwrap();
    }
    assert_eq!(lengths(), [4096]);
    app.read_lent(file, 600_004, 200 * 1024).unwrap();
    assert_eq!(lengths(), [4096, 65_536, 65_536, 65_536, 7680, 4096]);
}

#[test]
fn writes_at_any_offset_read_back_through_another_handle() {
    for format in FORMATS {
        let card = TestCard::new(format, Table::None);
        card.file().write_all_at(&vec![0xEE; MIB as usize], 3 * MIB).unwrap();
        let app = Rig::new(Some(card.file())).app("doom");
        let (writer, reader) = (app.open("log", TO_WRITE).unwrap(), app.open("log", TO_READ).unwrap());
        let (mut random, mut expected) = (fastrand::Rng::with_seed(6), Vec::new());
        for seed in 0..40 {
            let (offset, bytes) =
                (random.usize(..200_000), noise(seed, 1 + (random.usize(..50_000) >> (seed % 8))));
            expected.resize(expected.len().max(offset + bytes.len()), 0);
            expected[offset..][..bytes.len()].copy_from_slice(&bytes);
            assert_eq!(app.write(writer, offset, &bytes), Ok(expected.len()));
            assert!(app.read(reader, 0, 256_000).unwrap() == expected, "{format:?}");
        }
        assert_eq!(card.fsck(), Ok(()));
    }
}

#[test]
fn a_listing_hides_what_a_file_manager_hides_and_opens_without_a_search() {
    for format in FORMATS {
        let card = TestCard::new(format, Table::Mbr);
        let names = Vec::from_iter((0..300).map(|index| format!("wads/Megawad {index}.wad")));
        card.append(names.iter().map(|name| (name.as_str(), name.as_bytes())));
        card.append([("wads/._Megawad 1.wad", &b"twin"[..]), (".Spotlight-V100/store", b"index")]);
        let rig = Rig::new(Some(card.file()));
        let app = rig.app("launcher");

        let root = app.open("/", TO_LIST).unwrap();
        let [folder] = &app.list(root).unwrap()[..] else { panic!("one folder is visible") };
        assert!(folder.is_folder);
        let folder = app.open_listed(root, folder).unwrap();
        let entries = app.list(folder).unwrap();
        assert_eq!(entries.len(), names.len());
        for (entry, name) in entries.iter().zip(&names) {
            assert_eq!((entry.name.as_str(), entry.len), (&name[5..], name.len()));
            let file = app.open_listed(folder, entry).unwrap();
            assert_eq!(app.read(file, 0, 100).unwrap(), name.as_bytes());
            app.close(file);
        }
        assert!(rig.slot.reads.borrow().len() < 450, "{format:?}: {} reads", rig.slot.reads.borrow().len());
    }
}

#[test]
fn an_app_writes_only_in_its_folder_and_cannot_see_into_another() {
    let card = TestCard::new(Format::Fat32, Table::Mbr);
    card.append([("doom1.wad", &b"IWAD"[..])]);
    let rig = Rig::new(Some(card.file()));
    let (diary, spy) = (rig.app("secret-diary"), rig.app("spy"));
    diary.save("page", b"dear diary").unwrap();

    for path in ["/hellcat/secret-diary/page", "/HELLCAT/SECRET~1/page", "//hellcat//secret-diary"] {
        assert_eq!(spy.load(path), failure(Error::Forbidden), "{path}");
    }
    for path in [
        "../secret-diary/page",
        "/hellcat./secret-diary/page",
        "/hellcat /x",
        "a\\b",
        "a\0",
        &"x".repeat(256),
    ] {
        assert_eq!(spy.load(path), failure(Error::BadName), "{path}");
    }
    let apps = spy.open("/hellcat", TO_LIST).unwrap();
    assert_eq!(spy.open_listed(apps, &spy.list(apps).unwrap()[0]), failure(Error::Forbidden));
    for path in ["/doom1.wad", "/new", "/hellcat", "/"] {
        assert_eq!(spy.save(path, b"x"), failure(Error::Forbidden), "{path}");
        assert_eq!(spy.make_folder(path), failure(Error::Forbidden), "{path}");
        assert_eq!(spy.remove(path), failure(Error::Forbidden), "{path}");
    }
    let (wad, page) = (spy.open("/doom1.wad", TO_READ).unwrap(), diary.open("page", TO_READ).unwrap());
    assert_eq!(spy.write(wad, 0, b"x"), failure(Error::Forbidden));
    assert_eq!(spy.read(page, 0, 10), failure(Error::BadRequest));
    assert_eq!(diary.remove(""), failure(Error::NotEmpty));
}

#[test]
fn handles_are_rationed_and_come_back_when_an_app_ends() {
    let card = TestCard::new(Format::ExFat, Table::None);
    // The most that a handle can hold: a long path and a full table of runs.
    let path = vec!["é".repeat(126); 4].join("/");
    add_fragmented(&card, &path, &noise(7, 600_000));
    let rig = Rig::new(Some(card.file()));
    let take_all = |app: &rig::App| {
        let open = || app.open(&format!("/{path}"), TO_READ).and_then(|file| app.read(file, 0, 1));
        let count = std::iter::from_fn(|| open().ok()).count();
        assert_eq!(open(), failure(Error::TooManyOpen));
        count
    };
    let (first, second) = (rig.app("first"), rig.app("second"));
    assert_eq!((take_all(&first), take_all(&second)), (16, MAX_OPEN - 16));
    first.puppet.exit(0);
    second.save("room again", &noise(8, 50_000)).unwrap();
}

#[test]
fn a_process_has_one_request_at_a_time() {
    let card = TestCard::new(Format::Fat16, Table::None);
    let app = Rig::new(Some(card.file())).app("doom");
    assert!(app.puppet.command(DRIVER, 1, 0, 0).is_success());
    assert_eq!(app.puppet.command(DRIVER, 1, 0, 0), kernel::ErrorCode::BUSY.into());
    assert_eq!(app.puppet.command(DRIVER, 10, app.buffer, 64), kernel::ErrorCode::BUSY.into());
}

#[test]
fn a_read_overtakes_the_making_of_a_file_if_its_place_is_known() {
    for format in FORMATS {
        let (card, content) = (TestCard::new(format, Table::Mbr), noise(1, 200_000));
        card.append([("known.wad", &content[..]), ("unknown.wad", &content)]);
        let app = Rig::new(Some(card.file())).app("doom");
        let [known, unknown] = ["/known.wad", "/unknown.wad"].map(|path| app.open(path, TO_READ).unwrap());
        app.read(known, 0, 1).unwrap();
        for (file, path) in [(known, "a/new"), (unknown, "b/new")] {
            app.puppet.allow_read_only(DRIVER, 0, path.as_bytes());
            assert!(app.puppet.syscall(3, [DRIVER.number as usize, 0, app.buffer, 100_000]).is_success());
            assert!(app.puppet.command(DRIVER, 8, 1, 0).is_success());
            assert!(app.puppet.command(DRIVER, 12, file, 123_456).is_success());
            assert_eq!(app.outcome(2), Ok([76_544, 0]));
            let read = app.puppet.memory(app.buffer, 76_544).iter().map(|byte| byte.get());
            assert!(read.eq(content[123_456..].iter().copied()));
            assert_eq!(app.puppet.upcall(DRIVER, 0).is_none(), file == known);
            assert!(file == unknown || app.outcome(0).is_ok());
            assert_eq!(app.load(path), Ok(Vec::new()));
        }
        assert_eq!(card.fsck(), Ok(()));
    }
}
