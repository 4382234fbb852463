//! `hellcat card`: makes, fills and reads a card.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

/// Copies files to a mounted card.
#[derive(clap::Args)]
pub struct Args {
    /// The folder where the card is mounted
    pub card: PathBuf,
    /// Files to copy into the card's root
    pub files: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    for file in &args.files {
        let name = file.file_name().with_context(|| format!("{} names no file", file.display()))?;
        fs::copy(file, args.card.join(name)).with_context(|| format!("cannot copy {}", file.display()))?;
    }
    Ok(())
}
