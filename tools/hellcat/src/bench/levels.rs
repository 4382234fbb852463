//! How long each level takes to show, from the start of a Doom that has read nothing yet.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wad::Library;

use super::Args;
use super::table::library_of;
use crate::card::CardImage;
use crate::firmware::{Firmware, argument_for};
use crate::timedemo::PATIENCE;

/// The panel is lit by then, and the launcher still waits for a choice.
const BOOTED: Duration = Duration::from_millis(1500);

pub fn print(args: &Args, wads: &[PathBuf]) -> Result<()> {
    let card = card_with(wads)?;
    writeln!(stdout(), "| WAD | Levels | Mean, ms | Slowest, ms |\n|---|--:|--:|--:|")?;
    for wad in wads {
        let time = |(name, warp): (String, String)| -> Result<_> {
            let time =
                start_doom(args, &card, wad, &format!("-skill 4 -warp {warp}")).context(name.clone())?;
            Ok((time.as_millis(), name))
        };
        let times = levels_of(&library_of(wad)?).into_iter().map(time).collect::<Result<Vec<_>>>()?;
        let (slowest, name) =
            times.iter().max().with_context(|| format!("{} has no levels", wad.display()))?;
        let mean = times.iter().map(|(time, _)| time).sum::<u128>() / times.len() as u128;
        writeln!(
            stdout(),
            "| {} | {} | {mean} | {slowest} ({name}) |",
            wad.file_stem().unwrap_or_default().display(),
            times.len()
        )?;
    }
    Ok(())
}

pub fn card_with(wads: &[impl AsRef<Path>]) -> Result<CardImage> {
    ensure!(wads.len() > 1, "give two WADs or more, or the launcher starts the one by itself");
    let card = CardImage::throwaway()?;
    card.copy_in(wads)?;
    Ok(card)
}

/// Starts Doom from the console, and tells how long its first picture took.
pub fn start_doom(args: &Args, card: &CardImage, wad: &Path, options: &str) -> Result<Duration> {
    let mut machine = Firmware::load(args.image.as_deref())?.boot(args.seed)?;
    machine.insert(card.card()?);
    machine.run_for(BOOTED)?;
    machine.type_text(format!("start doom -iwad {} {options}\n", argument_for(wad)?));
    machine.run_until_line("WAD ", PATIENCE)?;
    let shown = machine.run_until_flip(PATIENCE)?.time;
    ensure!(!machine.console().contains("error:"), "{}", machine.console());
    Ok(shown - BOOTED)
}

/// Each one's name, and its numbers for `-warp`.
pub fn levels_of(library: &Library) -> Vec<(String, String)> {
    let episodes = (1..=4).flat_map(|episode| {
        (1..=9).map(move |map| (format!("E{episode}M{map}"), format!("{episode} {map}")))
    });
    let maps = (1..=32).map(|map| (format!("MAP{map:02}"), map.to_string()));
    episodes.chain(maps).filter(|(name, _)| library.find(name.as_str()).is_some()).collect()
}
