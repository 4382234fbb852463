//! `hellcat trace`

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use doom_game::MemoryHost;
pub use doom_game::trace::HEADER;
use doom_game::trace::Tracer;

use crate::flash::read;
use crate::pack::{checked, is_compressed};
use crate::small;
use crate::timedemo::{Timedemo, picture_checksums, progress};

/// Plays a demo, and prints the game's state and the checksums of its picture for every tic.
#[derive(clap::Args)]
pub struct Args {
    /// The game's WAD.
    #[arg(long, value_name = "W")]
    pub iwad: PathBuf,
    /// An add-on WAD or a DeHackEd patch. Give it again for more.
    #[arg(long, value_name = "P")]
    pub file: Vec<PathBuf>,
    /// A lump such as DEMO1, or a file.
    #[arg(long, value_name = "LUMP|FILE")]
    pub demo: String,
    /// Play it in the shipped image on the model, and fill in only `tic` and `rgb565_crc`.
    #[arg(long)]
    pub on_board: bool,
    /// With --on-board, the board [default: yuzukineko, or small for an in-place pack].
    #[arg(long, value_parser = ["yuzukineko", small::BOARD], requires = "on_board")]
    pub board: Option<String>,
    /// With --on-board, boot this image instead.
    #[arg(long, value_name = "F", requires = "on_board")]
    pub image: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let mut host = MemoryHost::default();
    let outcome = print(args, &mut host);
    print_warnings(&host);
    outcome
}

fn print(args: &Args, host: &mut MemoryHost) -> Result<()> {
    let mut tracer = open(&args.iwad, &args.file, &args.demo, host)?;
    let mut row = tracer.tick(host)?;
    let mut on_board = args.on_board.then(|| checksums_on_board(args)).transpose()?.map(Vec::into_iter);
    let unknown = "\t-".repeat(HEADER.split('\t').count() - 2);

    let (mut out, progress) = (BufWriter::new(io::stdout().lock()), progress());
    writeln!(out, "{HEADER}")?;
    while let Some(state) = row {
        let (tic, picture) = (progress.position(), tracer.draw()?);
        match on_board
            .as_mut()
            .map(|checksums| checksums.next().context("the demo ended early on the board"))
            .transpose()?
        {
            None => writeln!(out, "{state}\t{picture}")?,
            // Only the host can tell which pictures vanilla leaves undefined.
            Some(_) if picture.ends_with('-') => writeln!(out, "{tic}{unknown}\t-")?,
            Some(checksum) => writeln!(out, "{tic}{unknown}\t{checksum:08x}")?,
        }
        progress.inc(1);
        row = tracer.tick(host)?;
    }
    progress.finish_and_clear();
    ensure!(on_board.is_none_or(|checksums| checksums.len() == 0), "the demo ran longer on the board");
    Ok(out.flush()?)
}

fn checksums_on_board(args: &Args) -> Result<Vec<u32>> {
    let Args { iwad, file: files, demo, board, image, .. } = args;
    let image = small::choose_image(board.as_deref(), image.as_deref(), [iwad].into_iter())?;
    picture_checksums(&Timedemo { iwad, files, demo, options: "-trace", image: image.as_deref(), seed: 0 })
}

pub(crate) fn open(iwad: &Path, files: &[PathBuf], demo: &str, host: &mut MemoryHost) -> Result<Tracer> {
    let demo = if Path::new(demo).is_file() { load(demo.as_ref(), host)? } else { demo.into() };
    let mut arguments = vec!["-iwad".into(), load(iwad, host)?, "-timedemo".into(), demo];
    for file in files {
        arguments.push(load(file, host)?);
    }
    Ok(Tracer::new(&arguments.iter().map(String::as_str).collect::<Vec<_>>(), host)?)
}

/// Gives the file's path in the host.
pub(crate) fn load(path: &Path, host: &mut MemoryHost) -> Result<String> {
    let bytes = if is_compressed(path) { checked(path) } else { read(path) }?;
    // An absolute path cannot be taken for an option.
    let name = std::path::absolute(path)?.display().to_string();
    host.files.insert(name.clone(), bytes.into());
    Ok(name)
}

pub(crate) fn print_warnings(host: &MemoryHost) {
    host.console.iter().filter(|line| line.starts_with("warning")).for_each(|line| eprintln!("{line}"));
}
