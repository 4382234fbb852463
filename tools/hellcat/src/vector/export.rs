//! Frames into a file.

use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use doom_stream::Frame;
use doom_world::TICS_PER_SECOND;
use hound::{SampleFormat, WavSpec, WavWriter};

use super::source::{Interruptible, for_each_frame};
use super::{Args, jsonl, kicad, scope, svg};
use crate::timedemo::progress;

/// How long the oscilloscope shows a single tic.
const STILL_SECONDS: u32 = 2;
/// A .wav must stay under 4 GiB.
const LONGEST_SECONDS: u32 = 3 * 3600;

pub fn run(path: &Path, args: &Args) -> Result<()> {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let cannot_write = || format!("cannot write {}", path.display());
    // Whatever is at `path` stays until the new file is whole.
    let folder = tempfile::tempdir_in(crate::symbols::folder_of(path)?).with_context(cannot_write)?;
    let draft = folder.path().join("draft");
    let mut out = BufWriter::new(std::fs::File::create(&draft).with_context(cannot_write)?);
    match &*ending {
        "svg" => frames(args, true, |frame| Ok(svg::write(&frame.sketch, &mut out)?))?,
        "kicad_pcb" => frames(args, true, |frame| Ok(kicad::write_board(&frame.sketch, &mut out)?))?,
        "jsonl" => frames(args, false, |frame| Ok(writeln!(out, "{}", jsonl::record(frame))?))?,
        "wav" => write_signal(args, &mut out)?,
        _ => bail!("{} must end in .svg, .kicad_pcb, .wav or .jsonl", path.display()),
    }
    out.flush().and_then(|()| std::fs::rename(draft, path)).with_context(cannot_write)
}

/// Calls `write` with each frame that the arguments ask for.
fn frames(args: &Args, only_one: bool, mut write: impl FnMut(&Frame) -> Result<()>) -> Result<()> {
    let (only_one, wanted) = (only_one || args.tic.is_some(), args.tic.unwrap_or(0));
    let most = args.seconds.map_or(f64::INFINITY, |time| time.as_secs_f64() * f64::from(TICS_PER_SECOND));
    let (progress, mut written, mut last) = (progress(), 0, None);
    for_each_frame(&mut Interruptible::new(args.source()?)?, |frame| {
        progress.inc(1);
        last = Some(frame.tic);
        if frame.tic < wanted {
            return Ok(true);
        }
        write(&frame)?;
        written += 1;
        Ok(!only_one && f64::from(written) < most)
    })?;
    progress.finish_and_clear();
    let last = last.context("no frame arrived")?;
    ensure!(written > 0, "there is no tic {wanted}: the last is {last}");
    Ok(())
}

fn write_signal(args: &Args, out: impl Write + Seek) -> Result<()> {
    let spec = WavSpec {
        channels: 2,
        sample_rate: scope::HZ,
        bits_per_sample: 16,
        sample_format: SampleFormat::Int,
    };
    let (mut wav, mut beam) = (WavWriter::new(out, spec)?, scope::Beam::default());
    let length =
        if args.tic.is_some() { scope::HZ * STILL_SECONDS } else { scope::HZ.div_ceil(TICS_PER_SECOND) };
    frames(args, false, |frame| {
        ensure!(
            wav.duration() < scope::HZ * LONGEST_SECONDS,
            "a .wav holds three hours at most: use --seconds"
        );
        beam.show(&frame.sketch);
        Ok(beam.by_ref().take(length as usize).flatten().try_for_each(|sample| wav.write_sample(sample))?)
    })?;
    Ok(wav.finalize()?)
}
