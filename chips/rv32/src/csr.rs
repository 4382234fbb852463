//! Control and status registers, some of which a core may lack.

macro_rules! read {
    ($name:literal) => {{
        let value: usize;
        // SAFETY: reading these registers changes nothing.
        unsafe { core::arch::asm!(concat!("csrr {}, ", $name), out(reg) value, options(nomem, nostack)) };
        value
    }};
}

/// Writes a register and returns what it then holds, or zero if it does not exist. Unsafe.
macro_rules! try_write {
    ($name:expr, $value:expr) => {{
        let (value, mut held): (usize, usize) = ($value, 0);
        // A trap lands just after the access. It changes `mstatus.MPP`, so that is put back too.
        core::arch::asm!(
            "csrr {status}, mstatus",
            "la {vector}, 2f",
            "csrrw {vector}, mtvec, {vector}",
            concat!("csrw ", $name, ", {value}"),
            concat!("csrr {held}, ", $name),
            ".balign 4",
            "2: csrw mtvec, {vector}",
            "csrw mstatus, {status}",
            value = in(reg) value,
            held = inout(reg) held,
            vector = out(reg) _,
            status = out(reg) _,
        );
        held
    }};
}

pub(crate) use {read, try_write};
