//! Tickles the watchdog from an alarm. Alarms are served by the main loop, so a stuck kernel is reset.

use kernel::hil::time::{Alarm, AlarmClient};
use kernel::hil::watchdog::WatchDog;

const PERIOD_MS: u32 = 4000;
const TICKLE_MS: u32 = PERIOD_MS / 4;

pub struct Heartbeat<'a> {
    watchdog: &'a dyn WatchDog,
    alarm: &'a dyn Alarm<'a>,
}

impl<'a> Heartbeat<'a> {
    pub fn new(watchdog: &'a dyn WatchDog, alarm: &'a dyn Alarm<'a>) -> Self {
        Self { watchdog, alarm }
    }

    pub fn start(&'a self) {
        self.alarm.set_alarm_client(self);
        self.watchdog.start(PERIOD_MS);
        self.alarm.set_alarm_in_ms(TICKLE_MS);
    }
}

impl AlarmClient for Heartbeat<'_> {
    fn alarm(&self) {
        self.watchdog.tickle();
        self.alarm.set_alarm_in_ms(TICKLE_MS);
    }
}
