//! Where frames come from. Each source gives the bytes of the stream.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use doom_game::MemoryHost;
use doom_game::trace::Tracer;
use doom_stream::{BAUD, Frame, FrameReader, Key};
use f101_model::{Event, Machine};
use serial2::SerialPort;

use crate::firmware::{Firmware, PANIC};
use crate::timedemo::{PATIENCE, Timedemo, boot_doom};

/// The one that the board gives to apps.
pub const UART: usize = 4;
const SLICE: Duration = Duration::from_millis(8);

pub trait Source {
    /// What arrives in the next moment, or `None` when the game is over.
    fn receive(&mut self) -> Result<Option<Vec<u8>>>;

    fn send(&mut self, _key: Key) -> Result<()> {
        Ok(())
    }

    /// The board, if it is a model, whose time and sound are the caller's to look after.
    fn machine(&mut self) -> Option<&mut Machine> {
        None
    }
}

/// Calls `look` with each frame until it returns false or the game ends.
pub fn for_each_frame(source: &mut dyn Source, mut look: impl FnMut(Frame) -> Result<bool>) -> Result<()> {
    let mut reader = FrameReader::default();
    while let Some(bytes) = source.receive()? {
        source.machine().map(Machine::take_sound);
        for frame in reader.take(&bytes)? {
            if !look(frame)? {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// The engine built for the host.
pub struct Engine {
    tracer: Tracer,
    host: MemoryHost,
    frame: Frame,
}

impl Engine {
    pub fn open(demo: &Timedemo) -> Result<Self> {
        let mut host = MemoryHost::default();
        let tracer = crate::trace::open(demo.iwad, demo.files, demo.demo, &mut host)?;
        Ok(Self { tracer, host, frame: Frame::default() })
    }
}

impl Source for Engine {
    fn receive(&mut self) -> Result<Option<Vec<u8>>> {
        if self.tracer.tick(&mut self.host)?.is_none() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        self.tracer.game.sketch(&mut self.frame.sketch)?;
        self.frame.encode(&mut bytes);
        self.frame.tic += 1;
        Ok(Some(bytes))
    }
}

/// The shipped image on the machine model.
pub struct Model {
    machine: Machine,
    received: usize,
    last_heard: Duration,
    is_over: bool,
}

impl Model {
    pub fn new(machine: Machine) -> Self {
        Self { machine, received: 0, last_heard: Duration::ZERO, is_over: false }
    }

    pub fn playing(iwad: &Path, add_ons: &[PathBuf], options: &str, image: Option<&Path>) -> Result<Self> {
        let files = [&[iwad.into()], add_ons].concat();
        let machine =
            boot_doom(Firmware::load(image)?, &files, files.len(), &format!("-vector {options}"), 0)?;
        Ok(Self::new(machine))
    }
}

impl Source for Model {
    fn receive(&mut self) -> Result<Option<Vec<u8>>> {
        if self.is_over {
            return Ok(None);
        }
        let until = self.machine.time() + SLICE;
        while let Some(event) = self.machine.next_event(until)? {
            let Event::Line(line) = event else { continue };
            if line.starts_with("error:") || line.starts_with(PANIC) || self.machine.process_faults() > 0 {
                bail!("on the board: {}", line.trim_start_matches("error: "));
            }
            self.is_over |= line.starts_with("kernel: doom exited");
        }
        let bytes = self.machine.uart_output(UART)[self.received..].to_vec();
        self.received += bytes.len();
        if !bytes.is_empty() {
            self.last_heard = until;
        }
        ensure!(until < self.last_heard + PATIENCE, "the board sends no frames");
        Ok(Some(bytes))
    }

    fn send(&mut self, key: Key) -> Result<()> {
        self.machine.uart_input(UART, &key.encode());
        Ok(())
    }

    fn machine(&mut self) -> Option<&mut Machine> {
        Some(&mut self.machine)
    }
}

/// A real board.
pub struct Port {
    port: SerialPort,
    path: PathBuf,
}

impl Port {
    pub fn open(path: &Path) -> Result<Self> {
        let mut port = crate::console::open_at(path, BAUD)?;
        port.set_read_timeout(SLICE)?;
        eprintln!("Listening on {}. Start Doom with -vector, if it is not running.", path.display());
        Ok(Self { port, path: path.into() })
    }
}

impl Source for Port {
    fn receive(&mut self) -> Result<Option<Vec<u8>>> {
        let mut bytes = [0; 4096];
        match self.port.read(&mut bytes) {
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {
                Ok(Some(Vec::new()))
            }
            Ok(0) | Err(_) => {
                eprintln!("{} was unplugged.", self.path.display());
                Ok(None)
            }
            Ok(len) => Ok(Some(bytes[..len].into())),
        }
    }

    fn send(&mut self, key: Key) -> Result<()> {
        self.port.write_all(&key.encode()).with_context(|| format!("cannot write to {}", self.path.display()))
    }
}

/// Ends another source early when the user interrupts, so that what was begun can be finished.
pub struct Interruptible {
    source: Box<dyn Source>,
    interrupted: Arc<AtomicBool>,
}

impl Interruptible {
    pub fn new(source: Box<dyn Source>) -> Result<Self> {
        Ok(Self { source, interrupted: crate::run::watch_interrupts()? })
    }
}

impl Source for Interruptible {
    fn receive(&mut self) -> Result<Option<Vec<u8>>> {
        if self.interrupted.load(Ordering::Relaxed) { Ok(None) } else { self.source.receive() }
    }

    fn send(&mut self, key: Key) -> Result<()> {
        self.source.send(key)
    }

    fn machine(&mut self) -> Option<&mut Machine> {
        self.source.machine()
    }
}
