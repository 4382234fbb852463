//! Makes an in-place pack of the user's files.

use std::path::PathBuf;

use anyhow::Result;
use doom_game::MemoryHost;
use wad::LumpName;

use crate::trace::{load, print_warnings};

/// With no `levels` named, all go in.
pub fn lay_out(files: &[PathBuf], levels: &[String]) -> Result<Vec<u8>> {
    let mut host = MemoryHost::default();
    let paths = files.iter().map(|file| load(file, &mut host)).collect::<Result<Vec<_>>>()?;
    let levels: Vec<_> = levels.iter().map(|level| LumpName::new(level)).collect();
    let pack = doom_game::in_place::lay_out(&paths, &levels, &mut host);
    print_warnings(&host);
    Ok(pack?)
}
