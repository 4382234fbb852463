//! The YuzukiNeko on its YuzukiCube-M base board, as `boards/yuzukineko` and `boards/small` both use it.
//! `docs/hardware.md` has the pins as a table.
//!
//! Each function starts a device and gives it to the [`Board`], and may be called once.

#![no_std]

use core::cell::Cell;
use core::ops::{Range, RangeInclusive};

use board::Board;
use capsules_core::button::Button;
use capsules_core::virtual_i2c::MuxI2C;
use capsules_core::{virtual_alarm, virtual_i2c};
use capsules_files::Files;
use capsules_flash::Nor;
use capsules_media::display::DisplayDriver;
use capsules_media::gt967::{self, Gt967};
use capsules_media::jd9168s::Jd9168s;
use f101::codec::Codec;
use f101::display::{Backlight, Display, Link};
use f101::dma::Dma;
use f101::gpio::{Drive, Letter, Pin, Port};
use f101::spif::Spif;
use f101::twi::{Speed, Twi};
use f101::uart::Uart;
use f101::{Failure, pwm};
use kernel::dma::DmaBuffer;
use kernel::hil::display::Size;
use kernel::hil::gpio::FloatingState::{PullNone, PullUp};
use kernel::hil::gpio::Pin as _;
use kernel::hil::i2c::I2CMaster;
use kernel::hil::time::Alarm;
use kernel::{debug, static_buf, static_init};
use rv32::{Clint, Plic};

// Port D.
const TOUCH_BUS: [usize; 2] = [0, 1];
const TOUCH_INTERRUPT: usize = 2;
const TOUCH_RESET: usize = 3;
const AMPLIFIER: usize = 4;
const BUTTON: usize = 5;
/// On the connector CN2, beside the console.
pub const SPARE: [usize; 2] = [6, 7];
const PANEL_RESET: usize = 9;
const DSI_LANES: RangeInclusive<usize> = 12..=21;
const BACKLIGHT: usize = 22;
// Port C.
const FLASH_BUS: RangeInclusive<usize> = 0..=5;

/// Where `hellcat flash` puts a game.
pub const GAME: Range<u32> = 0x48_0000..0xE8_0000;
/// Apps' files. Nothing else in the flash is ever written.
pub const STORE: Range<u32> = 0xE8_0000..0x100_0000;

/// The vendor's levels. This one lights the panel whichever polarity is right.
const FIRST_BACKLIGHT: u8 = 96;
/// -7.5 dB.
const FIRST_VOLUME: u8 = 215;
/// Left Ctrl, which fires in Doom.
const BUTTON_KEY: u8 = 0xE0;

/// Those of port D.
type Pins = &'static [Pin];

/// A report of the start's steps, for the first person with a board.
#[derive(Clone, Copy)]
pub struct Steps {
    pub aloud: bool,
}

impl Steps {
    /// The line is out before the step starts, so the last one names a step that hangs.
    pub fn announce(self, step: &str) {
        if self.aloud {
            debug!("starting: {step}");
            debug::flush();
        }
    }
}

/// Names a device that failed to start, and tells whether it runs.
pub fn check(device: &str, started: Result<(), Failure>) -> bool {
    started.inspect_err(|failure| debug!("{device}: failed to start: {failure}")).is_ok()
}

pub fn core_devices() -> (&'static Plic, &'static Clint<'static>) {
    // SAFETY: these are the chip's own PLIC and CLINT, and `static_init!` lets this run once.
    unsafe {
        (
            static_init!(Plic, Plic::new(f101::PLIC_BASE, f101::PLIC_SOURCES)),
            static_init!(Clint, Clint::new(f101::CLINT_BASE, f101::CRYSTAL_HZ)),
        )
    }
}

pub fn console() -> &'static Uart {
    let (uart, port) = (static_init!(Uart, Uart::new(1)), Port::new(Letter::B));
    let [transmit, receive, ..] = &port.pins;
    receive.deactivate();
    uart.start(115_200);
    transmit.connect(4, PullNone, Drive::Normal);
    receive.connect(4, PullUp, Drive::Normal);
    uart
}

pub fn display(
    board: &Board,
    steps: Steps,
    pins: Pins,
) -> (&'static Display, &'static DisplayDriver<'static>) {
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
    let driver = board.display(display, FIRST_BACKLIGHT);
    board.redraw(driver, display);
    (display, driver)
}

/// `ring` is as for [`Codec::new`].
pub fn sound(board: &Board, steps: Steps, pins: Pins, ring: DmaBuffer) -> &'static Dma {
    steps.announce("DMA controller");
    let dma = &*static_init!(Dma, Dma::start());
    steps.announce("codec and audio PLL");
    let codec = &*static_init!(Codec, Codec::new(&dma.channels[0], ring, virtual_alarm!(board.alarms)));
    if check("sound", codec.power_on(&pins[AMPLIFIER])) {
        board.audio(codec, FIRST_VOLUME);
    }
    dma
}

/// Also returns the bus, for other parts on it.
pub fn touch(
    board: &Board,
    steps: Steps,
    pins: Pins,
    glass: Size,
) -> (&'static Twi, &'static MuxI2C<'static>) {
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
    (twi, bus)
}

pub fn button(board: &Board, pins: Pins) {
    board.buttons(static_init!([Button; 1], [Button { pin: &pins[BUTTON], key: Some(BUTTON_KEY) }]));
}

/// The files driver, whose task is still to be started.
pub fn files(board: &Board) -> &'static Files {
    let files = &*static_init!(Files, Files::new(board.kernel.create_grant(capsules_files::DRIVER)));
    board.kernel.add_driver(capsules_files::DRIVER, files);
    files
}

/// The flash, for the task of `files`. `buffer` is as for [`Nor::new`].
pub fn flash(board: &Board, steps: Steps, files: &'static Files, buffer: DmaBuffer) -> Option<Nor> {
    steps.announce("SPIF");
    let port = Port::new(Letter::C);
    // The pull-ups hold the part's write-protect and hold inputs high while only one line is in use.
    port.pins[FLASH_BUS].iter().for_each(|pin| pin.connect(4, PullUp, Drive::Normal));
    let spif = &*static_init!(Spif, Spif::new(virtual_alarm!(board.alarms)));
    let alarm = virtual_alarm!(board.alarms);
    let port = static_init!(capsules_flash::Port, capsules_flash::Port::new(spif, alarm, &files.task));
    check("flash", spif.start()).then(|| Nor::new(port, buffer))
}
