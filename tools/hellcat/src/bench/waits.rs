//! What a player waits for besides frames, in each WAD's largest level and in a huge one.

use std::fs;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use f101_model::{Event, Machine};

use super::levels::{card_with, levels_of, start_doom};
use super::table::library_of;
use super::{Args, huge_map, keys};
use crate::firmware::{Firmware, argument_for};
use crate::timedemo::{PATIENCE, boot_doom};

const CYCLES_IN_MS: f64 = 600e3;

/// Some keys, and the time for which their outcome is watched.
struct Step {
    name: &'static str,
    keys: &'static str,
    watched_ms: u64,
}

const fn step(name: &'static str, keys: &'static str, watched_ms: u64) -> Step {
    Step { name, keys, watched_ms }
}

const IN_LEVEL: [Step; 7] = [
    step("Play", "", 1500),
    step("Menu", "escape", 300),
    step("Automap", "escape tab", 300),
    step("Whole map", "i d d t 0", 300),
    step("First save", "tab f6", 1500),
    step("Save", "f6", 1000),
    step("Load and wipe", "f9 y", 2000),
];
const AFTER_LEVEL: [Step; 2] = [step("Exit and wipe", "", 1500), step("Intermission", "", 1500)];

pub fn print(args: &Args, wads: &[PathBuf]) -> Result<()> {
    let names: String = IN_LEVEL.iter().chain(&AFTER_LEVEL).map(|step| format!(" {} |", step.name)).collect();
    let columns = 2 + IN_LEVEL.len() + AFTER_LEVEL.len();
    writeln!(stdout(), "| Level | Title | Level |{names}\n|---|{}", "--:|".repeat(columns))?;
    let folder = tempfile::tempdir()?;
    let huge = folder.path().join("huge.wad");
    for wad in wads {
        let (library, label) = (library_of(wad)?, wad.file_stem().unwrap_or_default().display());
        let lines_of = |name: &str| library.id(library.find(name)?.index() + 2).map(|id| library.size(id));
        let largest = levels_of(&library).into_iter().max_by_key(|(name, _)| lines_of(name));
        let (name, warp) = largest.with_context(|| format!("{} has no levels", wad.display()))?;
        fs::write(&huge, huge_map::build(&name))?;
        for (level, add_on) in [(&*name, None), ("huge", Some(&*huge))] {
            let cells =
                measure(args, wads, wad, add_on, &warp).with_context(|| format!("{label} {level}"))?;
            writeln!(stdout(), "| {label} {level} | {} |", cells.join(" | "))?;
        }
    }
    Ok(())
}

/// Only the huge map has an exit that is known to be near.
fn measure(
    args: &Args,
    wads: &[PathBuf],
    wad: &Path,
    huge: Option<&Path>,
    warp: &str,
) -> Result<Vec<String>> {
    let card = card_with(&wads.iter().map(PathBuf::as_path).chain(huge).collect::<Vec<_>>())?;
    let level = format!("-skill 4 -warp {warp}");
    let add_on = huge.map(argument_for).transpose()?.unwrap_or_default();
    let to_title = start_doom(args, &card, wad, &add_on)?;
    let to_level = start_doom(args, &card, wad, &format!("{add_on} {level}"))?;
    let mut cells = vec![to_title.as_millis().to_string(), to_level.as_millis().to_string()];

    // A launcher that still waits for a choice would take the keys too.
    let files: Vec<_> = [wad].into_iter().chain(huge).map(PathBuf::from).collect();
    let mut machine =
        boot_doom(Firmware::load(args.image.as_deref())?, &files, files.len(), &level, args.seed)?;
    machine.run_until_flip(PATIENCE)?;
    machine.run_for(Duration::from_millis(500))?;
    keys::tap(&mut machine, "i d d q d")?;
    for step in &IN_LEVEL {
        cells.push(watch(&mut machine, step)?);
    }
    keys::set(&mut machine, "up", true)?;
    for step in &AFTER_LEVEL {
        cells.push(if huge.is_some() { watch(&mut machine, step)? } else { String::new() });
    }
    ensure!(!machine.console().contains("error:"), "{}", machine.console());
    Ok(cells)
}

/// The longest stay of a picture, and the core's mean work for one, in milliseconds.
fn watch(machine: &mut Machine, step: &Step) -> Result<String> {
    let mut last = machine.run_until_flip(PATIENCE)?;
    let (before, until) = (last.counters, last.time + Duration::from_millis(step.watched_ms));
    let (mut longest, mut pictures) = (Duration::ZERO, 0);
    keys::tap(machine, step.keys)?;
    while last.time < until {
        if let Event::Flip(flip) = machine.run_until(step.name, PATIENCE, Some)? {
            (longest, pictures) = (longest.max(flip.time - last.time), pictures + 1);
            last = flip;
        }
    }
    let work = (last.counters - before).cycles as f64 / CYCLES_IN_MS / f64::from(pictures);
    Ok(format!("{:.0} ({work:.1})", longest.as_secs_f64() * 1e3))
}
