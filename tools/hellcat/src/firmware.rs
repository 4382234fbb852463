//! A board's image, and the command line at its end that says which app starts.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use f101_model::{Choices, Machine};

use crate::card::name_of;

pub const COMMAND_LINE_BYTES: usize = 1024;
/// How the kernel's last words begin.
pub const PANIC: &str = "kernel panic";

pub struct Firmware {
    pub bytes: Vec<u8>,
}

/// The folder of this executable, where `make` puts the images and their ELF files, or an installed tool's own.
pub fn folder() -> Result<PathBuf> {
    if let Some(source) = crate::bundle::folder() {
        return Ok(source.join("out"));
    }
    Ok(env::current_exe().context("cannot find the hellcat executable")?.with_file_name(""))
}

impl Firmware {
    pub fn path(image: Option<&Path>) -> Result<PathBuf> {
        image.map_or_else(|| Ok(folder()?.join("yuzukineko.bin")), |image| Ok(image.into()))
    }

    /// Reads this image, or else the YuzukiNeko's.
    pub fn load(image: Option<&Path>) -> Result<Self> {
        let path = Self::path(image)?;
        Ok(Self {
            bytes: fs::read(&path).with_context(|| format!("cannot read the image {}", path.display()))?,
        })
    }

    /// Makes the image start an app: its name, then its arguments. An empty line changes nothing.
    pub fn starting(mut self, line: &str) -> Result<Self> {
        if !line.is_empty() {
            ensure!(
                line.len() < COMMAND_LINE_BYTES,
                "the command line has {} bytes, and the most is 1023",
                line.len()
            );
            let start =
                self.bytes.len().checked_sub(COMMAND_LINE_BYTES).context("the image has no command line")?;
            self.bytes.splice(start.., line.bytes().chain(std::iter::repeat(0)).take(COMMAND_LINE_BYTES));
        }
        Ok(self)
    }

    /// Builds in the app of a .tab or .tbf file, and makes the image start it.
    pub fn with_app(mut self, file: &Path) -> Result<Self> {
        let tbf = crate::build::tab::read_app(file)?;
        let start =
            self.bytes.len().checked_sub(COMMAND_LINE_BYTES).context("the image has no command line")?;
        self.bytes.splice(start..start, tbf.iter().copied());
        self.starting(kernel::tbf::Header::parse(&tbf)?.name()?)
    }

    pub fn boot(&self, seed: u64) -> Result<Machine> {
        let mut machine = Machine::boot(&self.bytes, Choices::from_seed(seed))?;
        crate::small::watch_redraws(&mut machine);
        Ok(machine)
    }
}

/// How a command line names a file that was copied into the card's root.
pub fn argument_for(file: &Path) -> Result<String> {
    let name = name_of(file)?;
    ensure!(!name.contains('"'), "a card cannot hold the name {name}");
    Ok(if name.contains(char::is_whitespace) { format!("\"/{name}\"") } else { format!("/{name}") })
}
