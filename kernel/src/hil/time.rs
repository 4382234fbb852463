//! Clocks and alarms. Time is a 64-bit count of ticks, which never wraps and need not start at zero.

pub trait Time {
    /// Ticks a second.
    fn frequency(&self) -> u32;

    fn now(&self) -> u64;

    /// Rounds up, so that a wait is never cut short.
    fn ticks_from_us(&self, us: u32) -> u64 {
        const MEGAHERTZ: u32 = 1_000_000;
        match self.frequency() {
            // The usual case, which spares a 64-bit division in software.
            hertz if hertz.is_multiple_of(MEGAHERTZ) => u64::from(us) * u64::from(hertz / MEGAHERTZ),
            hertz => (u64::from(us) * u64::from(hertz)).div_ceil(MEGAHERTZ.into()),
        }
    }

    /// Rounds up, so that a wait is never cut short.
    fn ticks_from_ms(&self, ms: u32) -> u64 {
        u64::from(ms) * u64::from(self.frequency().div_ceil(1000))
    }
}

pub trait Alarm<'a>: Time {
    fn set_alarm_client(&self, client: &'a dyn AlarmClient);

    /// Calls the client once, when `now() >= deadline`. Replaces an earlier deadline.
    fn set_alarm(&self, deadline: u64);

    fn disarm(&self);

    fn is_armed(&self) -> bool;

    /// Calls the client after at least `us` microseconds.
    fn set_alarm_in_us(&self, us: u32) {
        self.set_alarm(self.now() + self.ticks_from_us(us) + 1);
    }

    /// Calls the client after at least `ms` milliseconds.
    fn set_alarm_in_ms(&self, ms: u32) {
        self.set_alarm(self.now() + self.ticks_from_ms(ms) + 1);
    }
}

pub trait AlarmClient {
    fn alarm(&self);
}
