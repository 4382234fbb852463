//! Runs tests inside the kernel, one after another, and reports them on the console for `hellcat test`.
//!
//! A test is a future that the main loop polls. It fails by panicking, which running out of time does too.
//! The host then boots the kernel again with the tests so far skipped, so none sees another's wreckage.

use core::cell::Cell;
use core::future::poll_fn;
use core::task::Poll;

use kernel::debug;
use kernel::hil::time::{Alarm, AlarmClient};

/// The board time that a test has, unless it asks for more.
const TIME_LIMIT_MS: u32 = 30_000;

pub struct Runner<'a> {
    limit: &'a dyn Alarm<'a>,
    sleep: &'a dyn Alarm<'a>,
    filter: &'a str,
    to_skip: Cell<usize>,
}

impl<'a> Runner<'a> {
    /// The command line is how many of the chosen tests to skip, a space, and text that their names must contain.
    pub fn new(limit: &'a dyn Alarm<'a>, sleep: &'a dyn Alarm<'a>, command_line: &'a str) -> Self {
        let (skip, filter) = command_line.split_once(' ').unwrap_or_default();
        limit.set_alarm_client(&TimeLimit);
        Self { limit, sleep, filter, to_skip: Cell::new(skip.parse().unwrap_or(0)) }
    }

    /// Says that a test starts, if it is chosen.
    pub fn begin(&self, name: &str) -> bool {
        let chosen =
            name.contains(self.filter) && self.to_skip.replace(self.to_skip.get().saturating_sub(1)) == 0;
        if chosen {
            // A test may panic or hang before the main loop runs again.
            debug!("test: begin {name}");
            debug::flush();
            self.allow_ms(TIME_LIMIT_MS);
        }
        chosen
    }

    pub fn pass(&self) {
        self.limit.disarm();
        debug::flush();
        debug!("test: pass");
    }

    pub fn finish(&self) {
        debug!("test: finished");
    }

    /// Gives the running test this much time from now.
    pub fn allow_ms(&self, ms: u32) {
        self.limit.set_alarm_in_ms(ms);
    }

    pub fn now_ms(&self) -> u64 {
        self.sleep.now() / self.sleep.ticks_from_ms(1)
    }

    pub async fn sleep_ms(&self, ms: u32) {
        self.sleep.set_alarm_in_ms(ms);
        until(|| (!self.sleep.is_armed()).then_some(())).await;
    }
}

/// Lets the kernel run until `ready` returns something.
pub async fn until<T>(mut ready: impl FnMut() -> Option<T>) -> T {
    poll_fn(|_| ready().map_or(Poll::Pending, Poll::Ready)).await
}

struct TimeLimit;

impl AlarmClient for TimeLimit {
    fn alarm(&self) {
        panic!("the test ran out of time");
    }
}
