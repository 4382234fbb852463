//! `hellcat flash`: puts the image on a real board.

pub mod game;
mod loader;
mod uf2;
mod xfel;

use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressIterator, ProgressStyle};

use self::game::{Game, LABEL, STORE};
use self::loader::{APPLICATION, ENTRY, Loader, Route, application};
use self::xfel::{Board, Memory};
use crate::firmware::Firmware;

const FLASH_LEN: usize = 16 << 20;
pub(crate) const SECTOR: usize = 4096;
/// What one call of `xfel` moves, which keeps its time limit tight and the progress bar moving.
const PIECE: usize = 256 * 1024;
const SRAM: usize = 0x2_0000;

/// Writes the image to a board's flash, or runs it from the board's RAM.
///
/// Hold the board's FEL button while you plug in its USB-C cable. Needs `xfel` on PATH. Before the flash is
/// changed, all of it is saved in a dated backup.
#[derive(clap::Args)]
pub struct Args {
    /// Run from RAM, and leave the flash as it is
    #[arg(long, group = "action")]
    ram: bool,
    /// Install this build of spinor-boot or flash-boot
    #[arg(long, value_name = "FILE", group = "action")]
    loader: Option<PathBuf>,
    /// Put a backup back
    #[arg(long, value_name = "FILE", group = "action", conflicts_with_all = ["app", "image"])]
    restore: Option<PathBuf>,
    /// Only write a file for the vendor's F101BOOT drive
    #[arg(long, value_name = "FILE", group = "action")]
    uf2: Option<PathBuf>,
    /// Put this game in the flash too, in place of any that is there: WADs and patches, or a pack
    #[arg(long, value_name = "W", num_args = 1.., conflicts_with_all = ["ram", "restore"])]
    wad: Vec<PathBuf>,
    /// Take the game out of the flash
    #[arg(long, conflicts_with_all = ["ram", "restore", "wad"])]
    remove_wad: bool,
    /// Erase the saves and settings that are in the flash
    #[arg(long, conflicts_with_all = ["ram", "restore", "uf2"])]
    erase_saves: bool,
    /// Which kind of loader it is, if that cannot be told
    #[arg(long, requires = "loader", ignore_case = true)]
    route: Option<Route>,
    /// For an F101-S4: SyterKit's init_psram_efex.bin, built with the S4's table
    #[arg(long, value_name = "FILE", requires = "ram")]
    psram_init: Option<PathBuf>,
    /// Start this app in place of the launcher: a .tab file, or a built-in app's name and arguments
    #[arg(long, value_name = "APP")]
    app: Option<String>,
    /// Another image than the YuzukiNeko's own
    #[arg(long, value_name = "FILE")]
    image: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    if let Some(path) = &args.restore {
        return restore(path);
    }
    let (firmware, app) = (Firmware::load(args.image.as_deref())?, args.app.as_deref().unwrap_or_default());
    let is_file = [".tab", ".tbf"].iter().any(|ending| app.to_lowercase().ends_with(ending));
    let image = if is_file { firmware.with_app(app.as_ref()) } else { firmware.starting(app) }?.bytes;
    let game = (!args.wad.is_empty()).then(|| Game::of(&args.wad, None)).transpose()?;
    let mut parts = Vec::from_iter(game.as_ref().map(|game| (LABEL, game.bytes())));
    parts.extend(args.remove_wad.then(|| (LABEL, vec![0xFF; SECTOR])));
    parts.extend(args.erase_saves.then(|| (STORE.start, vec![0xFF; STORE.len()])));
    if let Some(path) = &args.uf2 {
        parts.insert(0, (APPLICATION, application(&image, game.is_some())?));
        fs::write(path, uf2::encode(&parts)).with_context(|| format!("cannot write {}", path.display()))
    } else if args.ram {
        run_from_ram(&image, args.psram_init.as_deref())
    } else {
        install(&image, &parts, args.loader.as_ref().map(|path| Loader::read(path, args.route)).transpose()?)
    }
}

/// Starts `image` on the board that is in FEL mode.
pub fn run_from_ram(image: &[u8], psram_init: Option<&Path>) -> Result<()> {
    let set_up = psram_init.map(read).transpose()?;
    let board = Board::find()?;
    match set_up {
        Some(code) => {
            board.write(Memory::Ram, SRAM, &code)?;
            board.execute(SRAM);
            check_psram(&board).context("that program did not start 16 MiB of PSRAM")?;
        }
        None => start_psram(&board, "--psram-init")?,
    }
    for (index, piece) in
        image.chunks(PIECE).enumerate().progress_with(bar("Loading", image.len().div_ceil(PIECE)))
    {
        board.write(Memory::Ram, ENTRY + index * PIECE, piece)?;
    }
    board.serial_number()?;
    eprintln!("Starting from RAM. `hellcat console PORT` shows the console.");
    board.execute(ENTRY);
    Ok(())
}

fn start_psram(board: &Board, remedy: &str) -> Result<()> {
    board.start_psram().and_then(|()| check_psram(board)).with_context(|| {
        format!(
            "the PSRAM did not start as an F101-S3's; an S4 (32 MiB) needs {remedy}, see docs/flashing.md"
        )
    })
}

/// Tells 16 MiB from less, which would show twice.
fn check_psram(board: &Board) -> Result<()> {
    let (low, high) = (ENTRY + (7 << 20), ENTRY + (15 << 20));
    board.write(Memory::Ram, low, b"low half")?;
    board.write(Memory::Ram, high, b"top half")?;
    ensure!(board.read(Memory::Ram, low..low + 8)? == b"low half", "it holds less than 16 MiB");
    Ok(())
}

/// `parts` are what else goes into the flash, each after its offset.
fn install(image: &[u8], parts: &[(usize, Vec<u8>)], chosen: Option<Loader>) -> Result<()> {
    let board = Board::find()?;
    let old = read_flash(&board)?;
    let loader = match chosen.or_else(|| Loader::installed(&old)) {
        Some(loader) => loader,
        None => {
            // This loader knows only the S3, and would leave any other board dead until its next FEL.
            start_psram(&board, "--loader")?;
            Loader::download()?
        }
    };
    let mut new = old.clone();
    parts.iter().for_each(|(offset, bytes)| new[*offset..][..bytes.len()].copy_from_slice(bytes));
    loader.lay_out(image, &mut new)?;
    eprintln!("Using route {:?}", loader.route);
    rewrite(&board, &old, &new)
}

fn restore(path: &Path) -> Result<()> {
    let backup = read(path)?;
    ensure!(
        backup.len() == FLASH_LEN,
        "{} is no backup: it does not hold the flash's 16 MiB",
        path.display()
    );
    let board = Board::find()?;
    rewrite(&board, &read_flash(&board)?, &backup)
}

fn read_flash(board: &Board) -> Result<Vec<u8>> {
    let len = board.flash_len()?;
    ensure!(len == FLASH_LEN, "the flash holds {} KiB, and a YuzukiNeko's holds 16 MiB", len >> 10);
    let starts = (0..len).step_by(PIECE).progress_with(bar("Reading", len / PIECE));
    let pieces: Result<Vec<_>> =
        starts.map(|start| board.read(Memory::Flash, start..start + PIECE)).collect();
    Ok(pieces?.concat())
}

/// Saves the old content, writes the sectors that differ, and restarts the board.
fn rewrite(board: &Board, old: &[u8], new: &[u8]) -> Result<()> {
    let serial_number = board.serial_number()?;
    let changes = changes(old, new);
    if changes.is_empty() {
        eprintln!("The flash holds that already.");
    } else {
        let backup =
            back_up(old, &serial_number).context("cannot save the backup, so the flash is unchanged")?;
        eprintln!("The flash's old content is in {}", backup.display());
        // The loader goes last, so that a new one never finds half an image.
        for span in changes.iter().rev().progress_with(bar("Writing", changes.len())) {
            let written = board.write(Memory::Flash, span.start, &new[span.clone()]);
            written.context(
                "the flash is partly written; enter FEL mode and flash again, or --restore the backup",
            )?;
        }
        eprintln!("Written and compared.");
    }
    board.restart();
    Ok(())
}

/// Runs of sectors that differ, none longer than a piece.
fn changes(old: &[u8], new: &[u8]) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for start in
        (0..old.len()).step_by(SECTOR).filter(|&start| old[start..][..SECTOR] != new[start..][..SECTOR])
    {
        match spans.last_mut() {
            Some(span) if span.end == start && span.len() < PIECE => span.end += SECTOR,
            _ => spans.push(start..start + SECTOR),
        }
    }
    spans
}

/// Backups are plain copies of the flash. They lie with the user's data, where no `make clean` reaches.
fn back_up(flash: &[u8], serial_number: &str) -> Result<PathBuf> {
    let folder = dirs::data_dir().context("there is no data folder")?.join("hellcat/backups");
    fs::create_dir_all(&folder)?;
    let date = humantime::format_rfc3339_millis(SystemTime::now()).to_string().replace(':', "-");
    let path = folder.join(format!("{date}-{serial_number}.bin"));
    let mut file = tempfile::NamedTempFile::new_in(&folder)?;
    file.write_all(flash)?;
    file.as_file().sync_all()?;
    file.persist_noclobber(&path)?;
    Ok(path)
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub(crate) fn bar(task: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {eta}").expect("the template is valid");
    ProgressBar::new(steps as u64).with_style(style).with_message(task).with_finish(ProgressFinish::AndClear)
}
