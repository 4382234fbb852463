//! The clock and the alarm. A moment is a [`Duration`] from some time before the app started.

use core::cell::Cell;
pub use core::time::Duration;

use crate::event::{ProcessLocal, Signal, wait_until};
use crate::syscall::Driver;

const ALARM: Driver = Driver(0);
const NOW_64: usize = 100;
const SET_64: usize = 101;
const FREQUENCY_64: usize = 102;

const NANOS_A_SECOND: u64 = 1_000_000_000;

static FIRED: Signal = Signal::new(ALARM, 0);
static KNOWN_FREQUENCY: ProcessLocal<Cell<u64>> = ProcessLocal(Cell::new(0));

/// # Panics
/// On a board with no alarm, as do the other functions here.
pub fn now() -> Duration {
    let [low, high, _] = command(NOW_64, 0);
    let (ticks, frequency) = ((high as u64) << 32 | low as u64, frequency());
    Duration::new(ticks / frequency, (ticks % frequency * NANOS_A_SECOND / frequency) as u32)
}

/// Makes a `wait` end at `moment`, in place of the moment that was set before.
pub fn wake_at(moment: Duration) {
    let fraction = (u64::from(moment.subsec_nanos()) * frequency()).div_ceil(NANOS_A_SECOND);
    _ = FIRED.listen();
    command(SET_64, moment.as_secs().saturating_mul(frequency()).saturating_add(fraction));
}

/// Sleeps until `moment`, and calls `serve` after each event on the way.
pub fn serve_until(moment: Duration, mut serve: impl FnMut()) {
    wait_until(|| {
        serve();
        let reached = now() >= moment;
        if !reached {
            wake_at(moment);
        }
        reached
    });
}

pub fn sleep_until(moment: Duration) {
    serve_until(moment, || {});
}

pub fn sleep(duration: Duration) {
    sleep_until(now().saturating_add(duration));
}

fn frequency() -> u64 {
    if KNOWN_FREQUENCY.get() == 0 {
        KNOWN_FREQUENCY.set(command(FREQUENCY_64, 0)[0] as u64);
    }
    KNOWN_FREQUENCY.get()
}

fn command(command: usize, ticks: u64) -> [usize; 3] {
    ALARM.command(command, ticks as usize, (ticks >> 32) as usize).expect("the alarm driver")
}
