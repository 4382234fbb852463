//! Reaching into the machine from outside, as a debug probe does.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Machine;
use crate::memory::{LINE, in_ram};
use crate::stop::{Cause, Checked, Stop};
use crate::time::cycles;

impl Machine {
    /// Addresses at which running stops with `Cause::Breakpoint`.
    pub fn breakpoints(&mut self) -> &mut BTreeSet<u32> {
        &mut self.breakpoints
    }

    /// Has a call from U mode with these values in `a0` to `a4` reported as a flip. No register tells when
    /// software has finished drawing on the picture that is being shown.
    pub fn count_call_as_flip(&mut self, arguments: [Option<u32>; 5]) {
        self.core.flip_call = Some(arguments);
    }

    pub(super) fn run_to_breakpoint(&mut self) -> Checked {
        while self.core.now < self.core.deadline {
            let pc = self.core.pc;
            let next = self.breakpoints.range(pc..=pc.saturating_add(LINE as u32)).next().copied();
            if self.resting_at.take() != Some(pc) && next == Some(pc) {
                self.resting_at = Some(pc);
                return Err(Cause::Breakpoint);
            }
            self.core.run_block(&mut self.code, if next.is_some() { 1 } else { usize::MAX });
        }
        Ok(())
    }

    /// Wakes the core and runs it to its next `wfi`, which a program without drivers can use to call its host.
    pub fn run_until_asleep(&mut self, limit: Duration) -> Result<(), Stop> {
        let until = self.core.now + cycles(limit);
        self.core.asleep = false;
        while !self.core.asleep {
            let in_time =
                if self.core.now < until { Ok(()) } else { Err(Cause::TimedOut("the core to sleep".into())) };
            in_time.and_then(|()| self.run_slice(until)).map_err(|cause| self.stopped(cause))?;
        }
        Ok(())
    }

    pub fn pc(&self) -> u32 {
        self.core.pc
    }

    /// `x0` to `x31`.
    pub fn registers(&self) -> [u32; 32] {
        std::array::from_fn(|index| self.core.x[index])
    }

    pub fn set_registers(&mut self, registers: [u32; 32], pc: u32) {
        self.core.x[1..32].copy_from_slice(&registers[1..]);
        self.core.pc = pc & !1;
    }

    /// PSRAM as the core sees it. `None` outside it.
    pub fn peek(&self, address: u32, length: usize) -> Option<&[u8]> {
        in_ram(address, length).then(|| self.core.memory.peek(address, length))
    }

    /// Writes PSRAM and both caches' view of it. `None` outside it.
    pub fn poke(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        in_ram(address, bytes.len()).then(|| self.core.memory.poke(address, bytes))
    }

    /// Reads a device register as the core would, with every check and side effect.
    pub fn read_register(&mut self, address: u32) -> Result<u32, Stop> {
        self.core.read_register(address, 4).map_err(|cause| self.stopped(cause))
    }

    pub fn write_register(&mut self, address: u32, value: u32) -> Result<(), Stop> {
        self.core.write_register(address, 4, value).map_err(|cause| self.stopped(cause))
    }
}
