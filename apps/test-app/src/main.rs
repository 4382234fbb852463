//! The process that the test kernel runs. Its first argument is its role, and it passes by exiting with 0.

#![no_std]
#![no_main]

extern crate alloc;

mod abuse;
mod bench;
mod fuzz;
mod honest;

use alloc::string::String;

use libtock::syscall::{self, Driver};
use libtock::time::{self, Duration};
use libtock::{ErrorCode, process};

libtock::main!(main, stack = 16 << 10, heap = 768 << 10..=768 << 10);

const CONSOLE: Driver = Driver(1);
const DISPLAY: Driver = Driver(0xA0002);
const AUDIO: Driver = Driver(0xA0003);
const FILES: Driver = Driver(0xA0005);
/// The test kernel's own: command 1 posts two values, 2 takes 8 KiB of grant, and 3 counts calls.
const MAILBOX: Driver = Driver(0xA00FF);

const BREAK: usize = 0;
const MOVE_BREAK: usize = 1;
const RAM_START: usize = 2;
const CODE_START: usize = 4;
const BREAK_LIMIT: usize = 6;

fn main() {
    let arguments = process::arguments();
    let [role, argument] = [0, 1].map(|index| arguments.get(index).map_or("", String::as_str));
    let number = || argument.parse::<usize>().unwrap();
    match role {
        "runtime" => honest::runtime(&arguments),
        "heap" => honest::heap(),
        "cbo-zero" => honest::cache_block_zero(),
        "count" => honest::count(),
        "sleep" => time::sleep(Duration::from_millis(number() as u64)),
        "display" => honest::display(),
        "audio" => honest::audio(),
        "files" => honest::files(),
        "bystander" => honest::bystander(),
        "watch-ram" => honest::watch_ram(),
        "keep-secret" | "check-secret" => honest::secret(role == "keep-secret"),
        "restart" => honest::restart(number()),
        "read" | "write" | "jump" | "zero-line" => abuse::access(role, argument),
        "spin" | "spin-in-syscalls" => abuse::spin(role != "spin"),
        "spin-in-the-kernel" => abuse::fill_the_screen(),
        "recurse" => _ = abuse::recurse(0),
        "huge-frame" => abuse::huge_frame(),
        "exhaust-grants" => abuse::exhaust_grants(),
        "share" => abuse::share(number()),
        "abuse-display" => abuse::display(),
        "abuse-audio" => abuse::audio(),
        "abuse-card" => abuse::card(),
        "litter" => abuse::litter(),
        "pry" => abuse::pry(),
        "fuzz" => fuzz::run(number()),
        "bench" => bench::run(),
        _ => panic!("no role {role}"),
    }
}

fn post(first: usize, second: usize) {
    MAILBOX.command(1, first, second).unwrap();
}

/// Any system call that returns a value. The roles say why theirs do no harm that matters.
fn call(class: usize, arguments: [usize; 4]) -> Result<usize, ErrorCode> {
    // SAFETY: no role uses memory again that it has given away through this.
    let [variant, value, ..] = unsafe { syscall::raw(class, arguments) };
    if variant >= 128 { Ok(value) } else { ErrorCode::check(value).map(|()| 0) }
}

fn memop(operation: usize, argument: usize) -> Result<usize, ErrorCode> {
    call(5, [operation, argument, 0, 0])
}

/// Takes memory above the heap, which must not grow after this.
fn take_memory(len: usize) -> &'static mut [u8] {
    let start = memop(MOVE_BREAK, len).unwrap();
    // SAFETY: it is fresh, and the allocator does not know of it.
    unsafe { core::slice::from_raw_parts_mut(core::ptr::with_exposed_provenance_mut(start), len) }
}

/// All the memory up to the grants.
fn take_all_memory() -> &'static mut [u8] {
    take_memory(memop(BREAK_LIMIT, 0).unwrap() - memop(MOVE_BREAK, 0).unwrap())
}

/// # Safety
/// The line at `address` must be the caller's to write, or the process's end.
unsafe fn zero_line(address: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        core::arch::asm!(".option push", ".option arch, +zicboz", "cbo.zero ({})", ".option pop", in(reg) address)
    };
}
