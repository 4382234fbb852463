//! The app's own process: its arguments, its memory, its place and its end.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::{ptr, slice};

use crate::event::Signal;
use crate::syscall::{self, Driver};

const SYSTEM: Driver = Driver(0xA0001);
const COPY_ARGUMENTS: usize = 1;
const FEATURES: usize = 2;
const IN_FRONT: usize = 3;

const CACHE_BLOCK_ZERO: usize = 1;
const MAX_ARGUMENTS: usize = 1024;

const CODE_END: usize = 5;

unsafe extern "C" {
    static _rom_start: u8;
    static _ram_start: u8;
    static _stack_top: u8;
    static _heap_start: u8;
}

static FRONT_CHANGED: Signal = Signal::new(SYSTEM, 0);

/// All that followed the app's name on its command line.
pub fn argument_text() -> String {
    let mut text = vec![0; MAX_ARGUMENTS];
    let copied = SYSTEM.with_read_write(0, &mut text, || SYSTEM.command(COPY_ARGUMENTS, 0, 0));
    text.truncate(copied.map_or(0, |[len, ..]| len));
    String::from_utf8(text).unwrap_or_default()
}

/// The arguments, split at spaces outside double quotes.
pub fn arguments() -> Vec<String> {
    let mut quoted = false;
    let text = argument_text();
    let words = text.split(|character| {
        quoted ^= character == '"';
        character == ' ' && !quoted
    });
    words.filter(|word| !word.is_empty()).map(|word| word.replace('"', "")).collect()
}

/// The read-only data that `hellcat` has put after an app that runs in place. It starts on a page, and is empty
/// for other apps.
pub fn rom() -> &'static [u8] {
    let start = (&raw const _rom_start).addr();
    // SAFETY: the call changes nothing. The app may read up to the end of its code, and nothing writes there.
    unsafe {
        let len = syscall::memop(CODE_END, 0).unwrap_or(0).saturating_sub(start);
        slice::from_raw_parts(ptr::with_exposed_provenance(start), len)
    }
}

/// The most bytes of stack that have been in use. RAM starts as zeros, so that is down to the lowest word that is not.
pub fn stack_peak() -> usize {
    let (bottom, top) = ((&raw const _ram_start).addr(), (&raw const _stack_top).addr());
    let is_used = |&address: &usize| {
        let word: usize;
        // SAFETY: the word is in the app's stack. Rust itself may not read memory that it has not written.
        unsafe {
            core::arch::asm!("lw {}, 0({})", out(reg) word, in(reg) address, options(nostack, readonly))
        };
        word != 0
    };
    top - (bottom..top).step_by(size_of::<usize>()).find(is_used).unwrap_or(top)
}

/// The RAM that the app's statics take.
pub fn static_bytes() -> usize {
    heap_start() - (&raw const _stack_top).addr()
}

pub(crate) fn heap_start() -> usize {
    (&raw const _heap_start).addr()
}

/// Whether this app may run `cbo.zero`, on lines of 64 bytes. The kernel has tried it.
pub fn has_cache_block_zero() -> bool {
    SYSTEM.command(FEATURES, 0, 0).is_ok_and(|[features, ..]| features & CACHE_BLOCK_ZERO != 0)
}

/// Whether display, audio, touch and keys are this app's. After the first call, a change ends a `wait`.
pub fn is_in_front() -> bool {
    FRONT_CHANGED.listen().and_then(|()| SYSTEM.command(IN_FRONT, 0, 0)).is_ok_and(|[front, ..]| front != 0)
}

/// Zero means success.
pub fn exit(code: u32) -> ! {
    syscall::exit(false, code)
}

/// Starts the app afresh, with the same arguments.
pub fn restart() -> ! {
    syscall::exit(true, 0)
}
