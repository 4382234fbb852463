//! Sends the view as lines over the serial port, and takes keys from there.

use alloc::boxed::Box;

use doom_game::{Game, Input};
use doom_stream::{BAUD, Frame, KeyReader};
use libtock::serial::Serial;

use crate::Error;
use crate::board::Board;

pub struct VectorLink {
    port: Serial,
    keys: KeyReader,
    frame: Frame,
}

impl VectorLink {
    pub fn open() -> libtock::Result<Box<Self>> {
        Ok(Box::new(Self { port: Serial::open(BAUD)?, keys: KeyReader::default(), frame: Frame::default() }))
    }

    /// Sends this tic's view, once the one before has gone.
    pub fn send(&mut self, game: &mut Game) -> Result<(), Error> {
        game.sketch(&mut self.frame.sketch)?;
        self.port.write_with(|bytes| self.frame.encode(bytes))?;
        self.frame.tic += 1;
        Ok(())
    }

    /// Takes the keys, and sends this tic's view unless that would hold the game up.
    pub fn exchange(&mut self, game: &mut Game, board: &mut Board) -> Result<(), Error> {
        if self.port.is_writing() {
            self.frame.tic += 1;
        } else {
            self.send(game)?;
        }
        for key in self.port.read(&mut [0; 64])?.iter().filter_map(|&byte| self.keys.take(byte)) {
            game.input(Input::Key { usage: key.usage, down: key.down }, board);
        }
        Ok(())
    }
}
