//! Boots what `make` built on the machine model.

// Each test binary uses its own part of this.
#![allow(dead_code)]

pub mod bodies;
pub mod flash;
pub mod from_flash;
pub mod linked;
pub mod on_board;
pub mod player;
pub mod power_cuts;
pub mod soak;
pub mod title_loop;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use f101_model::{Card, Machine};
use hellcat::card::CardImage;
use hellcat::firmware::Firmware;

/// A file that `make` built.
pub fn built(name: &str) -> PathBuf {
    Path::new(env!("HELLCAT_OUT")).join(name)
}

/// `doom1.wad`, `freedoom1.wad` or `freedoom2.wad`.
pub fn wad(name: &str) -> PathBuf {
    Path::new(env!("HELLCAT_WADS")).join(name)
}

pub fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// A throwaway card with these files in its root.
pub fn card_with(files: &[PathBuf]) -> CardImage {
    let card = CardImage::throwaway().unwrap();
    card.copy_in(files).unwrap();
    card
}

/// The board at its first instruction. `command` is an app and its arguments, or empty for the default.
pub fn boot_with(card: Option<&CardImage>, command: &str, seed: u64) -> Machine {
    let firmware = Firmware::load(Some(&built("yuzukineko.bin"))).expect("`make` builds the image");
    let mut machine = firmware.starting(command).unwrap().boot(seed).unwrap();
    if let Some(image) = card {
        machine.insert(image.card().unwrap());
    }
    machine
}

/// The board with these files on a throwaway card.
pub fn boot(files: &[PathBuf], command: &str) -> Machine {
    boot_with(Some(&card_with(files)), command, 0)
}

/// The `hellcat` command, with nothing on its standard input.
pub fn hellcat(subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hellcat"));
    command.arg(subcommand).stdin(Stdio::null());
    command
}

/// What a command that has to succeed prints.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The one line that a command that has to fail prints.
#[track_caller]
pub fn error_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(
        !output.status.success() && message.starts_with("error: ") && message.lines().count() == 1,
        "{message}"
    );
    message
}

/// The board with this image in its slot. What it writes shows in the image.
pub fn boot_from(image: &Path, command: &str) -> Machine {
    let mut machine = boot_with(None, command, 0);
    machine.insert(Card::open(image).unwrap());
    machine
}

/// Presses a key for a tic or two, and runs until the card has not been written for a while.
pub fn press_and_settle(machine: &mut Machine, usage: u8) {
    machine.key(usage, true);
    machine.run_for(ms(60)).unwrap();
    machine.key(usage, false);
    let mut written = None;
    while written.replace(machine.card().unwrap().sectors_written)
        != Some(machine.card().unwrap().sectors_written)
        || machine.time() < ms(600)
    {
        machine.run_for(ms(200)).unwrap();
    }
}
