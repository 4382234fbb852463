//! The image and the sources that an installed tool carries. See `build.rs`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};

static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));
static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// The folder that stands in for a checkout. A tool that was built to run in one has none.
pub fn folder() -> Option<&'static Path> {
    FOLDER.get().map(PathBuf::as_path)
}

/// Makes that folder on the tool's first run. Apps refer to it, so it lies with the user's data, not in a cache.
pub fn unpack() -> Result<()> {
    if FILES.is_empty() {
        return Ok(());
    }
    let data = dirs::data_dir().context("there is no data folder")?.join("hellcat");
    let name = concat!("source-", env!("CARGO_PKG_VERSION"), "-", env!("HELLCAT_BUNDLE_HASH"));
    let folder = FOLDER.get_or_init(|| data.join(name));
    let write = || {
        fs::create_dir_all(&data)?;
        let partial = tempfile::tempdir_in(&data)?;
        for (name, bytes) in FILES {
            let path = partial.path().join(name);
            fs::create_dir_all(path.with_file_name(""))?;
            fs::write(path, bytes)?;
        }
        // Another hellcat may have been quicker.
        fs::rename(&partial, folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })
    };
    if folder.is_dir() {
        Ok(())
    } else {
        write().with_context(|| format!("cannot unpack into {}", folder.display()))
    }
}
