//! The boards of a run, and the ring of wires between them if there are several.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use link::Noise;

use super::session::Session;

/// The apps' serial port.
const UART: usize = 4;
/// How much board time passes between looks at standard input.
const SLICE: Duration = Duration::from_millis(20);
/// Wired boards run in turns of this length, so a byte is late by as much at most.
const WIRED_SLICE: Duration = Duration::from_micros(500);
/// Each board's turns end this much after those of the one before, as no two real clocks are in phase.
const SKEW: Duration = Duration::from_micros(7);

/// `shot.png` becomes `shot-2.png`.
pub fn for_player(path: &Path, player: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{player}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

/// From one board's transmit pin.
struct Wire {
    noise: Noise,
    carried: usize,
}

pub struct Table {
    pub sessions: Vec<Session>,
    wires: Vec<Wire>,
    time: Duration,
}

impl Table {
    pub fn new(sessions: Vec<Session>, damage: f64, seed: u64) -> Self {
        let count = if sessions.len() > 1 { sessions.len() as u64 } else { 0 };
        let wire = |index| Wire { noise: Noise::new(damage, seed.wrapping_add(index)), carried: 0 };
        Self { sessions, wires: (0..count).map(wire).collect(), time: Duration::ZERO }
    }

    pub fn time(&self) -> Duration {
        self.time
    }

    pub fn is_over(&self) -> bool {
        self.sessions.iter().all(Session::is_over)
    }

    pub fn run_headless(&mut self) -> Result<()> {
        while !self.is_over() {
            self.run_until(self.time + SLICE)?;
        }
        Ok(())
    }

    /// Runs up to a board time, and returns the sound that each board played.
    pub fn run_until(&mut self, time: Duration) -> Result<Vec<Vec<i16>>> {
        if let [session] = &mut self.sessions[..] {
            let sound = session.run_until(time)?;
            self.time = session.board.machine.time();
            return Ok(vec![sound]);
        }
        let mut sounds = vec![Vec::new(); self.sessions.len()];
        while self.time < time && !self.is_over() {
            self.time += WIRED_SLICE;
            for ((index, session), sound) in (0..).zip(&mut self.sessions).zip(&mut sounds) {
                let played = session.run_until(self.time + index * SKEW);
                sound.extend(played.with_context(|| format!("player {}", index + 1))?);
            }
            self.carry();
        }
        Ok(sounds)
    }

    fn carry(&mut self) {
        let count = self.wires.len();
        for (index, wire) in self.wires.iter_mut().enumerate() {
            let sent = self.sessions[index].board.machine.uart_output(UART);
            let arrived = wire.noise.carry(&sent[wire.carried..]);
            wire.carried = sent.len();
            self.sessions[(index + 1) % count].board.machine.uart_wire(UART, &arrived);
        }
    }

    /// How many bytes a board has sent to the next, and how many of them were damaged.
    pub fn traffic(&self, index: usize) -> Option<(usize, u64)> {
        self.wires.get(index).map(|wire| (wire.carried, wire.noise.damaged))
    }
}
