//! Compressed packs, from `hellcat pack` to play from the flash.

mod support;

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use hellcat::flash::game::{Game, LABEL};
use hellcat::pack::Contents;
use pack::Pack;
use support::{built, error_of, from_flash, hellcat, ms, output_of, wad};
use tempfile::TempDir;
use wad::Library;

static SHAREWARE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    output_of(command(&folder, "pack -o out.pack").arg(wad("doom1.wad")));
    fs::read(folder.path().join("out.pack")).unwrap()
});

/// A folder that holds `doom1.pack`, and is also the user's home.
fn home() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("doom1.pack"), &*SHAREWARE).unwrap();
    folder
}

fn command(folder: &TempDir, line: &str) -> Command {
    let (subcommand, flags) = line.split_once(' ').unwrap();
    let mut command = hellcat(subcommand);
    command.args(flags.split(' ')).current_dir(folder).env("HOME", folder.path()).env_remove("XDG_DATA_HOME");
    if subcommand == "flash" {
        command.arg("--image").arg(built("yuzukineko.bin")).env("PATH", "");
    } else if subcommand == "run" {
        command.arg("--headless").arg("--image").arg(built("yuzukineko.bin"));
    }
    command
}

#[test]
fn the_shareware_pack_is_small_and_has_every_lump() {
    assert!(SHAREWARE.len() <= 1500 << 10, "{} KiB", SHAREWARE.len() >> 10);
    let member = Pack::open(SHAREWARE.clone(), || {}).unwrap().members().remove(0);
    let packed = Library::open("packed", member).unwrap();
    let plain = Library::open("plain", fs::read(wad("doom1.wad")).unwrap()).unwrap();
    assert_eq!((plain.ids().len(), packed.ids().len()), (1264, 1264));
    assert!(
        plain.ids().rev().all(|id| (plain.name(id), plain.read(id)) == (packed.name(id), packed.read(id)))
    );
}

#[test]
fn a_pack_gives_the_pictures_of_its_wad_on_the_host_and_from_the_flash() {
    let home = home();
    let demo = Library::open("", fs::read(wad("doom1.wad")).unwrap()).unwrap();
    let demo = demo.read(demo.find("DEMO1").unwrap()).unwrap();
    fs::write(home.path().join("short.lmp"), [&demo[..13 + 4 * 150], &[0x80]].concat()).unwrap();

    let trace = |flags: &str| command(&home, &format!("trace --demo short.lmp {flags}"));
    let expected = output_of(trace("--iwad").arg(wad("doom1.wad")));
    assert_eq!(output_of(&mut trace("--iwad doom1.pack")), expected);
    let on_board = output_of(trace("--iwad doom1.pack --on-board --image").arg(built("yuzukineko.bin")));
    let pictures =
        |rows: &str| Vec::from_iter(rows.lines().map(|row| row.rsplit('\t').next().unwrap().to_owned()));
    assert!(pictures(&on_board) == pictures(&expected) && expected.lines().count() > 150);
}

#[test]
fn freedoom_2_plays_its_largest_levels_from_the_flash_in_time() {
    let game = Game::of(&[wad("freedoom2.wad")], None).unwrap();
    for (map, seed) in [("12", 0), ("15", 3), ("28", 5)] {
        let times = from_flash::spin(&game, map, seed);
        assert!(times.are_in_bounds(), "MAP{map}: {times:?}");
    }
}

#[test]
fn a_damaged_pack_is_refused_by_name() {
    let home = home();
    let changed = |at: usize| [&SHAREWARE[..at], &[!SHAREWARE[at]], &SHAREWARE[at + 1..]].concat();
    let is_refusal =
        |text: &str| text.contains("error: ") && text.contains("bad.pack") && text.contains("damaged");
    // The magic, a table, a block of a level that is not played, and the end.
    for bytes in [changed(2), changed(500), changed(200_000), SHAREWARE[..SHAREWARE.len() - 1].into()] {
        fs::write(home.path().join("bad.pack"), &bytes).unwrap();
        for line in ["trace --demo DEMO1 --iwad bad.pack", "run --no-card bad.pack", "flash --wad bad.pack"] {
            let message = error_of(&mut command(&home, line));
            assert!(is_refusal(&message), "{line}: {message}");
        }
        let console = output_of(&mut command(&home, "run --fresh --seconds 1.5 bad.pack"));
        assert!(console.lines().any(is_refusal), "{console}");
    }

    let mut machine =
        from_flash::boot(&Game::of(&[home.path().join("doom1.pack")], None).unwrap(), "doom", 0);
    machine.nor().load(LABEL + 700_000, &[0; 4]);
    let line = machine.run_until_line("error: ", ms(2000)).unwrap();
    assert!(line.contains("/doom1.pack") && line.contains("damaged"), "{line}");
}

#[test]
fn what_cannot_be_packed_is_named() {
    let home = home();
    fs::write(home.path().join("cut.wad"), &fs::read(wad("doom1.wad")).unwrap()[..100_000]).unwrap();
    fs::write(home.path().join("photo.png"), b"\x89PNG\r\n\x1a\n\0\0").unwrap();
    let refusal = |line: &str| error_of(&mut command(&home, line));
    assert!(refusal("pack cut.wad -o x").contains("cut.wad: the file is cut short"));
    assert!(refusal("pack photo.png -o x").contains("photo.png: this is not a WAD"));
    assert!(refusal("pack doom1.pack -o ./doom1.pack").contains("one of the files to pack"));
    assert!(refusal("pack doom1.pack doom1.pack -o x").contains("two files are called doom1.wad"));
    assert!(!home.path().join("x").exists());
}

#[test]
fn a_pack_brings_its_add_ons_and_patches() {
    let home = home();
    fs::write(home.path().join("my mod.wad"), wad::build([("NOTES", &b"none"[..])])).unwrap();
    fs::write(home.path().join("odd.deh"), "Patch File for DeHackEd v3.0\n\nThing 999\nHit points = 1\n")
        .unwrap();
    output_of(command(&home, "pack -o all.pack").args(["my mod.wad", "doom1.pack", "odd.deh"]));
    let names =
        Vec::from_iter(Contents::read(&[home.path().join("all.pack")]).unwrap().0.into_iter().map(|it| it.0));
    assert_eq!(names, ["doom1.wad", "my mod.wad", "odd.deh"]);

    let game = Game::of(&[home.path().join("all.pack")], None).unwrap();
    for line in ["doom", "doom /all.pack", "doom -iwad /ALL.PACK"] {
        let mut machine = from_flash::boot(&game, line, 0);
        machine.run_until_flip(ms(2000)).unwrap();
        let console = machine.console().to_lowercase();
        let wanted = ["wad /all.pack:doom1.wad", "wad /all.pack:my mod.wad", "/all.pack:odd.deh"];
        assert!(
            wanted.iter().all(|it| console.contains(it)) && !console.contains("error"),
            "{line}: {console}"
        );
    }
}

#[test]
fn the_game_and_its_saves_last_from_run_to_run() {
    let home = home();
    let run = |flags: &str, args: &str| {
        output_of(command(&home, &format!("run --no-card {flags}")).args(["--args", args]))
    };
    let is_played =
        |console: String| console.contains("WAD /doom1.pack:doom1.wad") && !console.contains("error");
    fs::copy(wad("doom1.wad"), home.path().join("doom1.wad")).unwrap();
    assert!(is_played(run("--seconds 3 doom1.wad", "-warp 1 2")));
    // Slot 7 is the automatic save.
    assert!(is_played(run("--seconds 1", "-loadgame 7")));
    assert!(run("--seconds 1 --fresh doom1.pack", "-loadgame 7").contains("no saved game"));
}
