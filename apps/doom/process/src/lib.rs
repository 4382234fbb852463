//! Doom as a Hellcat process: it gives the game a card, a panel, a speaker, fingers and a clock.

#![no_std]

extern crate alloc;

mod board;
mod clips;
mod controls;
mod layouts;
mod memory;
mod pace;
mod panel;
mod ring;
mod session;
mod sound;
mod soundtrack;
mod vector;
mod weapons;

use alloc::string::ToString;

use doom_game::Options;
use libtock::touch::Touchscreen;
use libtock::{files, println, process};

use board::Board;
use panel::Panel;
use session::Session;

/// What the board has room for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// Games from a card or the flash, two frames, and a pad in the overlay.
    Full,
    /// One game in read-only memory, one frame, and touch zones that do not show.
    Small,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this image has no game: give `hellcat run --board small` a WAD or an in-place pack")]
    NoPack,
    #[error(transparent)]
    Game(#[from] doom_game::Error),
    #[error(transparent)]
    Card(#[from] files::Error),
    #[error(transparent)]
    System(#[from] libtock::ErrorCode),
}

pub fn run(profile: Profile) -> Result<(), Error> {
    let panel = Panel::take(profile)?;
    loop {
        let card_changes = files::card_changes();
        let Err(error) = play(&panel) else { return Ok(()) };
        println!("error: {error}");
        let advice = match profile {
            Profile::Full => "Change the card to try again, or touch the screen to leave.",
            Profile::Small => "Touch the screen to leave.",
        };
        panel.notice("Doom cannot go on", &error.to_string(), advice)?;

        let touchscreen = Touchscreen::open()?;
        while touchscreen.next_snapshot().is_some() {}
        libtock::wait_until(|| {
            if touchscreen.next_snapshot().is_some_and(|fingers| !fingers.is_empty()) {
                process::exit(1);
            }
            files::card_changes() != card_changes
        });
    }
}

fn play(panel: &Panel) -> Result<(), Error> {
    let mut options = Options::parse(process::arguments())?;
    match panel.profile() {
        // Tells what is wrong with the card, unless the flash has a game.
        Profile::Full => _ = files::Folder::open("/")?,
        Profile::Small if libtock::rom().is_empty() => return Err(Error::NoPack),
        Profile::Small => (options.iwad, options.files) = (Some(board::ROM_PATH.into()), Default::default()),
    }
    let mut session = Session::start(&options, Board::new(panel.clone()))?;
    if options.is_timed() { session.run_timed() } else { session.run() }
}
