//! Frames as the game is played.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use doom_stream::{FrameReader, Key};
use f101_model::Machine;

use super::kicad::editor::Editor;
use super::source::{Interruptible, Source};
use super::window::Window;
use super::{Args, scope};
use crate::run::speaker::Speaker;
use crate::run::window::LONGEST_LAG;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    /// Copper in KiCad 9's PCB editor
    Kicad,
    /// A wireframe
    Window,
    /// X and Y on the host's sound output. Unplug the loudspeakers
    Scope,
}

struct Scope {
    output: Speaker,
    beam: scope::Beam,
    played: Instant,
}

impl Scope {
    fn open() -> Result<Self> {
        let output =
            Speaker::open_for(2, scope::HZ).context("there is no sound output for the oscilloscope")?;
        Ok(Self { output, beam: scope::Beam::default(), played: Instant::now() })
    }

    fn keep_up(&mut self) {
        let due = self.played.elapsed();
        self.played += due;
        let samples = (due.min(LONGEST_LAG) * scope::HZ).as_secs_f32().round() as usize;
        self.output.play(self.beam.by_ref().take(samples).flatten().collect());
    }
}

pub fn run(view: View, args: &Args) -> Result<()> {
    let mut source = Interruptible::new(args.source()?)?;
    let mut held = BTreeSet::new();
    let outcome = play(view, args, &mut source, &mut held);
    // A real board plays on.
    held.into_iter().for_each(|usage| _ = source.send(Key { usage, down: false }));
    outcome
}

fn play(view: View, args: &Args, source: &mut dyn Source, held: &mut BTreeSet<u8>) -> Result<()> {
    let mut window = Window::open();
    ensure!(window.is_some() || view != View::Window, "there is no display for the window");
    let kicad = (view == View::Kicad).then(|| Editor::start(args.kicad_socket.as_deref())).transpose()?;
    let mut scope = (view == View::Scope).then(Scope::open).transpose()?;
    let speaker = (scope.is_none() && source.machine().is_some()).then(Speaker::open).and_then(Result::ok);

    let (mut reader, mut start) = (FrameReader::default(), Instant::now());
    while args.seconds.is_none_or(|end| start.elapsed() < end)
        && let Some(keys) = window.as_mut().map_or(Some(Vec::new()), Window::keys)
        && let Some(bytes) = source.receive()?
    {
        for key in keys {
            _ = if key.down { held.insert(key.usage) } else { held.remove(&key.usage) };
            source.send(key)?;
        }
        if let Some(frame) = reader.take(&bytes)?.pop() {
            window.iter_mut().try_for_each(|window| window.show(&frame.sketch))?;
            scope.iter_mut().for_each(|scope| scope.beam.show(&frame.sketch));
            kicad.iter().for_each(|kicad| kicad.show(&frame.sketch));
        }
        scope.iter_mut().for_each(Scope::keep_up);
        if let Some(machine) = source.machine() {
            start += keep_real_time(machine, start.elapsed(), speaker.as_ref());
        }
    }
    Ok(())
}

/// Returns the time that a slow host has to let go.
fn keep_real_time(machine: &mut Machine, elapsed: Duration, speaker: Option<&Speaker>) -> Duration {
    let sound = machine.take_sound();
    if let Some(speaker) = speaker {
        speaker.play(sound);
    }
    std::thread::sleep(machine.time().saturating_sub(elapsed));
    elapsed.saturating_sub(machine.time() + LONGEST_LAG)
}
