//! Plays a demo under `-timedemo` in the shipped image, on the model.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use f101_model::{Counters, Event, Layer, Machine};
use indicatif::{ProgressBar, ProgressStyle};

use crate::card::CardImage;
use crate::firmware::{Firmware, PANIC, argument_for};
use crate::flash::game::{self, Game};

/// How Doom's last line begins.
const TIMED: &str = "doom: timed ";
/// Board time in which Doom has to show a picture or print a line.
pub const PATIENCE: Duration = Duration::from_secs(20);

pub struct Timedemo<'a> {
    pub iwad: &'a Path,
    pub files: &'a [PathBuf],
    /// A file, or else a lump's name.
    pub demo: &'a str,
    /// More of Doom's command line.
    pub options: &'a str,
    pub image: Option<&'a Path>,
    pub seed: u64,
}

/// One tic and its picture.
#[derive(Clone, Copy)]
pub struct Frame {
    /// From the hand-over of the picture before to that of this one.
    pub cost: Counters,
    pub loads_level: bool,
}

impl Timedemo<'_> {
    /// The demo, if it is a file.
    pub fn file(&self) -> Option<&Path> {
        Some(Path::new(self.demo)).filter(|path| path.is_file())
    }

    pub fn boot(&self) -> Result<Machine> {
        self.boot_to("-nosfx -nomusic -timedemo")
    }

    /// `option` is what precedes the demo on Doom's command line.
    pub fn boot_to(&self, option: &str) -> Result<Machine> {
        let demo_file = self.file();
        let is_lump = self.demo.len() <= 8 && !self.demo.contains(['.', '/', ' ', '"']);
        ensure!(demo_file.is_some() || is_lump, "there is no demo file {}", self.demo);
        let demo = demo_file.map_or(Ok(self.demo.into()), argument_for)?;
        let firmware = Firmware::load(self.image)?;
        let files = [self.iwad].into_iter().chain(self.files.iter().map(PathBuf::as_path)).chain(demo_file);
        let files: Vec<_> = files.map(PathBuf::from).collect();
        if let Some(app) = firmware.app_in_place() {
            let line = format!("{} {option} {demo} {}", app.name, self.options);
            return firmware.with_game(&files)?.starting(line.trim_end())?.boot(self.seed);
        }
        let options = format!("{option} {demo} {}", self.options);
        boot_doom(firmware, &files, 1 + self.files.len(), &options, self.seed)
    }
}

/// Starts Doom on the first `named` of these files. If the game is a pack that fits, it is in the flash. The
/// others are on a throwaway card, and with no others there is no card.
pub fn boot_doom(
    firmware: Firmware,
    files: &[PathBuf],
    named: usize,
    options: &str,
    seed: u64,
) -> Result<Machine> {
    let (in_flash, on_card) = files.split_at(game::fits(&files[0]).into());
    let game = (!in_flash.is_empty()).then(|| Game::of(in_flash, None)).transpose()?;
    let names = game.iter().map(|game| game.name.as_ref()).chain(on_card.iter().map(PathBuf::as_path));
    let names = names.take(named).map(argument_for).collect::<Result<Vec<_>>>()?.join(" ");
    let mut machine = firmware.starting(format!("doom {names} {options}").trim_end())?.boot(seed)?;
    game.inspect(|game| machine.nor().load(game::LABEL, &game.bytes()));
    if !on_card.is_empty() {
        let card = CardImage::throwaway()?;
        card.copy_in(on_card)?;
        machine.insert(card.card()?);
    }
    Ok(machine)
}

pub fn progress() -> ProgressBar {
    let style = ProgressStyle::with_template("{pos} frames, {per_sec}").expect("the template is well formed");
    ProgressBar::no_length().with_style(style)
}

/// Plays the demo that `machine` was booted with to its end, and calls `look` at each picture.
pub fn play(machine: &mut Machine, mut look: impl FnMut(&mut Machine, &Layer)) -> Result<Vec<Frame>> {
    let (mut costs, mut loads, mut tics) = (Vec::new(), Vec::new(), None);
    let mut before = Counters::default();
    let progress = progress();
    while tics.is_none_or(|tics| costs.len() < tics) {
        match machine.run_until("Doom's next picture", PATIENCE, Some)? {
            Event::Flip(flip) => {
                costs.push(flip.counters - std::mem::replace(&mut before, flip.counters));
                look(machine, &flip.picture);
                progress.inc(1);
            }
            Event::Line(line) => {
                let number = |prefix: &str, suffix: &str| {
                    line.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok()
                };
                loads.extend(number("doom: picture ", " loads a level"));
                tics = tics.or(number(TIMED, " tics"));
                if line.starts_with("error:") || line.starts_with(PANIC) || machine.process_faults() > 0 {
                    bail!("on the board: {}", line.trim_start_matches("error: "));
                }
            }
        }
    }
    progress.finish_and_clear();
    let frames = costs.into_iter().enumerate().take(tics.context("Doom did not finish")?);
    Ok(frames.map(|(index, cost)| Frame { cost, loads_level: loads.contains(&index) }).collect())
}

/// The CRC-32 of each picture that the display engine is given.
pub fn picture_checksums(demo: &Timedemo) -> Result<Vec<u32>> {
    let mut checksums = Vec::new();
    let frames = play(&mut demo.boot()?, |machine, picture| {
        checksums.push(crc32fast::hash(&machine.pixels(picture)))
    })?;
    checksums.truncate(frames.len());
    Ok(checksums)
}
