//! One run of the board: its console, its script, and when it ends.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use f101_model::{Cause, Event, Machine};

use super::record::{self, Recording, cannot_write};
use super::{Args, Script};
use crate::firmware::PANIC;
use crate::timedemo::TIMED;

/// How much board time passes between looks at standard input.
const SLICE: Duration = Duration::from_millis(20);
/// How long the board goes on after its last scripted event, its timed demo or its panic.
const AFTERMATH: Duration = Duration::from_millis(500);

pub struct Session {
    pub machine: Machine,
    script: Script,
    /// The board time at which it ends.
    end: Option<Duration>,
    /// Nobody has said when it ends, and nobody is watching.
    open_ended: bool,
    panic: Option<String>,
    interrupted: Arc<AtomicBool>,
    typed: mpsc::Receiver<u8>,
    printed: usize,
    recording: Option<Recording>,
}

impl Session {
    pub fn new(machine: Machine, script: Script, args: &Args) -> Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, interrupted.clone())?;
            signal_hook::flag::register(signal, interrupted.clone())?;
        }
        let (keys, typed) = mpsc::sync_channel(4096);
        std::thread::spawn(move || {
            io::stdin().lock().bytes().map_while(Result::ok).try_for_each(|byte| keys.send(byte))
        });
        let open_ended = args.headless && args.seconds.is_none();
        Ok(Self {
            end: args.seconds.or(script.last_time().filter(|_| open_ended).map(|last| last + AFTERMATH)),
            machine,
            script,
            open_ended,
            panic: None,
            interrupted,
            typed,
            printed: 0,
            recording: args.wav.as_deref().map(record::start_recording).transpose()?,
        })
    }

    pub fn is_over(&self) -> bool {
        self.end.is_some_and(|end| self.machine.time() >= end) || self.interrupted.load(Ordering::Relaxed)
    }

    fn end_by(&mut self, time: Duration) {
        self.end = Some(self.end.map_or(time, |end| end.min(time)));
    }

    pub fn run_headless(&mut self) -> Result<()> {
        while !self.is_over() {
            self.run_until(self.machine.time() + SLICE)?;
        }
        Ok(())
    }

    /// Runs up to a board time, and returns the sound that was played.
    pub fn run_until(&mut self, time: Duration) -> Result<Vec<i16>> {
        self.machine.type_text(self.typed.try_iter().take(256).collect::<Vec<_>>());
        let outcome = self.execute(time);

        let console = self.machine.console_bytes();
        let mut output = io::stdout().lock();
        output
            .write_all(&console[self.printed..])
            .and_then(|()| output.flush())
            .context("cannot print the console")?;
        self.printed = console.len();
        let sound = self.machine.take_sound();
        if let Some(recording) = &mut self.recording {
            sound
                .iter()
                .try_for_each(|&sample| recording.write_sample(sample))
                .context("cannot record the sound")?;
        }
        outcome.map(|()| sound)
    }

    fn execute(&mut self, time: Duration) -> Result<()> {
        loop {
            if !self.script.act(&mut self.machine)? {
                self.end_by(self.machine.time());
            }
            if self.is_over() || self.machine.time() >= time {
                return Ok(());
            }
            let next = [self.script.next_time(), self.end].into_iter().flatten().fold(time, Duration::min);
            match self.machine.next_event(next) {
                Ok(Some(Event::Line(line))) => self.watch(line),
                Ok(_) => {}
                Err(stop) if stop.cause == Cause::Reset => {
                    eprintln!("{stop}");
                    self.end_by(stop.time);
                }
                Err(stop) => return Err(stop.into()),
            }
        }
    }

    fn watch(&mut self, line: String) {
        let panicked = line.starts_with(PANIC);
        if panicked || self.open_ended && line.starts_with(TIMED) {
            self.end_by(self.machine.time() + AFTERMATH);
        }
        if panicked {
            self.panic.get_or_insert(line);
        }
    }

    /// Saves what was asked for, however the run ended.
    pub fn finish(self, args: &Args) -> Result<()> {
        if let Some(path) = &args.screenshot {
            record::save_screenshot(&self.machine.screenshot(), path)?;
        }
        if let Some(path) = &args.stats {
            let text = format!("{:#}\n", record::stats_json(&self.machine.stats()));
            std::fs::write(path, text).with_context(|| cannot_write(path))?;
        }
        self.recording.map(Recording::finalize).transpose().context("cannot record the sound")?;
        match self.panic {
            Some(line) => bail!(line),
            None => Ok(()),
        }
    }
}
