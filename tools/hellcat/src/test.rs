//! `hellcat test`: builds a board's test kernel, boots it, and reports what it prints.
//!
//! A failed test takes the kernel with it, so the board is booted again for the tests after it.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use f101_model::Event;

use crate::card::CardImage;
use crate::firmware::{Firmware, PANIC};
use crate::qemu::{self, Options, Qemu};
use crate::{build, console, flash};

const MODEL: &str = "yuzukineko";

const BEGIN: &str = "test: begin ";
const PASS: &str = "test: pass";
const FINISHED: &str = "test: finished";

/// A kernel that hangs cannot enforce its tests' time limits, and this is longer than any of them.
const SILENCE_LIMIT: Duration = Duration::from_secs(150);

/// How much of a failed test's output is shown.
const LAST_LINES: usize = 20;

/// Runs the kernel's and the capsules' tests inside the real kernel.
#[derive(clap::Args)]
pub struct Args {
    /// Only the tests whose names contain this
    #[arg(default_value = "")]
    filter: String,
    /// yuzukineko runs on the machine model, qemu-virt on QEMU, and any other needs --port
    #[arg(long, default_value = MODEL)]
    board: String,
    /// Run on a real board that is in FEL mode, with a card in it and its console on this serial port
    #[arg(long)]
    port: Option<PathBuf>,
    /// Decides what the model assumes about the hardware
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Show all that the board prints
    #[arg(short, long)]
    verbose: bool,
}

/// Gives a running board's next line.
type Lines = Box<dyn FnMut() -> Result<String>>;

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

pub fn run(args: &Args) -> Result<()> {
    let path = build::test_image(&args.board)?;
    let mut tally = Tally::default();
    loop {
        let command_line = format!("{} {}", tally.passed + tally.failed, args.filter);
        let mut lines = boot(&Firmware::load(Some(&path))?.starting(&command_line)?, args)?;
        if follow(&mut lines, &mut tally, args.verbose)? {
            break;
        } else if args.port.is_some() {
            println!("The rest were not run: the board has to be put in FEL mode again.");
            break;
        }
    }
    println!("{} passed, {} failed", tally.passed, tally.failed);
    ensure!(tally.failed == 0, "not all tests passed");
    ensure!(tally.passed > 0, "no test's name contains {:?}", args.filter);
    Ok(())
}

/// Reports tests until one fails. Returns whether the last has run.
fn follow(lines: &mut Lines, tally: &mut Tally, verbose: bool) -> Result<bool> {
    let (mut running, mut output) = (None, Vec::new());
    let reason = loop {
        let line = match lines() {
            Ok(line) if line.starts_with(PANIC) => break line,
            Ok(line) => line,
            Err(error) => break format!("{error:#}"),
        };
        // A test's own output need not end its line.
        if let Some((_, name)) = line.split_once(BEGIN) {
            running = Some(name.to_owned());
            output.clear();
        } else if line.ends_with(PASS) {
            println!("ok      {}", running.take().unwrap_or_default());
            tally.passed += 1;
        } else if line.ends_with(FINISHED) {
            return Ok(true);
        } else if verbose {
            println!("        {}", line.escape_debug());
        } else {
            output.push(line);
        }
    };
    let Some(name) = running else { bail!("the test kernel stopped outside any test: {reason}") };
    println!("FAILED  {name}");
    // An assertion's message goes on after the panic's first line.
    let details = std::iter::from_fn(|| lines().ok()).take(if reason.contains("`left") { 2 } else { 0 });
    let output = output.split_off(output.len().saturating_sub(LAST_LINES));
    for line in output.into_iter().filter(|line| !line.is_empty()).chain([reason.clone()]).chain(details) {
        println!("        {}", line.replace(char::is_control, "?"));
    }
    tally.failed += 1;
    io::stdout().flush()?;
    Ok(false)
}

fn boot(firmware: &Firmware, args: &Args) -> Result<Lines> {
    match (&args.port, args.board.as_str()) {
        (Some(port), _) => on_real_board(firmware, port),
        (None, MODEL) => on_model(firmware, args.seed),
        (None, qemu::BOARD) => {
            let card = CardImage::throwaway()?;
            let mut qemu = Qemu::boot(
                &firmware.bytes,
                Options { card: Some(&card), own_clock: true, ..Options::default() },
            )?;
            Ok(Box::new(move || qemu.next_line(SILENCE_LIMIT)))
        }
        (None, board) => bail!("nothing here emulates {board}: give its serial port with --port"),
    }
}

fn on_model(firmware: &Firmware, seed: u64) -> Result<Lines> {
    let mut machine = firmware.boot(seed)?;
    machine.insert(CardImage::throwaway()?.card()?);
    Ok(Box::new(move || {
        Ok(machine.run_until("a line", SILENCE_LIMIT, |event| match event {
            Event::Line(line) => Some(line),
            _ => None,
        })?)
    }))
}

fn on_real_board(firmware: &Firmware, port: &Path) -> Result<Lines> {
    let port = console::open(port)?;
    port.discard_input_buffer()?;
    flash::run_from_ram(&firmware.bytes, None)?;
    let mut unread = Vec::new();
    Ok(Box::new(move || {
        let (deadline, mut bytes) = (Instant::now() + SILENCE_LIMIT, [0; 1024]);
        loop {
            if let Some(line) = console::take_line(&mut unread) {
                return Ok(line);
            }
            ensure!(Instant::now() < deadline, "the board printed no line for {SILENCE_LIMIT:?}");
            match port.read(&mut bytes) {
                Err(error) if error.kind() == ErrorKind::TimedOut => {}
                result => unread
                    .extend(&bytes[..result.ok().filter(|&len| len > 0).context("the port was unplugged")?]),
            }
        }
    }))
}
