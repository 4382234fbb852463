//! What the game asks of its host: files, the console, and a turn for the sound and the ring in long work.

use alloc::{boxed::Box, format, string::String, string::ToString, vec::Vec};
use core::fmt;

use doom_game::{Host, Link};
use doom_world::Observer;
use libtock::files::{self, File, Folder};
use libtock::println;
use libtock::time::{self, Duration};
use wad::{ReadError, Source, in_place::Rom};

use crate::Profile;
use crate::panel::Panel;
use crate::ring::Ring;
use crate::sound::Sound;

/// The one file outside its own folder that the small profile has.
pub const ROM_PATH: &str = "/rom";

const RETRY_PAUSE: Duration = Duration::from_millis(250);

/// What has to be served wherever the process waits.
#[derive(Clone, Default)]
pub struct Chores {
    pub sound: Sound,
    pub ring: Ring,
}

impl Chores {
    pub fn serve(&self) {
        self.ring.serve();
        self.sound.refill();
    }
}

pub struct Board {
    pub panel: Panel,
    pub chores: Chores,
    /// The file of the write under way, which must stay open, or why that write did not start.
    writing: Option<files::Result<Option<File>>>,
}

impl Board {
    pub fn new(panel: Panel) -> Self {
        let board = Self { panel, chores: Chores::default(), writing: None };
        files::while_waiting(Box::new(board.keeper()));
        board
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.chores.sound.stop();
        self.chores.ring.close();
    }
}

impl Observer for Board {
    fn warn(&mut self, message: fmt::Arguments) {
        println!("doom: {message}");
    }

    fn keep_alive(&mut self) {
        self.chores.serve();
    }
}

impl Host for Board {
    fn print(&mut self, line: fmt::Arguments) {
        println!("{line}");
    }

    fn open(&mut self, path: &str) -> Result<Option<Box<dyn Source>>, ReadError> {
        if self.panel.profile() == Profile::Small && path.starts_with('/') {
            return Ok((path == ROM_PATH).then(|| Box::new(Rom(libtock::rom())) as _));
        }
        match File::open(path) {
            Ok(file) => {
                let (panel, chores) = (self.panel.clone(), self.chores.clone());
                Ok(Some(Box::new(PatientFile { file, panel, chores })))
            }
            Err(files::Error::NotFound) => Ok(None),
            Err(error) => Err(in_words(error)),
        }
    }

    fn root_files(&mut self) -> Result<Vec<String>, ReadError> {
        let root = Folder::open("/").map_err(in_words)?;
        let files = root.entries().filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.is_folder));
        files.map(|entry| Ok(format!("/{}", entry.map_err(in_words)?.name))).collect()
    }

    fn write(&mut self, path: &str, offset: u32, data: Vec<u8>) {
        self.writing = Some(match data.is_empty() {
            true => files::create_in_background(path).map(|()| None),
            false => File::create(path)
                .and_then(|file| file.write_in_background(offset, data).map(|()| Some(file))),
        });
    }

    fn written(&mut self, wait: bool) -> Option<Result<(), ReadError>> {
        let result = match self.writing.as_ref()? {
            Ok(_) if wait => files::sync(),
            Ok(_) => files::background_result()?,
            Err(error) => Err(*error),
        };
        self.writing = None;
        Some(result.map_err(in_words))
    }

    fn keeper(&self) -> Box<dyn Fn()> {
        let chores = self.chores.clone();
        Box::new(move || chores.serve())
    }

    fn open_link(&mut self) -> Result<Link, ReadError> {
        self.chores.ring.open().map_err(|error| match error {
            libtock::ErrorCode::Busy => ReadError("the serial port is in use"),
            _ => ReadError("this board has no serial port"),
        })
    }
}

/// A file whose reads wait for a card that was pulled, so that play goes on where it was.
struct PatientFile {
    file: File,
    panel: Panel,
    chores: Chores,
}

impl Source for PatientFile {
    fn size(&self) -> u64 {
        self.file.len().into()
    }

    fn read_at(&self, offset: u32, buffer: &mut [u8]) -> Result<(), ReadError> {
        use files::Error::{CardFailed, NoCard, Ntfs, OtherCard, Unformatted};
        let mut told = None;
        loop {
            match self.file.read_at(offset, buffer) {
                Ok(length) if length == buffer.len() => return Ok(()),
                Ok(_) => return Err(ReadError("the file ends too soon")),
                Err(error @ (NoCard | CardFailed | OtherCard | Ntfs | Unformatted)) => {
                    if told.replace(error) != Some(error) {
                        println!("error: {error}");
                        _ = self.panel.notice(
                            "Doom waits for its card",
                            &error.to_string(),
                            "Put the game's card back in, and play goes on.",
                        );
                    }
                    time::serve_until(time::now() + RETRY_PAUSE, || self.chores.serve());
                }
                Err(error) => return Err(in_words(error)),
            }
        }
    }
}

fn in_words(error: files::Error) -> ReadError {
    ReadError(error.message())
}
