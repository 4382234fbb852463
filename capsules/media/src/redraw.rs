//! The redraw driver: a process with memory for only one frame draws on it while it is shown.
//!
//! The frame stays lent to the display, which only reads it. What is drawn reaches the display when the cache
//! is cleaned: at the drawing's end, and before that whenever a refresh begins or ends, so that none does so
//! over dirty lines. From such a clean until the beam has passed, the process is held.

use kernel::cells::OptionalCell;
use kernel::dma::Cache;
use kernel::hil::display::Beam;
use kernel::hil::time::{Alarm, AlarmClient};
use kernel::process::Ending;
use kernel::{CommandReturn, Driver, ErrorCode, ProcessId, SyscallDriver};

use crate::display::DisplayDriver;

pub const DRIVER: Driver = Driver { number: 0xA0008, upcalls: 0, read_only: 0, read_write: 0 };

const TIME_TO_ROW: usize = 1;
const BEGIN: usize = 2;
const END: usize = 3;

/// How long before a refresh begins or ends the alarm comes. It covers the clean, and what else the kernel
/// may be busy with.
const LEAD_US: u32 = 200;
/// The beam's place is known only to a row.
const TOLERANCE_US: u32 = 50;

pub struct Redraw<'a> {
    display: &'a DisplayDriver<'a>,
    beam: &'a dyn Beam,
    cache: &'a dyn Cache,
    alarm: &'a dyn Alarm<'a>,
    drawing: OptionalCell<ProcessId>,
}

impl<'a> Redraw<'a> {
    pub fn new(
        display: &'a DisplayDriver<'a>,
        beam: &'a dyn Beam,
        cache: &'a dyn Cache,
        alarm: &'a dyn Alarm<'a>,
    ) -> Self {
        Self { display, beam, cache, alarm, drawing: OptionalCell::empty() }
    }

    fn follow_beam(&self, process: ProcessId) {
        let edges = [0, self.display.size().height];
        let time = edges.into_iter().filter_map(|row| self.beam.microseconds_to(row)).min();
        let is_near = time.is_some_and(|time| time <= LEAD_US + TOLERANCE_US);
        process.hold(is_near);
        if let Some(time) = time {
            self.alarm.set_alarm_in_us(if is_near { time } else { time - LEAD_US });
        }
        if is_near {
            self.display.clean_picture(self.cache);
        }
    }

    fn end(&self, process: ProcessId) {
        if self.drawing.get() == Some(process) {
            self.drawing.take();
            self.display.clean_picture(self.cache);
            self.alarm.disarm();
            process.hold(false);
        }
    }
}

impl AlarmClient for Redraw<'_> {
    fn alarm(&self) {
        self.drawing.map(|process| self.follow_beam(process));
    }
}

impl SyscallDriver for Redraw<'_> {
    fn command(&self, command: usize, row: usize, _: usize, process: ProcessId) -> CommandReturn {
        match command {
            0 => CommandReturn::success(),
            TIME_TO_ROW => {
                self.beam.microseconds_to(u16::try_from(row).unwrap_or(u16::MAX)).unwrap_or(0).into()
            }
            BEGIN if !self.display.is_showing(process) => ErrorCode::RESERVE.into(),
            BEGIN => {
                // One that was sent to the background while it drew may still be held.
                self.drawing.replace(process).inspect(|earlier| earlier.hold(false));
                self.follow_beam(process);
                CommandReturn::success()
            }
            END => {
                self.end(process);
                CommandReturn::success()
            }
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }

    fn process_ended(&self, process: ProcessId, _: Ending) {
        self.end(process);
    }
}
