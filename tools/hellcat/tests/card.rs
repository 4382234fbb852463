//! `hellcat card`.

mod support;

use std::fs;

use support::{error_of, hellcat, output_of};

#[test]
fn files_go_onto_an_image_or_a_folder_and_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir_all(path("mods/deep")).unwrap();
    fs::create_dir(path("mounted")).unwrap();
    fs::write(path("mods/deep/x.deh"), "patch").unwrap();
    for card in [path("card.img"), path("mounted")] {
        let on_card = |arguments: &[&str]| {
            let mut command = hellcat("card");
            command.current_dir(&folder).arg(&card).args(arguments);
            command
        };
        for content in ["the first, longer version", "the second"] {
            fs::write(path("Mön ster.wad"), content).unwrap();
            output_of(&mut on_card(&["Mön ster.wad", "mods"]));
            assert_eq!(output_of(&mut on_card(&["--get", "Mön ster.wad"])), content);
        }
        assert_eq!(
            output_of(&mut on_card(&["--list"])),
            "        10 /Mön ster.wad\n         5 /mods/deep/x.deh\n"
        );
        let listing = output_of(&mut on_card(&["--remove", "/mods/deep/x.deh", "--list"]));
        assert_eq!(listing, "        10 /Mön ster.wad\n");
        assert!(error_of(&mut on_card(&["--get", "x.deh"])).contains("cannot read x.deh"));
        assert!(error_of(&mut on_card(&["absent.wad"])).contains("cannot copy absent.wad"));
    }
}

#[test]
fn a_file_that_is_no_card_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (wad, absent) = (folder.path().join("game.wad"), folder.path().join("absent.img"));
    fs::write(&wad, [7; 5000]).unwrap();
    assert!(error_of(hellcat("card").args([&wad, &wad])).contains("no FAT file system"));
    assert_eq!(fs::read(&wad).unwrap(), [7; 5000]);
    assert!(error_of(hellcat("card").arg(&absent).arg("--list")).contains("cannot open"));
    assert!(!absent.exists());
}

#[test]
fn a_card_that_is_in_use_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("card.img");
    let _in_use = hellcat::card::CardImage::open_or_make(&path).unwrap();
    assert!(error_of(hellcat("card").arg(&path).arg("--list")).contains("another hellcat is using"));
}
