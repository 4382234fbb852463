//! `hellcat vector`: Doom as lines, in files and live.

mod export;
mod jsonl;
pub mod kicad;
mod live;
pub mod scope;
pub mod source;
mod svg;
mod window;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use doom_render::{Class, Figure, Mark};
use source::{Engine, Model, Port, Source};

use crate::timedemo::Timedemo;

/// Draws Doom as lines: into a file, or live in KiCad, in a window or on an oscilloscope.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("result").required(true))]
pub struct Args {
    /// The game's WAD
    #[arg(long, value_name = "W", required_unless_present = "port")]
    pub iwad: Option<PathBuf>,
    /// An add-on WAD or a DeHackEd patch. Give it again for more
    #[arg(long, value_name = "P")]
    pub file: Vec<PathBuf>,
    /// A lump such as DEMO1, or a file. Live without one, you play
    #[arg(long, value_name = "LUMP|FILE", required_unless_present_any = ["live", "port"])]
    pub demo: Option<String>,
    /// Only this tic [default: the first for a picture, all for .wav and .jsonl]
    #[arg(long, value_name = "N", conflicts_with = "live")]
    pub tic: Option<u32>,
    /// Write a .svg, .kicad_pcb, .wav or .jsonl
    #[arg(short, long, value_name = "F", group = "result")]
    pub output: Option<PathBuf>,
    /// Show the game as it is played. A window takes the keys
    #[arg(long, value_name = "VIEW", group = "result")]
    pub live: Option<live::View>,
    /// Take a file's frames from the shipped image on the model, not from the engine built for the host
    #[arg(long)]
    pub on_board: bool,
    /// Read a real board that runs `doom -vector`: a 3.3 V adapter's RX to PD6, its TX to PD7, and ground
    #[arg(long, value_name = "PORT", conflicts_with_all = ["iwad", "file", "demo", "on_board", "args", "image"])]
    pub port: Option<PathBuf>,
    /// Doom's command line, when you play
    #[arg(
        long,
        value_name = "TEXT",
        allow_hyphen_values = true,
        conflicts_with = "demo",
        default_value = "-warp 1"
    )]
    pub args: String,
    /// Stop after this much of the game
    #[arg(long, value_name = "N", value_parser = crate::run::seconds)]
    pub seconds: Option<Duration>,
    /// Draw in the KiCad that listens on this socket, and start none
    #[arg(long, value_name = "F", conflicts_with = "output")]
    pub kicad_socket: Option<PathBuf>,
    /// Boot this image [default: yuzukineko.bin beside this program]
    #[arg(long, value_name = "F")]
    pub image: Option<PathBuf>,
}

impl Args {
    fn source(&self) -> Result<Box<dyn Source>> {
        if let Some(port) = &self.port {
            return Ok(Box::new(Port::open(port)?));
        }
        let (iwad, image) = (self.iwad.as_deref().context("--iwad is needed")?, self.image.as_deref());
        let Some(demo) = &self.demo else {
            return Ok(Box::new(Model::playing(iwad, &self.file, &self.args, image)?));
        };
        let demo = Timedemo { iwad, files: &self.file, demo, options: "-vector", image, seed: 0 };
        Ok(match self.live {
            Some(_) => Box::new(Model::new(demo.boot_to("-playdemo")?)),
            None if self.on_board || image.is_some() => Box::new(Model::new(demo.boot()?)),
            None => Box::new(Engine::open(&demo)?),
        })
    }
}

pub fn run(args: &Args) -> Result<()> {
    match args.live {
        Some(view) => live::run(view, args),
        None => export::run(args.output.as_deref().context("-o is needed")?, args),
    }
}

/// A place on the 320x200 screen.
pub type Point = [f32; 2];

fn point(mark: Mark) -> Point {
    [mark.x.into(), mark.y.into()]
}

/// The four sides of a figure's box.
fn sides(figure: &Figure) -> [[Point; 2]; 4] {
    let ([left, top], [right, bottom]) = (point(figure.top_left), point(figure.bottom_right));
    let corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
    [0, 1, 2, 3].map(|index| [corners[index], corners[(index + 1) % 4]])
}

/// From 1 within arm's reach down to 0 far away.
fn nearness(from: Mark, to: Mark) -> f32 {
    let depth = f32::from(from.depth.midpoint(to.depth));
    (1.0 - (depth / 64.0).log2() / 5.0).clamp(0.0, 1.0)
}

/// As 0xRRGGBB.
fn colour(class: Class) -> u32 {
    match class {
        Class::Pickup => 0x50B4FF,
        Class::Decoration => 0xA0A0A0,
        Class::Monster => 0xFF5040,
        Class::Projectile => 0xFFD840,
    }
}
