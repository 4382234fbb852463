//! Doom as a Hellcat process: it gives the game a card, a panel, a speaker, fingers and a clock.

#![no_std]
#![no_main]

extern crate alloc;

mod board;
mod clips;
mod controls;
mod layouts;
mod pace;
mod panel;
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

libtock::main!(main, stack = 160 << 10, heap = 2 << 20..=usize::MAX);

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Game(#[from] doom_game::Error),
    #[error(transparent)]
    Card(#[from] files::Error),
    #[error(transparent)]
    System(#[from] libtock::ErrorCode),
}

fn main() -> Result<(), Error> {
    let panel = Panel::take()?;
    loop {
        let card_changes = files::card_changes();
        let Err(error) = play(&panel) else { return Ok(()) };
        println!("error: {error}");
        panel.notice(&error.to_string(), "Change the card to try again, or touch the screen to leave.")?;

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
    let options = Options::parse(process::arguments())?;
    files::card()?;
    let mut session = Session::start(&options, Board::new(panel.clone()))?;
    if options.is_timed() { session.run_timed() } else { session.run() }
}
