//! From the entry point to the app's `main`, and from a panic to the exit.

use core::arch::global_asm;
use core::fmt::Display;
use core::panic::PanicInfo;

use crate::{println, process, syscall};

/// Names the app's `main`, which returns `()` or a `Result<(), impl Display>`, and sizes its memory in bytes.
///
/// ```ignore
/// libtock::main!(main);
/// libtock::main!(main, stack = 64 << 10, heap = 2 << 20..=usize::MAX);
/// ```
///
/// The app does not start without the heap's lower bound, and gets as much up to the upper as is free. The
/// defaults are a stack of 16 KiB and a heap of 32 KiB to 1 MiB.
#[macro_export]
macro_rules! main {
    ($main:path $(, heap = $heap:expr)? $(,)?) => {
        $crate::main!($main, stack = 16 << 10 $(, heap = $heap)?);
    };
    ($main:path, stack = $stack:expr $(,)?) => {
        $crate::main!($main, stack = $stack, heap = 32 << 10..=1 << 20);
    };
    ($main:path, stack = $stack:expr, heap = $heap:expr $(,)?) => {
        core::arch::global_asm!(
            ".globl _stack_size, _least_heap, _most_heap",
            ".set _stack_size, {}",
            ".set _least_heap, {}",
            ".set _most_heap, {}",
            const $stack,
            const *core::ops::RangeInclusive::<usize>::start(&$heap),
            const *core::ops::RangeInclusive::<usize>::end(&$heap),
        );

        #[unsafe(no_mangle)]
        extern "C" fn _libtock_main() -> ! {
            $crate::process::exit($crate::start::Termination::code($main()))
        }
    };
}

/// What `main` may return.
pub trait Termination {
    fn code(self) -> u32;
}

impl Termination for () {
    fn code(self) -> u32 {
        0
    }
}

impl<E: Display> Termination for Result<(), E> {
    fn code(self) -> u32 {
        self.inspect_err(|error| println!("error: {error}")).is_err().into()
    }
}

const PANIC_CODE: u32 = 101;

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    println!("{info}");
    process::exit(PANIC_CODE)
}

// The kernel passes the address of the app's first byte in `a0`, and gives out RAM as zeros.
global_asm!(
    ".section .start, \"ax\"",
    ".globl _start",
    "_start:",
    "addi s0, a0, -{header_room}",
    "li a4, {memop}",
    "li a0, {set_break}",
    "lla a1, _heap_start",
    "ecall",
    "lla sp, _stack_top",
    "li a0, {note_stack}",
    "mv a1, sp",
    "ecall",
    // Copy the initial data.
    "lla t0, _initial_data",
    "lla t1, _data",
    "lla t2, _data_end",
    "j 3f",
    "2: lw t3, 0(t0)",
    "sw t3, 0(t1)",
    "addi t0, t0, 4",
    "addi t1, t1, 4",
    "3: bltu t1, t2, 2b",
    // Each relocation is a place, a type and a value. A static executable has only the relative type.
    "lla t0, _relocations",
    "lla t1, _relocations_end",
    "j 5f",
    "4: lw t2, 0(t0)",
    "lw t3, 8(t0)",
    "add t2, t2, s0",
    "add t3, t3, s0",
    "sw t3, 0(t2)",
    "addi t0, t0, 12",
    "5: bltu t0, t1, 4b",
    "tail _libtock_main",
    header_room = const 128,
    memop = const syscall::MEMOP,
    set_break = const 0,
    note_stack = const 10,
);
