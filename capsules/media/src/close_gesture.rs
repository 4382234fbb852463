//! Closes the app in front when fingers rest in both top corners of the panel, even if that app has hung.

use core::cell::Cell;

use kernel::Kernel;
use kernel::hil::display::Size;
use kernel::hil::time::{Alarm, AlarmClient};
use kernel::hil::touch::{Finger, TouchClient};

pub const HOLD_MS: u32 = 2000;

/// A finger may be missing from a few reports. One that is gone for longer was lifted.
const LONGEST_GAP_MS: u32 = 50;

/// A corner's side is this part of the panel's height: 10 mm on the YuzukiNeko.
const CORNER_FRACTION: u16 = 5;

/// Sits between a touchscreen and its client, and passes every touch on.
pub struct CloseGesture<'a> {
    kernel: &'static Kernel,
    alarm: &'a dyn Alarm<'a>,
    panel: Size,
    client: &'a dyn TouchClient,
    /// Since when a corner has been empty. `None` while both are held.
    gap_since: Cell<Option<u64>>,
    /// Whether this hold has closed an app already.
    spent: Cell<bool>,
}

impl<'a> CloseGesture<'a> {
    pub fn new(
        kernel: &'static Kernel,
        alarm: &'a dyn Alarm<'a>,
        panel: Size,
        client: &'a dyn TouchClient,
    ) -> Self {
        Self { kernel, alarm, panel, client, gap_since: Cell::new(Some(0)), spent: Cell::new(false) }
    }
}

impl TouchClient for CloseGesture<'_> {
    fn touched(&self, fingers: &[Finger]) {
        let side = self.panel.height / CORNER_FRACTION;
        let in_corner = |left: u16| {
            fingers.iter().any(|finger| finger.y < side && (left..left + side).contains(&finger.x))
        };
        let corners = [0, self.panel.width.saturating_sub(side)].map(in_corner);
        let now = self.alarm.now();
        let gap_since = self.gap_since.take().unwrap_or(now);
        if now - gap_since > self.alarm.ticks_from_ms(LONGEST_GAP_MS) {
            self.alarm.disarm();
        }
        if corners == [false; 2] {
            self.spent.set(false);
        }
        if corners != [true; 2] {
            self.gap_since.set(Some(gap_since));
        } else if !self.spent.get() && !self.alarm.is_armed() {
            self.alarm.set_alarm_in_ms(HOLD_MS);
        }
        self.client.touched(fingers);
    }
}

impl AlarmClient for CloseGesture<'_> {
    fn alarm(&self) {
        if let Some(front) = self.kernel.front().filter(|_| self.gap_since.get().is_none()) {
            self.spent.set(true);
            self.kernel.close(front);
        }
    }
}
