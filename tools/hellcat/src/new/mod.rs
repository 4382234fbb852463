//! `hellcat new`: makes the crate of an app.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use kernel::tbf::MAX_NAME;

use crate::build::source;
use crate::card::name_of;

const MANIFEST: &str = include_str!("manifest.toml");
const MAIN: &str = include_str!("../../../../apps/examples/src/bin/draw.rs");
const IGNORED: &str = "/target\n/*.elf\n/*.tab\n";

/// The kernel refuses an app with the name of a built-in one, and cargo a binary with one of the others.
const TAKEN: [&str; 9] = [
    "doom",
    "launcher",
    "selftest",
    "build",
    "deps",
    "examples",
    "incremental",
    "libtock",
    "embedded-graphics",
];

/// Makes a new app, in any folder, that builds and runs.
#[derive(clap::Args)]
pub struct Args {
    /// The new folder. Its last part is the app's name
    #[arg(value_name = "NAME")]
    folder: PathBuf,
}

pub fn run(Args { folder }: &Args) -> Result<()> {
    let name = name_of(folder)?;
    let plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || "-_".contains(character));
    ensure!(
        plain && name.len() <= MAX_NAME,
        "an app's name is a letter and then up to 31 letters, digits, '-' or '_'"
    );
    ensure!(!TAKEN.contains(&name.to_ascii_lowercase().as_str()), "the name {name} is taken");
    ensure!(!folder.exists(), "{} exists already", folder.display());

    // A JSON string is also a TOML one.
    let library = |name: &str| serde_json::to_string(&source().join("apps/lib").join(name));
    let manifest = MANIFEST.replace("NAME", name).replace("\"LIBTOCK\"", &library("libtock")?);
    let write = || {
        fs::create_dir_all(folder.join("src"))?;
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::write(folder.join("src/main.rs"), MAIN)?;
        // The versions that Hellcat is tested with.
        fs::copy(source().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        fs::write(folder.join(".gitignore"), IGNORED)
    };
    write().with_context(|| format!("cannot make {}", folder.display()))?;
    println!("Made {}. In that folder:\n\n    hellcat build\n    hellcat run {name}.tab", folder.display());
    Ok(())
}
