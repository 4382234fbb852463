use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use capsules_media::jd9168s::Jd9168s;
use kernel::ErrorCode;
use kernel::hil::dsi::{DsiCommands, Panel, PanelClient};
use kernel::hil::time::Alarm;

use crate::bench::leak;
use crate::fakes::{FakeAlarm, FakePin, fake};

tests!(the_panel_is_reset_then_programmed_then_woken, a_dead_link_ends_the_start_with_its_error);

/// The link below the panel's driver, and the display above it.
#[derive(Default)]
struct Ends {
    is_dead: Cell<bool>,
    commands: RefCell<Vec<u8>>,
    outcome: Cell<Option<Result<(), ErrorCode>>>,
}

impl DsiCommands for Ends {
    fn write(&self, command: &[u8]) -> Result<(), ErrorCode> {
        self.commands.borrow_mut().push(command[0]);
        if self.is_dead.get() { Err(ErrorCode::NOACK) } else { Ok(()) }
    }
}

impl PanelClient for Ends {
    fn powered_on(&self, result: Result<(), ErrorCode>) {
        assert!(self.outcome.replace(Some(result)).is_none());
    }
}

fn power_on() -> (&'static Ends, &'static FakePin, &'static FakeAlarm) {
    let (ends, reset, alarm): (&Ends, &FakePin, &FakeAlarm) = (fake(), fake(), fake());
    let panel = leak(Jd9168s::new(ends, reset, alarm));
    alarm.set_alarm_client(panel);
    panel.set_client(ends);
    panel.power_on();
    (ends, reset, alarm)
}

fn the_panel_is_reset_then_programmed_then_woken() {
    let (ends, reset, alarm) = power_on();
    let after = |ms| {
        alarm.advance(ms);
        (reset.level.get(), ends.commands.borrow().len(), ends.commands.borrow().last().copied(), ends.outcome.get())
    };
    assert_eq!(after(99), (true, 0, None, None));
    assert_eq!(after(5), (false, 0, None, None));
    assert_eq!(after(195), (true, 0, None, None));
    assert_eq!(after(120), (true, 31, Some(0x11), None));
    assert_eq!(after(20), (true, 32, Some(0x29), None));
    assert_eq!(after(10), (true, 32, Some(0x29), Some(Ok(()))));
}

fn a_dead_link_ends_the_start_with_its_error() {
    let (ends, _, alarm) = power_on();
    ends.is_dead.set(true);
    alarm.advance(1000);
    assert_eq!((ends.commands.borrow().len(), ends.outcome.get()), (1, Some(Err(ErrorCode::NOACK))));
}
