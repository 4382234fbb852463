//! Plays a demo in real time, with sound and the pad, and sees whether its pictures come on time.

use std::time::Duration;

use anyhow::{Result, bail};
use doom_game::MemoryHost;
use doom_world::TICS_PER_SECOND;
use f101_model::{Event, Machine};
use serde_json::{Map, Value, json};

use super::keys;
use crate::timedemo::{PATIENCE, Timedemo, progress};

const REFRESH: Duration = Duration::from_micros(16_689);
/// The level's load and the wipe into it are over by then.
const SETTLING: Duration = Duration::from_millis(2500);
const ENDED: &str = "kernel: doom exited";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Mode {
    /// 320x200 at the panel's 60 Hz, as Doom starts
    Smooth,
    /// 640x400 at 35 Hz
    Sharp,
}

impl Mode {
    /// The most refreshes that a picture may stay for. 35 Hz on this panel is a mix of one and two.
    fn refreshes(self) -> u32 {
        match self {
            Self::Smooth => 1,
            Self::Sharp => 2,
        }
    }

    /// Chooses it in Doom's menu: Escape; Options; Display; Motion and Pixels, which are the last two rows.
    fn choose(self, machine: &mut Machine) -> Result<()> {
        let keys = "escape down enter enter up enter up enter escape escape escape";
        for key in keys.split(' ').filter(|_| self == Self::Sharp) {
            keys::tap(machine, key)?;
            machine.run_for(Duration::from_millis(40))?;
        }
        Ok(())
    }
}

pub fn measure(demo: &Timedemo, mode: Mode) -> Result<Map<String, Value>> {
    let mut machine = demo.boot_to("-playdemo")?;
    machine.run_until_flip(PATIENCE)?;
    mode.choose(&mut machine)?;
    machine.run_for(SETTLING)?;

    let (start, progress) = (machine.stats(), progress());
    let (mut times, mut changes, mut previous, mut width) = (Vec::new(), Vec::new(), Vec::new(), 0);
    loop {
        match machine.run_until("Doom's next picture", PATIENCE, Some)? {
            Event::Flip(flip) => {
                let pixels = machine.pixels(&flip.picture);
                let changed = pixels.iter().zip(&previous).filter(|(now, before)| now != before).count();
                changes.push(changed as f64 / pixels.len() as f64);
                times.push(flip.time);
                (previous, width) = (pixels, flip.picture.size.width);
                progress.inc(1);
            }
            Event::Line(line) if line.starts_with(ENDED) => break,
            Event::Line(line) if line.starts_with("error:") => bail!("on the board: {line}"),
            Event::Line(_) => {}
        }
    }
    progress.finish_and_clear();

    let stays: Vec<_> =
        times.windows(2).map(|pair| (pair[1] - pair[0]).div_duration_f64(REFRESH).round() as u32).collect();
    // A picture equal to the one before, between two that each changed much of the view.
    let repeats =
        changes.windows(3).zip(&times[1..]).filter(|(run, _)| run[1] == 0.0 && run[0].min(run[2]) > 0.25);
    let (rests, end) = (rests_of(demo)?, times.last().copied().unwrap_or_default());
    let (at_rest, stutters): (Vec<_>, Vec<_>) = repeats.partition(|&(_, &time)| {
        let tics_left = ((end - time).as_secs_f64() * f64::from(TICS_PER_SECOND)) as usize;
        rests.iter().rev().skip(tics_left.saturating_sub(1)).take(3).any(|&rests| rests)
    });
    let figures = [
        ("width", json!(width)),
        ("pictures", json!(stays.len())),
        ("late", json!(stays.iter().filter(|&&stay| stay > mode.refreshes()).count())),
        ("longest_refreshes", json!(stays.iter().max())),
        ("stutters", json!(stutters.len())),
        ("repeats_at_rest", json!(at_rest.len())),
        ("audio_underruns", json!(machine.stats().audio_underruns - start.audio_underruns)),
    ];
    Ok(figures.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

/// For each tic of a demo, whether the eye stays where it was. A recorded turn often pauses for one.
fn rests_of(demo: &Timedemo) -> Result<Vec<bool>> {
    let mut host = MemoryHost::default();
    let mut tracer = crate::trace::open(demo.iwad, demo.files, demo.demo, &mut host)?;
    let (mut rests, mut before) = (Vec::new(), None);
    while tracer.tick(&mut host)?.is_some() {
        let eye = tracer.game.world().zip(tracer.game.player()).map(|(world, player)| {
            let body = &world.things[player.body];
            (body.at, body.angle, player.view_z)
        });
        rests.push(std::mem::replace(&mut before, eye) == eye);
    }
    Ok(rests)
}
