//! Plays demos in the shipped image.

use std::process::Command;

use super::{built, hellcat, output_of, wad};

/// `hellcat SUBCOMMAND` for one of a WAD's own demos.
pub fn with_demo(subcommand: &str, iwad: &str, demo: &str) -> Command {
    let mut command = hellcat(subcommand);
    command.arg("--iwad").arg(wad(iwad)).args(["--demo", demo]);
    command
}

/// Checks the pictures that the display engine is given against those of the engine on the host.
pub fn compare_pictures(iwad: &str, demo: &str) {
    compare_pictures_with(iwad, demo, &[]);
}

pub fn compare_pictures_with(iwad: &str, demo: &str, flags: &[&str]) {
    compare_pictures_on("yuzukineko.bin", iwad, demo, flags);
}

pub fn compare_small_pictures(demo: &str) {
    compare_pictures_on("small.bin", "doom1.wad", demo, &[]);
}

fn compare_pictures_on(image: &str, iwad: &str, demo: &str, flags: &[&str]) {
    let ends = |command: &mut Command| -> Vec<(String, String)> {
        let ends_of = |row: &str| Some((row.split_once('\t')?.0.into(), row.rsplit_once('\t')?.1.into()));
        output_of(command).lines().map(|row| ends_of(row).unwrap()).collect()
    };
    let host = ends(with_demo("trace", iwad, demo).args(flags));
    let board =
        ends(with_demo("trace", iwad, demo).args(flags).args(["--on-board", "--image"]).arg(built(image)));
    assert!(
        host.len() > 1000 && host.len() == board.len(),
        "{iwad} {demo}: {} and {} rows",
        host.len(),
        board.len()
    );
    for (expected, found) in host.iter().zip(&board).filter(|((_, checksum), _)| checksum != "-") {
        assert_eq!(expected, found, "{iwad} {demo}");
    }
}

pub fn bench(iwad: &str, demo: &str, flags: &[&str]) -> serde_json::Value {
    let mut command = with_demo("bench", iwad, demo);
    serde_json::from_str(&output_of(
        command.args(flags).args(["--json", "--image"]).arg(built("yuzukineko.bin")),
    ))
    .unwrap()
}
