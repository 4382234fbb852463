//! The YuzukiNeko on its YuzukiCube-M base board: wiring and policy. `docs/hardware.md` has the pins as a table.

#![no_std]
#![no_main]

mod bring_up;
mod serial;

use board::Board;
use capsules_core::gpio::AppPin;
use capsules_core::virtual_alarm;
use capsules_media::gt967;
use capsules_storage::sd_card::SdCard;
use capsules_storage::{Layout, Slot};
use f101::gpio::{Drive, Letter, Port};
use f101::interrupts::Handlers;
use f101::sd_host::SdHost;
use f101::{Cache, Watchdog, codec};
use kernel::hil::display::Display as _;
use kernel::hil::gpio::FloatingState::{PullNone, PullUp};
use kernel::{dma_buffer, static_init};
use rv32::Rv32;
use wiring::{SPARE, Steps, check};

use crate::bring_up::{BringUp, is_selftest};
use crate::serial::SerialPort;

const DEFAULT_APP: &str = "launcher";

// Port F.
const CARD_BUS: core::ops::RangeInclusive<usize> = 0..=5;
const CARD_CLOCK: usize = 2;

/// 64 ms.
const SOUND_PERIODS: usize = 6;
/// The most that one command reads: 1.4 ms.
const FLASH_BUFFER: usize = 16 * 1024;

board::heap!(capsules_storage::HEAP_BYTES);

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    let (plic, clint) = wiring::core_devices();
    let console = wiring::console();
    let board = Board::new(console, clint, &Cache, DEFAULT_APP);
    let steps = Steps { aloud: is_selftest(board.kernel.image().command_line()) };
    let port_d = &*static_init!(Port, Port::new(Letter::D));
    let pins = &port_d.pins[..];

    // The panel needs 460 ms, so it goes first. Everything else starts while it waits.
    let (display, display_driver) = wiring::display(&board, steps, pins);
    board.screen(display_driver);
    let sd_host = storage(&board, steps);
    let dma = wiring::sound(&board, steps, pins, dma_buffer!(SOUND_PERIODS * codec::PERIOD_BYTES));
    let (twi, bus) = wiring::touch(&board, steps, pins, display.size());
    board.i2c(bus, &[gt967::ADDRESS]);
    board.thermometer(bus);
    wiring::button(&board, pins);
    board.gpio(static_init!([AppPin; 2], SPARE.map(|number| AppPin::new(&pins[number]))));
    let serial = &*static_init!(SerialPort, SerialPort::new(SPARE.map(|number| &pins[number])));
    board.serial(&serial.uart, serial);
    steps.announce("watchdog");
    board.watchdog(&Watchdog);

    steps.announce("interrupts and memory protection");
    let handlers =
        &*static_init!(Handlers<6>, Handlers::new([&serial.uart, twi, dma, sd_host, port_d, console]));
    handlers.sources().into_iter().for_each(|source| plic.enable(source));
    let chip = Rv32::new(clint, plic, handlers);
    board
        .kernel
        .add_driver(bring_up::DRIVER, static_init!(BringUp, BringUp { display, features: chip.features() }));
    board.run("YuzukiNeko", &chip)
}

fn storage(board: &Board, steps: Steps) -> &'static SdHost {
    steps.announce("SD host");
    let port = Port::new(Letter::F);
    for number in CARD_BUS {
        port.pins[number].connect(2, if number == CARD_CLOCK { PullNone } else { PullUp }, Drive::Strongest);
    }
    let host = &*static_init!(SdHost, SdHost::new(virtual_alarm!(board.alarms)));
    check("card", host.start());
    let card = &*static_init!(SdCard, SdCard::new(host, virtual_alarm!(board.alarms)));
    let slot = Slot { device: card, alarm: virtual_alarm!(board.alarms) };
    let files = wiring::files(board);
    match wiring::flash(board, steps, files, dma_buffer!(FLASH_BUFFER)) {
        Some(nor) => {
            let layout = Layout { game: wiring::GAME, store: wiring::STORE };
            capsules_storage::serve_card_and_flash(files, slot, nor, layout);
        }
        None => capsules_storage::serve_card(files, slot),
    }
    card.start();
    host
}
