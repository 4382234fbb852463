//! `chip_init`, which the image runs first. It takes the core as the boot ROM's FEL mode or a flash
//! loader left it, with the data cache on or off, and touches no memory.

/// `mxstatus`: the XThead instructions, and misaligned accesses in hardware.
const MXSTATUS_SET: u32 = 1 << 22 | 1 << 17 | 1 << 15;
/// `mxstatus`: legacy page attributes, and cache operations for processes.
const MXSTATUS_CLEAR: u32 = 1 << 21 | 1 << 16;
/// `mcor`: invalidate both caches and every branch predictor.
const INVALIDATE_ALL: u32 = 0x0007_0013;

// OpenSBI's values: the one set that is known to run U-mode processes on this core.
const MCCR2: u32 = 0xA042_0002;
const MHINT: u32 = 0x3A1A_A10C;
const MHCR: u32 = 0x0100_11BF;

core::arch::global_asm!(
    r#"
    .section .text.chip_init, "ax"
    .globl chip_init
    .option push
    .option arch, +xtheadcmo, +xtheadsync
chip_init:
    csrw mip, zero
    li t0, {mxstatus_set}
    csrs 0x7C0, t0
    li t0, {mxstatus_clear}
    csrc 0x7C0, t0
    fence.i

    # Invalidating would drop what a loader left dirty.
    csrr t0, 0x7C1
    andi t0, t0, 2
    beqz t0, 1f
    th.dcache.call
    th.sync.is
1:  li t0, {invalidate_all}
    csrw 0x7C2, t0
    fence
    fence.i

    csrwi 0x7F3, 1 # msmpr: accept snoops
    li t0, {mccr2}
    csrw 0x7C3, t0
    li t0, {mhint}
    csrw 0x7C5, t0
    li t0, {mhcr}
    csrw 0x7C1, t0
    fence
    fence.i
    ret
    .option pop
    "#,
    mxstatus_set = const MXSTATUS_SET,
    mxstatus_clear = const MXSTATUS_CLEAR,
    invalidate_all = const INVALIDATE_ALL,
    mccr2 = const MCCR2,
    mhint = const MHINT,
    mhcr = const MHCR,
);
