//! `hellcat image` and `hellcat build`: from crates to a board's image, or to an app's bundle.

mod cargo;
mod elf;
pub mod tab;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::cargo::{Binary, Workspace};
use self::elf::Place;
use crate::firmware::{COMMAND_LINE_BYTES, Firmware};

/// The app that a test kernel runs in every role.
pub const TEST_APP: &str = "test-app";

/// Builds a board's kernel and its apps into one image, in `out/`.
#[derive(clap::Args)]
pub struct ImageArgs {
    /// A crate in `boards/`
    #[arg(long, default_value = "yuzukineko")]
    board: String,
    /// One more app to build in: a binary of this workspace, or a .tab or .tbf file. On the board small, a
    /// binary to take the place of its one app
    #[arg(long = "app", value_name = "APP")]
    apps: Vec<String>,
    /// A cargo feature of the board's crate. The image is then out/BOARD-NAME.bin
    #[arg(long = "feature", value_name = "NAME")]
    features: Vec<String>,
    /// Leave out the board's own apps
    #[arg(long)]
    bare: bool,
    /// For the board small, game data to build in: an in-place pack, or WADs, patches and demos
    #[arg(long, value_name = "FILE", num_args = 1..)]
    game: Vec<PathBuf>,
    /// Where to write the image, instead of out/BOARD.bin
    #[arg(short, long)]
    output: Option<PathBuf>,
}

/// Builds the apps of a crate, each into NAME.tab and NAME.elf beside its Cargo.toml.
#[derive(clap::Args)]
pub struct BuildArgs {
    /// The crate's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Only the app of this name
    #[arg(long)]
    bin: Option<String>,
    /// The folder to write to instead
    #[arg(short, long)]
    output: Option<PathBuf>,
}

/// This tool's checkout, or its own copy of one, which has the boards, `libtock` and the compiler's flags.
pub fn source() -> &'static Path {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    crate::bundle::folder().or(checkout).expect("the tool is in tools/hellcat")
}

pub fn image(args: &ImageArgs) -> Result<()> {
    let workspace = Workspace::of(source())?;
    let board = workspace.binary(&args.board)?;
    let is_replaced = args.board == crate::small::BOARD && !args.apps.is_empty();
    let own_apps = if args.bare || is_replaced { &[][..] } else { &board.apps };
    let features = Vec::from_iter(args.features.iter().map(String::as_str));
    let name = [&[args.board.as_str()], &features[..]].concat().join("-");
    let bytes = assemble(&workspace, board, &features, &name, own_apps.iter().chain(&args.apps))?;
    let firmware = Firmware { bytes }.with_game(&args.game)?;
    write(&args.output.clone().unwrap_or_else(|| out(&name, "bin")), &firmware.bytes)
}

/// Builds the board's test kernel, and returns where its image is.
pub fn test_image(board: &str) -> Result<PathBuf> {
    let (workspace, name) = (Workspace::of(source())?, format!("{board}-test"));
    let bytes = assemble(&workspace, workspace.binary(board)?, &["board/test-kernel"], &name, [TEST_APP])?;
    let path = out(&name, "bin");
    write(&path, &bytes).map(|()| path)
}

/// Builds one of Hellcat's own apps, and returns its TBF.
pub fn workspace_app(name: &str) -> Result<Vec<u8>> {
    build_app(Workspace::of(source())?.binary(name)?, None, &out(name, "elf"))
}

pub fn build(args: &BuildArgs) -> Result<()> {
    let manifest = args.folder.join("Cargo.toml");
    let manifest = manifest.canonicalize().with_context(|| format!("cannot find {}", manifest.display()))?;
    let workspace = Workspace::of(&args.folder)?;
    let chosen =
        |app: &&Binary| app.manifest == manifest && args.bin.as_ref().is_none_or(|bin| *bin == app.name);
    let apps: Vec<_> = workspace.binaries.iter().filter(chosen).collect();
    ensure!(!apps.is_empty(), "{} has no such app", manifest.display());
    let folder = args.output.as_ref().unwrap_or(&args.folder);
    for app in apps {
        let tbf = build_app(app, None, &folder.join(format!("{}.elf", app.name)))?;
        let path = folder.join(format!("{}.tab", app.name));
        write(&path, &tab::pack(&app.name, &tbf)?)?;
        println!("{}: {} bytes", path.display(), tbf.len());
    }
    Ok(())
}

/// The kernel, the apps, and an empty command line.
fn assemble(
    workspace: &Workspace,
    board: &Binary,
    features: &[&str],
    name: &str,
    apps: impl IntoIterator<Item: AsRef<str>>,
) -> Result<Vec<u8>> {
    let kernel = board.build_kernel(features)?;
    write(&out(name, "elf"), &kernel)?;
    let mut image = elf::kernel_bytes(&kernel)?;
    let place = elf::place_of_app(&kernel)?;
    for (index, app) in apps.into_iter().enumerate() {
        let (app, path) = (app.as_ref(), Path::new(app.as_ref()));
        ensure!(
            place.is_none() || (index == 0 && path.extension().is_none()),
            "{name} takes one app, and links it to run in place: name a binary of this workspace"
        );
        image.extend(match path.extension() {
            Some(_) => tab::read_app(path)?,
            None => build_app(workspace.binary(app)?, place, &out(app, "elf"))?,
        });
    }
    image.resize(image.len() + COMMAND_LINE_BYTES, 0);
    Ok(image)
}

/// Returns the TBF, and keeps the ELF file for debuggers.
fn build_app(app: &Binary, place: Option<Place>, keep_elf: &Path) -> Result<Vec<u8>> {
    let elf = app.build_app(place)?;
    write(keep_elf, &elf)?;
    elf::to_tbf(&app.name, &elf).with_context(|| format!("cannot package {}", app.name))
}

fn out(name: &str, extension: &str) -> PathBuf {
    source().join(format!("out/{name}.{extension}"))
}

/// Replaces the file in one step, since a test may be reading it.
fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = path.with_added_extension(format!("{}.part", std::process::id()));
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = folder.and_then(|()| fs::write(&partial, bytes)).and_then(|()| fs::rename(&partial, path));
    written.with_context(|| format!("cannot write {}", path.display()))
}
