//! Privileged instructions and cache upkeep. Each handler's immediate is its whole instruction.

use std::slice::Iter;

use super::pmp::Access;
use super::{Abort, Core, Exception, Mode, Op, csr};
use crate::bits::{Bits, flag};
use crate::memory::{LINE, Upkeep, in_ram, line_start};
use crate::stop::{require, violation};
use crate::time::cost;

const ECALL: u32 = 0x0000_0073;
const EBREAK: u32 = 0x0010_0073;
const MRET: u32 = 0x3020_0073;
const WFI: u32 = 0x1050_0073;
const SFENCE_VMA: u32 = 0x1200_0073;
const CBO_INVAL: u32 = 0x0000_200F;
const CBO_CLEAN: u32 = 0x0010_200F;
const CBO_FLUSH: u32 = 0x0020_200F;
const CBO_ZERO: u32 = 0x0040_200F;
const RS1: u32 = 31 << 15;
const RS2: u32 = 31 << 20;

pub fn is_zero_line(word: u32) -> bool {
    word & !RS1 == CBO_ZERO
}

fn refuse(op: &Op) -> Result<(), Abort> {
    Err(Abort::Trap(Exception::Illegal, op.imm))
}

pub fn illegal(core: &mut Core, op: &Op, rest: Iter<Op>) -> u32 {
    core.attempt(op, rest, |_| refuse(op))
}

pub fn coprocessor(core: &mut Core, op: &Op, rest: Iter<Op>) -> u32 {
    core.attempt(op, rest, |core| {
        require!(
            core.csrs.mstatus & csr::COPROCESSORS == 0,
            "the floating-point and vector units are not modelled"
        );
        refuse(op)
    })
}

pub fn privileged(core: &mut Core, op: &Op, rest: Iter<Op>) -> u32 {
    core.attempt(op, rest, |core| {
        match op.imm {
            word if word.field(13, 12) != 0 => {
                let old = core.csr_instruction(word)?;
                core.set(op.rd, old);
            }
            ECALL if core.mode == Mode::User => return Err(Abort::Trap(Exception::UserCall, 0)),
            ECALL => return Err(Abort::Trap(Exception::MachineCall, 0)),
            EBREAK => return Err(Abort::Trap(Exception::Breakpoint, op.pc())),
            _ if core.mode == Mode::User => return refuse(op),
            MRET => core.return_from_trap()?,
            WFI => (core.asleep, core.deadline) = (true, 0),
            word if word & !(RS1 | RS2) == SFENCE_VMA => core.pmp.unfenced &= word != SFENCE_VMA,
            _ => return refuse(op),
        }
        Ok(())
    })
}

/// `fence.i`, Zicbom and Zicboz.
pub fn cache_block(core: &mut Core, op: &Op, rest: Iter<Op>) -> u32 {
    core.attempt(op, rest, |core| {
        let user = core.mode == Mode::User;
        let enables = if user { core.csrs.menvcfg & core.csrs.senvcfg } else { !0 };
        let address = core.get(op.rs1);
        match op.imm & !RS1 {
            word if word.field(14, 12) == 1 => core.refetch(None),
            CBO_INVAL if enables.field(5, 4) == 3 => core.maintain(address, Upkeep::Invalidate),
            CBO_INVAL if enables.has(4) => core.maintain(address, Upkeep::Flush),
            CBO_CLEAN if enables.has(6) => core.maintain(address, Upkeep::Clean),
            CBO_FLUSH if enables.has(6) => core.maintain(address, Upkeep::Flush),
            CBO_ZERO if enables.has(7) && !(user && core.choices.user_zero_traps) => core.zero_line(address),
            _ => refuse(op),
        }
    })
}

/// XTheadCmo and XTheadSync.
pub fn vendor_cache(core: &mut Core, op: &Op, rest: Iter<Op>) -> u32 {
    core.attempt(op, rest, |core| {
        let machine = core.mode == Mode::Machine;
        let by_virtual_address = machine || core.csrs.mxstatus.has(csr::USER_CACHE_OPERATIONS);
        let (function, address) = (op.imm.field(31, 20), core.get(op.rs1));
        let upkeep = [Upkeep::Clean, Upkeep::Clean, Upkeep::Invalidate, Upkeep::Flush][function as usize & 3];
        match (function, op.rs1) {
            _ if op.imm.field(11, 7) != 0 => refuse(op),
            (0x18..=0x1B, 0) => Ok(()),
            (0x01..=0x03, 0) if machine => {
                let stall = core.memory.maintain_all(upkeep)?;
                core.stall(stall);
                Ok(())
            }
            (0x10 | 0x11, 0) if machine => core.refetch(None),
            (0x21..=0x23, _) if machine => violation!("cache upkeep by set and way is not modelled"),
            (0x24..=0x27, _) if by_virtual_address => core.maintain(address, upkeep),
            (0x28..=0x2B, _) if machine => core.maintain(address, upkeep),
            (0x30, _) if by_virtual_address => core.refetch(Some(address)),
            (0x38, _) if machine => core.refetch(Some(address)),
            _ => refuse(op),
        }
    })
}

impl Core {
    fn return_from_trap(&mut self) -> Result<(), Abort> {
        let status = self.csrs.mstatus;
        self.mode = match status & csr::MPP {
            0 => Mode::User,
            csr::MPP => Mode::Machine,
            _ => violation!("mret to S mode, which is not modelled"),
        };
        require!(
            self.mode == Mode::Machine || !self.pmp.unfenced,
            "mret to U mode after a change to PMP with no sfence.vma"
        );
        self.csrs.mstatus =
            status & !(csr::MPP | 1 << csr::MIE) | 1 << csr::MPIE | flag(csr::MIE, status.has(csr::MPIE));
        (self.pc, self.deadline) = (self.csrs.mepc, 0);
        Ok(())
    }

    /// Invalidates one line of the instruction cache, or all, and ends the block.
    fn refetch(&mut self, address: Option<u32>) -> Result<(), Abort> {
        match address {
            Some(address) => self.memory.invalidate_code_line(address),
            None => self.memory.invalidate_code(),
        }
        self.deadline = 0;
        Ok(())
    }

    fn maintain(&mut self, address: u32, upkeep: Upkeep) -> Result<(), Abort> {
        if !self.pmp.allows(address, Access::Read, self.mode) {
            return Err(Abort::Trap(Exception::StoreFault, address));
        }
        if in_ram(address, 1) {
            let stall = self.memory.maintain_line(address, upkeep)?;
            self.stall(stall);
        }
        Ok(())
    }

    fn zero_line(&mut self, address: u32) -> Result<(), Abort> {
        self.require_access(address, Access::Write)?;
        require!(in_ram(address, 1), "cbo.zero of {address:#010x}, outside PSRAM");
        let stall = self.memory.store(line_start(address), &[0; LINE], self.mode)?;
        self.stall(stall + cost::ZERO_LINE - 1);
        Ok(())
    }
}
