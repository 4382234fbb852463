//! The Hellcat host tool: one module per subcommand, each with its `Args` and a `run`.

pub mod card;

use anyhow::Result;
use clap::Parser;

/// Runs, measures, tests and flashes Hellcat.
#[derive(Parser)]
#[command(name = "hellcat", version)]
pub enum Command {
    Card(card::Args),
}

impl Command {
    /// Carries the command out. The error's chain of causes reads as one line.
    pub fn run(self) -> Result<()> {
        match self {
            Self::Card(args) => card::run(&args),
        }
    }
}
