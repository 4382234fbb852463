//! `hellcat bench`: what a frame costs, in modelled cycles.

mod huge_map;
mod keys;
mod levels;
pub mod memory;
mod pacing;
mod peer;
mod syscalls;
mod table;
mod waits;

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use f101_model::Counters;
use serde_json::{Map, Value, json};

use crate::firmware::Firmware;
use crate::small;
use crate::symbols::folder_of;
use crate::timedemo::{self, Frame, Timedemo};

/// Plays a demo on the machine model, and reports what a frame costs in modelled cycles.
#[derive(clap::Args, Clone)]
pub struct Args {
    /// The game's WAD
    #[arg(long, value_name = "W", required_unless_present_any = ["syscalls", "table"])]
    pub iwad: Option<PathBuf>,
    /// An add-on WAD
    #[arg(long, value_name = "P")]
    pub file: Vec<PathBuf>,
    /// A demo: a lump's name, or a file
    #[arg(long, value_name = "D", required_unless_present_any = ["syscalls", "table"])]
    pub demo: Option<String>,
    /// Count the instructions of system calls instead, the caller's included
    #[arg(long, conflicts_with_all = ["iwad", "file", "demo", "peer", "profile"])]
    pub syscalls: bool,
    /// Play every demo of these WADs instead, and print a table
    #[arg(long, value_name = "W", num_args = 1.., conflicts_with_all = ["iwad", "demo", "syscalls", "profile", "json"])]
    pub table: Vec<PathBuf>,
    /// With --table, time the start of every level instead
    #[arg(long, requires = "table", conflicts_with_all = ["pacing", "peer"])]
    pub levels: bool,
    /// With --table, time menus, saves, wipes and the like instead
    #[arg(long, requires = "table", conflicts_with_all = ["pacing", "peer", "levels"])]
    pub waits: bool,
    /// With --table, play each level on the small board for so many seconds instead, and give its peak of memory
    #[arg(long, value_name = "SECONDS", requires = "table", conflicts_with_all = ["pacing", "peer", "levels"])]
    pub memory: Option<u32>,
    /// Play in real time with sound instead, and count the pictures that are late
    #[arg(long, value_name = "MODE", conflicts_with_all = ["syscalls", "peer", "profile"])]
    pub pacing: Option<pacing::Mode>,
    /// Play it in doomgeneric too, built as the vendor builds it. This needs the checkout, on Debian
    #[arg(long)]
    pub peer: bool,
    /// More of Doom's command line
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, default_value = "")]
    pub args: String,
    /// The board [default: yuzukineko, or small for an in-place pack]
    #[arg(long, value_parser = ["yuzukineko", small::BOARD], conflicts_with_all = ["syscalls", "levels", "pacing"])]
    pub board: Option<String>,
    /// Boot this image [default: yuzukineko.bin beside this program]
    #[arg(long, value_name = "F")]
    pub image: Option<PathBuf>,
    /// Decides what is unknown about the hardware
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Write a profile of all frames but the first into this folder: tables and a flame graph
    #[arg(long, value_name = "DIR")]
    pub profile: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

/// The means and the 99th percentile of the frames that load no level.
pub fn summarise(frames: &[Frame]) -> Result<Map<String, Value>> {
    let (loading, playing): (Vec<Frame>, Vec<Frame>) = frames.iter().partition(|frame| frame.loads_level);
    ensure!(!playing.is_empty(), "the demo has no frame to measure");
    let mut total = Counters::default();
    playing.iter().for_each(|frame| total += frame.cost);
    let mut cycles: Vec<u64> = playing.iter().map(|frame| frame.cost.cycles).collect();
    cycles.sort_unstable();
    let count = playing.len() as u64;
    let figures = [
        ("frames", json!(count)),
        ("instructions", json!(total.instructions / count)),
        ("cycles", json!(total.cycles / count)),
        ("cycles_p99", json!(cycles[(cycles.len() * 99).div_ceil(100) - 1])),
        ("cycles_worst", json!(cycles.last())),
        ("data_fills", json!(total.data_fills / count)),
        ("write_backs", json!(total.write_backs / count)),
        ("code_fills", json!(total.code_fills / count)),
        ("level_load_cycles", loading.iter().map(|frame| frame.cost.cycles).collect()),
    ];
    Ok(figures.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

impl Args {
    fn timedemo<'a>(&'a self, iwad: &'a Path, demo: &'a str) -> Timedemo<'a> {
        Timedemo {
            iwad,
            files: &self.file,
            demo,
            options: &self.args,
            image: self.image.as_deref(),
            seed: self.seed,
        }
    }
}

fn measure_demo(args: &Args, iwad: &Path, demo: &str) -> Result<Map<String, Value>> {
    let demo = args.timedemo(iwad, demo);
    if let Some(mode) = args.pacing {
        return pacing::measure(&demo, mode);
    }
    let mut machine = demo.boot()?;
    let mut waiting_to_profile = args.profile.is_some();
    if waiting_to_profile {
        // It has to see the allocations that come before the first frame.
        machine.start_profile();
    }
    let frames = timedemo::play(&mut machine, |machine, _| {
        if std::mem::take(&mut waiting_to_profile) {
            machine.start_profile();
        }
    })?;
    let mut figures = summarise(&frames)?;
    if let Some(folder) = &args.profile {
        let elf_folder = folder_of(&Firmware::path(demo.image)?)?;
        crate::profile::save(&mut machine, frames.len() as u64 - 1, &[elf_folder], folder)?;
    }
    if args.peer {
        figures.extend(
            summarise(&peer::play(&demo)?)?.into_iter().map(|(name, value)| (format!("peer_{name}"), value)),
        );
    }
    Ok(figures)
}

pub fn run(args: &Args) -> Result<()> {
    let image = small::choose_image(args.board.as_deref(), args.image.as_deref(), args.iwad.iter())?;
    let args = &Args { image, ..args.clone() };
    let figures = match (&args.iwad, &args.demo) {
        (Some(iwad), Some(demo)) => measure_demo(args, iwad, demo)?,
        _ if args.waits => return waits::print(args, &args.table),
        _ if let Some(seconds) = args.memory => return memory::print(args, &args.table, seconds),
        _ if args.levels => return levels::print(args, &args.table),
        _ if !args.table.is_empty() => return table::print(args, &args.table),
        _ => syscalls::measure(args.image.as_deref(), args.seed)?,
    };
    if args.json {
        writeln!(stdout(), "{}", Value::Object(figures))?;
    } else {
        figures.iter().try_for_each(|(name, value)| writeln!(stdout(), "{name:<24} {value}"))?;
    }
    Ok(())
}
