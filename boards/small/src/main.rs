//! The YuzukiNeko with the memory of a small chip: one app, which runs in place, files in flash, and no card or heap.
//! `layout.ld` sets the limit.

#![no_std]
#![no_main]

use board::{Board, Tables};
use f101::gpio::{Letter, Port};
use f101::interrupts::Handlers;
use f101::{Cache, Watchdog, codec};
use heapless::Deque;
use kernel::hil::display::Display as _;
use kernel::process::Process;
use kernel::{dma_buffer, static_future, static_init};
use rv32::Rv32;
use wiring::Steps;

const CONSOLE_BYTES: usize = 768;
/// 43 ms.
const SOUND_PERIODS: usize = 4;

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    let (board, chip) = start_devices();
    board.run("a small chip", chip)
}

/// Has a stack frame of its own, which is given back.
#[inline(never)]
fn start_devices() -> (Board, &'static Rv32<'static, Handlers<4>>) {
    let (plic, clint) = wiring::core_devices();
    let console = wiring::console();
    let tables = Tables {
        processes: static_init!([Process; 1], Default::default()),
        console: static_init!(Deque<u8, CONSOLE_BYTES>, Deque::new()),
    };
    let board = Board::minimal(console, clint, &Cache, tables, None);
    let steps = Steps { aloud: false };
    let port_d = &*static_init!(Port, Port::new(Letter::D));
    let pins = &port_d.pins[..];

    let (display, _) = wiring::display(&board, steps, pins);
    let dma = wiring::sound(&board, steps, pins, dma_buffer!(SOUND_PERIODS * codec::PERIOD_BYTES));
    let (twi, _) = wiring::touch(&board, steps, pins, display.size());
    let files = wiring::files(&board);
    if let Some(nor) = wiring::flash(&board, steps, files, dma_buffer!(capsules_flash::PAGE)) {
        files.task.start(static_future!(capsules_flash::serve_alone, (files, nor, wiring::STORE)));
    }
    wiring::button(&board, pins);
    board.watchdog(&Watchdog);

    let handlers = &*static_init!(Handlers<4>, Handlers::new([twi, dma, port_d, console]));
    handlers.sources().into_iter().for_each(|source| plic.enable(source));
    (board, static_init!(Rv32<Handlers<4>>, Rv32::new(clint, plic, handlers)))
}
