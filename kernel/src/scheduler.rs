//! The main loop, and whose turn it is.
//!
//! The process in front has every other turn, and the others share the rest. A turn lasts until the process
//! waits or its slice is over. The timer runs only while two processes want the core.

use crate::Kernel;
use crate::deferred_call::DeferredCall;
use crate::hil::time::Alarm;
use crate::platform::{Chip, Trap};
use crate::process::Ending;

const FRONT_SLICE_MS: u32 = 8;
/// Also the longest that the process in front waits for the core.
const BACKGROUND_SLICE_MS: u32 = 2;

struct Turns<'a> {
    timer: &'a dyn Alarm<'static>,
    /// Whether the timer was set for this turn.
    timed: bool,
    current: u32,
    last_in_background: u32,
}

impl Turns<'_> {
    /// `ready` has a bit for each slot that can run, and is not zero.
    fn next(&mut self, ready: u32, front: Option<u32>) -> u32 {
        let is_ready = |slot: u32| ready & 1 << slot != 0;
        if !is_ready(self.current) || (self.timed && !self.timer.is_armed()) {
            if core::mem::take(&mut self.timed) {
                self.timer.disarm();
            }
            let background = ready & !front.map_or(0, |slot| 1 << slot);
            self.current = match front {
                Some(slot) if background == 0 || (is_ready(slot) && slot != self.current) => slot,
                _ => {
                    let first = self.last_in_background + 1;
                    self.last_in_background =
                        (first + background.rotate_right(first).trailing_zeros()) % u32::BITS;
                    self.last_in_background
                }
            };
        }
        if !self.timed && !ready.is_power_of_two() {
            self.timed = true;
            self.timer.set_alarm_in_ms(if front == Some(self.current) {
                FRONT_SLICE_MS
            } else {
                BACKGROUND_SLICE_MS
            });
        }
        self.current
    }
}

impl Kernel {
    /// Serves interrupts and runs processes for ever. `timer` is the scheduler's own.
    pub fn kernel_loop(&'static self, chip: &impl Chip, timer: &dyn Alarm<'static>) -> ! {
        self.run_until(chip, timer, || None)
    }

    /// The same, until `done` returns something. That is asked whenever anything may have changed.
    pub fn run_until<R>(
        &'static self,
        chip: &impl Chip,
        timer: &dyn Alarm<'static>,
        mut done: impl FnMut() -> Option<R>,
    ) -> R {
        let mut turns = Turns { timer, timed: false, current: 0, last_in_background: 0 };
        loop {
            chip.service_pending_interrupts();
            DeferredCall::service_pending();
            if self.is_untidy() {
                self.tidy();
            }
            if let Some(result) = done() {
                return result;
            }
            if DeferredCall::has_tasks() || self.is_untidy() {
                continue;
            }
            match self.ready.get() {
                0 => chip.sleep(),
                ready => self.run(chip, turns.next(ready, self.front().map(|id| id.slot() as u32))),
            }
        }
    }

    /// Runs a process, and serves its system calls, until the main loop has something to do.
    #[inline(never)]
    fn run(&'static self, chip: &impl Chip, slot: u32) {
        let process = &self.processes[slot as usize];
        let id = self.id(process);
        let before = (self.ready.get(), self.ended.get());
        loop {
            if self.protected.get() != Some(id.serial) {
                self.protected.set(Some(id.serial));
                chip.protect(process.memory.code.get().pages(), process.memory.writable().pages());
            }
            // SAFETY: the chip has opened this process's code, and its RAM below the grants.
            match unsafe { chip.run(&process.registers) } {
                Trap::Syscall => self.dispatch(id, process),
                Trap::Interrupt => return,
                Trap::Fault { cause, address } => {
                    self.end(id, Ending::Faulted(process.fault(cause, address)))
                }
            }
            if (self.ready.get(), self.ended.get()) != before || DeferredCall::has_tasks() {
                return;
            }
        }
    }
}
