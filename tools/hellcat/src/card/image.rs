//! A card image in a file of the host.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use f101_model::Card;
use fatfs::{FatType, FileSystem, FormatVolumeOptions, FsOptions};
use fscommon::{BufStream, StreamSlice};

use super::Volume;
use super::partitions::{self, SECTOR};

/// A 4 GiB SDHC card as it is sold.
const PARTITION: Range<u32> = 8192..1 << 23;
const CLUSTER: u32 = 32 << 10;

type Partition<'a> = BufStream<StreamSlice<&'a File>>;

/// It is locked for as long as it is open, so that two programs cannot write to one file system.
pub struct CardImage {
    file: File,
}

impl CardImage {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display();
        let file = File::options()
            .read(true)
            .write(true)
            .open(path)
            .with_context(|| format!("cannot open {name}"))?;
        file.try_lock().with_context(|| format!("another hellcat is using the card {name}"))?;
        Ok(Self { file })
    }

    pub fn open_or_make(path: &Path) -> Result<Self> {
        if !path.exists() {
            let make = || -> Result<()> {
                let folder = std::path::absolute(path)?.with_file_name("");
                let blank = tempfile::NamedTempFile::new_in(folder)?;
                format(blank.as_file())?;
                blank.persist_noclobber(path)?;
                Ok(())
            };
            make().with_context(|| format!("cannot make the card {}", path.display()))?;
        }
        Self::open(path)
    }

    /// An empty card that is gone once it is dropped.
    pub fn throwaway() -> Result<Self> {
        let file = tempfile::tempfile().and_then(|file| format(&file).map(|()| file));
        Ok(Self { file: file.context("cannot make a temporary card")? })
    }

    pub fn with_volume<T>(&self, work: impl FnOnce(&dyn Volume) -> Result<T>) -> Result<T> {
        let open = || -> Result<_> {
            let start = partitions::find_volume(&mut &self.file)?;
            Ok(FileSystem::new(partition(&self.file, start)?, FsOptions::new())?)
        };
        let volume = open().context("cannot read the card")?;
        let result = work(&volume)?;
        volume.unmount().context("cannot write to the card")?;
        Ok(result)
    }

    pub fn copy_in(&self, files: &[impl AsRef<Path>]) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        self.with_volume(|volume| files.iter().try_for_each(|file| volume.copy_in(file.as_ref(), "")))
    }

    /// A card for the model's slot. What the board writes to it shows in this image.
    pub fn card(&self) -> Result<Card> {
        Ok(Card::new(self.file()?)?)
    }

    pub fn file(&self) -> Result<File> {
        Ok(self.file.try_clone()?)
    }
}

fn partition(mut file: &File, start: u64) -> io::Result<Partition<'_>> {
    let end = file.seek(SeekFrom::End(0))?;
    Ok(BufStream::new(StreamSlice::new(file, start, end)?))
}

fn format(mut file: &File) -> io::Result<()> {
    file.set_len(u64::from(PARTITION.end) * SECTOR)?;
    file.write_all(&partitions::master_boot_record(&PARTITION))?;
    let options = FormatVolumeOptions::new().fat_type(FatType::Fat32).bytes_per_cluster(CLUSTER);
    fatfs::format_volume(
        partition(file, u64::from(PARTITION.start) * SECTOR)?,
        options.volume_label(*b"HELLCAT    "),
    )
}

impl Volume for FileSystem<Partition<'_>> {
    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let mut file = self.root_dir().create_file(path)?;
        let held = file.seek(SeekFrom::End(0))?;
        let stats = self.stats()?;
        if bytes.len() as u64 > held + u64::from(stats.free_clusters()) * u64::from(stats.cluster_size()) {
            drop(file);
            if held == 0 {
                self.root_dir().remove(path)?;
            }
            return Err(io::ErrorKind::StorageFull.into());
        }
        file.rewind()?;
        file.write_all(bytes)?;
        file.truncate()?;
        file.flush()
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.root_dir().open_file(path)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn make_folder(&self, path: &str) -> io::Result<()> {
        self.root_dir().create_dir(path).map(drop)
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.root_dir().remove(path)
    }

    fn entries(&self, folder: &str) -> io::Result<Vec<(String, Option<u64>)>> {
        let folder = if folder.is_empty() { self.root_dir() } else { self.root_dir().open_dir(folder)? };
        let all = folder
            .iter()
            .map(|entry| entry.map(|entry| (entry.file_name(), entry.is_file().then(|| entry.len()))));
        all.filter(|entry| !matches!(entry, Ok((name, _)) if name == "." || name == "..")).collect()
    }
}
