//! The JD9168S panel controller: its reset, and the commands that wake it.

use crate::choices::Choices;
use crate::soc::pio::{Pin, Pio};
use crate::stop::{Checked, require, violation};
use crate::time::{Cycles, MICROSECOND, MILLISECOND, duration};

const RESET: Pin = Pin::new('D', 9);
const ENTER_SLEEP: u8 = 0x10;
const LEAVE_SLEEP: u8 = 0x11;
const DISPLAY_OFF: u8 = 0x28;
const DISPLAY_ON: u8 = 0x29;

/// Nobody knows which of these the glass can do without, so all are needed, in this order.
const SET_UP: [&str; 30] = [
    "DF9168F9",
    "DE00",
    "B2007E",
    "B3007E",
    "C1001000000000",
    "BB02240761194444",
    "BE1AF2",
    "C310175A175A0505050515153105DF",
    "C4118000DF090614",
    "CE0003030303030303030303030303030303030303030F03",
    "CF00014001CA01CA01CA",
    "D0001F1F1F1F1F1F1F1F1F1F03010507090B1E151F1F151F",
    "D1001F1F1F1F1F1F1F1F1F1F02000406080A1E151F1F151F",
    "D2001F1F1F1F1F1F1F1F1F1F00020A0806041F151F1F151E",
    "D3001F1F1F1F1F1F1F1F1F1F01030B0907051F151F1F151E",
    "D43000000400060000000000030300110001C0040101118001C00501010000000400061802E3",
    "D56873000808000300",
    "B700D80000D800",
    "C87F695A4E4A3B402A4443446351594C483A280F7F695A4E4A3B402A4443446351594C483A280F",
    "DE02",
    "BB005B5C41",
    "B5005A0A",
    "C622",
    "D712",
    "E70000",
    "DE04",
    "CC02",
    "E701",
    "DE00",
    "3500",
];

pub struct Panel {
    /// How many of the set-up commands it has had, if it has been reset.
    progress: Option<usize>,
    in_reset_since: Option<Cycles>,
    awake: bool,
    on: bool,
    /// It takes nothing before this time, because of this.
    wait: (Cycles, &'static str),
}

impl Panel {
    pub fn new(choices: &Choices) -> Self {
        Self { progress: None, in_reset_since: None, awake: choices.panel_awake, on: false, wait: (0, "") }
    }

    pub fn is_on(&self) -> bool {
        self.awake && self.on
    }

    pub fn watch_reset(&mut self, now: Cycles, pio: &Pio) -> Checked {
        match (self.in_reset_since, pio.output(RESET)) {
            (None, Some(false)) => (self.in_reset_since, self.progress, self.on) = (Some(now), None, false),
            (Some(since), Some(true)) => {
                require!(
                    now - since >= 20 * MICROSECOND,
                    "the panel's reset (PD9) is low for less than 20 us"
                );
                self.wait = (now + if self.awake { 120 } else { 5 } * MILLISECOND, "its reset");
                (self.in_reset_since, self.progress, self.awake) = (None, Some(0), false);
            }
            _ => {}
        }
        Ok(())
    }

    fn require_rested(&self, now: Cycles) -> Checked {
        let (until, after) = self.wait;
        require!(now >= until, "the panel needs {:?} more after {after}", duration(until - now));
        Ok(())
    }

    pub fn require_ready_for_video(&self, now: Cycles) -> Checked {
        require!(self.is_on(), "video starts before the panel has been set up, woken and turned on");
        self.require_rested(now)
    }

    pub fn command(&mut self, bytes: &[u8], now: Cycles) -> Checked {
        let text: String = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
        let Some(progress) = self.progress else {
            violation!("the panel gets {text} without having been reset (PD9)")
        };
        self.require_rested(now)?;
        if let Some(&expected) = SET_UP.get(progress) {
            require!(
                text == expected,
                "the panel gets {text}, but its set-up command {} is {expected}",
                progress + 1
            );
            self.progress = Some(progress + 1);
            return Ok(());
        }
        match *bytes {
            [LEAVE_SLEEP] => (self.awake, self.wait) = (true, (now + 120 * MILLISECOND, "leaving sleep")),
            [ENTER_SLEEP] => (self.awake, self.wait) = (false, (now + 120 * MILLISECOND, "entering sleep")),
            [DISPLAY_ON] if self.awake => {
                (self.on, self.wait) = (true, (now + 20 * MILLISECOND, "turning on"))
            }
            [DISPLAY_ON] => violation!("the panel is turned on while it is asleep"),
            [DISPLAY_OFF] => self.on = false,
            _ => violation!("the panel gets {text}, which is not known to do anything"),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends the start-up sequence without one command, `pause` apart, and starts video.
    fn start(skipped: Option<usize>, pause: Cycles) -> Checked {
        let mut panel = Panel { progress: Some(0), ..Panel::new(&Choices::default()) };
        let mut now = 0;
        for (index, text) in SET_UP.into_iter().chain(["11", "29"]).enumerate() {
            let byte = |at: usize| u8::from_str_radix(&text[at..at + 2], 16).unwrap();
            if Some(index) != skipped {
                panel.command(&(0..text.len()).step_by(2).map(byte).collect::<Vec<_>>(), now)?;
                now += pause;
            }
        }
        panel.require_ready_for_video(now)
    }

    #[test]
    fn no_command_can_be_skipped_and_no_wait_cut_short() {
        assert_eq!(start(None, 120 * MILLISECOND), Ok(()));
        assert!((0..32).all(|skipped| start(Some(skipped), 120 * MILLISECOND).is_err()));
        assert!(start(None, 119 * MILLISECOND).is_err());
    }
}
