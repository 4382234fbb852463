//! The board's buttons, numbered from zero.

use crate::Result;
use crate::event::Signal;
use crate::syscall::Driver;

const BUTTONS: Driver = Driver(3);
const COUNT: usize = 0;
const ENABLE_INTERRUPT: usize = 1;
const READ: usize = 3;

static CHANGED: Signal = Signal::new(BUTTONS, 0);

pub fn count() -> usize {
    BUTTONS.command(COUNT, 0, 0).map_or(0, |[count, ..]| count)
}

pub fn is_pressed(button: usize) -> Result<bool> {
    BUTTONS.command(READ, button, 0).map(|[pressed, ..]| pressed != 0)
}

/// From now on each press and release of this button ends a `wait`.
pub fn watch(button: usize) -> Result<()> {
    CHANGED.listen()?;
    BUTTONS.command(ENABLE_INTERRUPT, button, 0).map(drop)
}
