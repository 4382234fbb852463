//! The app's own process: its arguments, its place and its end.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use crate::event::Signal;
use crate::syscall::{self, Driver};

const SYSTEM: Driver = Driver(0xA0001);
const COPY_ARGUMENTS: usize = 1;
const FEATURES: usize = 2;
const IN_FRONT: usize = 3;

const CACHE_BLOCK_ZERO: usize = 1;
const MAX_ARGUMENTS: usize = 1024;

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
