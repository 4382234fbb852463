//! Waits of microseconds, shorter than an interrupt would take to arrange. Longer ones go on alarms.

use core::arch::asm;

const TICKS_PER_US: u32 = crate::ccu::CRYSTAL_HZ / 1_000_000;

fn ticks() -> u32 {
    let ticks;
    // SAFETY: reading the time has no effect.
    unsafe { asm!("rdtime {}", out(reg) ticks, options(nomem, nostack)) }
    ticks
}

/// Waits for at least `us` microseconds.
pub(crate) fn delay(us: u32) {
    until(us, || false);
}

/// Waits until `done`, for at most `limit_us`, and tells whether it came.
pub(crate) fn until(limit_us: u32, done: impl Fn() -> bool) -> bool {
    let start = ticks();
    while !done() {
        if ticks().wrapping_sub(start) > limit_us * TICKS_PER_US {
            return done();
        }
    }
    true
}
