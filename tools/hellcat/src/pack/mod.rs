//! `hellcat pack`: game data for the flash.

pub mod in_place;

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use pack::{Member, Pack};
use wad::{Library, Source};

use crate::card::name_of;
use crate::flash::{bar, read};

/// Compresses WADs without loss into one pack, which plays from the flash or from a card.
#[derive(clap::Args)]
pub struct Args {
    /// The game's WAD, and any add-ons, patches and packs, in load order
    #[arg(required = true, value_name = "W")]
    pub files: Vec<PathBuf>,
    /// The pack. The launcher lists those on a card whose names end in .pack
    #[arg(short, long, value_name = "F")]
    pub output: PathBuf,
    /// Lay the game out for the small board, which uses it where it lies, instead of compressing it
    #[arg(long)]
    pub in_place: bool,
    /// With --in-place, take only this level, such as E1M1 or MAP01. Give it again for more
    #[arg(long, value_name = "NAME", requires = "in_place")]
    pub level: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let output = args.output.canonicalize().ok();
    let is_input = |file: &PathBuf| output.is_some() && file.canonicalize().ok() == output;
    ensure!(!args.files.iter().any(is_input), "{} is one of the files to pack", args.output.display());
    let contents = Contents::read(&args.files)?;
    let pack =
        if args.in_place { in_place::lay_out(&args.files, &args.level)? } else { contents.compress()? };
    replace(&args.output, &pack).with_context(|| format!("cannot write {}", args.output.display()))?;
    let unpacked: usize = contents.0.iter().map(|(_, bytes)| bytes.len()).sum();
    println!(
        "{}: {} KiB, from {} KiB",
        args.output.display(),
        pack.len().div_ceil(1024),
        unpacked.div_ceil(1024)
    );
    Ok(())
}

/// Leaves what was there if the writing fails.
fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = std::path::absolute(path)?.with_file_name("");
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

/// Whether the file is a compressed pack, or is named like one.
pub fn is_compressed(file: &Path) -> bool {
    head_of(file).is_some_and(|head| doom_game::is_pack(&file.to_string_lossy(), &head))
}

pub fn is_in_place(file: &Path) -> bool {
    head_of(file) == Some(wad::in_place::MAGIC)
}

fn head_of(file: &Path) -> Option<[u8; 8]> {
    let mut head = [0; _];
    File::open(file).and_then(|mut file| file.read_exact(&mut head)).ok().map(|()| head)
}

/// The bytes of a pack that is not damaged.
pub fn checked(file: &Path) -> Result<Vec<u8>> {
    let bytes = read(file)?;
    Pack::open(bytes.clone(), || {})
        .and_then(|mut pack| pack.verify())
        .with_context(|| file.display().to_string())?;
    Ok(bytes)
}

pub fn members(file: &Path) -> Result<Vec<Member>> {
    Ok(Pack::open(checked(file)?, || {})?.members())
}

/// Files by name, in load order.
pub struct Contents(pub Vec<(String, Vec<u8>)>);

impl Contents {
    /// A compressed pack gives the files in it. A whole game goes before its add-ons.
    pub fn read(files: &[PathBuf]) -> Result<Self> {
        let mut contents = Vec::new();
        for file in files {
            if is_compressed(file) {
                for member in members(file)? {
                    let mut bytes = vec![0; member.size() as usize];
                    member.read_at(0, &mut bytes).with_context(|| file.display().to_string())?;
                    contents.push((member.name().into(), bytes));
                }
            } else {
                let bytes = read(file)?;
                check(&file.display().to_string(), &bytes)?;
                contents.push((name_of(file)?.into(), bytes));
            }
        }
        contents.sort_by_key(|(_, bytes)| !bytes.starts_with(b"IWAD"));
        Ok(Self(contents))
    }

    pub fn compress(&self) -> Result<Vec<u8>> {
        let files = Vec::from_iter(self.0.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())));
        let bar = bar("Packing", 1);
        Ok(pack::write(&files, |begun, all| {
            bar.set_length(all as u64);
            bar.set_position(begun as u64);
        })?)
    }

    /// Whether the pack holds just these, undamaged.
    pub fn are_in(&self, mut pack: Pack) -> bool {
        let wanted = self.0.iter().map(|(name, bytes)| (name.as_str(), pack::checksum(bytes)));
        pack.verify().is_ok() && pack.members().iter().map(|it| (it.name(), it.checksum())).eq(wanted)
    }
}

/// Refuses now what the board would refuse after minutes of flashing.
fn check(name: &str, bytes: &[u8]) -> Result<()> {
    match doom_game::Kind::of(name, bytes) {
        Some(doom_game::Kind::Wad) if bytes.starts_with(&wad::in_place::MAGIC) => {
            bail!("{name} is an in-place pack, which only the small board takes")
        }
        Some(doom_game::Kind::Wad) => {
            let library = Library::open(name, bytes.to_vec())?;
            Ok(library.ids().try_for_each(|id| library.check(id))?)
        }
        kind => kind.map(drop).with_context(|| format!("{name}: {}", doom_game::Problem::Unrecognised)),
    }
}
