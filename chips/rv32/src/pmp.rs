//! Physical memory protection, in seven of the eight entries that every core here has.
//!
//! Entry 0 is the kernel's stack guard, locked so that it binds M mode too. Entries 1 and 2 bound the
//! board's read-only memory, if it has any, and are locked as well. They come before the process's, since an
//! unlocked entry that matches first allows the kernel everything. Entries 3 and 4 bound the running
//! process's code, and 5 and 6 its RAM.

use core::arch::asm;

use kernel::memory::{PAGE, Span};

use crate::csr;

const READ: usize = 1;
const WRITE: usize = 2;
const EXECUTE: usize = 4;
const TOP_OF_RANGE: usize = 1 << 3;
const POWER_OF_TWO: usize = 3 << 3;
const LOCKED: usize = 1 << 7;

const FEWEST_ENTRIES: usize = 8;

/// Closes everything to processes, and returns the number of entries: 8 or 16.
pub fn init(guard: Span, read_only: Span) -> usize {
    // SAFETY: unlocked entries do not bind the kernel, nothing uses the guard, and nothing writes to
    // what the linker script calls read-only.
    unsafe {
        csr::try_write!("pmpcfg0", 0);
        csr::try_write!("pmpcfg1", 0);
        csr::try_write!("pmpcfg2", 0);
        csr::try_write!("pmpcfg3", 0);
        // An entry that is off keeps only the address bits that it can tell apart.
        let kept = csr::try_write!("pmpaddr7", usize::MAX);
        assert!(kept & (PAGE >> 2) != 0, "the core has fewer than 8 PMP entries of 4 KiB");
        let entries = if csr::try_write!("pmpaddr15", usize::MAX) == 0 { FEWEST_ENTRIES } else { 16 };

        asm!("csrw pmpaddr0, {}", in(reg) (guard.start | (guard.len() / 2 - 1)) >> 2);
        asm!("csrw pmpaddr1, {}", "csrw pmpaddr2, {}", in(reg) read_only.start >> 2, in(reg) read_only.end >> 2);
        let flash = if read_only.is_empty() { 0 } else { LOCKED | TOP_OF_RANGE | READ | EXECUTE };
        open(Span::default(), Span::default());
        asm!(
            "csrw pmpcfg0, {}",
            "csrw pmpcfg1, {}",
            "sfence.vma",
            in(reg) LOCKED | POWER_OF_TWO | flash << 16,
            in(reg) TOP_OF_RANGE | READ | EXECUTE | (TOP_OF_RANGE | READ | WRITE) << 16,
        );
        entries
    }
}

pub fn open(code: Span, ram: Span) {
    // SAFETY: these entries bind only processes. The fence is for cores that keep PMP results in their TLB.
    unsafe {
        asm!(
            "csrw pmpaddr3, {}",
            "csrw pmpaddr4, {}",
            "csrw pmpaddr5, {}",
            "csrw pmpaddr6, {}",
            "sfence.vma",
            in(reg) code.start >> 2,
            in(reg) code.end >> 2,
            in(reg) ram.start >> 2,
            in(reg) ram.end >> 2,
        );
    }
}
