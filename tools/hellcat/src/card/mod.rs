//! `hellcat card`: makes, fills and reads a card.

mod image;
mod partitions;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub use image::CardImage;

/// Makes, fills and reads a card image, or a mounted card.
#[derive(clap::Args)]
pub struct Args {
    /// A card image, which is made if it is missing (4 GiB, sparse, FAT32); or the folder of a mounted card
    pub card: PathBuf,
    /// Files and folders to copy into the card's root, replacing older copies
    pub files: Vec<PathBuf>,
    /// Print each file's size and path
    #[arg(long)]
    pub list: bool,
    /// Write this file of the card to standard output
    #[arg(long, value_name = "NAME")]
    pub get: Option<String>,
    /// Delete this file, or empty folder, from the card
    #[arg(long, value_name = "NAME")]
    pub remove: Vec<String>,
}

/// A card's files, by their paths from its root.
pub trait Volume {
    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()>;
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
    fn make_folder(&self, path: &str) -> io::Result<()>;
    fn remove(&self, path: &str) -> io::Result<()>;
    /// Each entry's name, and its size unless it is a folder.
    fn entries(&self, folder: &str) -> io::Result<Vec<(String, Option<u64>)>>;

    /// Copies a file or a folder of the host into `folder`, which is empty or ends with a slash.
    fn copy_in(&self, source: &Path, folder: &str) -> Result<()> {
        let path = format!("{folder}{}", name_of(source)?);
        let copy = || -> Result<()> {
            if source.is_dir() {
                self.make_folder(&path)?;
                let mut entries =
                    fs::read_dir(source)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
                entries.sort();
                return entries.iter().try_for_each(|entry| self.copy_in(entry, &format!("{path}/")));
            }
            ensure!(fs::metadata(source)?.len() <= u32::MAX.into(), "it is larger than 4 GiB");
            let bytes = fs::read(source)?;
            if self.read(&path).ok().as_ref() != Some(&bytes) {
                self.write(&path, &bytes)?;
            }
            Ok(())
        };
        copy().with_context(|| format!("cannot copy {} to the card", source.display()))
    }

    /// The path and size of every file below `folder`.
    fn files(&self, folder: &str) -> io::Result<Vec<(String, u64)>> {
        const DEEPEST: usize = 64;
        if folder.matches('/').count() > DEEPEST {
            return Err(io::Error::other("its folders nest without end"));
        }
        let mut files = Vec::new();
        for (name, size) in self.entries(folder)? {
            match size {
                Some(size) => files.push((format!("{folder}/{name}"), size)),
                None => files.extend(self.files(&format!("{folder}/{name}"))?),
            }
        }
        files.sort();
        Ok(files)
    }
}

/// What a file of the host is called on a card.
pub fn name_of(path: &Path) -> Result<&str> {
    path.file_name()
        .and_then(|name| name.to_str())
        .with_context(|| format!("{} has no usable name", path.display()))
}

struct Mounted<'a>(&'a Path);

impl Mounted<'_> {
    fn resolve(&self, path: &str) -> PathBuf {
        self.0.join(path.trim_start_matches('/'))
    }
}

impl Volume for Mounted<'_> {
    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        fs::write(self.resolve(path), bytes)?;
        File::open(self.resolve(path))?.sync_all()
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        fs::read(self.resolve(path))
    }

    fn make_folder(&self, path: &str) -> io::Result<()> {
        fs::create_dir_all(self.resolve(path))
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        let path = self.resolve(path);
        if path.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) }
    }

    fn entries(&self, folder: &str) -> io::Result<Vec<(String, Option<u64>)>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let (name, metadata) = entry.and_then(|entry| Ok((entry.file_name(), entry.metadata()?)))?;
            Ok((name.to_string_lossy().into_owned(), (!metadata.is_dir()).then_some(metadata.len())))
        };
        fs::read_dir(self.resolve(folder))?.map(describe).collect()
    }
}

pub fn run(args: &Args) -> Result<()> {
    if args.card.is_dir() {
        return operate(&Mounted(&args.card), args);
    }
    let only_reads = args.files.is_empty() && (args.list || args.get.is_some() || !args.remove.is_empty());
    let image = if only_reads { CardImage::open(&args.card) } else { CardImage::open_or_make(&args.card) }?;
    image.with_volume(|volume| operate(volume, args))
}

fn operate(volume: &dyn Volume, args: &Args) -> Result<()> {
    use io::Write;

    for name in &args.remove {
        volume.remove(name).with_context(|| format!("cannot remove {name}"))?;
    }
    args.files.iter().try_for_each(|file| volume.copy_in(file, ""))?;
    if let Some(name) = &args.get {
        io::stdout().write_all(&volume.read(name).with_context(|| format!("cannot read {name}"))?)?;
    }
    if args.list {
        for (path, size) in volume.files("").context("cannot list the card")? {
            writeln!(io::stdout(), "{size:>10} {path}")?;
        }
    }
    Ok(())
}
