//! The XThead instructions: Ba, Bb, Bs, CondMov, Mac, MemIdx and MemPair.

use super::access::{self, Indexed, PostIncrement, PreIncrement};
use super::decode::nonzero_bytes;
use super::op::{Handler, compute, with_immediate};
use super::system;
use crate::bits::Bits;

pub fn meaning(word: u32) -> Option<(Handler, u32)> {
    match word.field(14, 12) {
        0 => Some((system::vendor_cache, word)),
        1 => arithmetic(word),
        2 => extract(
            word,
            with_immediate!(|a, shifts| (a.wrapping_shl(shifts) as i32 >> (shifts >> 8)) as u32),
        ),
        3 => extract(word, with_immediate!(|a, shifts| a.wrapping_shl(shifts) >> (shifts >> 8))),
        4 => load(word),
        5 => store(word),
        _ => Some((system::coprocessor, word)),
    }
}

/// A field comes out by a shift left and then right; the immediate holds both counts.
fn extract(word: u32, handler: Handler) -> Option<(Handler, u32)> {
    let (high, low) = (word.field(31, 26), word.field(25, 20));
    (low <= high && high < 32).then(|| (handler, (31 - high + low) << 8 | (31 - high)))
}

fn half_product(a: u32, b: u32) -> u32 {
    (i32::from(a as i16) * i32::from(b as i16)) as u32
}

fn arithmetic(word: u32) -> Option<(Handler, u32)> {
    let (funct7, rs2) = (word.field(31, 25), word.field(24, 20));
    let handler: Handler = match (funct7, rs2) {
        (0x00..=0x03, _) => return Some((compute!(|a, b, shift, _| a.wrapping_add(b << shift)), funct7)),
        (0x08, _) => with_immediate!(|a, n| a.rotate_right(n)),
        (0x10, _) => compute!(|a, b, _, sum| sum.wrapping_add(a.wrapping_mul(b))),
        (0x11, _) => compute!(|a, b, _, sum| sum.wrapping_sub(a.wrapping_mul(b))),
        (0x14, _) => compute!(|a, b, _, sum| sum.wrapping_add(half_product(a, b))),
        (0x15, _) => compute!(|a, b, _, sum| sum.wrapping_sub(half_product(a, b))),
        (0x20, _) => compute!(|a, b, _, old| if b == 0 { a } else { old }),
        (0x21, _) => compute!(|a, b, _, old| if b == 0 { old } else { a }),
        (0x40, 0) => with_immediate!(|a, _| !nonzero_bytes(a)),
        (0x41, 0) => with_immediate!(|a, _| a.swap_bytes()),
        (0x42, 0) => with_immediate!(|a, _| a.leading_ones()),
        (0x43, 0) => with_immediate!(|a, _| a.leading_zeros()),
        (0x44, _) => with_immediate!(|a, n| a >> n & 1),
        _ => return None,
    };
    Some((handler, rs2))
}

fn increment(word: u32) -> u32 {
    word.field(24, 20).sign_extend(5) << word.field(26, 25)
}

// Bits 31:29 give the width as a standard load's `funct3` does, and 28:27 the way of addressing.
fn load(word: u32) -> Option<(Handler, u32)> {
    let (width, scale) = (word.field(31, 29), word.field(26, 25));
    let (rd, rs1, rs2) = (word.field(11, 7), word.field(19, 15), word.field(24, 20));
    Some(match (width, word.field(28, 27)) {
        (7, 0 | 2) if rd != rs1 && rs2 != rs1 && rd != rs2 => (access::load_pair, scale << 3),
        (_, 0 | 2) => (access::load_handler::<Indexed>(width)?, scale),
        _ if rd == rs1 => return None,
        (_, 1) => (access::load_handler::<PreIncrement>(width)?, increment(word)),
        _ => (access::load_handler::<PostIncrement>(width)?, increment(word)),
    })
}

fn store(word: u32) -> Option<(Handler, u32)> {
    let (width, scale) = (word.field(31, 29), word.field(26, 25));
    Some(match (width, word.field(28, 27)) {
        (7, 0) => (access::store_pair, scale << 3),
        (_, 0 | 2) => (access::store_handler::<Indexed>(width)?, scale),
        (_, 1) => (access::store_handler::<PreIncrement>(width)?, increment(word)),
        _ => (access::store_handler::<PostIncrement>(width)?, increment(word)),
    })
}
