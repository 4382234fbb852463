//! When tics are due, and the report of how many were played.

use doom_world::Fixed;
use libtock::println;
use libtock::time::Duration;

const TICS_A_SECOND: u32 = 35;
const TIC: Duration = Duration::from_nanos(1_000_000_000 / TICS_A_SECOND as u64);
/// Tics lost to a level load are made up for. After a longer stop the game just goes on.
const LONGEST_BACKLOG: Duration = Duration::from_secs(1);
/// How long a tic waits for other boards, before the menus get one without them.
const LONGEST_WAIT: Duration = TIC.saturating_mul(2);
const REPORT_PERIOD: Duration = Duration::from_secs(5);

pub struct Pace {
    pub next_tic: Duration,
    is_waiting: bool,
    next_report: Duration,
    tics: u32,
    pictures: u32,
}

impl Pace {
    pub fn starting(now: Duration) -> Self {
        Self { next_tic: now, is_waiting: false, next_report: now + REPORT_PERIOD, tics: 0, pictures: 0 }
    }

    /// Whether a tic is to be run. `is_ready` is asked when one is due, and may hold it up for other boards.
    pub fn take_tic(&mut self, now: Duration, is_ready: impl FnOnce() -> bool) -> bool {
        let Some(backlog) = now.checked_sub(self.next_tic) else { return false };
        if !is_ready() {
            self.is_waiting = backlog < LONGEST_WAIT;
            if !self.is_waiting {
                self.next_tic = now + TIC;
            }
            return !self.is_waiting;
        }
        if core::mem::take(&mut self.is_waiting) {
            // A board that runs ahead of the others drops back bit by bit, until it no longer waits for them.
            self.next_tic += backlog / 8;
        }
        self.next_tic = TIC + if backlog > LONGEST_BACKLOG { now } else { self.next_tic };
        self.tics += 1;
        true
    }

    /// When there is something to do, unless an event comes first.
    pub fn deadline(&self) -> Duration {
        if self.is_waiting { self.next_tic + LONGEST_WAIT } else { self.next_tic }
    }

    /// How much of the time from the last tic to the next has passed.
    pub fn progress(&self, now: Duration) -> Fixed {
        let left = self.next_tic.saturating_sub(now).min(TIC).subsec_micros() as i32;
        Fixed::ONE - Fixed::ONE * left / TIC.subsec_micros() as i32
    }

    pub fn count_picture(&mut self) {
        self.pictures += 1;
    }

    /// Says whether it was.
    pub fn report_if_due(&mut self, now: Duration, underruns: impl FnOnce() -> usize) -> bool {
        let is_due = now >= self.next_report;
        if is_due {
            println!("doom: {} tics, {} pictures, sound underruns {}", self.tics, self.pictures, underruns());
            (self.tics, self.pictures) = (0, 0);
            self.next_report = (self.next_report + REPORT_PERIOD).max(now);
        }
        is_due
    }
}
