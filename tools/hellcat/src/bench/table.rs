//! The figures of every demo that some WADs hold, as the Markdown table of docs/performance.md.

use std::fs;
use std::io::{self, Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Map, Value};
use wad::Library;

use super::{Args, pacing, peer, summarise};
use crate::timedemo::{self, Frame};

const DEMOS: [&str; 4] = ["DEMO1", "DEMO2", "DEMO3", "DEMO4"];

pub fn print(args: &Args, wads: &[PathBuf]) -> Result<()> {
    let mut table = Table::default();
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for wad in wads {
        let library = library_of(wad)?;
        for name in DEMOS.into_iter().filter(|&name| library.find(name).is_some()) {
            let demo = args.timedemo(wad, name);
            let label = format!("{} {name}", wad.file_stem().unwrap_or_default().display());
            if let Some(mode) = args.pacing {
                table.row(&label, &pacing::measure(&demo, mode)?)?;
                continue;
            }
            let frames = timedemo::play(&mut demo.boot()?, |_, _| {})?;
            let peer_frames = if args.peer { peer::play(&demo)? } else { Vec::new() };
            table.row(&label, &costs(&frames, &peer_frames)?)?;
            ours.extend(frames);
            theirs.extend(peer_frames);
        }
    }
    if !ours.is_empty() {
        table.row("All", &costs(&ours, &theirs)?)?;
    }
    Ok(())
}

pub fn library_of(path: &Path) -> Result<Library> {
    if crate::pack::is_compressed(path) {
        return Ok(Library::open(&path.display().to_string(), crate::pack::members(path)?.remove(0))?);
    }
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Library::open(&path.display().to_string(), bytes)?)
}

fn costs(ours: &[Frame], theirs: &[Frame]) -> Result<Map<String, Value>> {
    let mut figures = Map::new();
    for (prefix, frames) in
        [("", ours), ("peer_", theirs)].into_iter().filter(|(_, frames)| !frames.is_empty())
    {
        let summary = summarise(frames)?;
        figures.extend(
            ["instructions", "cycles", "cycles_p99"]
                .map(|name| (format!("{prefix}{name}"), summary[name].clone())),
        );
    }
    Ok(figures)
}

/// Prints each row as it is measured.
#[derive(Default)]
struct Table {
    has_heading: bool,
}

impl Table {
    fn row(&mut self, label: &str, figures: &Map<String, Value>) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_heading, true) {
            writeln!(
                stdout(),
                "| Demo |{}",
                figures.keys().map(|name| format!(" {name} |")).collect::<String>()
            )?;
            writeln!(stdout(), "|---|{}", "--:|".repeat(figures.len()))?;
        }
        writeln!(
            stdout(),
            "| {label} |{}",
            figures.values().map(|value| format!(" {value} |")).collect::<String>()
        )
    }
}
