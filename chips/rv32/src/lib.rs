//! What every RV32 chip shares: start-up, traps, the context switch, PMP, the PLIC and the CLINT.
//!
//! The chip's crate defines `extern "C" fn chip_init()`, and the board's `extern "C" fn main() -> !`.
//! `chip_init` runs first, with a stack but before `.bss` is zeroed.

#![no_std]

mod clint;
mod csr;
mod plic;
mod pmp;
mod start;
mod switch;

use core::arch::asm;

use kernel::dma::{LINE, Line};
use kernel::memory::{PAGE, Span};
use kernel::platform::{Chip, InterruptService, Registers, Trap};

pub use clint::Clint;
pub use plic::Plic;

const TIMER_INTERRUPT: usize = 1 << 7;
const EXTERNAL_INTERRUPT: usize = 1 << 11;

/// In `mstatus`: the previous privilege, the vector and floating-point state, and MPRV.
const PRIVILEGES: usize = 3 << 11 | 3 << 9 | 3 << 13 | 1 << 17;
/// In `menvcfg` and `senvcfg`. The other cache operations stay off.
const CACHE_BLOCK_ZERO: usize = 1 << 7;
/// In `mcounteren` and `scounteren`: `cycle` and `instret`.
const COUNTERS: usize = 0b101;

/// What probing found out about the core.
#[derive(Clone, Copy, Debug)]
pub struct Features {
    pub pmp_entries: usize,
    /// Whether `cbo.zero` zeroes one 64-byte line when a process runs it.
    pub cache_block_zero: bool,
}

pub struct Rv32<'a, I> {
    clint: &'a Clint<'static>,
    plic: &'a Plic,
    devices: &'a I,
    features: Features,
}

impl<'a, I: InterruptService> Rv32<'a, I> {
    /// Readies the core for processes, and locks the memory below the kernel's stack, and what is read-only.
    ///
    /// # Panics
    /// If the core has fewer than 8 PMP entries, or protects in steps of more than 4 KiB.
    pub fn new(clint: &'a Clint<'static>, plic: &'a Plic, devices: &'a I) -> Self {
        let pmp_entries = pmp::init(start::stack_guard(), start::read_only());
        // SAFETY: these take privileges from processes, or give them harmless ones. A core without S mode or
        // without the cache-block extensions lacks some of the registers.
        unsafe {
            asm!("csrc mstatus, {}", in(reg) PRIVILEGES);
            csr::try_write!("medeleg", 0);
            csr::try_write!("mideleg", 0);
            csr::try_write!("satp", 0);
            csr::try_write!("mcountinhibit", 0);
            csr::try_write!("mcounteren", COUNTERS);
            csr::try_write!("scounteren", COUNTERS);
            csr::try_write!("menvcfg", CACHE_BLOCK_ZERO);
            csr::try_write!("senvcfg", CACHE_BLOCK_ZERO);
        }
        let features = Features { pmp_entries, cache_block_zero: probe_cache_block_zero() };
        // SAFETY: `mstatus.MIE` stays clear, so these trap only out of a process, and end a `wfi`.
        unsafe { asm!("csrw mie, {}", in(reg) TIMER_INTERRUPT | EXTERNAL_INTERRUPT) };
        Self { clint, plic, devices, features }
    }

    pub fn features(&self) -> Features {
        self.features
    }
}

impl<I: InterruptService> Chip for Rv32<'_, I> {
    fn protect(&self, code: Span, ram: Span) {
        pmp::open(code, ram);
    }

    #[inline(always)]
    unsafe fn run(&self, registers: &Registers) -> Trap {
        // SAFETY: the caller's promise.
        unsafe { switch::run(registers) }
    }

    fn service_pending_interrupts(&self) {
        let pending = csr::read!("mip");
        if pending & TIMER_INTERRUPT != 0 {
            self.clint.service_interrupt();
        }
        if pending & EXTERNAL_INTERRUPT != 0 {
            self.plic.service_interrupts(self.devices);
        }
    }

    fn sleep(&self) {
        // SAFETY: it only waits.
        unsafe { asm!("wfi") };
    }
}

/// Sleeps for good.
pub fn halt() -> ! {
    loop {
        // SAFETY: with no interrupt enabled it only waits.
        unsafe { asm!("csrw mie, zero", "wfi") };
    }
}

/// Runs the instruction in U mode on the middle of three lines, and looks at what it did.
fn probe_cache_block_zero() -> bool {
    #[unsafe(naked)]
    unsafe extern "C" fn zero_line() {
        core::arch::naked_asm!(
            ".balign 8",
            ".option push",
            ".option arch, +zicboz",
            "cbo.zero (a0)",
            ".option pop",
            "ecall"
        )
    }

    let mut lines = [Line([1; LINE]); 3];
    let (code, line) = (zero_line as *const () as usize, (&raw mut lines[1]).expose_provenance());
    let pages =
        |address: usize| Span { start: address / PAGE * PAGE, end: (address + LINE).next_multiple_of(PAGE) };
    let registers = Registers::default();
    registers.pc().set(code);
    registers.set_arguments([line]);
    pmp::open(pages(code), pages(line));
    // SAFETY: the two instructions touch nothing but the line, and no interrupt is enabled yet.
    let trap = unsafe { switch::run(&registers) };
    pmp::open(Span::default(), Span::default());
    matches!(trap, Trap::Syscall) && lines.map(|line| line.0) == [[1; LINE], [0; LINE], [1; LINE]]
}
