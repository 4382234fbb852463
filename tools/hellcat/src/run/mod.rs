//! `hellcat run`: boots the image on the machine model.

mod debugger;
mod flash_file;
mod in_flash;
pub(crate) mod keyboard;
mod on_qemu;
mod record;
mod script;
mod session;
pub(crate) mod speaker;
mod table;
pub(crate) mod window;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use debugger::Board;
use f101_model::{Choices, FLASH_SIZE, Machine};
use flash_file::FlashFile;
pub use record::{save_screenshot, stats_json};
pub use script::Script;
use session::Session;
pub(crate) use session::watch_interrupts;
use table::{Table, for_player};
use window::Window;

use crate::card::{CardImage, name_of};
use crate::firmware::{Firmware, argument_for};
use crate::small;
use crate::symbols::folder_of;

/// How long a run lasts when a window was wanted and there is no display.
const BLIND_RUN: Duration = Duration::from_secs(15);

/// Boots the image on the machine model, with its console on standard input and output.
///
/// In the window the keyboard plays and the left mouse button is a finger. The right button leaves a second
/// finger resting where it is clicked, until the next click.
#[derive(clap::Args, Clone)]
pub struct Args {
    /// WADs, patches, demos and apps. They go into the card's root, and are what starts
    pub files: Vec<PathBuf>,
    /// Use this card image as it is, and write to it, in place of the card that lasts from run to run
    #[arg(long, value_name = "IMG", group = "slot")]
    pub card: Option<PathBuf>,
    /// Leave the slot empty, and put the FILES in the flash as one pack
    #[arg(long, group = "slot")]
    pub no_card: bool,
    /// Use a throwaway card and flash, in place of those that last from run to run
    #[arg(long)]
    pub fresh: bool,
    /// Start Doom at once with this command line
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub args: Option<String>,
    /// Start this app of the image in place of Doom, with --args as its arguments
    #[arg(long, value_name = "NAME")]
    pub app: Option<String>,
    /// No window or speaker, and as fast as the host can
    #[arg(long)]
    pub headless: bool,
    /// Stop after this much board time
    #[arg(long, value_name = "N", value_parser = seconds)]
    pub seconds: Option<Duration>,
    /// Save the whole panel at the end
    #[arg(long, value_name = "F.png")]
    pub screenshot: Option<PathBuf>,
    /// Save all that the speaker played
    #[arg(long, value_name = "F")]
    pub wav: Option<PathBuf>,
    /// Save the run's figures
    #[arg(long, value_name = "F.json")]
    pub stats: Option<PathBuf>,
    /// Events, one a line after its board time in ms: touch FINGER X Y, lift FINGER, type TEXT,
    /// key NAME down|up, pin NAME 0|1, screenshot F, eject, insert, power-cut. With --players, an event is
    /// for all boards unless `player N` comes before it
    #[arg(long, value_name = "F")]
    pub script: Option<PathBuf>,
    /// qemu-virt runs on QEMU in place of the model. small has 264 KiB and no card: the files go into its
    /// read-only memory [default: yuzukineko, or small for an in-place pack]
    #[arg(long, value_parser = ["yuzukineko", crate::qemu::BOARD, small::BOARD])]
    pub board: Option<String>,
    /// Boot this image [default: yuzukineko.bin beside this program]
    #[arg(long, value_name = "F")]
    pub image: Option<PathBuf>,
    /// Decides what is unknown about the hardware. Seeds 0 to 7 cover every choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Power on with this content in the NOR flash, in place of loading an image, and keep what is written
    #[arg(long, value_name = "F", conflicts_with_all = ["image", "args", "app"])]
    pub nor: Option<PathBuf>,
    /// Wait for a debugger on this port of the loopback interface
    #[arg(long, value_name = "PORT")]
    pub gdb: Option<u16>,
    /// Write a profile of the run into this folder: tables and a flame graph
    #[arg(long, value_name = "DIR", conflicts_with = "gdb")]
    pub profile: Option<PathBuf>,
    /// Wire so many boards in a ring, and start a linked game on them. Each has its own window, card, flash
    /// and seed, and its number in the name of each file above: --screenshot a.png makes a-1.png, a-2.png...
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "gdb")]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=link::MAX_BOARDS as u64))]
    pub players: usize,
    /// The share of the bytes on the wires that are changed, lost or followed by a stray one, such as 0.001
    #[arg(long, value_name = "RATE", default_value_t = 0.0, value_parser = share, requires = "players")]
    pub wire_damage: f64,
    /// Which of several boards these arguments are for, from 1.
    #[arg(skip)]
    player: Option<usize>,
}

fn share(text: &str) -> Result<f64> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).context("it must be from 0 to 1")
}

pub(crate) fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn is_app(file: &Path) -> bool {
    file.extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("tab") || ending.eq_ignore_ascii_case("tbf"))
}

/// Where the card and the flash last from run to run.
fn data_folder() -> Result<PathBuf> {
    let folder =
        dirs::data_dir().context("there is no home folder for the card and the flash")?.join("hellcat");
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder)
}

fn without_lasting(error: anyhow::Error) -> anyhow::Error {
    anyhow!("{error:#}; --fresh does without it")
}

impl Args {
    fn is_on(&self, board: &str) -> bool {
        self.board.as_deref() == Some(board)
    }

    /// The same run, with what follows from an image whose app runs in place.
    fn settled(&self) -> Result<Self> {
        let image = small::choose_image(self.board.as_deref(), self.image.as_deref(), self.files.iter())?;
        if self.nor.is_some() {
            let has_files = self.is_on(small::BOARD) && !self.files.is_empty();
            ensure!(
                !has_files,
                "with --nor, the board small has its game data from the flash, and takes no files"
            );
            return Ok(self.clone());
        }
        let firmware = image.as_deref().map(|image| Firmware::load(Some(image))).transpose()?;
        let Some(app) = firmware.and_then(|firmware| firmware.app_in_place()) else {
            ensure!(!self.is_on(small::BOARD), "the image is not one of the board small");
            return Ok(self.clone());
        };
        ensure!(self.card.is_none(), "the board small has no card");
        Ok(Self {
            board: Some(small::BOARD.into()),
            image,
            app: self.app.clone().or(Some(app.name)),
            ..self.clone()
        })
    }

    /// The same run as each board has it.
    fn each_player(&self) -> Vec<Self> {
        if self.players == 1 {
            return vec![self.clone()];
        }
        let given = self.args.as_deref().unwrap_or_default();
        let is_doom = self.app.as_ref().map_or(!self.files.iter().any(|it| is_app(it)), |app| app == "doom");
        let args = match is_doom && !given.split(' ').any(|word| word.eq_ignore_ascii_case("-net")) {
            true => Some(format!("{given} -net {}", self.players).trim_start().into()),
            false => self.args.clone(),
        };
        let of_player = |player: usize| {
            let seed = self.seed.wrapping_add(player as u64 - 1);
            let mut own = Self { player: Some(player), seed, args: args.clone(), ..self.clone() };
            let Self { card, nor, screenshot, wav, stats, profile, .. } = &mut own;
            for path in [card, nor, screenshot, wav, stats, profile].into_iter().flatten() {
                *path = for_player(path, player);
            }
            own
        };
        (1..=self.players).map(of_player).collect()
    }

    /// A file that lasts from run to run. The first player's are those of a lone board.
    fn lasting(&self, name: &str) -> Result<PathBuf> {
        let path = data_folder()?.join(name);
        Ok(self.player.filter(|&player| player > 1).map_or(path.clone(), |player| for_player(&path, player)))
    }

    fn switch_on(&self) -> Result<(Board, Option<FlashFile>, Option<CardImage>)> {
        let flash = self.flash_file()?;
        let mut machine = self.machine(flash.as_ref().map_or(&[], FlashFile::content))?;
        small::watch_redraws(&mut machine);
        let card = self.card_image()?;
        if let Some(image) = &card {
            machine.insert(image.card()?);
        }
        Ok((Board { machine, elf_folders: self.elf_folders()? }, flash, card))
    }

    /// What the image is to start. Files that `--args` does not speak of come before it.
    fn command_line(&self) -> Result<String> {
        let args = self.args.as_deref().unwrap_or_default();
        let lower = args.to_lowercase();
        let words: Vec<&str> =
            lower.split(['"', '/']).flat_map(|part| part.split(' ').chain([part])).collect();
        let mentioned = |file: &&PathBuf| {
            // A demo can be named without its ending.
            let is_demo = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("lmp"));
            let mut names = file.file_name().into_iter().chain(file.file_stem().filter(|_| is_demo));
            words.contains(&"-iwad")
                || names.any(|name| words.contains(&&*name.to_string_lossy().to_lowercase()))
        };
        let (apps, data): (Vec<_>, Vec<_>) =
            self.files.iter().filter(|file| !file.is_dir()).partition(|file| is_app(file));
        let mut line = match (&self.app, apps.first()) {
            (Some(name), _) => vec![name.clone()],
            (None, Some(app)) => vec![argument_for(app)?],
            (None, None) if data.is_empty() && self.args.is_none() => Vec::new(),
            (None, None) => {
                let files = data.into_iter().filter(|file| !mentioned(file)).map(|file| argument_for(file));
                [Ok("doom".into())].into_iter().chain(files).collect::<Result<_>>()?
            }
        };
        line.extend(self.args.clone());
        Ok(line.join(" "))
    }

    /// The name of the process that the command line starts.
    fn started_app(&self) -> Option<String> {
        let line = self.command_line().ok()?;
        let first = Path::new(line.trim_start_matches('"').split([' ', '"']).next()?);
        Some(first.file_stem()?.to_str()?.into())
    }

    fn flash_file(&self) -> Result<Option<FlashFile>> {
        let lasting = || {
            let path = self.lasting("flash.bin")?;
            File::options()
                .append(true)
                .create(true)
                .open(&path)
                .with_context(|| record::cannot_write(&path))?;
            FlashFile::open(&path)
        };
        match &self.nor {
            Some(path) => FlashFile::open(path).map(Some),
            None if self.fresh => Ok(None),
            None => lasting().map(Some).map_err(without_lasting),
        }
    }

    fn machine(&self, flash: &[u8]) -> Result<Machine> {
        let is_small = self.is_on(small::BOARD);
        let for_flash = if self.no_card && !is_small { &self.files[..] } else { &[] };
        if let Some(path) = &self.nor {
            ensure!(
                for_flash.is_empty(),
                "with --nor the flash is as its file has it, so the files need a card"
            );
            return Machine::power_on(flash, Choices::from_seed(self.seed))
                .with_context(|| format!("cannot boot from {}", path.display()));
        }
        let firmware =
            Firmware::load(self.image.as_deref())?.with_game(if is_small { &self.files } else { &[] })?;
        let line = in_flash::redirect(&self.command_line()?, for_flash)?;
        let mut machine = firmware.starting(&line)?.boot(self.seed)?;
        machine.nor().load(0, flash.get(..FLASH_SIZE).unwrap_or(flash));
        in_flash::install(for_flash, machine.nor())?;
        Ok(machine)
    }

    /// Where the ELF files of the image and of the apps on the card may be.
    fn elf_folders(&self) -> Result<Vec<PathBuf>> {
        let image = Firmware::path(self.image.as_deref())?;
        self.files.iter().filter(|file| is_app(file)).chain([&image]).map(|file| folder_of(file)).collect()
    }

    fn card_image(&self) -> Result<Option<CardImage>> {
        for (index, file) in self.files.iter().enumerate() {
            file.metadata().with_context(|| format!("cannot read {}", file.display()))?;
            let name = name_of(file)?;
            let twin = |other: &PathBuf| {
                other != file && name_of(other).is_ok_and(|it| it.eq_ignore_ascii_case(name))
            };
            ensure!(!self.files[..index].iter().any(twin), "two files are called {name}");
        }
        let image = match &self.card {
            _ if self.no_card || self.is_on(small::BOARD) => return Ok(None),
            Some(path) => CardImage::open(path)?,
            None if self.fresh => CardImage::throwaway()?,
            None => self
                .lasting("card.img")
                .and_then(|path| CardImage::open_or_make(&path))
                .map_err(without_lasting)?,
        };
        image.copy_in(&self.files)?;
        Ok(Some(image))
    }

    /// The same run for a host with no display: short, and recorded.
    fn blind(&self) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("hellcat-").disable_cleanup(true).tempdir()?;
        let or_beside =
            |given: &Option<PathBuf>, name| given.clone().unwrap_or_else(|| folder.path().join(name));
        let (screenshot, wav) =
            (or_beside(&self.screenshot, "screenshot.png"), or_beside(&self.wav, "sound.wav"));
        let seconds = self.seconds.unwrap_or(BLIND_RUN);
        eprintln!(
            "There is no display, so this runs for {seconds:?}. The screenshot will be {}, and the sound {}.",
            screenshot.display(),
            wav.display()
        );
        Ok(Self {
            headless: true,
            seconds: Some(seconds),
            screenshot: Some(screenshot),
            wav: Some(wav),
            ..self.clone()
        })
    }
}

pub fn run(args: &Args) -> Result<()> {
    let script = args.script.as_deref().map(Script::load).transpose()?.unwrap_or_default();
    script.check_players(args.players)?;
    if args.is_on(crate::qemu::BOARD) {
        ensure!(args.players == 1, "only the model has --players");
        return on_qemu::run(args, script);
    }
    let args = args.settled()?;
    ensure!(
        args.players == 1 || !args.is_on(small::BOARD),
        "the board small has no serial port for --players"
    );
    let boards = args.each_player().iter().map(Args::switch_on).collect::<Result<Vec<_>>>()?;
    let open = || args.each_player().iter().map(|it| Window::open(it.player)).collect::<Option<Vec<_>>>();
    let windows = if args.headless { None } else { open() };
    let players =
        if windows.is_none() && !args.headless { args.blind()? } else { args.clone() }.each_player();

    let (interrupted, mut sessions, mut cards) = (watch_interrupts()?, Vec::new(), Vec::new());
    for ((board, flash, card), args) in boards.into_iter().zip(&players) {
        let mut session = Session::new(board, &script, args, interrupted.clone())?;
        session.flash = flash.filter(|_| !args.fresh);
        sessions.push(session);
        // An image is locked for as long as it is held.
        cards.push(card);
    }
    let mut table = Table::new(sessions, args.wire_damage, args.seed);
    let mut outcome = match windows {
        Some(windows) => window::play(windows, &mut table),
        None => table.run_headless(),
    };
    let traffic = Vec::from_iter((0..players.len()).map(|index| table.traffic(index)));
    for ((session, args), traffic) in table.sessions.into_iter().zip(&players).zip(traffic) {
        outcome = outcome.and(session.finish(args, traffic));
    }
    outcome
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use crate::Command;

    fn command_line(arguments: &[&str]) -> String {
        let Command::Run(args) = Command::parse_from([&["hellcat", "run"], arguments].concat()) else {
            unreachable!()
        };
        args.command_line().unwrap()
    }

    #[test]
    fn the_files_are_what_starts() {
        assert_eq!(command_line(&[]), "");
        assert_eq!(command_line(&["x/A.wad", "my mod.deh"]), r#"doom /A.wad "/my mod.deh""#);
        assert_eq!(command_line(&["A.wad", "paint.tab"]), "/paint.tab");
        assert_eq!(command_line(&["--app", "tone", "--args", "440"]), "tone 440");
    }

    #[test]
    fn a_file_that_the_arguments_name_is_not_given_twice() {
        assert_eq!(
            command_line(&["A.wad", "B.lmp", "--args", "-timedemo /b.lmp"]),
            "doom /A.wad -timedemo /b.lmp"
        );
        assert_eq!(command_line(&["A.wad", "B.wad", "--args", "-iwad B.wad"]), "doom -iwad B.wad");
        assert_eq!(command_line(&["1.wad", "--args", "-warp 1"]), "doom /1.wad -warp 1");
    }
}
