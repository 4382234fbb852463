//! Loads, stores and atomics. Each has a path for a plain cache hit, and one for everything else.

use std::slice::Iter;

use super::op::{Handler, Op, SINK};
use super::pmp::Access;
use super::{Abort, Core, Exception, csr};
use crate::bits::Bits;
use crate::memory::in_ram;
use crate::soc::WINDOW;
use crate::stop::{Checked, require};
use crate::time::cost;

/// A way to form an address from `rs1`.
pub trait Addressing {
    /// `rs1` moves on by the immediate.
    const INCREMENTS: bool = false;

    #[inline(always)]
    fn address(core: &Core, op: &Op) -> u32 {
        core.get(op.rs1).wrapping_add(op.imm)
    }

    /// XThead names the register to store where a load has its destination.
    #[inline(always)]
    fn source(op: &Op) -> u8 {
        op.rd % SINK
    }

    #[inline(always)]
    fn finish(core: &mut Core, op: &Op) {
        if Self::INCREMENTS && op.rs1 != 0 {
            core.set(op.rs1, core.get(op.rs1).wrapping_add(op.imm));
        }
    }
}

pub struct Offset;
pub struct Indexed;
pub struct PreIncrement;
pub struct PostIncrement;

impl Addressing for Offset {
    #[inline(always)]
    fn source(op: &Op) -> u8 {
        op.rs2
    }
}

impl Addressing for Indexed {
    #[inline(always)]
    fn address(core: &Core, op: &Op) -> u32 {
        core.get(op.rs1).wrapping_add(core.get(op.rs2) << op.imm)
    }
}

impl Addressing for PreIncrement {
    const INCREMENTS: bool = true;
}

impl Addressing for PostIncrement {
    const INCREMENTS: bool = true;

    #[inline(always)]
    fn address(core: &Core, op: &Op) -> u32 {
        core.get(op.rs1)
    }
}

pub fn load_handler<A: Addressing>(funct3: u32) -> Option<Handler> {
    Some(match funct3 {
        0 => load::<A, 1, true>,
        1 => load::<A, 2, true>,
        2 => load::<A, 4, false>,
        4 => load::<A, 1, false>,
        5 => load::<A, 2, false>,
        _ => return None,
    })
}

pub fn store_handler<A: Addressing>(funct3: u32) -> Option<Handler> {
    Some(match funct3 {
        0 => store::<A, 1>,
        1 => store::<A, 2>,
        2 => store::<A, 4>,
        _ => return None,
    })
}

#[inline(always)]
fn finish_load<A: Addressing, const SIZE: usize, const SIGNED: bool>(core: &mut Core, op: &Op, value: u32) {
    A::finish(core, op);
    core.set(op.rd, if SIGNED { value.sign_extend(8 * SIZE as u32) } else { value });
}

fn load<A: Addressing, const SIZE: usize, const SIGNED: bool>(
    core: &mut Core,
    op: &Op,
    rest: Iter<Op>,
) -> u32 {
    let Some(value) = core.memory.load_hit::<SIZE>(A::address(core, op), core.mode) else {
        return load_slowly::<A, SIZE, SIGNED>(core, op, rest);
    };
    finish_load::<A, SIZE, SIGNED>(core, op, value);
    core.next(op, rest)
}

#[cold]
#[inline(never)]
fn load_slowly<A: Addressing, const SIZE: usize, const SIGNED: bool>(
    core: &mut Core,
    op: &Op,
    rest: Iter<Op>,
) -> u32 {
    core.attempt(op, rest, |core| {
        let value = core.read(A::address(core, op), SIZE)?;
        finish_load::<A, SIZE, SIGNED>(core, op, value);
        Ok(())
    })
}

fn store<A: Addressing, const SIZE: usize>(core: &mut Core, op: &Op, rest: Iter<Op>) -> u32 {
    if !core.memory.store_hit::<SIZE>(A::address(core, op), core.get(A::source(op)), core.mode) {
        return store_slowly::<A, SIZE>(core, op, rest);
    }
    A::finish(core, op);
    core.next(op, rest)
}

#[cold]
#[inline(never)]
fn store_slowly<A: Addressing, const SIZE: usize>(core: &mut Core, op: &Op, rest: Iter<Op>) -> u32 {
    core.attempt(op, rest, |core| {
        core.write(A::address(core, op), SIZE, core.get(A::source(op)))?;
        A::finish(core, op);
        Ok(())
    })
}

#[inline(always)]
fn pair_addresses(core: &Core, op: &Op) -> [u32; 2] {
    [0, 4].map(|offset| Offset::address(core, op).wrapping_add(offset))
}

#[inline(always)]
fn set_pair(core: &mut Core, op: &Op, first: u32, second: u32) {
    core.set(op.rd, first);
    core.set(if op.rs2 == 0 { SINK } else { op.rs2 }, second);
}

// When only the first half of a pair hits, the slow path repeats it, which changes nothing.
pub fn load_pair(core: &mut Core, op: &Op, rest: Iter<Op>) -> u32 {
    let [low, high] = pair_addresses(core, op);
    if let Some(first) = core.memory.load_hit::<4>(low, core.mode)
        && let Some(second) = core.memory.load_hit::<4>(high, core.mode)
    {
        set_pair(core, op, first, second);
        return core.next(op, rest);
    }
    load_pair_slowly(core, op, rest)
}

#[cold]
#[inline(never)]
fn load_pair_slowly(core: &mut Core, op: &Op, rest: Iter<Op>) -> u32 {
    let [low, high] = pair_addresses(core, op);
    core.attempt(op, rest, |core| {
        let (first, second) = (core.read(low, 4)?, core.read(high, 4)?);
        set_pair(core, op, first, second);
        Ok(())
    })
}

pub fn store_pair(core: &mut Core, op: &Op, rest: Iter<Op>) -> u32 {
    let [low, high] = pair_addresses(core, op);
    if core.memory.store_hit::<4>(low, core.get(Indexed::source(op)), core.mode)
        && core.memory.store_hit::<4>(high, core.get(op.rs2), core.mode)
    {
        return core.next(op, rest);
    }
    store_pair_slowly(core, op, rest)
}

#[cold]
#[inline(never)]
fn store_pair_slowly(core: &mut Core, op: &Op, rest: Iter<Op>) -> u32 {
    let [low, high] = pair_addresses(core, op);
    core.attempt(op, rest, |core| {
        core.write(low, 4, core.get(Indexed::source(op)))?;
        core.write(high, 4, core.get(op.rs2))
    })
}

pub fn atomic(core: &mut Core, op: &Op, rest: Iter<Op>) -> u32 {
    core.attempt(op, rest, |core| {
        let result = core.atomic(op.imm, core.get(op.rs1), core.get(op.rs2))?;
        core.set(op.rd, result);
        Ok(())
    })
}

impl Core {
    pub(super) fn require_access(&self, address: u32, access: Access) -> Result<(), Abort> {
        let fault = if access == Access::Read { Exception::LoadFault } else { Exception::StoreFault };
        if self.pmp.allows(address, access, self.mode) { Ok(()) } else { Err(Abort::Trap(fault, address)) }
    }

    fn check(&self, address: u32, size: usize, access: Access) -> Result<(), Abort> {
        self.require_access(address, access)?;
        if address as usize & (size - 1) == 0 {
            return Ok(());
        }
        if !self.csrs.mxstatus.has(csr::MISALIGNED_ACCESS) {
            return Err(misaligned(address, access));
        }
        self.require_access(address.wrapping_add(size as u32) & !(size as u32 - 1), access)
    }

    pub(crate) fn read_register(&mut self, address: u32, size: usize) -> Checked<u32> {
        if WINDOW.contains(&address) {
            let (value, wait) = self.soc.read_window(address, size, self.now, &mut self.memory)?;
            self.stall(wait);
            self.deadline = 0;
            return Ok(value);
        }
        self.stall(cost::REGISTER);
        self.deadline = 0;
        self.soc.read(address, size, self.now, &mut self.memory)
    }

    pub(crate) fn write_register(&mut self, address: u32, size: usize, value: u32) -> Checked {
        self.stall(cost::REGISTER);
        self.deadline = 0;
        self.soc.counters = self.counters();
        self.soc.write(address, size, value, self.now, &mut self.memory)
    }

    fn read(&mut self, address: u32, size: usize) -> Result<u32, Abort> {
        self.check(address, size, Access::Read)?;
        if !in_ram(address, size) {
            return Ok(self.read_register(address, size)?);
        }
        let mut bytes = [0; 4];
        let stall = self.memory.load(address, &mut bytes[..size], self.mode)?;
        self.stall(stall);
        Ok(u32::from_le_bytes(bytes))
    }

    fn write(&mut self, address: u32, size: usize, value: u32) -> Result<(), Abort> {
        self.check(address, size, Access::Write)?;
        if !in_ram(address, size) {
            return Ok(self.write_register(address, size, value)?);
        }
        let stall = self.memory.store(address, &value.to_le_bytes()[..size], self.mode)?;
        self.stall(stall);
        Ok(())
    }

    fn atomic(&mut self, word: u32, address: u32, operand: u32) -> Result<u32, Abort> {
        const LOAD_RESERVED: u32 = 0b00010;
        const STORE_CONDITIONAL: u32 = 0b00011;
        let kind = word.field(31, 27);
        let combine: fn(u32, u32) -> u32 = match kind {
            LOAD_RESERVED if word.field(24, 20) == 0 => |old, _| old,
            0b00001 | STORE_CONDITIONAL => |_, new| new,
            0b00000 => u32::wrapping_add,
            0b00100 => |a, b| a ^ b,
            0b01000 => |a, b| a | b,
            0b01100 => |a, b| a & b,
            0b10000 => |a, b| (a as i32).min(b as i32) as u32,
            0b10100 => |a, b| (a as i32).max(b as i32) as u32,
            0b11000 => u32::min,
            0b11100 => u32::max,
            _ => return Err(Abort::Trap(Exception::Illegal, word)),
        };
        let access = if kind == LOAD_RESERVED { Access::Read } else { Access::Write };
        if !address.is_multiple_of(4) {
            return Err(misaligned(address, access));
        }
        self.require_access(address, access)?;
        require!(in_ram(address, 4), "atomic access to {address:#010x}, outside PSRAM");
        match kind {
            LOAD_RESERVED => {
                self.reservation = Some(address);
                self.read(address, 4)
            }
            STORE_CONDITIONAL if self.reservation.take() != Some(address) => Ok(1),
            STORE_CONDITIONAL => self.write(address, 4, operand).map(|()| 0),
            _ => {
                let old = self.read(address, 4)?;
                self.write(address, 4, combine(old, operand)).map(|()| old)
            }
        }
    }
}

fn misaligned(address: u32, access: Access) -> Abort {
    Abort::Trap(
        if access == Access::Read { Exception::MisalignedLoad } else { Exception::MisalignedStore },
        address,
    )
}
