//! What is kept on the card: saved games, settings and recorded demos.

mod config;
mod recording;
mod saves;
mod twin;

use alloc::{collections::VecDeque, string::String, vec::Vec};

use doom_world::table::filled;
pub use recording::Recording;
pub use saves::{Entry, Slot};

use crate::{Error, Game, Host, Problem};

/// How many zeros are written at a time to give a new file its size.
const PADDING_STEP: u32 = 32 << 10;

enum Data {
    Bytes(Vec<u8>),
    Zeros { until: u32 },
}

struct Write {
    path: String,
    offset: u32,
    data: Data,
    /// The name of what to say once it is on the card.
    receipt: Option<&'static str>,
}

/// The writes that have yet to be finished. They go on in the background, one at a time.
#[derive(Default)]
pub struct Outbox {
    writes: VecDeque<Write>,
    pub is_busy: bool,
    /// For how many more tics no write starts in the background.
    patience: u8,
}

impl Outbox {
    /// Lets a level's graphics be read first. A read waits for the write under way, which on a
    /// slow card would stop the game.
    pub fn give_way(&mut self) {
        self.patience = 5;
    }

    /// Moves on by one write at most. Returns its receipt.
    fn advance(&mut self, host: &mut dyn Host, wait: bool) -> Result<Option<&'static str>, Error> {
        let Some(write) = self.writes.front_mut() else { return Ok(None) };
        if !self.is_busy {
            let bytes = match &mut write.data {
                Data::Bytes(bytes) => core::mem::take(bytes),
                Data::Zeros { until } => filled(0, (*until - write.offset).min(PADDING_STEP) as usize)?,
            };
            let offset = write.offset;
            write.offset += bytes.len() as u32;
            host.write(&write.path, offset, bytes);
        }
        let outcome = host.written(wait);
        self.is_busy = outcome.is_none();
        match outcome {
            None => Ok(None),
            Some(Err(cause)) => Err(Error::in_file(&write.path, Problem::Unwritable(cause))),
            Some(Ok(())) if matches!(write.data, Data::Zeros { until } if write.offset < until) => Ok(None),
            Some(Ok(())) => Ok(self.writes.pop_front().and_then(|write| write.receipt)),
        }
    }
}

impl Game {
    /// With `wait`, this returns only when everything is on the card.
    pub(crate) fn run_outbox(&mut self, host: &mut dyn Host, wait: bool) {
        self.outbox.patience = self.outbox.patience.saturating_sub(1);
        while !self.outbox.writes.is_empty() && (wait || self.outbox.is_busy || self.outbox.patience == 0) {
            match self.outbox.advance(host, wait) {
                Ok(receipt) => receipt.into_iter().for_each(|key| self.message.show(self.texts.get(key))),
                Err(error) => self.give_up_writing(&error, host),
            }
            if !wait {
                return;
            }
        }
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
