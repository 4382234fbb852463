//! `make flash` and `make load`, against a stand-in `xfel`, and then the model on what they left.

#[path = "../support/mod.rs"]
mod support;
mod xfel;

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use f101_model::{Choices, Machine};
use libtest_mimic::{Arguments, Trial};
use support::{built, card_with, ms, wad};
use tempfile::TempDir;

const FLASH_LEN: usize = 16 << 20;
const APPLICATION: usize = 0x20_0000;
const LABEL: usize = 0x48_0000;
const STORE: usize = 0xE8_0000;

/// A board on a desk: a folder that is also the user's home, with the stand-ins first on PATH.
struct Desk(TempDir);

impl Desk {
    fn new(chip: &str, flash: &[u8]) -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.set("chip", chip);
        desk.set("flash", flash);
        fs::create_dir(desk.path("bin")).unwrap();
        symlink(env::current_exe().unwrap(), desk.path("bin/xfel")).unwrap();
        desk.program("curl", "echo not the loader");
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn set(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        fs::write(self.path(name), content).unwrap();
        self.path(name).to_str().unwrap().into()
    }

    fn get(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn program(&self, name: &str, script: &str) {
        _ = fs::remove_file(self.path(&format!("bin/{name}")));
        let path = self.set(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Plugs the board in with the FEL button held, and runs a command. An error is its standard error.
    fn run(&self, command: &mut Command, system_path: &str) -> Result<(), String> {
        for state in ["started", "ram", "cached"] {
            _ = fs::remove_file(self.path(state));
        }
        command
            .env("PATH", format!("{}{system_path}", self.path("bin").display()))
            .env("HOME", self.0.path());
        let output = command.env_remove("XDG_DATA_HOME").env_remove("XDG_CACHE_HOME").output().unwrap();
        if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
    }

    /// Without building again, which would pull the image from under the other tests.
    fn make(&self, arguments: &[&str]) -> Result<(), String> {
        let mut make = Command::new("make");
        make.args(["-o", "all"]).args(arguments).current_dir(built("..")).env_remove("MAKEFLAGS");
        self.run(&mut make, &format!(":{}", env::var("PATH").unwrap()))
    }

    fn flash(&self, arguments: &[&str]) -> Result<(), String> {
        self.run(Command::new(built("hellcat")).arg("flash").args(arguments), "")
    }

    /// Oldest first.
    fn backups(&self) -> Vec<String> {
        let data = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
        let entries = fs::read_dir(self.path(data).join("hellcat/backups")).into_iter().flatten();
        let mut paths =
            Vec::from_iter(entries.map(|entry| entry.unwrap().path().to_str().unwrap().to_owned()));
        paths.sort();
        paths
    }
}

/// The real loaders are not ours to ship. This has their header, and the messages by which they are known.
fn loader(messages: &str) -> Vec<u8> {
    let mut code =
        [&0x0400_006F_u32.to_le_bytes(), &b"eGON.BT0"[..], &0x5F0A_6C39_u32.to_le_bytes()].concat();
    code.extend([0x8000, 0x30, 0, 0x2_0000, 0x2_0000].into_iter().flat_map(u32::to_le_bytes));
    code.resize(0x100, 0);
    code.extend(messages.bytes());
    code.resize(0x8000, 0);
    let sum = code.as_chunks().0.iter().fold(0, |sum, &word| u32::from_le_bytes(word).wrapping_add(sum));
    code[12..16].copy_from_slice(&sum.to_le_bytes());
    code
}

fn spinor_boot() -> Vec<u8> {
    loader("fw_jump\0SBI handoff")
}

/// A flash that holds someone's data.
fn used_flash() -> Vec<u8> {
    Vec::from_iter((0..FLASH_LEN as u32 / 4).flat_map(|index| index.wrapping_mul(0x9E37_79B9).to_le_bytes()))
}

fn flash_with_flash_boot() -> Vec<u8> {
    let (mut flash, code) = (used_flash(), loader("system program"));
    flash.chunks_mut(0x1_0000).take(3).for_each(|slot| slot[..code.len()].copy_from_slice(&code));
    flash
}

fn assert_shows_the_title(mut machine: Machine) {
    machine.insert(card_with(&[wad("doom1.wad")]).card().unwrap());
    machine.run_until_line("WAD /doom1.wad", ms(3000)).unwrap();
    machine.run_for(ms(700)).unwrap();
    let mut direct = support::boot(&[wad("doom1.wad")], "doom /doom1.wad");
    direct.run_for(ms(1000)).unwrap();
    let picture = |machine: &Machine| machine.pixels(&machine.layers()[0]);
    assert!(picture(&machine) == picture(&direct) && machine.backlight() > 0.0);
}

fn assert_boots_from_flash(desk: &Desk) {
    assert_eq!(desk.get("started"), b"rom");
    assert_shows_the_title(Machine::power_on(&desk.get("flash"), Choices::from_seed(0)).unwrap());
}

#[track_caller]
fn assert_refused(outcome: Result<(), String>, words: &str) {
    let text = outcome.expect_err(words);
    assert!(text.lines().any(|line| line.starts_with("error: ") && line.contains(words)), "{text}");
}

fn load_runs_from_ram_and_leaves_the_flash() {
    let desk = Desk::new("S3", &used_flash());
    desk.make(&["load"]).unwrap();
    assert_eq!(desk.get("started"), b"0x40000000");
    assert!(desk.get("flash") == used_flash());
    assert_shows_the_title(Machine::boot(&desk.get("ram"), Choices::from_seed(0)).unwrap());
}

fn route_a_boots_and_its_backup_restores_every_byte() {
    let desk = Desk::new("S3", &used_flash());
    desk.make(&["flash", &format!("LOADER={}", desk.set("it's a loader", spinor_boot()))]).unwrap();
    assert_boots_from_flash(&desk);
    desk.flash(&["--restore", &desk.backups()[0]]).unwrap();
    assert!(desk.get("flash") == used_flash());
    assert_eq!(desk.backups().len(), 2);
}

fn route_b_keeps_the_loader_and_agrees_with_the_uf2() {
    let old = flash_with_flash_boot();
    let desk = Desk::new("S4", &old);
    desk.make(&["flash"]).unwrap();
    assert_boots_from_flash(&desk);

    assert!(desk.get("flash") == with_uf2(old, &fs::read(built("yuzukineko.uf2")).unwrap()));
}

/// What the vendor's downloader makes of a flash.
fn with_uf2(mut flash: Vec<u8>, uf2: &[u8]) -> Vec<u8> {
    for (index, block) in uf2.chunks(512).enumerate() {
        let word = |index: usize| u32::from_le_bytes(block.as_chunks().0[index]) as usize;
        let fixed = [0x0A32_4655, 0x9E5D_5157, 0x2000, index, uf2.len() / 512, 0x3130_3146, 0x0AB1_6F30];
        assert_eq!([0, 1, 2, 5, 6, 7, 127].map(word), fixed);
        assert!(word(3) >= APPLICATION);
        flash[word(3)..][..word(4)].copy_from_slice(&block[32..][..word(4)]);
    }
    flash
}

fn a_game_plays_with_no_card_on_both_routes_and_its_saves_outlast_flashing() {
    let doom = wad("doom1.wad").display().to_string();
    for (old, is_route_a) in [(used_flash(), true), (flash_with_flash_boot(), false)] {
        let desk = Desk::new("S3", &old);
        let loader =
            format!("LOADER={}", if is_route_a { desk.set("loader", spinor_boot()) } else { "".into() });
        desk.make(&["flash", &format!("WAD={doom}"), &loader]).unwrap();
        let flashed = desk.get("flash");
        assert!(flashed[STORE..] == old[STORE..]);

        // Through the menus to a new game, whose start is saved.
        let presses = (5..9).map(|step| format!("{0} key Enter down\n{0} key Enter up\n", 200 * step));
        let script = desk.set("script", String::from_iter(presses));
        let mut run = Command::new(built("hellcat"));
        run.args(["run", "--headless", "--no-card", "--seconds", "5", "--script", &script, "--nor"]);
        let console = support::output_of(run.arg(desk.path("flash")));
        assert!(console.contains("WAD /doom1.pack:doom1.wad") && !console.contains("error"), "{console}");
        let played = desk.get("flash");
        assert!(played[..STORE] == flashed[..STORE] && played[STORE..] != flashed[STORE..]);

        if is_route_a {
            desk.flash(&["--loader", &loader["LOADER=".len()..], "--remove-wad", "--erase-saves"]).unwrap();
            let emptied = desk.get("flash");
            assert!(emptied[LABEL..][..4096].iter().chain(&emptied[STORE..]).all(|&byte| byte == 0xFF));
        } else {
            desk.flash(&["--app", "doom"]).unwrap();
            assert!(desk.get("flash")[LABEL..] == played[LABEL..]);
            desk.flash(&["--uf2", &desk.set("game.uf2", ""), "--wad", &doom]).unwrap();
            assert!(with_uf2(old, &desk.get("game.uf2")) == flashed);
        }
    }
}

fn what_is_too_large_is_refused_with_the_excess() {
    let old = flash_with_flash_boot();
    let desk = Desk::new("S3", &old);
    let mut noise = vec![0; 11 << 20];
    fastrand::Rng::with_seed(0).fill(&mut noise);
    let wad_of = |name: &str, lump: &[u8]| desk.set(name, wad::build([("NOISE", lump)]));
    assert_refused(desk.flash(&["--wad", &wad_of("big.wad", &noise)]), "big.wad is 11");
    let flags =
        ["--image", &desk.set("image", &noise[..LABEL - APPLICATION]), "--wad", &wad_of("tiny.wad", &[])];
    assert_refused(desk.flash(&flags), "4096 bytes too large to lie beside a game");
    assert!(desk.get("flash") == old && desk.backups().is_empty());
}

fn flash_boot_is_installed_and_its_lost_first_copy_is_repaired() {
    let desk = Desk::new("S3", &vec![0xFF; FLASH_LEN]);
    desk.flash(&["--loader", &desk.set("boot.img", &flash_with_flash_boot()[..0x3_0000])]).unwrap();
    assert_boots_from_flash(&desk);
    let whole = desk.get("flash");
    desk.set("flash", [&[0xFF; 0x1_0000], &whole[0x1_0000..]].concat());
    desk.flash(&[]).unwrap();
    assert!(desk.get("flash") == whole);
}

fn what_is_missing_or_wrong_is_named_and_nothing_is_written() {
    let troubles = [
        ("chip", "", "hold its FEL button"),
        ("chip", "0x00185900(D1/F133)", "not an F101: its id is 0x00185900"),
        ("chip", "S4", "an S4 (32 MiB) needs --loader"),
        ("chip", "S2", "less than 16 MiB"),
        ("chip", "S3", "wrong SHA-256"),
        ("denied", "", "99-xfel.rules"),
        ("old", "", "1.4 or newer"),
        ("no-flash", "", "Can't detect any spi nor flash"),
        ("calls-left", "9", "check its cable"),
    ];
    let flash = used_flash();
    for (name, content, words) in troubles {
        let desk = Desk::new("S3", &flash);
        desk.set(name, content);
        assert_refused(desk.flash(&[]), words);
        assert!(desk.get("flash") == flash && desk.backups().is_empty());
    }
    let desk = Desk::new("S3", &flash);
    assert_refused(desk.flash(&["--loader", &desk.set("rv64", loader("fw_jump"))]), "looks like neither");
    assert_refused(desk.flash(&["--loader", &desk.set("short", &spinor_boot()[..9000])]), "eGON");
    assert_refused(desk.flash(&["--restore", &desk.set("text", "no backup")]), "is no backup");
    fs::remove_file(desk.path("bin/xfel")).unwrap();
    assert_refused(desk.flash(&[]), "xfel is missing");
}

fn a_failed_compare_or_a_pulled_cable_leaves_a_backup_that_restores() {
    for (name, content, words) in
        [("stuck-byte", "0x200001", "compare failed: 0x200001"), ("calls-left", "70", "its cable")]
    {
        let old = flash_with_flash_boot();
        let desk = Desk::new("S3", &old);
        desk.set(name, content);
        assert_refused(desk.flash(&[]), words);
        assert!(desk.get("flash") != old);
        fs::remove_file(desk.path(name)).unwrap();
        desk.flash(&["--restore", &desk.backups()[0]]).unwrap();
        assert!(desk.get("flash") == old);
    }
}

fn an_s4_loads_with_its_own_set_up() {
    let desk = Desk::new("S4", &[]);
    assert_refused(desk.flash(&["--ram"]), "needs --psram-init");
    desk.flash(&["--ram", "--psram-init", &desk.set("efex.bin", xfel::S4_SET_UP)]).unwrap();
    assert!(desk.get("ram").starts_with(&fs::read(built("yuzukineko.bin")).unwrap()));
}

fn an_xfel_that_hangs_is_stopped() {
    let desk = Desk::new("S3", &[]);
    desk.program("xfel", "exec /bin/sleep 100");
    assert_refused(desk.flash(&["--ram"]), "`xfel version` hangs");
}

fn main() {
    let arguments = Vec::from_iter(env::args());
    if Path::new(&arguments[0]).ends_with("xfel") {
        env::set_current_dir(env::var("HOME").unwrap()).unwrap();
        return xfel::main(&Vec::from_iter(arguments[1..].iter().map(String::as_str)));
    }
    macro_rules! trials {
        ($($test:ident),* $(,)?) => {
            vec![$(Trial::test(stringify!($test), || {
                $test();
                Ok(())
            })),*]
        };
    }
    let trials = trials![
        an_xfel_that_hangs_is_stopped,
        load_runs_from_ram_and_leaves_the_flash,
        route_a_boots_and_its_backup_restores_every_byte,
        route_b_keeps_the_loader_and_agrees_with_the_uf2,
        flash_boot_is_installed_and_its_lost_first_copy_is_repaired,
        what_is_missing_or_wrong_is_named_and_nothing_is_written,
        a_failed_compare_or_a_pulled_cable_leaves_a_backup_that_restores,
        an_s4_loads_with_its_own_set_up,
        a_game_plays_with_no_card_on_both_routes_and_its_saves_outlast_flashing,
        what_is_too_large_is_refused_with_the_excess,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
