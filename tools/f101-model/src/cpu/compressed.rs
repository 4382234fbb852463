//! The C extension: each 16-bit instruction as the 32-bit one that it stands for.

use super::decode::opcode::{BRANCH, IMMEDIATE, JAL, JALR, LOAD, LOAD_FLOAT, LUI, REGISTER, STORE, SYSTEM};
use crate::bits::Bits;

const RA: u32 = 1;
const SP: u32 = 2;

fn i_type(opcode: u32, funct3: u32, rd: u32, rs1: u32, imm: u32) -> u32 {
    imm << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode
}

fn r_type(funct7: u32, funct3: u32, rd: u32, rs1: u32, rs2: u32) -> u32 {
    i_type(REGISTER, funct3, rd, rs1, funct7 << 5 | rs2)
}

fn store_word(base: u32, source: u32, offset: u32) -> u32 {
    i_type(STORE, 2, offset & 31, base, offset & !31 | source)
}

/// Collects an immediate from the instruction's bits 12 downwards. Each place names the bit that goes there.
fn gather(half: u32, places: [Option<u32>; 11]) -> u32 {
    (2..=12).rev().zip(places).filter_map(|(from, to)| Some(half.field(from, from) << to?)).sum()
}

macro_rules! immediate {
    ($half:ident: $($place:tt)*) => { gather($half, [$(immediate!(@ $place)),*]) };
    (@ _) => { None };
    (@ $bit:literal) => { Some($bit) };
}

fn jump(half: u32, rd: u32) -> u32 {
    let offset = immediate!(half: 11 4 9 8 10 6 7 3 2 1 5).sign_extend(12);
    offset & 0x800F_F000 | offset.field(10, 1) << 21 | offset.field(11, 11) << 20 | rd << 7 | JAL
}

fn branch(half: u32, funct3: u32, rs1: u32) -> u32 {
    let offset = immediate!(half: 8 4 3 _ _ _ 7 6 2 1 5).sign_extend(9);
    i_type(BRANCH, funct3, offset & 30 | offset.field(11, 11), rs1, offset & 0xFE0)
}

pub fn expand(half: u32) -> Option<u32> {
    let (rd, rs2) = (half.field(11, 7), half.field(6, 2));
    let (high, low) = (8 + half.field(9, 7), 8 + half.field(4, 2));
    let small = immediate!(half: 5 _ _ _ _ _ 4 3 2 1 0).sign_extend(6);
    let word_offset = immediate!(half: 5 4 3 _ _ _ 2 6 _ _ _);
    let nonzero = |value: u32| Some(value).filter(|&value| value != 0);
    Some(match (half.field(1, 0), half.field(15, 13)) {
        (0, 0) => i_type(IMMEDIATE, 0, low, SP, nonzero(immediate!(half: 5 4 9 8 7 6 2 3 _ _ _))?),
        (0, 2) => i_type(LOAD, 2, low, high, word_offset),
        (0, 6) => store_word(high, low, word_offset),
        (1, 0) => i_type(IMMEDIATE, 0, rd, rd, small),
        (1, 1) => jump(half, RA),
        (1, 2) => i_type(IMMEDIATE, 0, rd, 0, small),
        (1, 3) if rd == SP => {
            i_type(IMMEDIATE, 0, SP, SP, nonzero(immediate!(half: 9 _ _ _ _ _ 4 6 8 7 5))?.sign_extend(10))
        }
        (1, 3) => nonzero(small)? << 12 | rd << 7 | LUI,
        (1, 4) => match (half.field(11, 10), half.has(12), half.field(6, 5)) {
            (0, false, _) => i_type(IMMEDIATE, 5, high, high, rs2),
            (1, false, _) => i_type(IMMEDIATE, 5, high, high, 0x400 | rs2),
            (2, _, _) => i_type(IMMEDIATE, 7, high, high, small),
            (3, false, 0) => r_type(0x20, 0, high, high, low),
            (3, false, 1) => r_type(0, 4, high, high, low),
            (3, false, 2) => r_type(0, 6, high, high, low),
            (3, false, 3) => r_type(0, 7, high, high, low),
            _ => return None,
        },
        (1, 5) => jump(half, 0),
        (1, 6) => branch(half, 0, high),
        (1, 7) => branch(half, 1, high),
        (2, 0) if !half.has(12) => i_type(IMMEDIATE, 1, rd, rd, rs2),
        (2, 2) => i_type(LOAD, 2, nonzero(rd)?, SP, immediate!(half: 5 _ _ _ _ _ 4 3 2 7 6)),
        (2, 4) => match (half.has(12), rd, rs2) {
            (false, _, 0) => i_type(JALR, 0, 0, nonzero(rd)?, 0),
            (false, _, _) => i_type(IMMEDIATE, 0, rd, rs2, 0),
            (true, 0, 0) => i_type(SYSTEM, 0, 0, 0, 1),
            (true, _, 0) => i_type(JALR, 0, RA, rd, 0),
            (true, _, _) => r_type(0, 0, rd, rd, rs2),
        },
        (2, 6) => store_word(SP, rs2, immediate!(half: 5 4 3 2 7 6 _ _ _ _ _)),
        // All that matters about the floating-point forms is that they are such.
        (0 | 2, 1 | 3 | 5 | 7) => i_type(LOAD_FLOAT, 2, 0, 0, 0),
        _ => return None,
    })
}
