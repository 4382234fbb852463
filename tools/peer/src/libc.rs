//! The part of the C library that needs a system: read-only files and a console, both the host's.

use core::ffi::{CStr, c_char, c_int};

use crate::{call, calls};

const FROM_CURRENT: u32 = 1;
const WRITABLE: u8 = 2;

/// picolibc's `FILE`.
#[repr(C)]
struct Stream {
    unget: u32,
    flags: u8,
    put: extern "C" fn(c_char, *mut Stream) -> c_int,
    get_and_flush: [usize; 2],
}

extern "C" fn put(byte: c_char, _: *mut Stream) -> c_int {
    call(calls::PRINT, [byte.into(), 0, 0]) as c_int
}

static mut CONSOLE: Stream = Stream { unget: 0, flags: WRITABLE, put, get_and_flush: [0; 2] };

#[unsafe(export_name = "stdout")]
static mut OUTPUT: *mut Stream = &raw mut CONSOLE;
#[unsafe(export_name = "stderr")]
static mut ERRORS: *mut Stream = &raw mut CONSOLE;

#[unsafe(no_mangle)]
unsafe extern "C" fn fopen(name: *const c_char, mode: *const c_char) -> u32 {
    // SAFETY: C's `fopen` is given a string as its mode.
    let reading = unsafe { CStr::from_ptr(mode) }.to_bytes().starts_with(b"r");
    if reading { call(calls::OPEN, [name as u32, 0, 0]) } else { 0 }
}

#[unsafe(no_mangle)]
extern "C" fn fseek(file: u32, offset: u32, whence: u32) -> c_int {
    call(calls::SEEK, [file, offset, whence]);
    0
}

#[unsafe(no_mangle)]
extern "C" fn ftell(file: u32) -> u32 {
    call(calls::SEEK, [file, 0, FROM_CURRENT])
}

#[unsafe(no_mangle)]
extern "C" fn fread(buffer: u32, size: u32, count: u32, file: u32) -> u32 {
    call(calls::READ, [file, buffer, size * count]) / size.max(1)
}

#[unsafe(no_mangle)]
pub extern "C" fn exit(_: c_int) -> ! {
    loop {
        call(calls::EXIT, [0; 3]);
    }
}

/// Defines functions that take any arguments, do nothing, and return a constant.
macro_rules! constant_functions {
    ($($name:ident = $result:literal,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> c_int {
            $result
        }
    )*};
}

constant_functions! {
    fclose = 0,
    mkdir = -1,
    remove = -1,
    rename = -1,
    system = -1,
    DG_Init = 0,
    DG_GetKey = 0,
    DG_SetWindowTitle = 0,
}
