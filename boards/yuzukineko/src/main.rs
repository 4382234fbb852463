//! The YuzukiNeko on its YuzukiCube-M base board: wiring and policy. `docs/hardware.md` has the pins as a table.

#![no_std]
#![no_main]

mod bring_up;
mod serial;

use core::cell::Cell;

use board::Board;
use capsules_core::button::Button;
use capsules_core::gpio::AppPin;
use capsules_core::virtual_i2c::MuxI2C;
use capsules_core::{virtual_alarm, virtual_i2c};
use capsules_media::gt967::{self, Gt967};
use capsules_media::jd9168s::Jd9168s;
use capsules_storage::files::{self, Files};
use capsules_storage::sd_card::SdCard;
use f101::codec::Codec;
use f101::display::{Backlight, Display, Link};
use f101::dma::Dma;
use f101::gpio::{Drive, Letter, Pin, Port};
use f101::interrupts::Handlers;
use f101::sd_host::SdHost;
use f101::twi::{Speed, Twi};
use f101::uart::Uart;
use f101::{Cache, Watchdog, pwm};
use kernel::hil::display::{Display as _, Size};
use kernel::hil::gpio::FloatingState::{PullNone, PullUp};
use kernel::hil::gpio::Pin as _;
use kernel::hil::i2c::I2CMaster;
use kernel::hil::time::Alarm;
use kernel::{static_buf, static_init};
use rv32::{Clint, Plic, Rv32};

use crate::bring_up::{BringUp, Steps, check};
use crate::serial::SerialPort;

const DEFAULT_APP: &str = "launcher";

// Port D.
const TOUCH_BUS: [usize; 2] = [0, 1];
const TOUCH_INTERRUPT: usize = 2;
const TOUCH_RESET: usize = 3;
const AMPLIFIER: usize = 4;
const BUTTON: usize = 5;
/// On the connector CN2, beside the console.
const SPARE: [usize; 2] = [6, 7];
const PANEL_RESET: usize = 9;
const DSI_LANES: core::ops::RangeInclusive<usize> = 12..=21;
const BACKLIGHT: usize = 22;
// Port F.
const CARD_BUS: core::ops::RangeInclusive<usize> = 0..=5;
const CARD_CLOCK: usize = 2;

/// The vendor's levels. This one lights the panel whichever polarity is right.
const FIRST_BACKLIGHT: u8 = 96;
/// -7.5 dB.
const FIRST_VOLUME: u8 = 215;
/// Left Ctrl, which fires in Doom.
const BUTTON_KEY: u8 = 0xE0;

type Pins = &'static [Pin];

board::heap!(capsules_storage::HEAP_BYTES);

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    // SAFETY: these are the chip's own PLIC and CLINT, and nothing else drives them.
    let (plic, clint) = unsafe {
        (Plic::new(f101::PLIC_BASE, f101::PLIC_SOURCES), Clint::new(f101::CLINT_BASE, f101::CRYSTAL_HZ))
    };
    let (plic, clint) = (&*static_init!(Plic, plic), &*static_init!(Clint, clint));
    let console = console();
    let board = Board::new(console, clint, &Cache, DEFAULT_APP);
    let steps = Steps::new(board.kernel.image().command_line());
    let port_d = &*static_init!(Port, Port::new(Letter::D));
    let pins = &port_d.pins[..];

    // The panel needs 460 ms, so it goes first. Everything else starts while it waits.
    let display = display(&board, steps, pins);
    let sd_host = card(&board, steps);
    let dma = sound(&board, steps, pins);
    let twi = touch(&board, steps, pins, display.size());
    board.buttons(static_init!([Button; 1], [Button { pin: &pins[BUTTON], key: Some(BUTTON_KEY) }]));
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

fn console() -> &'static Uart {
    let (uart, port) = (static_init!(Uart, Uart::new(1)), Port::new(Letter::B));
    let [transmit, receive, ..] = &port.pins;
    receive.deactivate();
    uart.start(115_200);
    transmit.connect(4, PullNone, Drive::Normal);
    receive.connect(4, PullUp, Drive::Normal);
    uart
}

fn display(board: &Board, steps: Steps, pins: Pins) -> &'static Display {
    steps.announce("backlight PWM");
    let [_, _, channel, _] = pwm::start();
    pins[BACKLIGHT].connect(4, PullNone, Drive::Normal);
    pins[DSI_LANES].iter().for_each(|pin| pin.connect(4, PullNone, Drive::Strongest));

    let alarm = virtual_alarm!(board.alarms);
    let panel = &*static_init!(Jd9168s, Jd9168s::new(&Link, &pins[PANEL_RESET], alarm));
    alarm.set_alarm_client(panel);
    let backlight = Backlight { channel, level: Cell::new(FIRST_BACKLIGHT), polarity: Cell::new(true) };
    let display = &*static_init!(Display, Display::new(panel, backlight, virtual_alarm!(board.alarms)));
    check("display", display.start(|step| steps.announce(step)));
    board.display(display, FIRST_BACKLIGHT);
    display
}

fn card(board: &Board, steps: Steps) -> &'static SdHost {
    steps.announce("SD host");
    let port = Port::new(Letter::F);
    for number in CARD_BUS {
        port.pins[number].connect(2, if number == CARD_CLOCK { PullNone } else { PullUp }, Drive::Strongest);
    }
    let host = &*static_init!(SdHost, SdHost::new(virtual_alarm!(board.alarms)));
    check("card", host.start());
    let card = &*static_init!(SdCard, SdCard::new(host, virtual_alarm!(board.alarms)));
    let files = &*static_init!(Files, Files::new(card, board.kernel.create_grant(files::DRIVER)));
    files.start();
    card.start();
    board.kernel.add_driver(files::DRIVER, files);
    host
}

fn sound(board: &Board, steps: Steps, pins: Pins) -> &'static Dma {
    steps.announce("DMA controller");
    let dma = &*static_init!(Dma, Dma::start());
    steps.announce("codec and audio PLL");
    let codec = &*static_init!(Codec, Codec::new(&dma.channels[0], virtual_alarm!(board.alarms)));
    if check("sound", codec.power_on(&pins[AMPLIFIER])) {
        board.audio(codec, FIRST_VOLUME);
    }
    dma
}

fn touch(board: &Board, steps: Steps, pins: Pins, glass: Size) -> &'static Twi {
    steps.announce("TWI1 and touch");
    TOUCH_BUS.into_iter().for_each(|number| pins[number].connect(4, PullUp, Drive::Normal));
    let twi = &*static_init!(Twi, Twi::new(1, Speed::Fast400kHz, virtual_alarm!(board.alarms)));
    twi.start();
    let bus = &*static_init!(MuxI2C, MuxI2C::new(twi));
    twi.set_master_client(bus);

    let (device, alarm) = (virtual_i2c!(bus, gt967::ADDRESS), virtual_alarm!(board.alarms));
    let (interrupt, reset) = (&pins[TOUCH_INTERRUPT], &pins[TOUCH_RESET]);
    let touch = &*static_init!(
        Gt967,
        Gt967::new(device, interrupt, reset, alarm, glass, static_buf!(gt967::BUFFER_LEN))
    );
    touch.start();
    board.touch(touch);
    board.i2c(bus, &[gt967::ADDRESS]);
    board.thermometer(bus);
    twi
}
