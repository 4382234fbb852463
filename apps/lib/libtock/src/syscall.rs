//! Tock's system calls, for writing the app's side of a driver.

use core::arch::asm;

use crate::{ErrorCode, Result};

const YIELD: usize = 0;
const SUBSCRIBE: usize = 1;
const COMMAND: usize = 2;
const ALLOW_READ_WRITE: usize = 3;
const ALLOW_READ_ONLY: usize = 4;
pub(crate) const MEMOP: usize = 5;
const EXIT: usize = 6;

const FIRST_SUCCESS: usize = 128;

pub(crate) type Upcall = unsafe extern "C" fn(usize, usize, usize, *const ());

/// Any system call but a yield that runs an upcall. Returns `a0` to `a3`.
///
/// # Safety
/// The kernel may go on using memory and functions that the arguments name.
#[inline(always)]
pub unsafe fn raw(class: usize, [mut a0, mut a1, mut a2, mut a3]: [usize; 4]) -> [usize; 4] {
    // SAFETY: the kernel changes only these four registers; the rest is the caller's promise.
    unsafe {
        asm!("ecall", inout("a0") a0, inout("a1") a1, inout("a2") a2, inout("a3") a3, in("a4") class, options(nostack));
    }
    [a0, a1, a2, a3]
}

/// # Safety
/// As for [`raw`].
#[inline(always)]
unsafe fn call(class: usize, arguments: [usize; 4]) -> Result<[usize; 3]> {
    // SAFETY: the caller's promise.
    let [variant, values @ ..] = unsafe { raw(class, arguments) };
    if variant >= FIRST_SUCCESS { Ok(values) } else { Err(ErrorCode::from_number(values[0])) }
}

/// A driver, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Driver(pub usize);

impl Driver {
    pub fn exists(self) -> bool {
        self.command(0, 0, 0).is_ok()
    }

    /// Returns up to three values; the rest mean nothing. A command that lends memory is only as safe as the wrapper around it, which
    /// must own that memory until the loan ends.
    #[inline(always)]
    pub fn command(self, command: usize, arg1: usize, arg2: usize) -> Result<[usize; 3]> {
        // SAFETY: a command shares no function, and no memory but a loan.
        unsafe { call(COMMAND, [self.0, command, arg1, arg2]) }
    }

    /// Lets the driver read `buffer` while `f` runs.
    #[inline]
    pub fn with_read_only<T>(self, slot: usize, buffer: &[u8], f: impl FnOnce() -> Result<T>) -> Result<T> {
        // SAFETY: the buffer is borrowed until it has been taken back.
        unsafe { self.with(ALLOW_READ_ONLY, slot, buffer.as_ptr().expose_provenance(), buffer.len(), f) }
    }

    /// Lets the driver read and write `buffer` while `f` runs.
    #[inline]
    pub fn with_read_write<T>(
        self,
        slot: usize,
        buffer: &mut [u8],
        f: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        // SAFETY: the buffer is borrowed, exclusively, until it has been taken back.
        unsafe { self.with(ALLOW_READ_WRITE, slot, buffer.as_mut_ptr().expose_provenance(), buffer.len(), f) }
    }

    /// Sleeps until this upcall comes, and returns its arguments. It need not be subscribed, and no other runs.
    #[inline]
    pub fn wait_for(self, upcall: usize) -> [usize; 3] {
        // SAFETY: this yield runs no function.
        let [values @ .., _] = unsafe { raw(YIELD, [2, self.0, upcall, 0]) };
        values
    }

    /// Gives the driver a buffer until the slot is allowed again.
    ///
    /// # Safety
    /// The buffer must last that long, and may change in any system call and at any interrupt.
    pub unsafe fn allow_read_write(self, slot: usize, buffer: *mut [u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call(ALLOW_READ_WRITE, [self.0, slot, buffer.expose_provenance(), buffer.len()]) }.map(drop)
    }

    /// Gives the driver a buffer until the slot is allowed again.
    ///
    /// # Safety
    /// The buffer must last that long.
    pub unsafe fn allow_read_only(self, slot: usize, buffer: *const [u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call(ALLOW_READ_ONLY, [self.0, slot, buffer.expose_provenance(), buffer.len()]) }.map(drop)
    }

    /// # Safety
    /// It must be sound to call `function` with `data` in any later yield.
    pub(crate) unsafe fn subscribe(self, upcall: usize, function: Upcall, data: *const ()) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { call(SUBSCRIBE, [self.0, upcall, function as usize, data.expose_provenance()]) }.map(drop)
    }

    /// # Safety
    /// The memory must be the driver's to use, in the way of `class`, until this returns.
    #[inline]
    unsafe fn with<T>(
        self,
        class: usize,
        slot: usize,
        address: usize,
        len: usize,
        f: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        // SAFETY: the caller's promise. A panic in `f` ends the process, so the buffer is always taken back.
        unsafe {
            call(class, [self.0, slot, address, len])?;
            let result = f();
            raw(class, [self.0, slot, 0, 0]);
            result
        }
    }
}

/// Runs one upcall, sleeping until there is one if `wait` is set. Returns whether one ran.
#[inline]
pub(crate) fn yield_(wait: bool) -> bool {
    let mut called = u8::from(wait);
    // SAFETY: an upcall is a C function called from here, and `subscribe` made sure that it is sound.
    unsafe {
        asm!("ecall", in("a0") usize::from(wait), in("a1") &raw mut called, in("a4") YIELD, clobber_abi("C"))
    };
    called != 0
}

/// # Safety
/// Lowering the break must not take away memory that is in use.
pub(crate) unsafe fn memop(operation: usize, argument: usize) -> Result<usize> {
    // SAFETY: the caller's promise.
    unsafe { call(MEMOP, [operation, argument, 0, 0]) }.map(|[value, ..]| value)
}

pub(crate) fn exit(restart: bool, code: u32) -> ! {
    // SAFETY: the process does not run on.
    unsafe { asm!("ecall", in("a0") usize::from(restart), in("a1") code, in("a4") EXIT, options(noreturn)) }
}
