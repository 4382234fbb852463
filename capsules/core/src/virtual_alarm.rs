//! Any number of alarms on one hardware timer.

use core::cell::Cell;
use core::iter;

use kernel::cells::OptionalCell;
use kernel::hil::time::{Alarm, AlarmClient, Time};

const NEVER: u64 = u64::MAX;

/// Owns the hardware alarm, whose client it must be.
pub struct MuxAlarm<'a> {
    hardware: &'a dyn Alarm<'a>,
    /// A list of the alarms that have been set since it last looked, or were set then. Most are idle, and
    /// each that it passes costs a cache miss.
    first: OptionalCell<&'a VirtualMuxAlarm<'a>>,
    /// What the hardware is set to. It may be early, but is never later than the first deadline.
    wake_at: Cell<u64>,
}

impl<'a> MuxAlarm<'a> {
    pub fn new(hardware: &'a dyn Alarm<'a>) -> Self {
        Self { hardware, first: OptionalCell::empty(), wake_at: Cell::new(NEVER) }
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
        let mut rest = self.first.take();
        while let Some(alarm) = rest {
            rest = alarm.next.get();
            alarm.is_listed.set(false);
            if alarm.deadline.get() <= now {
                alarm.disarm();
                alarm.client.map(AlarmClient::alarm);
            } else if alarm.is_armed() {
                alarm.join_list();
            }
        }
        let listed = iter::successors(self.first.get(), |alarm| alarm.next.get());
        self.wake_at.set(NEVER);
        self.wake_by(listed.map(|alarm| alarm.deadline.get()).min().unwrap_or(NEVER));
    }
}

pub struct VirtualMuxAlarm<'a> {
    deadline: Cell<u64>,
    is_listed: Cell<bool>,
    next: OptionalCell<&'a Self>,
    this: OptionalCell<&'a Self>,
    mux: &'a MuxAlarm<'a>,
    client: OptionalCell<&'a dyn AlarmClient>,
}

impl<'a> VirtualMuxAlarm<'a> {
    pub fn new(mux: &'a MuxAlarm<'a>) -> Self {
        Self {
            deadline: Cell::new(NEVER),
            is_listed: Cell::new(false),
            next: OptionalCell::empty(),
            this: OptionalCell::empty(),
            mux,
            client: OptionalCell::empty(),
        }
    }

    /// Joins the multiplexer, once the alarm has its final address.
    pub fn setup(&'a self) -> &'a Self {
        self.this.set(self);
        self
    }

    fn join_list(&self) {
        if let Some(this) = self.this.get().filter(|_| !self.is_listed.replace(true)) {
            self.next.insert(self.mux.first.replace(this));
        }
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
        self.join_list();
        self.mux.wake_by(deadline);
    }

    fn disarm(&self) {
        self.deadline.set(NEVER);
    }

    fn is_armed(&self) -> bool {
        self.deadline.get() != NEVER
    }
}
