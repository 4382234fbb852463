//! Tock's alarm driver: the time, and one alarm for each process.
//!
//! Tock's ticks are the low 32 bits of the clock. Commands 100 and 101 are Hellcat's, and use all 64.

use kernel::hil::time::{Alarm, AlarmClient};
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

pub const DRIVER: Driver = Driver { number: 0, upcalls: 1, read_only: 0, read_write: 0 };

const FREQUENCY: usize = 1;
const NOW: usize = 2;
const STOP: usize = 3;
const SET_RELATIVE: usize = 5;
const SET_ABSOLUTE: usize = 6;
const NOW_64: usize = 100;
const SET_64: usize = 101;

const FIRED: u8 = 0;

#[derive(Default)]
pub struct App {
    deadline: Option<u64>,
}

pub struct AlarmDriver<'a> {
    alarm: &'a dyn Alarm<'a>,
    apps: Grant<App>,
}

impl<'a> AlarmDriver<'a> {
    pub fn new(alarm: &'a dyn Alarm<'a>, apps: Grant<App>) -> Self {
        Self { alarm, apps }
    }

    fn set(&self, process: ProcessId, deadline: u64) -> Result<u32, ErrorCode> {
        self.apps.enter(process, |app, _| app.deadline = Some(deadline))?;
        self.fire_due(0);
        Ok(deadline as u32)
    }

    /// Fires the alarms before `limit`, and sets the timer for the first of the rest.
    fn fire_due(&self, limit: u64) {
        let mut first = u64::MAX;
        self.apps.each(|_, app, kernel_data| {
            if let Some(deadline) = app.deadline.take_if(|deadline| *deadline < limit) {
                kernel_data.update_upcall(FIRED, [(limit - 1) as u32 as usize, deadline as u32 as usize, 0]);
            }
            first = first.min(app.deadline.unwrap_or(u64::MAX));
        });
        self.alarm.set_alarm(first);
    }
}

impl AlarmClient for AlarmDriver<'_> {
    fn alarm(&self) {
        self.fire_due(self.alarm.now() + 1);
    }
}

impl SyscallDriver for AlarmDriver<'_> {
    fn command(&self, command: usize, arg1: usize, arg2: usize, process: ProcessId) -> CommandReturn {
        let (arg1, arg2) = (arg1 as u32, arg2 as u32);
        match command {
            0 => CommandReturn::success(),
            FREQUENCY => self.alarm.frequency().into(),
            NOW => (self.alarm.now() as u32).into(),
            STOP => {
                let stopped = self.apps.enter(process, |app, _| app.deadline.take());
                stopped.and_then(|deadline| deadline.map(drop).ok_or(ErrorCode::ALREADY)).into()
            }
            SET_RELATIVE => self.set(process, self.alarm.now() + u64::from(arg1)).into(),
            SET_ABSOLUTE => {
                // The reference is the last time that the low bits had that value.
                let now = self.alarm.now();
                let elapsed = u64::from((now as u32).wrapping_sub(arg1));
                let deadline = (now + u64::from(arg2)).saturating_sub(elapsed);
                self.set(process, deadline).map(|_| arg1.wrapping_add(arg2)).into()
            }
            NOW_64 => CommandReturn::success_u64(self.alarm.now()),
            SET_64 => self.set(process, u64::from(arg2) << 32 | u64::from(arg1)).into(),
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }
}
