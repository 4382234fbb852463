//! Shows the games, add-ons and apps on the card as tiles, and starts them. `docs/launcher.md` has the rules.

#![no_std]
#![no_main]

extern crate alloc;

mod card_app;
mod catalog;
mod command_line;
mod face;
mod gesture;
mod memory;
mod menu;
mod paint;
mod sheet;
mod shelf;
mod wad_file;

use alloc::format;
use alloc::string::{String, ToString};

use libtock::launch::{self, Ending};
use libtock::{files, println, process};

use crate::catalog::Kind;
use crate::menu::{Menu, Notice};
use crate::shelf::Shelf;

// Two pictures of 1.5 MiB, the faces of four rows of tiles, and a WAD's directory.
libtock::main!(main, stack = 32 << 10, heap = 5 << 20..=5 << 20);

fn main() -> libtock::Result<()> {
    let mut menu = Menu::open()?;
    let arguments = process::arguments();
    // Until something has run, the launcher starts a game by itself.
    let mut is_fresh = arguments.is_empty();
    let mut notice =
        arguments.split_first().and_then(|(path, rest)| run_app(path, &command_line::join(rest)));
    loop {
        let card = files::card_changes();
        let mut shelf = Shelf::load();
        let choice = match &shelf.tiles[..] {
            [only] if is_fresh && only.kind == Kind::Game => Some(0),
            _ => {
                let notice = notice.take().or(shelf.trouble.take());
                menu.choose(&mut shelf, card, notice, is_fresh)?
            }
        };
        is_fresh = choice.is_none();
        notice = choice.and_then(|index| run(&mut shelf, index));
    }
}

/// Runs what a tile stands for until it ends, and returns what there is to say about that.
fn run(shelf: &mut Shelf, index: usize) -> Option<Notice> {
    let name = shelf.tiles[index].name.clone();
    if shelf.tiles[index].kind == Kind::App {
        return run_app(&shelf.tiles[index].path, "");
    }
    let started = shelf.doom_arguments(index).and_then(|arguments| {
        shelf.remember_played(index);
        println!("launcher: doom {arguments}");
        launch::start(&format!("doom {arguments}")).map_err(|refusal| refusal.to_string())
    });
    // Doom shows its own errors.
    outcome(&name, started, |_| false)
}

fn run_app(path: &str, arguments: &str) -> Option<Notice> {
    println!("launcher: {path}");
    outcome(catalog::stem(path), card_app::start(path, arguments), |code| code != 0)
}

fn outcome(name: &str, started: Result<(), String>, is_failure: fn(u32) -> bool) -> Option<Notice> {
    if let Err(reason) = started {
        return Some(Notice::error(format!("Cannot start {name}"), reason));
    }
    let reason = match libtock::event::wait_for(launch::ending) {
        Ending::Faulted(fault) => fault,
        Ending::Exited(code) if is_failure(code) => {
            format!("it ended with error {code}; the console may say more")
        }
        Ending::Exited(_) | Ending::Closed => return None,
    };
    Some(Notice { title: format!("{name} has stopped"), reason })
}
