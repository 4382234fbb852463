//! Closes the app in front when fingers rest in both top corners of the panel, even if that app has hung.

use core::cell::Cell;

use kernel::Kernel;
use kernel::hil::display::Size;
use kernel::hil::time::{Alarm, AlarmClient};
use kernel::hil::touch::{Finger, TouchClient};

pub const HOLD_MS: u32 = 2000;

/// A corner's side is this part of the panel's height: 10 mm on the YuzukiNeko.
const CORNER_FRACTION: u16 = 5;

/// Sits between a touchscreen and its client, and passes every touch on.
pub struct CloseGesture<'a> {
    kernel: &'static Kernel,
    alarm: &'a dyn Alarm<'a>,
    panel: Size,
    client: &'a dyn TouchClient,
    holding: Cell<bool>,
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
        Self { kernel, alarm, panel, client, holding: Cell::new(false), spent: Cell::new(false) }
    }
}

impl TouchClient for CloseGesture<'_> {
    fn touched(&self, fingers: &[Finger]) {
        let side = self.panel.height / CORNER_FRACTION;
        let in_corner = |left: u16| {
            fingers.iter().any(|finger| finger.y < side && (left..left + side).contains(&finger.x))
        };
        let corners = [0, self.panel.width.saturating_sub(side)].map(in_corner);
        self.holding.set(corners == [true; 2]);
        // One finger may be missing from a report, so only leaving both corners calls the hold off.
        if corners == [false; 2] {
            self.alarm.disarm();
            self.spent.set(false);
        } else if self.holding.get() && !self.spent.get() && !self.alarm.is_armed() {
            self.alarm.set_alarm_in_ms(HOLD_MS);
        }
        self.client.touched(fingers);
    }
}

impl AlarmClient for CloseGesture<'_> {
    fn alarm(&self) {
        if let Some(front) = self.kernel.front().filter(|_| self.holding.get()) {
            self.spent.set(true);
            self.kernel.close(front);
        }
    }
}
