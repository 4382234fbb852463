//! The D320C2403V1 panel, 1024 by 768, with its Jadard JD9168S controller.

use core::cell::Cell;

use hex_literal::hex;
use kernel::ErrorCode;
use kernel::cells::OptionalCell;
use kernel::hil::dsi::{DsiCommands, Panel, PanelClient, Periods, Timing};
use kernel::hil::gpio::Pin;
use kernel::hil::time::{Alarm, AlarmClient};

/// The module's own sheet gives shorter porches, with which it stays dark.
const TIMING: Timing = Timing {
    pixel_hz: 54_000_000,
    across: Periods { active: 1024, front_porch: 40, sync: 10, back_porch: 40 },
    down: Periods { active: 768, front_porch: 12, sync: 8, back_porch: 21 },
};

enum Action {
    ResetPin { high: bool },
    Send(&'static [&'static [u8]]),
}

const LEAVE_SLEEP: &[u8] = &[0x11];
const DISPLAY_ON: &[u8] = &[0x29];

/// Each action, and the milliseconds to wait after it.
const POWER_ON: [(Action, u32); 6] = [
    (Action::ResetPin { high: true }, 100),
    (Action::ResetPin { high: false }, 80),
    // The vendor waits 100 ms, but a panel that was awake, as after a restart, needs this long.
    (Action::ResetPin { high: true }, 120),
    (Action::Send(SETTINGS), 0),
    (Action::Send(&[LEAVE_SLEEP]), 120),
    (Action::Send(&[DISPLAY_ON]), 20),
];

/// The maker's settings for this glass. `DF` unlocks and `DE` picks a page; the rest is undocumented.
#[rustfmt::skip]
const SETTINGS: &[&[u8]] = &[
    &hex!("DF 91 68 F9"),
    &hex!("DE 00"),
    &hex!("B2 00 7E"),
    &hex!("B3 00 7E"),
    &hex!("C1 00 10 00 00 00 00"),
    &hex!("BB 02 24 07 61 19 44 44"),
    &hex!("BE 1A F2"),
    &hex!("C3 10 17 5A 17 5A 05 05 05 05 15 15 31 05 DF"),
    &hex!("C4 11 80 00 DF 09 06 14"),
    &hex!("CE 00 03 03 03 03 03 03 03 03 03 03 03 03 03 03 03 03 03 03 03 03 0F 03"),
    &hex!("CF 00 01 40 01 CA 01 CA 01 CA"),
    &hex!("D0 00 1F 1F 1F 1F 1F 1F 1F 1F 1F 1F 03 01 05 07 09 0B 1E 15 1F 1F 15 1F"),
    &hex!("D1 00 1F 1F 1F 1F 1F 1F 1F 1F 1F 1F 02 00 04 06 08 0A 1E 15 1F 1F 15 1F"),
    &hex!("D2 00 1F 1F 1F 1F 1F 1F 1F 1F 1F 1F 00 02 0A 08 06 04 1F 15 1F 1F 15 1E"),
    &hex!("D3 00 1F 1F 1F 1F 1F 1F 1F 1F 1F 1F 01 03 0B 09 07 05 1F 15 1F 1F 15 1E"),
    &hex!("D4 30 00 00 04 00 06 00 00 00 00 00 03 03 00 11 00 01 C0 04"
          "01 01 11 80 01 C0 05 01 01 00 00 00 04 00 06 18 02 E3"),
    &hex!("D5 68 73 00 08 08 00 03 00"),
    &hex!("B7 00 D8 00 00 D8 00"),
    &hex!("C8 7F 69 5A 4E 4A 3B 40 2A 44 43 44 63 51 59 4C 48 3A 28 0F"
          "7F 69 5A 4E 4A 3B 40 2A 44 43 44 63 51 59 4C 48 3A 28 0F"),
    &hex!("DE 02"),
    &hex!("BB 00 5B 5C 41"),
    &hex!("B5 00 5A 0A"),
    &hex!("C6 22"),
    &hex!("D7 12"),
    &hex!("E7 00 00"),
    &hex!("DE 04"),
    &hex!("CC 02"),
    &hex!("E7 01"),
    &hex!("DE 00"),
    &hex!("35 00"),
];

pub struct Jd9168s<'a> {
    link: &'a dyn DsiCommands,
    reset: &'a dyn Pin,
    alarm: &'a dyn Alarm<'a>,
    next_step: Cell<usize>,
    client: OptionalCell<&'a dyn PanelClient>,
}

impl<'a> Jd9168s<'a> {
    /// The panel must be made the alarm's client.
    pub fn new(link: &'a dyn DsiCommands, reset: &'a dyn Pin, alarm: &'a dyn Alarm<'a>) -> Self {
        Self { link, reset, alarm, next_step: Cell::new(0), client: OptionalCell::empty() }
    }

    fn step(&self) {
        let Some((action, wait_ms)) = POWER_ON.get(self.next_step.get()) else { return self.finish(Ok(())) };
        self.next_step.update(|step| step + 1);
        match *action {
            Action::ResetPin { high } => self.reset.make_output(high),
            Action::Send(commands) => {
                if let Err(error) = commands.iter().try_for_each(|command| self.link.write(command)) {
                    return self.finish(Err(error));
                }
            }
        }
        self.alarm.set_alarm_in_ms(*wait_ms);
    }

    fn finish(&self, result: Result<(), ErrorCode>) {
        self.client.map(|client| client.powered_on(result));
    }
}

impl<'a> Panel<'a> for Jd9168s<'a> {
    fn set_client(&self, client: &'a dyn PanelClient) {
        self.client.set(client);
    }

    fn timing(&self) -> Timing {
        TIMING
    }

    fn power_on(&self) {
        self.next_step.set(0);
        self.step();
    }
}

impl AlarmClient for Jd9168s<'_> {
    fn alarm(&self) {
        self.step();
    }
}
