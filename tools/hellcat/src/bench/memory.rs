//! The small profile's peak of writable memory, level by level.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use f101_model::Machine;

use super::Args;
use super::keys::hold;
use super::levels::levels_of;
use super::table::library_of;
use crate::firmware::Firmware;
use crate::pack::in_place;
use crate::small;
use crate::timedemo::PATIENCE;

const MOVE_TIME: Duration = Duration::from_millis(500);
const MOVES_BETWEEN_SAVES: u32 = 20;

/// In bytes, without the frame.
pub struct Peak {
    /// The whole process: the engine, sound, touch and the allocator.
    pub process: usize,
    pub engine: usize,
}

pub fn print(args: &Args, wads: &[PathBuf], seconds: u32) -> Result<()> {
    let image = small::choose_image(Some(small::BOARD), args.image.as_deref(), wads.iter())?;
    println!("| WAD | Level | Engine, KiB | Process, KiB |\n|---|---|--:|--:|");
    for wad in wads {
        for (name, warp) in levels_of(&library_of(wad)?) {
            let options = format!("{} -warp {warp}", args.args);
            let mut machine = boot(image.as_deref(), wad, &name, &options, args.seed)?;
            let Peak { process, engine } = rampage(&mut machine, seconds, args.seed).context(name.clone())?;
            let [engine, process] = [engine, process].map(|bytes| bytes as f64 / 1024.0);
            println!(
                "| {} | {name} | {engine:.1} | {process:.1} |",
                wad.file_stem().unwrap_or_default().display()
            );
        }
    }
    Ok(())
}

/// With a pack of this level alone, since a whole Freedoom is larger than the board's read-only memory.
pub fn boot(image: Option<&Path>, wad: &Path, level: &str, options: &str, seed: u64) -> Result<Machine> {
    let firmware = Firmware::load(image)?.with_rom(&in_place::lay_out(&[wad.into()], &[level.into()])?)?;
    firmware.starting(&format!("doom-small -skill 4 -awake {options}"))?.boot(seed)
}

/// An immortal player runs about at random, firing and using, and in the second half through walls.
/// The game is saved every ten seconds, and at the end loaded.
pub fn rampage(machine: &mut Machine, seconds: u32, seed: u64) -> Result<Peak> {
    machine.run_until_flip(PATIENCE)?;
    tap(machine, "i d d q d")?;
    let (mut random, moves) = (fastrand::Rng::with_seed(seed), 2 * seconds);
    for count in 0..moves {
        if count % MOVES_BETWEEN_SAVES == 0 {
            tap(machine, "i d k f a f6")?;
            tap(machine, ["3", "4", "5"][random.usize(..3)])?;
        }
        if count == moves / 2 {
            tap(machine, "i d c l i p")?;
        }
        let way = ["up", "up", "left", "right"][random.usize(..4)];
        hold(machine, &format!("{way} leftctrl space"), MOVE_TIME)?;
    }
    tap(machine, "f6 f9 y")?;
    machine.run_for(MOVE_TIME)?;
    let report = machine.run_until_line("doom: peak memory", PATIENCE)?;
    let console = machine.console();
    ensure!(
        !console.contains("error:") && !console.contains("cannot") && machine.process_faults() == 0,
        "{console}"
    );
    let figure = |name| report.split_once(name)?.1.split([',', ':', ';']).next()?.trim().parse().ok();
    let (process, engine) = figure("process").zip(figure("engine")).context("the report has no figures")?;
    Ok(Peak { process, engine })
}

/// Each is held for a tic, which a weapon's key needs.
fn tap(machine: &mut Machine, keys: &str) -> Result<()> {
    keys.split(' ').try_for_each(|key| hold(machine, key, Duration::from_millis(40)))
}
