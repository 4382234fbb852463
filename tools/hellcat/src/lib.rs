//! The Hellcat host tool: one module per subcommand, each with its `Args` and a `run`.

pub mod bench;
pub mod build;
mod bundle;
pub mod card;
pub mod console;
pub mod firmware;
pub mod flash;
pub mod new;
pub mod pack;
pub mod profile;
pub mod qemu;
pub mod run;
pub mod small;
pub mod symbols;
pub mod test;
pub mod timedemo;
pub mod trace;
pub mod vector;

use anyhow::Result;
use clap::Parser;

/// Runs, measures, tests and flashes Hellcat.
#[derive(Parser)]
#[command(name = "hellcat", version)]
pub enum Command {
    Run(run::Args),
    Card(card::Args),
    Pack(pack::Args),
    Flash(flash::Args),
    Console(console::Args),
    Trace(trace::Args),
    Vector(vector::Args),
    Bench(bench::Args),
    Test(test::Args),
    New(new::Args),
    Image(build::ImageArgs),
    Build(build::BuildArgs),
}

impl Command {
    /// Carries the command out. The error's chain of causes reads as one line.
    pub fn run(self) -> Result<()> {
        bundle::unpack()?;
        match self {
            Self::Run(args) => run::run(&args),
            Self::Trace(args) => trace::run(&args),
            Self::Vector(args) => vector::run(&args),
            Self::Bench(args) => bench::run(&args),
            Self::Test(args) => test::run(&args),
            Self::New(args) => new::run(&args),
            Self::Image(args) => build::image(&args),
            Self::Build(args) => build::build(&args),
            Self::Pack(args) => pack::run(&args),
            Self::Flash(args) => flash::run(&args),
            Self::Console(args) => console::run(&args),
            Self::Card(args) => card::run(&args),
        }
    }
}
