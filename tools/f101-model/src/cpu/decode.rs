//! The standard instructions: what each encoding means.

use super::access::{self, Offset};
use super::op::{Handler, Link, Op, SINK, with_immediate, with_register};
use super::{compressed, system, xthead};
use crate::bits::Bits;
use crate::time::cost;

/// `slti x0, a0, 0`, one of the hints that RISC-V leaves for custom use.
const ALLOCATION_HINT: u32 = 0x0005_2013;

pub mod opcode {
    pub const LOAD: u32 = 0x03;
    pub const LOAD_FLOAT: u32 = 0x07;
    pub const CUSTOM_0: u32 = 0x0B;
    pub const MISC_MEM: u32 = 0x0F;
    pub const IMMEDIATE: u32 = 0x13;
    pub const AUIPC: u32 = 0x17;
    pub const STORE: u32 = 0x23;
    pub const STORE_FLOAT: u32 = 0x27;
    pub const ATOMIC: u32 = 0x2F;
    pub const REGISTER: u32 = 0x33;
    pub const LUI: u32 = 0x37;
    pub const FUSED: [u32; 4] = [0x43, 0x47, 0x4B, 0x4F];
    pub const FLOAT: u32 = 0x53;
    pub const VECTOR: u32 = 0x57;
    pub const BRANCH: u32 = 0x63;
    pub const JALR: u32 = 0x67;
    pub const JAL: u32 = 0x6F;
    pub const SYSTEM: u32 = 0x73;
}

const DIVISION: u32 = 0x0200_4033;
const DIVISION_MASK: u32 = 0xFE00_407F;

/// `ra` and `t0`, which the ABI uses for return addresses.
const LINK_REGISTERS: [u32; 2] = [1, 5];

pub fn decode(raw: u32, pc: u32, count: u8) -> Op {
    let (word, length) = if raw & 3 == 3 { (raw, 4) } else { (compressed::expand(raw).unwrap_or(0), 2) };
    let (rd, rs1) = (word.field(11, 7), word.field(19, 15));
    let (handler, imm) = meaning(word, pc).unwrap_or((system::illegal, raw));
    let link = match word.field(6, 0) {
        opcode::JAL | opcode::JALR if LINK_REGISTERS.contains(&rd) => Link::Call,
        opcode::JALR if LINK_REGISTERS.contains(&rs1) => Link::Return,
        opcode::JAL | opcode::JALR | opcode::SYSTEM | 0 => Link::Jump,
        _ if word == ALLOCATION_HINT => Link::Allocation,
        _ => Link::Next,
    };
    Op {
        handler,
        imm,
        next_pc: pc + u32::from(length),
        rd: if rd == 0 { SINK } else { rd as u8 },
        rs1: rs1 as u8,
        rs2: word.field(24, 20) as u8,
        length,
        count,
        link,
        divides: word & DIVISION_MASK == DIVISION,
    }
}

/// An instruction's handler and immediate. Targets relative to `pc` come out absolute.
fn meaning(word: u32, pc: u32) -> Option<(Handler, u32)> {
    let funct3 = word.field(14, 12);
    let imm = word.field(31, 20).sign_extend(12);
    let upper = word & 0xFFFF_F000;
    Some(match word.field(6, 0) {
        opcode::LUI => (with_immediate!(|_, value| value), upper),
        opcode::AUIPC => (with_immediate!(|_, value| value), pc.wrapping_add(upper)),
        opcode::JAL => (JUMP, pc.wrapping_add(jump_offset(word))),
        opcode::JALR if funct3 == 0 => (JUMP_TO_REGISTER, imm),
        opcode::BRANCH => (branch(funct3)?, pc.wrapping_add(branch_offset(word))),
        opcode::LOAD => (access::load_handler::<Offset>(funct3)?, imm),
        opcode::STORE => (access::store_handler::<Offset>(funct3)?, imm & !31 | word.field(11, 7)),
        opcode::IMMEDIATE if funct3 & 3 == 1 => (shift_group(word)?, word.field(24, 20)),
        opcode::IMMEDIATE => (immediate(funct3)?, imm),
        opcode::REGISTER => (register(word)?, 0),
        opcode::ATOMIC if funct3 == 2 => (access::atomic, word),
        opcode::MISC_MEM if funct3 == 0 => (|core, op, rest| core.next(op, rest), 0),
        opcode::MISC_MEM => (system::cache_block, word),
        opcode::SYSTEM => (system::privileged, word),
        opcode::CUSTOM_0 => xthead::meaning(word)?,
        opcode::LOAD_FLOAT | opcode::STORE_FLOAT | opcode::FLOAT | opcode::VECTOR => {
            (system::coprocessor, word)
        }
        fused if opcode::FUSED.contains(&fused) => (system::coprocessor, word),
        _ => return None,
    })
}

fn jump_offset(word: u32) -> u32 {
    (word.field(31, 31) << 20 | word.field(19, 12) << 12 | word.field(20, 20) << 11 | word.field(30, 21) << 1)
        .sign_extend(21)
}

fn branch_offset(word: u32) -> u32 {
    (word.field(31, 31) << 12 | word.field(7, 7) << 11 | word.field(30, 25) << 5 | word.field(11, 8) << 1)
        .sign_extend(13)
}

const JUMP: Handler = |core, op, _| {
    core.set(op.rd, op.next_pc);
    core.leave(op, op.imm)
};

const JUMP_TO_REGISTER: Handler = |core, op, _| {
    let target = core.get(op.rs1).wrapping_add(op.imm) & !1;
    core.set(op.rd, op.next_pc);
    core.leave(op, target)
};

fn branch(funct3: u32) -> Option<Handler> {
    macro_rules! when {
        (|$a:ident, $b:ident| $taken:expr) => {
            |core, op, rest| {
                let ($a, $b) = (core.get(op.rs1), core.get(op.rs2));
                if $taken { core.leave(op, op.imm) } else { core.next(op, rest) }
            }
        };
    }
    Some(match funct3 {
        0 => when!(|a, b| a == b),
        1 => when!(|a, b| a != b),
        4 => when!(|a, b| (a as i32) < b as i32),
        5 => when!(|a, b| a as i32 >= b as i32),
        6 => when!(|a, b| a < b),
        7 => when!(|a, b| a >= b),
        _ => return None,
    })
}

fn immediate(funct3: u32) -> Option<Handler> {
    Some(match funct3 {
        0 => with_immediate!(|a, b| a.wrapping_add(b)),
        2 => with_immediate!(|a, b| u32::from((a as i32) < b as i32)),
        3 => with_immediate!(|a, b| u32::from(a < b)),
        4 => with_immediate!(|a, b| a ^ b),
        6 => with_immediate!(|a, b| a | b),
        7 => with_immediate!(|a, b| a & b),
        _ => return None,
    })
}

/// Shifts by a constant, and the bit operations that share their encoding.
fn shift_group(word: u32) -> Option<Handler> {
    Some(match (word.field(31, 25), word.field(14, 12), word.field(24, 20)) {
        (0x00, 1, _) => with_immediate!(|a, n| a.wrapping_shl(n)),
        (0x00, 5, _) => with_immediate!(|a, n| a.wrapping_shr(n)),
        (0x20, 5, _) => with_immediate!(|a, n| (a as i32).wrapping_shr(n) as u32),
        (0x30, 5, _) => with_immediate!(|a, n| a.rotate_right(n)),
        (0x30, 1, 0) => with_immediate!(|a, _| a.leading_zeros()),
        (0x30, 1, 1) => with_immediate!(|a, _| a.trailing_zeros()),
        (0x30, 1, 2) => with_immediate!(|a, _| a.count_ones()),
        (0x30, 1, 4) => with_immediate!(|a, _| a as i8 as u32),
        (0x30, 1, 5) => with_immediate!(|a, _| a as i16 as u32),
        (0x14, 5, 7) => with_immediate!(|a, _| nonzero_bytes(a)),
        (0x34, 5, 24) => with_immediate!(|a, _| a.swap_bytes()),
        (0x14, 1, _) => with_immediate!(|a, n| a | 1 << n),
        (0x24, 1, _) => with_immediate!(|a, n| a & !(1 << n)),
        (0x34, 1, _) => with_immediate!(|a, n| a ^ 1 << n),
        (0x24, 5, _) => with_immediate!(|a, n| a >> n & 1),
        _ => return None,
    })
}

pub fn nonzero_bytes(value: u32) -> u32 {
    u32::from_le_bytes(value.to_le_bytes().map(|byte| if byte == 0 { 0 } else { 0xFF }))
}

fn carryless_product(a: u32, b: u32) -> u64 {
    (0..32).filter(|&bit| b.has(bit)).fold(0, |product, bit| product ^ u64::from(a) << bit)
}

fn register(word: u32) -> Option<Handler> {
    macro_rules! divide {
        (|$a:ident, $b:ident| $result:expr, by_zero: $by_zero:expr) => {
            |core, op, rest| {
                let ($a, $b) = (core.get(op.rs1), core.get(op.rs2));
                core.set(op.rd, if $b == 0 { $by_zero } else { $result });
                core.stall(cost::DIVIDE - 1);
                core.next(op, rest)
            }
        };
    }
    Some(match (word.field(31, 25), word.field(14, 12)) {
        (0x00, 0) => with_register!(|a, b| a.wrapping_add(b)),
        (0x20, 0) => with_register!(|a, b| a.wrapping_sub(b)),
        (0x00, 1) => with_register!(|a, b| a.wrapping_shl(b)),
        (0x00, 2) => with_register!(|a, b| u32::from((a as i32) < b as i32)),
        (0x00, 3) => with_register!(|a, b| u32::from(a < b)),
        (0x00, 4) => with_register!(|a, b| a ^ b),
        (0x00, 5) => with_register!(|a, b| a.wrapping_shr(b)),
        (0x20, 5) => with_register!(|a, b| (a as i32).wrapping_shr(b) as u32),
        (0x00, 6) => with_register!(|a, b| a | b),
        (0x00, 7) => with_register!(|a, b| a & b),
        // M
        (0x01, 0) => with_register!(|a, b| a.wrapping_mul(b)),
        (0x01, 1) => with_register!(|a, b| ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32),
        (0x01, 2) => with_register!(|a, b| ((i64::from(a as i32) * i64::from(b)) >> 32) as u32),
        (0x01, 3) => with_register!(|a, b| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        (0x01, 4) => divide!(|a, b| (a as i32).wrapping_div(b as i32) as u32, by_zero: u32::MAX),
        (0x01, 5) => divide!(|a, b| a.wrapping_div(b), by_zero: u32::MAX),
        (0x01, 6) => divide!(|a, b| (a as i32).wrapping_rem(b as i32) as u32, by_zero: a),
        (0x01, 7) => divide!(|a, b| a.wrapping_rem(b), by_zero: a),
        // Zba
        (0x10, 2) => with_register!(|a, b| (a << 1).wrapping_add(b)),
        (0x10, 4) => with_register!(|a, b| (a << 2).wrapping_add(b)),
        (0x10, 6) => with_register!(|a, b| (a << 3).wrapping_add(b)),
        // Zbb
        (0x20, 4) => with_register!(|a, b| a ^ !b),
        (0x20, 6) => with_register!(|a, b| a | !b),
        (0x20, 7) => with_register!(|a, b| a & !b),
        (0x05, 4) => with_register!(|a, b| (a as i32).min(b as i32) as u32),
        (0x05, 5) => with_register!(|a, b| a.min(b)),
        (0x05, 6) => with_register!(|a, b| (a as i32).max(b as i32) as u32),
        (0x05, 7) => with_register!(|a, b| a.max(b)),
        (0x30, 1) => with_register!(|a, b| a.rotate_left(b)),
        (0x30, 5) => with_register!(|a, b| a.rotate_right(b)),
        (0x04, 4) if word.field(24, 20) == 0 => with_immediate!(|a, _| a & 0xFFFF),
        // Zbc
        (0x05, 1) => with_register!(|a, b| carryless_product(a, b) as u32),
        (0x05, 2) => with_register!(|a, b| (carryless_product(a, b) >> 31) as u32),
        (0x05, 3) => with_register!(|a, b| (carryless_product(a, b) >> 32) as u32),
        // Zbs
        (0x14, 1) => with_register!(|a, b| a | 1u32.wrapping_shl(b)),
        (0x24, 1) => with_register!(|a, b| a & !1u32.wrapping_shl(b)),
        (0x34, 1) => with_register!(|a, b| a ^ 1u32.wrapping_shl(b)),
        (0x24, 5) => with_register!(|a, b| a.wrapping_shr(b) & 1),
        // Zicond
        (0x07, 5) => with_register!(|a, b| if b == 0 { 0 } else { a }),
        (0x07, 7) => with_register!(|a, b| if b == 0 { a } else { 0 }),
        _ => return None,
    })
}
