//! Mistakes that silicon would punish. Each is made once in a program that is otherwise right.

mod asm;

use asm::*;
use f101_model::{Cause, Machine, RAM_BASE, Stop};

const CCU: u32 = 0x0200_1000;
const UART1: u32 = 0x0250_0400;
const DMA: u32 = 0x0300_2000;
const DATA: u32 = RAM_BASE + (1 << 20);
const CLEAN: u32 = 0x0290_000B;
const INVALIDATE: u32 = 0x02A0_000B;

#[track_caller]
fn assert_violation(outcome: Result<Machine, Stop>, words: &[&str]) {
    let stop = outcome.err().expect("the model stops");
    assert!(matches!(stop.cause, Cause::Violation(_)) && stop.pc > RAM_BASE, "{stop}");
    assert!(words.iter().all(|word| stop.to_string().contains(word)), "{stop}");
}

/// Prints a line on the console, after these writes in place of the right ones for their addresses.
fn greet(mistakes: &[(u32, u32)]) -> Result<Machine, Stop> {
    let mut program = Program::with_caches();
    let set_up = [
        (CCU + 0x90C, 0x2_0002),
        (UART1 + 8, 7),
        (UART1 + 12, 0x83),
        (UART1, 13),
        (UART1 + 12, 3),
        (0x0200_0030, 0x44),
    ];
    for (address, right) in set_up {
        program.store(
            address,
            mistakes.iter().find(|mistake| mistake.0 == address).map_or(right, |mistake| mistake.1),
        );
    }
    b"hi\n".iter().for_each(|&byte| _ = program.store(UART1, byte.into()));
    program.run()
}

#[test]
fn a_uart_needs_its_gate_its_reset_its_rate_and_its_pin() {
    assert_eq!(greet(&[]).unwrap().console(), "hi\n");
    assert_violation(
        greet(&[(CCU + 0x90C, 0x2_0000)]),
        &["UART1 IIR_FCR", "gate is closed", "UART_BUS bit 1"],
    );
    assert_violation(greet(&[(CCU + 0x90C, 0x2)]), &["UART1", "in reset"]);
    assert_violation(greet(&[(UART1, 12)]), &["125000 baud"]);
    assert_violation(greet(&[(0x0200_0030, 0x33)]), &["pin PB0 has function 3"]);
}

#[test]
fn a_violation_names_the_program_counter() {
    let mut program = Program::default();
    let stop = program.store(CCU + 0x004, 0).run().err().unwrap();
    assert_eq!(stop.pc, program.here() - 4);
    assert!(stop.to_string().contains("unknown register CCU+0x4"), "{stop}");
}

#[test]
fn a_pll_must_lock_before_it_is_used() {
    let outcome = Program::default().store(CCU + 0x80, 0xE041_7F00).store(CCU + 0x80, 0xE841_7F00).run();
    assert_violation(outcome, &["PLL_AUDIO1", "before the PLL has locked"]);
}

fn start_dma(clean: bool) -> Result<Machine, Stop> {
    let mut program = Program::with_caches();
    program.store(CCU + 0x70C, 0x1_0001).store(CCU + 0x804, 1).store(DMA + 0x28, 7).store(DMA + 0x20, 0xFFF);
    for (index, word) in (0..).zip([0x0347_0240, DATA + 64, 0x0203_0020, 64, 64, DATA]) {
        program.store(DATA + 4 * index, word);
    }
    if clean {
        program.at(DATA, CLEAN);
    }
    program.store(DMA + 0x108, DATA).store(DMA + 0x100, 1).run()
}

#[test]
fn dma_does_not_see_the_data_cache() {
    assert!(start_dma(true).is_ok());
    assert_violation(start_dma(false), &["DMA reads the line at 0x40100000", "dirty"]);
}

#[test]
fn an_invalidate_loses_what_was_not_cleaned() {
    let mut program = Program::with_caches();
    program.store(DATA, 1).at(DATA, CLEAN).store(DATA, 2).at(DATA, INVALIDATE).at(DATA, lw(5, 0));
    assert_eq!(program.run().unwrap().registers()[5], 1);
}

/// Calls a function, rewrites it, does `upkeep`, and calls it again.
fn rewrite_code(upkeep: &[u32]) -> Result<Machine, Stop> {
    let call = i_type(0x67, 0, 1, 0, 0);
    let mut program = Program::with_caches();
    program
        .store(DATA, addi(5, 0, 1))
        .store(DATA + 4, i_type(0x67, 0, 0, 1, 0))
        .at(DATA, CLEAN)
        .at(DATA, call);
    program.store(DATA, addi(5, 0, 2));
    upkeep.iter().for_each(|&word| _ = program.at(DATA, word));
    program.at(DATA, call).run()
}

#[test]
fn new_code_needs_a_clean_and_an_invalidate() {
    assert_eq!(rewrite_code(&[CLEAN, FENCE_I]).unwrap().registers()[5], 2);
    for too_little in [&[CLEAN][..], &[FENCE_I], &[]] {
        assert_violation(rewrite_code(too_little), &["the code at 0x40100000 was written"]);
    }
}

#[test]
fn the_data_cache_needs_an_invalidate_before_it_is_turned_on() {
    assert_violation(Program::default().set_csr(0x7C1, 0x11FF).run(), &["without an invalidate"]);
}

#[test]
fn a_change_to_pmp_needs_a_fence() {
    let outcome = Program::default().set_csr(PMPADDR, !0).set_csr(PMPCFG, 0x1F).enter_user_mode().run();
    assert_violation(outcome, &["sfence.vma"]);
}

#[test]
fn a_watchdog_that_is_not_fed_resets_the_chip() {
    let stop = Program::default()
        .store(0x0601_1014, 0x16AA_0001)
        .store(0x0601_1018, 0x16AA_0001)
        .run()
        .err()
        .unwrap();
    assert_eq!((stop.cause, stop.time.as_millis()), (Cause::Reset, 500));
}
