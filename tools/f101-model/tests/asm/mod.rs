//! Just enough of an assembler for test programs.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::time::Duration;

use f101_model::{Choices, Machine, RAM_BASE, Stop};

pub const WFI: u32 = 0x1050_0073;
pub const MRET: u32 = 0x3020_0073;
pub const ECALL: u32 = 0x73;
pub const SFENCE_VMA: u32 = 0x1200_0073;
pub const FENCE_I: u32 = 0x100F;
pub const MSTATUS: u32 = 0x300;
pub const MTVEC: u32 = 0x305;
pub const MEPC: u32 = 0x341;
pub const MCAUSE: u32 = 0x342;
pub const PMPCFG: u32 = 0x3A0;
pub const PMPADDR: u32 = 0x3B0;
pub const MPP: u32 = 3 << 11;
/// The register that the composite instructions overwrite.
pub const SCRATCH: u32 = 30;

pub fn i_type(opcode: u32, funct3: u32, rd: u32, rs1: u32, imm: u32) -> u32 {
    imm << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode
}

pub fn addi(rd: u32, rs1: u32, imm: u32) -> u32 {
    i_type(0x13, 0, rd, rs1, imm)
}

pub fn lw(rd: u32, base: u32) -> u32 {
    i_type(0x03, 2, rd, base, 0)
}

pub fn sw(source: u32, base: u32) -> u32 {
    i_type(0x23, 2, 0, base, source)
}

pub fn jump(offset: u32) -> u32 {
    offset & 0x800F_F000 | (offset & 0x7FE) << 20 | (offset & 0x800) << 9 | 0x6F
}

pub fn csr_read(rd: u32, csr: u32) -> u32 {
    i_type(0x73, 2, rd, 0, csr)
}

#[derive(Clone, Default)]
pub struct Program {
    pub bytes: Vec<u8>,
}

impl Program {
    /// A program that has turned the caches on.
    pub fn with_caches() -> Self {
        let mut program = Self::default();
        program.set_csr(0x7C0, 0x40_8000).set_csr(0x7C2, 0x7_0013).set_csr(0x7C1, 0x11FF);
        program
    }

    pub fn here(&self) -> u32 {
        RAM_BASE + self.bytes.len() as u32
    }

    /// Adds an instruction of either length.
    pub fn op(&mut self, word: u32) -> &mut Self {
        self.bytes.extend(&word.to_le_bytes()[..if word & 3 == 3 { 4 } else { 2 }]);
        self
    }

    /// Always eight bytes.
    pub fn li(&mut self, rd: u32, value: u32) -> &mut Self {
        self.op(value.wrapping_add(0x800) & !0xFFF | rd << 7 | 0x37).op(addi(rd, rd, value & 0xFFF))
    }

    pub fn set_csr(&mut self, csr: u32, value: u32) -> &mut Self {
        self.li(SCRATCH, value).op(i_type(0x73, 1, 0, SCRATCH, csr))
    }

    pub fn store(&mut self, address: u32, value: u32) -> &mut Self {
        self.li(SCRATCH, address).li(SCRATCH - 1, value).op(sw(SCRATCH - 1, SCRATCH))
    }

    /// An instruction whose `rs1` is to hold `address`.
    pub fn at(&mut self, address: u32, word: u32) -> &mut Self {
        self.li(SCRATCH, address).op(word | SCRATCH << 15)
    }

    /// Goes on with the next instruction, in U mode.
    pub fn enter_user_mode(&mut self) -> &mut Self {
        let next = self.here() + 28;
        self.set_csr(MEPC, next).set_csr(MSTATUS, 0).op(MRET)
    }

    /// Runs it to its end, where the core goes to sleep.
    pub fn run(&self) -> Result<Machine, Stop> {
        let mut machine = Machine::boot(&self.clone().op(WFI).bytes, Choices::default()).unwrap();
        machine.run_for(Duration::from_secs(1)).map(|()| machine)
    }
}
