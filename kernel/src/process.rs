//! A process: its state in the kernel, its identity for capsules, and the ways in which it ends.

use core::cell::{Cell, RefCell};
use core::fmt;

use heapless::{Deque, String};

use crate::dma::DmaBuffer;
use crate::grant::GrantEntry;
use crate::kernel::MAX_DRIVERS;
use crate::memory::{Memory, PAGE};
use crate::platform::Registers;
use crate::tbf::{Layout, MAX_NAME};
use crate::{ErrorCode, Kernel};

/// The longest argument string, in bytes.
pub const MAX_ARGUMENTS: usize = 1024;

/// Upcalls that may wait for one process.
const UPCALL_QUEUE: usize = 32;

pub type Name = String<MAX_NAME>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Read,
    Write,
    Execute,
    Misaligned,
    /// Unknown, or privileged.
    IllegalInstruction,
    Breakpoint,
    StackOverflow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub cause: Cause,
    pub address: usize,
    pub pc: usize,
    /// Where the app was loaded. `pc - base` is the address in a position-independent app's ELF file.
    pub base: usize,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let what = match self.cause {
            Cause::Read => "forbidden read of",
            Cause::Write => "forbidden write to",
            Cause::Execute => "forbidden jump to",
            Cause::Misaligned => "misaligned access to",
            Cause::IllegalInstruction => "illegal instruction at",
            Cause::Breakpoint => "breakpoint at",
            Cause::StackOverflow => "stack overflow at",
        };
        write!(f, "{what} {:#010x} (pc {:#010x}, loaded at {:#010x})", self.address, self.pc, self.base)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With this completion code.
    Exited(u32),
    Faulted(Fault),
    /// By the user or another process.
    Closed,
    /// It is about to start again, with a new [`ProcessId`] in the same slot.
    Restarting,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Faulted(fault) => write!(f, "faulted: {fault}"),
            Self::Closed => f.write_str("was closed"),
            Self::Restarting => f.write_str("is restarting"),
        }
    }
}

/// One of a driver's upcalls. The driver is named by its place in the kernel's table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct UpcallId {
    pub driver: u8,
    pub number: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct Upcall {
    pub id: UpcallId,
    pub arguments: [usize; 3],
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum State {
    Running,
    Yielded,
    /// `None` is an upcall that does not exist.
    YieldedFor(Option<UpcallId>),
    #[default]
    Free,
    Loading,
    /// The drivers have not been told yet.
    Ended,
    /// Waits for its loans to end.
    Draining {
        restart: bool,
    },
}

/// A slot in the kernel's table. What a system call touches comes first.
#[derive(Default)]
#[repr(C)]
pub struct Process {
    pub(crate) registers: Registers,
    pub(crate) state: Cell<State>,
    /// Kept off the core by a driver, whatever its state.
    pub(crate) held: Cell<bool>,
    /// Of the latest [`ProcessId`] in this slot.
    pub(crate) serial: Cell<u32>,
    pub(crate) memory: Memory,
    pub(crate) grants: [GrantEntry; MAX_DRIVERS],
    pub(crate) upcalls: RefCell<Deque<Upcall, UPCALL_QUEUE>>,
    pub(crate) layout: Cell<Layout>,
    pub(crate) stack_top: Cell<usize>,
    /// The living process with the highest rank is in front. One of rank zero never is.
    pub(crate) rank: Cell<u32>,
    pub(crate) restarts: Cell<u32>,
    pub(crate) ending: Cell<Option<Ending>>,
    pub(crate) built_in: Cell<bool>,
    pub(crate) name: RefCell<Name>,
}

impl Process {
    pub(crate) fn is_alive(&self) -> bool {
        matches!(self.state.get(), State::Running | State::Yielded | State::YieldedFor(_))
    }

    /// Puts the process at its entry point, with Tock's four arguments and nothing else.
    pub(crate) fn reset(&self) {
        let (code, ram, layout) = (self.memory.code.get(), self.memory.ram.get(), self.layout.get());
        self.memory.reset();
        self.upcalls.borrow_mut().clear();
        self.stack_top.set(ram.start);
        self.registers.0.iter().for_each(|register| register.set(0));
        self.registers.pc().set(code.start + layout.entry);
        self.registers.sp().set(ram.start);
        self.registers.set_arguments([code.start + layout.binary_start, ram.start, ram.len(), ram.start]);
        self.held.set(false);
        self.state.set(State::Running);
    }

    /// When the queue is full, the oldest upcall of a kind that waits twice gives way. So a flood from one
    /// driver never costs another its only upcall.
    pub(crate) fn queue_upcall(&self, upcall: Upcall) {
        let Err(upcall) = self.upcalls.borrow_mut().push_back(upcall) else { return };
        let upcalls = self.upcalls.borrow();
        let waiting = || upcalls.iter().chain([&upcall]).map(|upcall| upcall.id);
        let repeated = waiting().find(|&id| waiting().filter(|&other| other == id).count() > 1);
        drop(upcalls);
        repeated.and_then(|id| self.take_upcall(id));
        _ = self.upcalls.borrow_mut().push_back(upcall);
    }

    /// Takes the oldest of its kind out of the queue.
    pub(crate) fn take_upcall(&self, id: UpcallId) -> Option<Upcall> {
        let mut upcalls = self.upcalls.borrow_mut();
        let position = upcalls.iter().position(|upcall| upcall.id == id)?;
        for index in (0..position).rev() {
            upcalls.swap(index, index + 1);
        }
        upcalls.pop_front()
    }

    /// The stack lies at the bottom of RAM, so running off it hits memory that cannot be written.
    pub(crate) fn fault(&self, cause: Cause, address: usize) -> Fault {
        let (sp, bottom) = (self.registers.sp().get(), self.memory.ram.get().start);
        let on_stack = (sp.saturating_sub(PAGE)..bottom).contains(&address) && sp <= bottom;
        let overflow = matches!(cause, Cause::Read | Cause::Write) && on_stack;
        Fault {
            cause: if overflow { Cause::StackOverflow } else { cause },
            address,
            pc: self.registers.pc().get(),
            base: self.memory.code.get().start,
        }
    }
}

/// How much memory a process has and uses, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    pub code: usize,
    pub ram: usize,
    /// The most that was ever below the break.
    pub ram_peak: usize,
    pub stack: usize,
    pub stack_peak: usize,
    /// With the arguments.
    pub grants: usize,
    pub loans: usize,
}

/// Names one run of one process. Once that has ended, whatever is tried with it fails.
#[derive(Clone, Copy)]
pub struct ProcessId {
    pub(crate) kernel: &'static Kernel,
    /// A count of all starts, above the slot's number.
    pub(crate) serial: u32,
}

impl ProcessId {
    pub(crate) const SLOTS: u32 = u32::BITS;

    /// Its place in the kernel's table, which a restart keeps.
    pub fn slot(self) -> usize {
        (self.serial % Self::SLOTS) as usize
    }

    pub fn is_alive(self) -> bool {
        self.living().is_ok()
    }

    /// Display, audio, touch and keys belong to the process in front.
    pub fn is_in_front(self) -> bool {
        self.kernel.front() == Some(self)
    }

    /// One to 32 ASCII letters, digits, `-` and `_`. An app that is not built in never has, in any letter
    /// case, the name of one that is. Empty once the slot has been used again.
    pub fn name(self) -> Name {
        self.latest().map(|process| process.name.borrow().clone()).unwrap_or_default()
    }

    /// Whether it came from the kernel's own image.
    pub fn is_built_in(self) -> bool {
        self.latest().is_some_and(|process| process.built_in.get())
    }

    pub fn restarts(self) -> u32 {
        self.latest().map_or(0, |process| process.restarts.get())
    }

    /// How it ended. `None` while it lives, and once the slot has been used again.
    pub fn ending(self) -> Option<Ending> {
        self.latest()?.ending.get()
    }

    pub fn with_arguments<R>(self, f: impl FnOnce(&str) -> R) -> Result<R, ErrorCode> {
        let (memory, entered) = (&self.living()?.memory, &self.kernel.entered);
        entered.update(|count| count + 1);
        // SAFETY: it is alive, and as with a grant, no process is cleared away while `entered` counts this.
        let result = f(unsafe { memory.arguments() });
        entered.update(|count| count - 1);
        Ok(result)
    }

    /// Borrows whole cache lines below the process's break, for DMA.
    ///
    /// Until the buffer is dropped they cannot be lent again (`BUSY`), the break cannot cross them, and the
    /// process's memory is not reused even if it ends. Drop the buffer, then tell the process by an upcall.
    pub fn lend(self, address: usize, len: usize) -> Result<DmaBuffer, ErrorCode> {
        self.living()?.memory.lend(address, len)
    }

    /// Keeps the process off the core, or lets it on again. Upcalls still reach it.
    pub fn hold(self, held: bool) {
        let Ok(process) = self.living() else { return };
        process.held.set(held);
        match process.state.get() {
            State::Running if held => self.kernel.suspend(self, process, State::Running),
            State::Running => self.kernel.wake(self),
            _ => {}
        }
    }

    pub fn usage(self) -> Result<Usage, ErrorCode> {
        let process = self.living()?;
        let (memory, ram) = (&process.memory, process.memory.ram.get());
        let stack =
            memory.bytes(ram.start, process.stack_top.get().saturating_sub(ram.start)).unwrap_or_default();
        Ok(Usage {
            code: memory.code.get().len(),
            ram: ram.len(),
            ram_peak: memory.peak(),
            stack: stack.len(),
            // RAM starts as zeros, so the stack has been as deep as its lowest byte that is not.
            stack_peak: stack.iter().skip_while(|byte| byte.get() == 0).count(),
            grants: memory.grants_len(),
            loans: memory.loans().count(),
        })
    }

    pub(crate) fn living(self) -> Result<&'static Process, ErrorCode> {
        self.latest().filter(|process| process.is_alive()).ok_or(ErrorCode::FAIL)
    }

    fn latest(self) -> Option<&'static Process> {
        self.kernel.processes.get(self.slot()).filter(|process| process.serial.get() == self.serial)
    }
}

impl PartialEq for ProcessId {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl Eq for ProcessId {}

impl fmt::Debug for ProcessId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}#{}", self.name(), self.serial / Self::SLOTS)
    }
}
