//! Tock's alarm driver: the time, and one alarm for each process.
//!
//! Tock's commands count 32-bit steps of 0.1 ms, because its apps multiply milliseconds by the frequency in 32
//! bits. Commands from 100 on are Hellcat's, and count the timer's own ticks in 64 bits.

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
const FREQUENCY_64: usize = 102;

const STEPS_A_SECOND: u32 = 10_000;

const FIRED: u8 = 0;

#[derive(Default)]
pub struct App {
    deadline: Option<u64>,
}

pub struct AlarmDriver<'a> {
    alarm: &'a dyn Alarm<'a>,
    ticks_a_step: u64,
    apps: Grant<App>,
}

impl<'a> AlarmDriver<'a> {
    pub fn new(alarm: &'a dyn Alarm<'a>, apps: Grant<App>) -> Self {
        Self { alarm, ticks_a_step: alarm.frequency().div_ceil(STEPS_A_SECOND).into(), apps }
    }

    fn steps(&self, ticks: u64) -> u32 {
        (ticks / self.ticks_a_step) as u32
    }

    fn set(&self, process: ProcessId, deadline: u64) -> Result<(), ErrorCode> {
        self.apps.enter(process, |app, _| app.deadline = Some(deadline))?;
        self.fire_due(0);
        Ok(())
    }

    /// Fires the alarms before `limit`, and sets the timer for the first of the rest.
    fn fire_due(&self, limit: u64) {
        let mut first = u64::MAX;
        self.apps.each(|_, app, kernel_data| {
            if let Some(deadline) = app.deadline.take_if(|deadline| *deadline < limit) {
                kernel_data
                    .update_upcall(FIRED, [limit - 1, deadline, 0].map(|ticks| self.steps(ticks) as usize));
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
            FREQUENCY => (self.alarm.frequency() / self.ticks_a_step as u32).into(),
            NOW => self.steps(self.alarm.now()).into(),
            STOP => {
                let stopped = self.apps.enter(process, |app, _| app.deadline.take());
                stopped.and_then(|deadline| deadline.map(drop).ok_or(ErrorCode::ALREADY)).into()
            }
            SET_RELATIVE => {
                let deadline = self.alarm.now() + u64::from(arg1) * self.ticks_a_step;
                self.set(process, deadline).map(|()| self.steps(deadline)).into()
            }
            SET_ABSOLUTE => {
                // The reference is the last time that the low bits had that value.
                let now = self.alarm.now() / self.ticks_a_step;
                let elapsed = u64::from((now as u32).wrapping_sub(arg1));
                let deadline = (now + u64::from(arg2)).saturating_sub(elapsed) * self.ticks_a_step;
                self.set(process, deadline).map(|()| arg1.wrapping_add(arg2)).into()
            }
            FREQUENCY_64 => self.alarm.frequency().into(),
            NOW_64 => CommandReturn::success_u64(self.alarm.now()),
            SET_64 => self.set(process, u64::from(arg2) << 32 | u64::from(arg1)).into(),
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }
}
