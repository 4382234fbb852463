//! Each row of the cost model.

mod asm;

use asm::*;
use f101_model::RAM_BASE;

const DATA: u32 = RAM_BASE + (1 << 20);
const CBO_CLEAN: u32 = 0x0010_200F;
const CBO_ZERO: u32 = 0x0040_200F;
/// Addresses this far apart share a set of the data cache.
const WAY: u32 = 4096;

/// The cycles of these accesses, beyond one for each instruction and the fills of their code.
fn stall(accesses: impl IntoIterator<Item = (u32, u32)>) -> u64 {
    let mut program = Program::with_caches();
    accesses.into_iter().for_each(|(address, word)| _ = program.at(address, word));
    let counters = program.run().unwrap().counters();
    counters.cycles - counters.instructions - 190 * counters.code_fills
}

fn loads(addresses: impl IntoIterator<Item = u32>) -> u64 {
    stall(addresses.into_iter().map(|offset| (DATA + offset, lw(1, 0))))
}

#[test]
fn an_instruction_takes_one_cycle_and_a_line_of_them_190_more() {
    let mut program = Program::default();
    (0..47).for_each(|_| _ = program.op(addi(1, 1, 1)));
    let counters = program.run().unwrap().counters();
    assert_eq!((counters.instructions, counters.cycles), (48, 48 + 3 * 190));
}

#[test]
fn a_division_takes_20_and_a_register_50_more() {
    assert_eq!(stall([(7, i_type(0x33, 4, 1, 0, 0x20 | 2))]), 19);
    assert_eq!(stall([(0x1400_BFF8, lw(1, 0))]), 50);
}

#[test]
fn a_fill_takes_190_and_a_hit_nothing() {
    assert_eq!(loads([0, 4, 60, 1024, 0]), 2 * 190);
}

#[test]
fn a_fill_that_follows_one_of_eight_streams_takes_79() {
    let streams =
        |count: u32| loads([0, 64].into_iter().flat_map(|line| (0..count).map(move |n| n * 256 + line)));
    assert_eq!(streams(8), 8 * (190 + 79));
    assert_eq!(streams(9), 18 * 190);
}

#[test]
fn a_fifth_line_in_a_set_evicts_the_one_used_longest_ago() {
    assert_eq!(loads([0, 1, 2, 3, 0, 4, 0, 2].map(|way| way * WAY)), 5 * 190);
    assert_eq!(loads([0, 1, 2, 3, 0, 4, 1].map(|way| way * WAY)), 6 * 190);
}

#[test]
fn a_write_back_takes_40_by_eviction_or_by_a_clean() {
    assert_eq!(stall((0..5).map(|way| (DATA + way * WAY, sw(0, 0)))), 5 * 190 + 40);
    assert_eq!(stall([sw(0, 0), CBO_CLEAN, CBO_CLEAN, sw(0, 0)].map(|word| (DATA, word))), 190 + 40);
}

#[test]
fn zeroing_a_line_takes_8_and_no_fill() {
    assert_eq!(stall([(DATA, CBO_ZERO), (DATA + 8, lw(1, 0))]), 7);
}
