//! From the first byte of the image to the board's `main`.

use core::arch::global_asm;

use kernel::memory::Span;

unsafe extern "C" {
    static _stack_guard: u8;
    static _stack_bottom: u8;
    static _read_only_start: u8;
    static _read_only_end: u8;
}

/// The memory below the kernel's stack. Its length is a power of two, and its start a multiple of that.
pub fn stack_guard() -> Span {
    Span { start: (&raw const _stack_guard).addr(), end: (&raw const _stack_bottom).addr() }
}

/// The pages that stand for flash, if the board has any.
pub fn read_only() -> Span {
    Span { start: (&raw const _read_only_start).addr(), end: (&raw const _read_only_end).addr() }
}

global_asm!(
    ".section .start, \"ax\"",
    ".globl _start",
    "_start:",
    // The boot ROM can leave interrupts on, and one pending.
    "csrci mstatus, 8",
    "csrw mie, zero",
    "csrw mscratch, zero",
    "la t0, _trap",
    "csrw mtvec, t0",
    "la sp, _stack_top",
    "call chip_init",
    "la t0, _data",
    "la t1, _data_end",
    "la t2, _initial_data",
    "j 4f",
    "3: lw t3, 0(t2)",
    "sw t3, 0(t0)",
    "addi t0, t0, 4",
    "addi t2, t2, 4",
    "4: bltu t0, t1, 3b",
    "la t0, _bss_start",
    "la t1, _bss_end",
    "2: sw zero, 0(t0)",
    "sw zero, 4(t0)",
    "sw zero, 8(t0)",
    "sw zero, 12(t0)",
    "addi t0, t0, 16",
    "bltu t0, t1, 2b",
    "tail main",
);
