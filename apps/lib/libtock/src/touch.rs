//! Fingers on the panel, for the app in front.

use core::cell::Cell;

use crate::Result;
use crate::event::{ProcessLocal, Signal};
use crate::syscall::Driver;

pub const MAX_FINGERS: usize = 5;

const TOUCH: Driver = Driver(0x90002);
const ACKNOWLEDGE: usize = 10;
const ENABLE_MULTI: usize = 11;
/// The number of the upcall and of the buffer.
const MULTI: usize = 2;

const RELEASED: u8 = 0;
const RECORD: usize = 8;

/// Room for every finger that is down, and as many that were just lifted.
type Records = [[u8; RECORD]; 2 * MAX_FINGERS];

static REPORTED: Signal = Signal::new(TOUCH, MULTI);
static RECORDS: ProcessLocal<Cell<Records>> = ProcessLocal(Cell::new([[0; RECORD]; 2 * MAX_FINGERS]));

/// In the panel's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finger {
    /// Stays the same from touching to lifting.
    pub id: u8,
    pub x: u16,
    pub y: u16,
}

/// Every finger that is down at one moment.
pub type Snapshot = heapless::Vec<Finger, MAX_FINGERS>;

/// While it is open, a change of the fingers ends a `wait`.
pub struct Touchscreen(());

impl Touchscreen {
    pub fn open() -> Result<Self> {
        REPORTED.listen()?;
        // SAFETY: it is static, and the kernel leaves it alone from an upcall until that is acknowledged.
        unsafe { TOUCH.allow_read_write(MULTI, RECORDS.as_ptr() as *mut [u8; size_of::<Records>()]) }?;
        TOUCH.command(ENABLE_MULTI, 0, 0)?;
        Ok(Self(()))
    }

    /// The oldest snapshot not yet taken. Moves are merged, but no touch or lift is skipped. Never sleeps.
    pub fn next_snapshot(&self) -> Option<Snapshot> {
        let [count, ..] = REPORTED.take()?;
        let down = RECORDS.get().into_iter().take(count).filter(|record| record[1] != RELEASED);
        let fingers = down.take(MAX_FINGERS).map(|[id, _, x0, x1, y0, y1, ..]| Finger {
            id,
            x: u16::from_le_bytes([x0, x1]),
            y: u16::from_le_bytes([y0, y1]),
        });
        let snapshot = fingers.collect();
        _ = TOUCH.command(ACKNOWLEDGE, 0, 0);
        Some(snapshot)
    }
}
