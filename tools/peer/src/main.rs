//! doomgeneric on the bare core, as the vendor runs it but with no operating system to pay for: it draws
//! palette indices, which are turned into RGB565 in one of four buffers and cleaned from the cache.

#![no_std]
#![no_main]

mod calls;
mod libc;

use core::arch::{asm, global_asm};
use core::ffi::c_int;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

const PIXELS: usize = 320 * 200;
const BUFFERS: usize = 4;

unsafe extern "C" {
    fn doomgeneric_Create(count: c_int, arguments: *const *mut u8);
    fn doomgeneric_Tick();
    static DG_ScreenBuffer: *const [u8; PIXELS];
    /// Blue, green, red and alpha.
    static colors: [[u8; 4]; 256];
    static palette_changed: AtomicBool;
    static leveltime: AtomicU32;
}

#[repr(align(64))]
struct Screen {
    buffers: [[u16; PIXELS]; BUFFERS],
    palette: [u16; 256],
}

static mut SCREEN: Screen = Screen { buffers: [[0; PIXELS]; BUFFERS], palette: [0; 256] };
static PICTURES: AtomicU32 = AtomicU32::new(0);
/// It moves when it is read or slept on, which is all that a wipe needs.
static CLOCK_MS: AtomicU32 = AtomicU32::new(0);

// Turns misaligned accesses and the caches on, through mxstatus, mcor and mhcr.
global_asm!(
    ".section .text.start
    .globl _start
    _start:
        li t0, 0x408000
        csrs 0x7C0, t0
        li t0, 0x70013
        csrw 0x7C2, t0
        li t0, 0x11FF
        csrw 0x7C1, t0
        la sp, __stack_top
        la tp, __thread_data
        j {main}",
    main = sym main,
);

fn call(request: u32, [first, second, third]: [u32; 3]) -> u32 {
    let answer;
    // SAFETY: the host changes only `a0`, and the buffers that a request names.
    unsafe {
        asm!("wfi", inlateout("a0") request => answer, in("a1") first, in("a2") second, in("a3") third)
    };
    answer
}

extern "C" fn main() -> ! {
    let mut texts = [[0; calls::ARGUMENT_BYTES]; calls::MOST_ARGUMENTS];
    let arguments = texts.each_mut().map(|text| text.as_mut_ptr());
    let count =
        (0..).zip(arguments).take_while(|&(index, text)| call(calls::ARGUMENT, [index, text as u32, 0]) != 0);
    // SAFETY: the arguments are strings, and they stay, as this function never returns.
    unsafe { doomgeneric_Create(count.count() as c_int, arguments.as_ptr()) };
    call(calls::FRAME, [true.into(), 0, 0]);
    loop {
        let before = PICTURES.load(Relaxed);
        // SAFETY: the game has been created, and there is one thread.
        let level_is_new = unsafe {
            doomgeneric_Tick();
            leveltime.load(Relaxed) <= 1
        };
        call(calls::FRAME, [(level_is_new || PICTURES.load(Relaxed) != before + 1).into(), 0, 0]);
    }
}

#[unsafe(no_mangle)]
extern "C" fn DG_DrawFrame() {
    let (turn, screen) = (PICTURES.fetch_add(1, Relaxed) as usize % BUFFERS, &raw mut SCREEN);
    // SAFETY: there is one thread, only this function uses the screen, and the game's buffer is large enough.
    unsafe {
        let Screen { buffers, palette } = &mut *screen;
        if palette_changed.swap(false, Relaxed) {
            let pack = |[blue, green, red, _]: [u16; 4]| red >> 3 << 11 | green >> 2 << 5 | blue >> 3;
            *palette = colors.map(|colour| pack(colour.map(u16::from)));
        }
        buffers[turn]
            .iter_mut()
            .zip(&*DG_ScreenBuffer)
            .for_each(|(pixel, &index)| *pixel = palette[usize::from(index)]);
        asm!(".option push", ".option arch, +xtheadcmo", "th.dcache.call", ".option pop", in("a0") screen);
    }
}

#[unsafe(no_mangle)]
extern "C" fn DG_SleepMs(milliseconds: u32) {
    CLOCK_MS.fetch_add(milliseconds, Relaxed);
}

#[unsafe(no_mangle)]
extern "C" fn DG_GetTicksMs() -> u32 {
    CLOCK_MS.fetch_add(1, Relaxed)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    libc::exit(1)
}
