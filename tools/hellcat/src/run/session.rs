//! One run of the board: its console, its script, and when it ends.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use f101_model::{Cause, Event, Stop};

use super::debugger::{Board, Debugger, Verdict};
use super::flash_file::FlashFile;
use super::record::{self, Recording, cannot_write};
use super::{Args, Script};
use crate::firmware::PANIC;

/// How long the board goes on after its last scripted event, its app's end or its panic.
const AFTERMATH: Duration = Duration::from_millis(500);

pub struct Session {
    pub board: Board,
    pub flash: Option<FlashFile>,
    debugger: Option<Debugger>,
    script: Script,
    /// The board time at which it ends.
    end: Option<Duration>,
    /// The app whose end is the run's, if nobody has said when that is and nobody is watching.
    main_app: Option<String>,
    /// A panic or a violation that did not end the run at once.
    failure: Option<String>,
    interrupted: Arc<AtomicBool>,
    typed: mpsc::Receiver<u8>,
    /// Which of several boards this is.
    player: Option<usize>,
    printed: usize,
    recording: Option<Recording>,
}

/// A flag that the first Ctrl-C sets. The second ends the program.
pub fn watch_interrupts() -> Result<Arc<AtomicBool>> {
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, interrupted.clone())?;
        signal_hook::flag::register(signal, interrupted.clone())?;
    }
    Ok(interrupted)
}

impl Session {
    pub fn new(mut board: Board, script: &Script, args: &Args, interrupted: Arc<AtomicBool>) -> Result<Self> {
        let debugger = args.gdb.map(|port| Debugger::wait_for(port, &mut board)).transpose()?;
        if args.profile.is_some() {
            board.machine.start_profile();
        }
        let (keys, typed) = mpsc::sync_channel(4096);
        if matches!(args.player, None | Some(1)) {
            std::thread::spawn(move || {
                io::stdin().lock().bytes().map_while(Result::ok).try_for_each(|byte| keys.send(byte))
            });
        }
        let open_ended = args.headless && args.seconds.is_none();
        Ok(Self {
            end: args.seconds.or(script.last_time().filter(|_| open_ended).map(|last| last + AFTERMATH)),
            board,
            flash: None,
            debugger,
            script: script.of_player(args.player),
            main_app: args.started_app().filter(|_| open_ended),
            failure: None,
            interrupted,
            typed,
            player: args.player,
            printed: 0,
            recording: args.wav.as_deref().map(record::start_recording).transpose()?,
        })
    }

    pub fn is_over(&self) -> bool {
        self.end.is_some_and(|end| self.board.machine.time() >= end)
            || self.interrupted.load(Ordering::Relaxed)
    }

    fn end_by(&mut self, time: Duration) {
        self.end = Some(self.end.map_or(time, |end| end.min(time)));
    }

    /// Runs up to a board time, and returns the sound that was played.
    pub fn run_until(&mut self, time: Duration) -> Result<Vec<i16>> {
        self.board.machine.type_text(self.typed.try_iter().take(256).collect::<Vec<_>>());
        let outcome = self.execute(time);
        self.flash.iter_mut().try_for_each(|file| file.keep(self.board.machine.nor()))?;

        self.print().context("cannot print the console")?;
        let sound = self.board.machine.take_sound();
        if let Some(recording) = &mut self.recording {
            sound
                .iter()
                .try_for_each(|&sample| recording.write_sample(sample))
                .context("cannot record the sound")?;
        }
        outcome.map(|()| sound)
    }

    /// Several boards print whole lines only, each after its player's number.
    fn print(&mut self) -> io::Result<()> {
        let mut output = io::stdout().lock();
        for line in self.board.machine.console_bytes()[self.printed..].split_inclusive(|&byte| byte == b'\n')
        {
            match self.player {
                Some(_) if !line.ends_with(b"\n") => break,
                Some(player) => write!(output, "player {player}: ")?,
                None => {}
            }
            output.write_all(line)?;
            self.printed += line.len();
        }
        output.flush()
    }

    fn execute(&mut self, time: Duration) -> Result<()> {
        match self.debugger.as_mut().map_or(Ok(Verdict::Run), |debugger| debugger.serve(&mut self.board))? {
            Verdict::Run => {}
            Verdict::Wait => return Ok(()),
            Verdict::Kill => self.end_by(Duration::ZERO),
        }
        loop {
            if !self.script.act(&mut self.board.machine)? {
                self.end_by(self.board.machine.time());
            }
            if self.is_over() || self.board.machine.time() >= time {
                return Ok(());
            }
            let next = [self.script.next_time(), self.end].into_iter().flatten().fold(time, Duration::min);
            match self.board.machine.next_event(next) {
                Ok(Some(Event::Line(line))) => self.watch(line),
                Ok(_) => {}
                Err(stop) if stop.cause == Cause::Reset => {
                    eprintln!("{stop}");
                    self.end_by(stop.time);
                }
                Err(stop) => return self.stop(stop),
            }
        }
    }

    fn stop(&mut self, stop: Stop) -> Result<()> {
        let Some(debugger) = self.debugger.as_mut().filter(|debugger| debugger.is_attached()) else {
            bail!(stop)
        };
        if stop.cause != Cause::Breakpoint {
            eprintln!("{stop}");
            self.failure.get_or_insert(stop.to_string());
        }
        debugger.report_stop(&mut self.board, stop.cause == Cause::Breakpoint)
    }

    fn watch(&mut self, line: String) {
        let panicked = line.starts_with(PANIC);
        let ended = |app: &String| {
            ["exited", "faulted"].iter().any(|how| line.starts_with(&format!("kernel: {app} {how}")))
        };
        if panicked || self.main_app.as_ref().is_some_and(ended) {
            self.end_by(self.board.machine.time() + AFTERMATH);
        }
        if panicked {
            self.failure.get_or_insert(line);
        }
    }

    /// Saves what was asked for, however the run ended.
    pub fn finish(mut self, args: &Args, traffic: Option<(usize, u64)>) -> Result<()> {
        self.flash.map(|file| file.close(&self.board.machine.take_nor())).transpose()?;
        if let Some(path) = &args.screenshot {
            record::save_screenshot(&self.board.machine.screenshot(), path)?;
        }
        if let Some(path) = &args.stats {
            let mut stats = record::stats_json(&self.board.machine.stats());
            if let Some((sent, damaged)) = traffic {
                (stats["wire_bytes"], stats["wire_bytes_damaged"]) = (sent.into(), damaged.into());
            }
            std::fs::write(path, format!("{stats:#}\n")).with_context(|| cannot_write(path))?;
        }
        if let Some(folder) = &args.profile {
            let frames = self.board.machine.stats().frames;
            crate::profile::save(&mut self.board.machine, frames, &self.board.elf_folders, folder)?;
        }
        self.recording.map(Recording::finalize).transpose().context("cannot record the sound")?;
        match self.failure {
            Some(line) => bail!(line),
            None => Ok(()),
        }
    }
}
