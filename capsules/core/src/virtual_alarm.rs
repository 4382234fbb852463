//! Any number of alarms on one hardware timer.

use core::cell::Cell;

use kernel::cells::OptionalCell;
use kernel::hil::time::{Alarm, AlarmClient, Time};
use kernel::list::{List, ListLink, ListNode};

const NEVER: u64 = u64::MAX;

/// Owns the hardware alarm, whose client it must be.
pub struct MuxAlarm<'a> {
    hardware: &'a dyn Alarm<'a>,
    alarms: List<'a, VirtualMuxAlarm<'a>>,
    /// What the hardware is set to. It may be early, but is never later than the first deadline.
    wake_at: Cell<u64>,
}

impl<'a> MuxAlarm<'a> {
    pub fn new(hardware: &'a dyn Alarm<'a>) -> Self {
        Self { hardware, alarms: List::empty(), wake_at: Cell::new(NEVER) }
    }

    fn wake_by(&self, deadline: u64) {
        if deadline < self.wake_at.get() {
            self.wake_at.set(deadline);
            self.hardware.set_alarm(deadline);
        }
    }
}

impl AlarmClient for MuxAlarm<'_> {
    fn alarm(&self) {
        // Keeps the clients from setting the hardware, which is done once at the end.
        self.wake_at.set(0);
        let now = self.hardware.now();
        for alarm in self.alarms.iter().filter(|alarm| alarm.deadline.get() <= now) {
            alarm.disarm();
            alarm.client.map(AlarmClient::alarm);
        }
        self.wake_at.set(NEVER);
        self.wake_by(self.alarms.iter().map(|alarm| alarm.deadline.get()).min().unwrap_or(NEVER));
    }
}

pub struct VirtualMuxAlarm<'a> {
    deadline: Cell<u64>,
    next: ListLink<'a, Self>,
    mux: &'a MuxAlarm<'a>,
    client: OptionalCell<&'a dyn AlarmClient>,
}

impl<'a> VirtualMuxAlarm<'a> {
    pub fn new(mux: &'a MuxAlarm<'a>) -> Self {
        Self { deadline: Cell::new(NEVER), next: ListLink::empty(), mux, client: OptionalCell::empty() }
    }

    /// Joins the multiplexer, once the alarm has its final address.
    pub fn setup(&'a self) -> &'a Self {
        self.mux.alarms.push_head(self);
        self
    }
}

/// A new `&'static VirtualMuxAlarm` on the given multiplexer.
#[macro_export]
macro_rules! virtual_alarm {
    ($mux:expr) => {{
        use $crate::virtual_alarm::VirtualMuxAlarm;
        kernel::static_init!(VirtualMuxAlarm<'static>, VirtualMuxAlarm::new($mux)).setup()
    }};
}

impl<'a> ListNode<'a> for VirtualMuxAlarm<'a> {
    fn next(&self) -> &ListLink<'a, Self> {
        &self.next
    }
}

impl Time for VirtualMuxAlarm<'_> {
    fn frequency(&self) -> u32 {
        self.mux.hardware.frequency()
    }

    fn now(&self) -> u64 {
        self.mux.hardware.now()
    }
}

impl<'a> Alarm<'a> for VirtualMuxAlarm<'a> {
    fn set_alarm_client(&self, client: &'a dyn AlarmClient) {
        self.client.set(client);
    }

    fn set_alarm(&self, deadline: u64) {
        self.deadline.set(deadline);
        self.mux.wake_by(deadline);
    }

    fn disarm(&self) {
        self.deadline.set(NEVER);
    }

    fn is_armed(&self) -> bool {
        self.deadline.get() != NEVER
    }
}
