//! The pins that the board gives to apps, numbered from zero.

use crate::Result;
use crate::event::Signal;
use crate::syscall::Driver;

const GPIO: Driver = Driver(4);
const MAKE_OUTPUT: usize = 1;
const SET: usize = 2;
const CLEAR: usize = 3;
const MAKE_INPUT: usize = 5;
const READ: usize = 6;
const ENABLE_INTERRUPT: usize = 7;

static CHANGED: Signal = Signal::new(GPIO, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pull {
    None,
    Up,
    Down,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pin(pub usize);

impl Pin {
    /// It starts low.
    pub fn make_output(self) -> Result<()> {
        GPIO.command(MAKE_OUTPUT, self.0, 0).map(drop)
    }

    pub fn make_input(self, pull: Pull) -> Result<()> {
        GPIO.command(MAKE_INPUT, self.0, pull as usize).map(drop)
    }

    pub fn write(self, high: bool) -> Result<()> {
        GPIO.command(if high { SET } else { CLEAR }, self.0, 0).map(drop)
    }

    pub fn read(self) -> Result<bool> {
        GPIO.command(READ, self.0, 0).map(|[level, ..]| level != 0)
    }

    /// From now on each edge of this input ends a `wait`.
    pub fn watch(self) -> Result<()> {
        CHANGED.listen()?;
        GPIO.command(ENABLE_INTERRUPT, self.0, 0).map(drop)
    }
}
