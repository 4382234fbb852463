//! What the kernel needs from a chip and a board.

use core::cell::Cell;

use crate::ProcessId;
use crate::memory::Span;
use crate::process::{Cause, Ending};

/// A chip's table from interrupt numbers to drivers.
pub trait InterruptService {
    /// Has the source's driver quiet its device, from the main loop. Returns false for an unknown source.
    fn service_interrupt(&self, interrupt: u32) -> bool;
}

/// A process's registers while it is not running: the program counter, then `x1` to `x31`.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Registers(pub [Cell<usize>; 32]);

impl Registers {
    pub fn pc(&self) -> &Cell<usize> {
        &self.0[0]
    }

    pub fn ra(&self) -> &Cell<usize> {
        &self.0[1]
    }

    pub fn sp(&self) -> &Cell<usize> {
        &self.0[2]
    }

    /// The argument registers, from `a0` on.
    pub fn arguments<const N: usize>(&self) -> [usize; N] {
        core::array::from_fn(|n| self.0[10 + n].get())
    }

    pub fn set_arguments<const N: usize>(&self, values: [usize; N]) {
        for (register, value) in self.0[10..].iter().zip(values) {
            register.set(value);
        }
    }
}

/// Why a process stopped running.
pub enum Trap {
    /// The program counter is already past the call.
    Syscall,
    Interrupt,
    Fault {
        cause: Cause,
        address: usize,
    },
}

pub trait Chip {
    /// From now on a process may read and run `code`, read and write `ram`, and nothing else. Both are pages.
    fn protect(&self, code: Span, ram: Span);

    /// Runs a process, unprivileged, until it traps.
    ///
    /// # Safety
    /// What [`protect`](Self::protect) last opened must be that process's alone.
    unsafe fn run(&self, registers: &Registers) -> Trap;

    fn service_pending_interrupts(&self);

    /// Returns when an interrupt is pending.
    fn sleep(&self);
}

/// The board's policy for processes that end.
pub trait Supervisor {
    /// Returns whether to start the process again. One that asked for that is restarted without this call.
    fn should_restart(&self, process: ProcessId, ending: Ending) -> bool;

    /// The memory and the slot of a process that has ended are free now.
    fn cleared_away(&self) {}
}
