//! A decoded instruction, and how one leads to the next.
//!
//! Each handler ends by calling the next one, which the compiler turns into a jump. A block has at most
//! 33 instructions, so nothing depends on that but speed.

use std::slice::Iter;

use super::{Abort, Core, Stall};
use crate::time::Counters;

/// Carries out an instruction and the rest of its block, and returns the next program counter.
pub type Handler = fn(&mut Core, &Op, Iter<Op>) -> u32;

/// The register that takes what is written to `x0`.
pub const SINK: u8 = 32;

/// What an instruction does to the flow of control.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// It may go on to the next instruction.
    Next,
    Jump,
    Call,
    Return,
    /// A hint that the `a1` bytes at `a0` have been allocated. It goes on to the next instruction.
    Allocation,
}

#[derive(Clone, Copy)]
pub struct Op {
    pub(super) handler: Handler,
    pub(super) imm: u32,
    pub next_pc: u32,
    pub(super) rd: u8,
    pub(super) rs1: u8,
    pub(super) rs2: u8,
    pub(super) length: u8,
    /// Its place in the block, from 1.
    pub count: u8,
    pub link: Link,
    pub divides: bool,
}

impl Op {
    pub fn pc(&self) -> u32 {
        self.next_pc - u32::from(self.length)
    }
}

#[inline(always)]
pub fn run(core: &mut Core, block: &[Op]) -> u32 {
    let mut rest = block.iter();
    rest.next().map_or(core.pc, |first| (first.handler)(core, first, rest))
}

impl Core {
    #[inline(always)]
    pub(super) fn get(&self, register: u8) -> u32 {
        self.x[usize::from(register)]
    }

    #[inline(always)]
    pub(super) fn set(&mut self, register: u8, value: u32) {
        self.x[usize::from(register)] = value;
    }

    /// Retires `op` and goes on with its block.
    #[inline(always)]
    pub(super) fn next(&mut self, op: &Op, mut rest: Iter<Op>) -> u32 {
        match rest.next() {
            Some(next) => (next.handler)(self, next, rest),
            None => self.leave(op, op.next_pc),
        }
    }

    /// Retires `op` and leaves its block for `target`.
    #[inline(always)]
    pub(super) fn leave(&mut self, op: &Op, target: u32) -> u32 {
        self.now += u64::from(op.count);
        target
    }

    #[cold]
    fn log_stall(&mut self, op: &Op, before: Counters) {
        let stall = Stall { pc: op.pc(), cost: self.counters() - before, line: self.memory.last_fill };
        self.stalls.iter_mut().filter(|_| stall.cost.cycles > 0).for_each(|stalls| stalls.push(stall));
    }

    /// Ends an instruction that may trap or touch a device. `work` sees the exact time and counters.
    #[inline(always)]
    pub(super) fn attempt(
        &mut self,
        op: &Op,
        rest: Iter<Op>,
        work: impl FnOnce(&mut Self) -> Result<(), Abort>,
    ) -> u32 {
        self.now += u64::from(op.count);
        self.pc = op.next_pc;
        let before = self.stalls.is_some().then(|| self.counters());
        let outcome = work(self);
        if let Some(before) = before {
            self.log_stall(op, before);
        }
        match outcome {
            Err(abort) => self.abort(op.pc(), abort),
            Ok(()) if self.deadline == 0 => self.pc,
            Ok(()) => {
                self.now -= u64::from(op.count);
                self.next(op, rest)
            }
        }
    }
}

/// The handler of an instruction that sets `rd` from `rs1`, `rs2`, its immediate and the old `rd`.
macro_rules! compute {
    (|$a:pat_param, $b:pat_param, $imm:pat_param, $old:pat_param| $result:expr) => {
        |core, op, rest| {
            let ($a, $b, $imm, $old) = (core.get(op.rs1), core.get(op.rs2), op.imm, core.get(op.rd));
            core.set(op.rd, $result);
            core.next(op, rest)
        }
    };
}

macro_rules! with_register {
    (|$a:ident, $b:ident| $result:expr) => {
        $crate::cpu::op::compute!(|$a, $b, _, _| $result)
    };
}

macro_rules! with_immediate {
    (|$a:pat_param, $imm:pat_param| $result:expr) => {
        $crate::cpu::op::compute!(|$a, _, $imm, _| $result)
    };
}

pub(super) use {compute, with_immediate, with_register};
