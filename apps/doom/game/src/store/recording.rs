//! Recording a demo. It is written piece by piece, and is complete after each piece.

use alloc::{format, string::String, vec::Vec};

use doom_world::{Command, Level, PlayerId, Setup};

use super::{Outbox, Place, Write};
use crate::{content::has_extension, demo};

/// Three seconds or so.
const PIECE_SIZE: usize = 512;

pub struct Recording {
    path: String,
    written: u32,
    piece: Vec<u8>,
    /// A demo keeps only the top byte of a turn. The rest is added to the next. `None` if it keeps all.
    turn_left_over: Option<i16>,
}

impl Recording {
    /// The file goes into the game's own folder, since no other can be written.
    pub fn new(name: &str, setup: &Setup, level: Level, viewpoint: PlayerId) -> Self {
        let name = name.rsplit('/').next().unwrap_or(name);
        let path = if has_extension(name, "lmp") { name.into() } else { format!("{name}.lmp") };
        let turn_left_over = (!demo::has_fine_turns(setup)).then_some(0);
        Self { path, written: 0, piece: demo::header(setup, level, viewpoint).into(), turn_left_over }
    }

    /// Returns the command as it will be played back.
    pub fn add(&mut self, mut command: Command, outbox: &mut Outbox) -> Command {
        if let Some(left_over) = &mut self.turn_left_over {
            let wanted = command.turn.wrapping_add(*left_over);
            command.turn = wanted.wrapping_add(0x80) & !0xff;
            *left_over = wanted.wrapping_sub(command.turn);
            let [forward, sideways, _, turn, buttons] = demo::encode(command);
            self.piece.extend([forward, sideways, turn, buttons]);
        } else {
            self.piece.extend(demo::encode(command));
        }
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
