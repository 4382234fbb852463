//! The C907 as RV32, in M and U mode.
//!
//! Code is decoded once into blocks that end with their cache line at the latest, so the instruction cache
//! and PMP are consulted once a block. Interrupts are taken between blocks.

mod access;
mod code;
mod compressed;
mod csr;
mod decode;
mod op;
mod pmp;
mod system;
mod xthead;

pub use code::Code;
use csr::Csrs;
pub use op::{Link, Op};
use pmp::Pmp;

use crate::bits::{Bits, flag};
use crate::choices::Choices;
use crate::memory::{Memory, RAM_BASE};
use crate::soc::Soc;
use crate::stop::{Cause, Checked, require};
use crate::time::{Counters, Cycles};

/// The values are what the caches' keys carry, above the bits of a misaligned address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Mode {
    Machine = 0,
    User = 32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exception {
    FetchFault = 1,
    Illegal = 2,
    Breakpoint = 3,
    MisalignedLoad = 4,
    LoadFault = 5,
    MisalignedStore = 6,
    StoreFault = 7,
    UserCall = 8,
    MachineCall = 11,
}

/// Why an instruction does not retire.
enum Abort {
    /// With the value for `mtval`.
    Trap(Exception, u32),
    Stop(Cause),
}

impl From<Cause> for Abort {
    fn from(cause: Cause) -> Self {
        Self::Stop(cause)
    }
}

/// What an instruction waited for, beyond its own cycle.
#[derive(Clone, Copy)]
pub struct Stall {
    pub pc: u32,
    pub cost: Counters,
    /// The line that it filled, if the cost has a fill.
    pub line: u32,
}

const INTERRUPT: u32 = 1 << 31;
/// External, software and timer, by priority.
const INTERRUPTS: [u32; 3] = [11, 3, 7];
const ROM_STACK: u32 = 0x2_F000;

/// The core, with everything that an instruction can reach.
pub struct Core {
    /// Any `u8` indexes this unchecked. Entry 32 takes the writes to `x0`.
    pub x: [u32; 256],
    pub pc: u32,
    /// While a block runs, this lacks the cycle of each instruction that it has retired.
    pub now: Cycles,
    /// Blocks run until then. Zero after anything that may change which interrupt is due.
    pub deadline: Cycles,
    pub mode: Mode,
    pub asleep: bool,
    pub stop: Option<Cause>,
    /// Traps from U mode that were neither calls nor interrupts nor a probe of `cbo.zero`.
    pub user_faults: u64,
    /// `a0` to `a4` of a call that counts as a flip, as far as they matter.
    pub flip_call: Option<[Option<u32>; 5]>,
    /// Kept only for a profiler.
    pub stalls: Option<Vec<Stall>>,
    pub memory: Memory,
    pub soc: Soc,
    stalled: Cycles,
    slept: Cycles,
    reservation: Option<u32>,
    csrs: Csrs,
    pmp: Pmp,
    choices: Choices,
}

impl Core {
    pub fn new(choices: Choices) -> Self {
        let mut noise = fastrand::Rng::with_seed(!choices.seed);
        let mut x = std::array::from_fn(|_| noise.u32(..));
        (x[0], x[2]) = (0, ROM_STACK);
        Self {
            x,
            pc: RAM_BASE,
            now: 0,
            deadline: 0,
            mode: Mode::Machine,
            asleep: false,
            stop: None,
            user_faults: 0,
            flip_call: None,
            stalls: None,
            memory: Memory::new(&choices),
            soc: Soc::new(choices),
            stalled: 0,
            slept: 0,
            reservation: None,
            csrs: Csrs::new(&choices),
            pmp: Pmp::new(&choices),
            choices,
        }
    }

    pub fn counters(&self) -> Counters {
        let cycles = self.now - self.slept;
        Counters { cycles, instructions: cycles - self.stalled, ..self.memory.traffic }
    }

    /// Runs blocks until the deadline.
    pub fn run(&mut self, code: &mut Code) {
        let mut pc = self.pc;
        while self.now < self.deadline {
            pc = match code.cached_block(self, pc) {
                Some(block) => op::run(self, block),
                None => {
                    self.pc = pc;
                    self.run_block(code, usize::MAX);
                    self.pc
                }
            };
        }
        self.pc = pc;
    }

    /// Runs at most `limit` instructions of one block, and returns the block.
    #[inline(never)]
    pub fn run_block<'a>(&mut self, code: &'a mut Code, limit: usize) -> &'a [Op] {
        match code.block(self) {
            Ok(block) => {
                self.pc = op::run(self, &block[..limit.min(block.len())]);
                block
            }
            Err(abort) => {
                self.pc = self.abort(self.pc, abort);
                &[]
            }
        }
    }

    /// A number that tells the kernel and each process apart: where the code's PMP region starts.
    pub fn context(&self) -> u32 {
        if self.mode == Mode::User { self.pmp.region_start(self.pc) } else { 0 }
    }

    pub fn sleep_until(&mut self, time: Cycles) {
        self.slept += time - self.now;
        self.now = time;
    }

    /// Wakes the core if an interrupt is pending, and enters its handler if it may.
    pub fn poll_interrupts(&mut self) -> Checked {
        let pending = self.soc.interrupts(self.now) & self.csrs.mie;
        let Some(cause) = INTERRUPTS.into_iter().find(|&cause| pending.has(cause)) else { return Ok(()) };
        self.asleep = false;
        if self.mode == Mode::User || self.csrs.mstatus.has(csr::MIE) {
            self.pc = self.trap(self.pc, INTERRUPT | cause, 0)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn stall(&mut self, cycles: Cycles) {
        self.now += cycles;
        self.stalled += cycles;
    }

    /// Deals with an instruction at `pc` that did not retire, and returns where to go on.
    #[cold]
    fn abort(&mut self, pc: u32, abort: Abort) -> u32 {
        self.deadline = 0;
        let handler = match abort {
            Abort::Trap(exception, value) => {
                let probe = exception == Exception::Illegal && system::is_zero_line(value);
                self.user_faults +=
                    u64::from(self.mode == Mode::User && exception != Exception::UserCall && !probe);
                if exception == Exception::UserCall {
                    self.watch_call();
                }
                self.trap(pc, exception as u32, value)
            }
            Abort::Stop(cause) => Err(cause),
        };
        handler.unwrap_or_else(|cause| {
            self.stop = Some(cause);
            pc
        })
    }

    fn watch_call(&mut self) {
        let matches = |call: [Option<u32>; 5]| {
            call.iter().zip(&self.x[10..]).all(|(wanted, &value)| wanted.is_none_or(|wanted| wanted == value))
        };
        if self.flip_call.is_some_and(matches) {
            let counters = self.counters();
            self.soc.events.extend(self.soc.display.count_flip(counters, self.now));
        }
    }

    /// Returns the handler's address.
    fn trap(&mut self, pc: u32, cause: u32, value: u32) -> Checked<u32> {
        let csrs = &mut self.csrs;
        let base = csrs.mtvec & !3;
        require!(base >= RAM_BASE, "trap with mcause {cause:#x} and mtval {value:#x} before mtvec is set");
        let interrupt = cause & INTERRUPT != 0;
        require!(interrupt || pc != base, "the trap handler itself traps, with mcause {cause:#x}");
        let delegated = !interrupt && self.mode == Mode::User && csrs.medeleg.has(cause);
        require!(!delegated, "medeleg sends exception {cause} to S mode, where there is no handler");

        let previous = flag(csr::MPIE, csrs.mstatus.has(csr::MIE)) | csr::previous_mode(self.mode);
        csrs.mstatus = csrs.mstatus & !(csr::MPP | 1 << csr::MPIE | 1 << csr::MIE) | previous;
        (csrs.mepc, csrs.mcause, csrs.mtval) = (pc, cause, value);
        self.mode = Mode::Machine;
        Ok(if interrupt && csrs.mtvec.has(0) { base + 4 * (cause & !INTERRUPT) } else { base })
    }
}
