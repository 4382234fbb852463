//! The file in which the model's flash lasts from run to run.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use f101_model::{FLASH_SIZE, Nor};

use super::record::cannot_write;
use crate::flash::SECTOR;

pub struct FlashFile {
    path: PathBuf,
    /// The file, locked; or why it is not to be written, until the user has been told.
    file: Result<File, Option<String>>,
    /// What the file holds. Past its end the flash is erased.
    content: Vec<u8>,
    /// The flash's count when it was last kept.
    operations: Option<u64>,
}

impl FlashFile {
    /// A file that is read-only, or that another run has, is still read.
    pub fn open(path: &Path) -> Result<Self> {
        let mut content = Vec::new();
        let file = File::options().read(true).write(true).open(path).map_err(|error| error.to_string());
        let file = file
            .and_then(|file| file.try_lock().map(|()| file).or(Err("another hellcat is using it".into())));
        File::open(path)
            .and_then(|file| file.take(FLASH_SIZE as u64 + 1).read_to_end(&mut content))
            .with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path: path.into(), file: file.map_err(Some), content, operations: None })
    }

    pub fn content(&self) -> &[u8] {
        &self.content
    }

    /// Writes the sectors that have changed.
    pub fn keep(&mut self, nor: &Nor) -> Result<()> {
        if self.operations.replace(nor.operations) == Some(nor.operations) {
            return Ok(());
        }
        for (start, sector) in (0..).step_by(SECTOR).zip(nor.content().chunks(SECTOR)) {
            let held = self.content.get(start..).unwrap_or_default();
            let (old, new) = sector.split_at(held.len().min(SECTOR));
            if held.starts_with(old) && new.iter().all(|&byte| byte == 0xFF) {
                continue;
            }
            let span = start.min(self.content.len())..start + SECTOR;
            self.content.resize(self.content.len().max(span.end), 0xFF);
            self.content[start..span.end].copy_from_slice(sector);
            match &mut self.file {
                Ok(file) => file
                    .write_all_at(&self.content[span.clone()], span.start as u64)
                    .with_context(|| cannot_write(&self.path))?,
                Err(reason) => reason.take().into_iter().for_each(|reason| {
                    eprintln!("What goes into the flash is not kept in {}: {reason}.", self.path.display());
                }),
            }
        }
        Ok(())
    }

    /// Keeps the flash as the end of its power leaves it.
    pub fn close(mut self, nor: &Nor) -> Result<()> {
        self.operations = None;
        self.keep(nor)
    }
}
