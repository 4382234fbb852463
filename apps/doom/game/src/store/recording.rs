//! Recording a demo. It is written piece by piece, and is complete after each piece.

use alloc::{format, string::String, vec::Vec};

use doom_world::{Command, Level, Setup};

use super::{Outbox, Place, Write};
use crate::{content::has_extension, demo};

/// Three seconds or so.
const PIECE_SIZE: usize = 512;

pub struct Recording {
    path: String,
    written: u32,
    piece: Vec<u8>,
    /// A demo keeps only the top byte of a turn. The rest is added to the next.
    turn_left_over: i16,
}

impl Recording {
    /// The file goes into the game's own folder, since no other can be written.
    pub fn new(name: &str, setup: &Setup, level: Level) -> Self {
        let name = name.rsplit('/').next().unwrap_or(name);
        let path = if has_extension(name, "lmp") { name.into() } else { format!("{name}.lmp") };
        Self { path, written: 0, piece: demo::header(setup, level).into(), turn_left_over: 0 }
    }

    /// Returns the command as it will be played back.
    pub fn add(&mut self, command: Command, outbox: &mut Outbox) -> Command {
        let wanted = command.turn.wrapping_add(self.turn_left_over);
        let command = Command { turn: wanted.wrapping_add(0x80) & !0xff, ..command };
        self.turn_left_over = wanted.wrapping_sub(command.turn);
        self.piece.extend(demo::encode(command));
        if self.piece.len() >= PIECE_SIZE {
            self.flush(outbox);
        }
        command
    }

    pub fn flush(&mut self, outbox: &mut Outbox) {
        let (offset, mut bytes) = (self.written, core::mem::take(&mut self.piece));
        self.written += bytes.len() as u32;
        bytes.push(demo::END);
        outbox.writes.push_back(Write {
            path: self.path.clone(),
            place: Place::Offset(offset),
            bytes,
            receipt: None,
        });
    }
}
