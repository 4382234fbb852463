//! Into a process and back.
//!
//! While a process runs, `mscratch` points to its saved registers; while the kernel runs it is zero. A trap
//! stores straight into those registers, so nothing is copied, and returns as if from a call.

use core::arch::{asm, global_asm};

use kernel::platform::{Registers, Trap};
use kernel::process::Cause;

use crate::{csr, start};

const ECALL_FROM_PROCESS: usize = 8;
const ECALL_LEN: usize = 4;

global_asm!(
    ".section .text._trap, \"ax\"",
    ".balign 64",
    ".globl _trap",
    "_trap:",
    "csrrw a0, mscratch, a0",
    "beqz a0, 2f",
    ".irp n, 1,2,3,4,5,6,7,8,9,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
    "sw x\\n, 4*\\n(a0)",
    ".endr",
    "csrrw t0, mscratch, zero",
    "sw t0, 4*10(a0)",
    "lw sp, _kernel_sp",
    "lw ra, 0(sp)",
    "ret",
    // The kernel itself trapped, perhaps for lack of stack.
    "2: csrw mscratch, zero",
    "la sp, _stack_top",
    "tail {kernel_trap}",
    ".section .bss._kernel_sp, \"aw\", @nobits",
    ".balign 4",
    ".globl _kernel_sp",
    "_kernel_sp: .zero 4",
    kernel_trap = sym kernel_trap,
);

/// # Safety
/// PMP must confine the process to memory that is its alone.
#[inline(always)]
pub unsafe fn run(registers: &Registers) -> Trap {
    // SAFETY: every register is declared as changed, or saved here. The kernel uses neither `gp` nor `tp`.
    // `mstatus.MPP` is U, since the last trap came from there.
    unsafe {
        asm!(
            "addi sp, sp, -16",
            "sw s0, 4(sp)",
            "sw s1, 8(sp)",
            "la t0, 2f",
            "sw t0, 0(sp)",
            "sw sp, _kernel_sp, t0",
            "csrw mscratch, a0",
            "lw t0, 0(a0)",
            "csrw mepc, t0",
            ".irp n, 1,2,3,4,5,6,7,8,9,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,10",
            "lw x\\n, 4*\\n(a0)",
            ".endr",
            "mret",
            "2: lw s0, 4(sp)",
            "lw s1, 8(sp)",
            "addi sp, sp, 16",
            in("a0") registers,
            out("s2") _, out("s3") _, out("s4") _, out("s5") _, out("s6") _,
            out("s7") _, out("s8") _, out("s9") _, out("s10") _, out("s11") _,
            clobber_abi("C"),
        );
    }
    let (cause, pc) = (csr::read!("mcause"), csr::read!("mepc"));
    if cause == ECALL_FROM_PROCESS {
        registers.pc().set(pc.wrapping_add(ECALL_LEN));
        return Trap::Syscall;
    }
    registers.pc().set(pc);
    if cause.cast_signed() < 0 {
        return Trap::Interrupt;
    }
    let (cause, address) = fault(cause, pc);
    Trap::Fault { cause, address }
}

#[cold]
fn fault(cause: usize, pc: usize) -> (Cause, usize) {
    let address = csr::read!("mtval");
    match cause {
        0 | 4 | 6 => (Cause::Misaligned, address),
        1 => (Cause::Execute, pc),
        3 => (Cause::Breakpoint, pc),
        5 => (Cause::Read, address),
        7 => (Cause::Write, address),
        _ => (Cause::IllegalInstruction, pc),
    }
}

extern "C" fn kernel_trap() -> ! {
    let pc = csr::read!("mepc");
    let (cause, address) = fault(csr::read!("mcause"), pc);
    let guard = start::stack_guard();
    let cause = if (guard.start..guard.end).contains(&address) { Cause::StackOverflow } else { cause };
    panic!("{cause:?} in the kernel, at {address:#010x} (pc {pc:#010x})");
}
