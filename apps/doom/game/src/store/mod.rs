//! What is kept on the card or in flash: saved games, settings and recorded demos.

mod config;
mod recording;
mod saves;
mod stream;
mod twin;

use alloc::{collections::VecDeque, format, string::String, vec::Vec};

pub use recording::Recording;
pub use saves::{Entry, Slot};

use crate::{Error, Game, Host, Problem};

/// Before a path, these rule out the other place. A system that lacks one of the two finds no such file.
const IN_FLASH: &str = "flash:";
const ON_CARD: &str = "card:";

/// For how long writes are held back after a sign that the level's pictures are still being read. It
/// outlasts the panel's start, during which none are.
const HOLD_TICS: u8 = 18;

enum Place {
    Offset(u32),
    OlderHalf(twin::Format),
}

struct Write {
    path: String,
    place: Place,
    /// Empty once they are with the host.
    bytes: Vec<u8>,
    /// The name of what to say once it is stored.
    receipt: Option<&'static str>,
}

/// The writes that have yet to be finished. They go on in the background, one at a time.
#[derive(Default)]
pub struct Outbox {
    writes: VecDeque<Write>,
    is_busy: bool,
    /// Whether the first write's file has been made.
    has_file: bool,
    held_for: u8,
    /// Whether the player has asked for one of the writes.
    is_urgent: bool,
    /// A game that needs no card keeps its saves and settings where they need none.
    goes_to_flash: bool,
}

impl Outbox {
    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    /// Each read waits for a slow card's write, and a new file takes dozens of those. So
    /// the pictures go first, unless the player has saved or changed a setting.
    pub fn hold_back(&mut self) {
        self.held_for = HOLD_TICS;
    }

    /// Moves on by one write at most. Returns its receipt.
    fn advance(&mut self, host: &mut dyn Host, wait: bool) -> Result<Option<&'static str>, Error> {
        self.held_for = self.held_for.saturating_sub(1);
        let may_start = wait || self.held_for == 0 || self.is_urgent;
        let Some(write) = self.writes.front_mut().filter(|_| may_start || self.is_busy) else {
            return Ok(None);
        };
        if !self.is_busy && !self.has_file {
            host.write(&write.path, 0, Vec::new());
        } else if !self.is_busy {
            self.has_file = false;
            let mut bytes = core::mem::take(&mut write.bytes);
            let offset = match write.place {
                Place::Offset(offset) => offset,
                Place::OlderHalf(format) => format.finish(&write.path, &mut bytes, host)?,
            };
            host.write(&write.path, offset, bytes);
        }
        let outcome = host.written(wait);
        self.is_busy = outcome.is_none();
        match outcome {
            None => Ok(None),
            Some(Err(cause)) => Err(Error::in_file(&write.path, Problem::Unwritable(cause))),
            Some(Ok(())) if write.bytes.is_empty() => {
                Ok(self.writes.pop_front().and_then(|write| write.receipt))
            }
            Some(Ok(())) => {
                self.has_file = true;
                self.advance(host, wait)
            }
        }
    }
}

/// Of a file in a pack, this asks about the pack.
fn is_in_flash(path: &str, host: &mut dyn Host) -> bool {
    let outer = path.split(':').next().unwrap_or(path);
    matches!(host.open(&format!("{IN_FLASH}{outer}")), Ok(Some(_)))
}

impl Game {
    /// Has a file of the host's own written in the background, in turn with the game's.
    pub fn write_file(&mut self, path: String, bytes: Vec<u8>) {
        self.outbox.writes.push_back(Write { path, place: Place::Offset(0), bytes, receipt: None });
    }

    /// With `wait`, this returns only when everything is stored.
    pub(crate) fn run_outbox(&mut self, host: &mut dyn Host, wait: bool) {
        while !self.outbox.writes.is_empty() {
            match self.outbox.advance(host, wait) {
                Ok(receipt) => receipt.into_iter().for_each(|key| self.message.show(self.texts.get(key))),
                Err(error) => self.give_up_writing(&error, host),
            }
            if !wait {
                break;
            }
        }
        self.outbox.is_urgent &= !self.outbox.writes.is_empty();
    }

    /// Only a save that the player asked for is worth stopping the game for.
    fn give_up_writing(&mut self, error: &Error, host: &mut dyn Host) {
        let Some(path) = self.outbox.writes.front().map(|write| write.path.clone()) else { return };
        if self.outbox.writes.iter().any(|write| write.path == path && write.receipt.is_some()) {
            self.report(error, host);
        } else {
            self.mention(error, host);
        }
        self.outbox.writes.retain(|write| write.path != path);
    }

    fn mention(&mut self, error: &Error, host: &mut dyn Host) {
        host.warn(format_args!("{error}"));
        self.message.show(&alloc::format!("{error}"));
    }
}
