//! Counts the instructions of system calls, the caller's included, for `hellcat bench --syscalls`.

use core::arch::asm;

use libtock::println;
use libtock::syscall::raw;

use crate::CONSOLE;

const ROUNDS: usize = 2000;

extern "C" fn written(_: usize, _: usize, _: usize, _: usize) {}

fn instructions() -> usize {
    let count;
    // SAFETY: it reads a counter.
    unsafe { asm!("csrr {}, instret", out(reg) count) };
    count
}

/// The mean, with whatever interrupts come meanwhile.
fn measure(round: impl Fn()) -> usize {
    let start = instructions();
    (0..ROUNDS).for_each(|_| round());
    instructions().wrapping_sub(start).div_ceil(ROUNDS)
}

pub fn run() {
    // The board's devices start first.
    libtock::time::sleep(libtock::time::Duration::from_secs(1));
    let null_command = measure(|| _ = CONSOLE.exists());
    // SAFETY: the upcall does nothing, the byte is static, and the yield declares that it calls a function.
    let write_round_trip = measure(|| unsafe {
        raw(1, [CONSOLE.0, 1, written as *const () as usize, 0]);
        raw(4, [CONSOLE.0, 1, b".".as_ptr().expose_provenance(), 1]);
        raw(2, [CONSOLE.0, 1, 1, 0]);
        asm!("ecall", in("a0") 1, in("a4") 0, clobber_abi("C"));
    });
    println!("\nbench: {{\"null_command\": {null_command}, \"write_round_trip\": {write_round_trip}}}");
}
