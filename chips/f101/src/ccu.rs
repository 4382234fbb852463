//! The clock control unit: bus gates and resets, module clocks, and the PLLs that we start.
//!
//! The core's, the PSRAM's and the peripheral PLL run already, as the loader set them.

use tock_registers::RegisterLongName;
use tock_registers::fields::FieldValue;
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::register_bitfields;
use tock_registers::registers::ReadWrite;

use crate::StaticRef;
use crate::{Failure, wait};

pub const CRYSTAL_HZ: u32 = 24_000_000;

register_bitfields![u32,
    PLL [
        ENABLE OFFSET(31) NUMBITS(1) [],
        REGULATOR OFFSET(30) NUMBITS(1) [],
        LOCK_DETECT OFFSET(29) NUMBITS(1) [],
        LOCKED OFFSET(28) NUMBITS(1) [],
        OUTPUT OFFSET(27) NUMBITS(1) [],
        FRACTIONAL OFFSET(24) NUMBITS(1) [],
        P1 OFFSET(20) NUMBITS(3) [],
        P0 OFFSET(16) NUMBITS(3) [],
        N OFFSET(8) NUMBITS(8) [],
        HALVE_INPUT OFFSET(1) NUMBITS(1) [],
    ],
    MODULE [
        GATE OFFSET(31) NUMBITS(1) [],
        SOURCE OFFSET(24) NUMBITS(3) [],
        SHIFT OFFSET(8) NUMBITS(2) [],
        DIVIDER OFFSET(0) NUMBITS(5) [],
    ],
];

const PLL_PERI: usize = 0x020;
const PLL_VIDEO0: usize = 0x040;
const PLL_AUDIO1: usize = 0x080;
const PLL_AUDIO1_PATTERNS: [usize; 2] = [0x180, 0x184];
const APB1: usize = 0x524;
const UART_CLOCK: usize = 0x528;

fn register<R: RegisterLongName>(offset: usize) -> StaticRef<ReadWrite<u32, R>> {
    // SAFETY: every offset in this file is that of a CCU register.
    unsafe { StaticRef::at(0x0200_1000 + offset) }
}

/// A unit's place on its bus: a gate bit, and a reset bit 16 above it.
#[derive(Clone, Copy)]
pub(crate) struct Bus {
    offset: usize,
    bit: usize,
}

impl Bus {
    pub const DISPLAY_ENGINE: Self = Self { offset: 0x60C, bit: 0 };
    pub const DMA: Self = Self { offset: 0x70C, bit: 0 };
    pub const PWM: Self = Self { offset: 0x7AC, bit: 0 };
    pub const DMA_MEMORY: Self = Self { offset: 0x804, bit: 0 };
    pub const SD_HOST: Self = Self { offset: 0x84C, bit: 0 };
    pub const SPIF: Self = Self { offset: 0x984, bit: 0 };
    pub const CODEC: Self = Self { offset: 0xA5C, bit: 0 };
    pub const DPHY: Self = Self { offset: 0xAA4, bit: 0 };
    pub const TCON_TOP: Self = Self { offset: 0xABC, bit: 0 };
    pub const DSI: Self = Self { offset: 0xB4C, bit: 0 };
    pub const TCON: Self = Self { offset: 0xB7C, bit: 0 };

    pub const fn uart(index: usize) -> Self {
        Self { offset: 0x90C, bit: index }
    }

    pub const fn twi(index: usize) -> Self {
        Self { offset: 0x91C, bit: index }
    }

    /// Puts the unit through a reset and gives it its clock.
    pub fn restart(self) {
        let bus = register::<()>(self.offset);
        let released = 1 << (self.bit + 16);
        bus.set(bus.get() & !released);
        wait::delay(10);
        bus.set(bus.get() | released);
        self.open();
    }

    /// Opens the gate alone, for a unit that has no reset of its own.
    pub fn open(self) {
        let bus = register::<()>(self.offset);
        bus.set(bus.get() | 1 << self.bit);
    }

    pub fn is_running(self) -> bool {
        let both = 0x1_0001 << self.bit;
        register::<()>(self.offset).get() & both == both
    }
}

/// The clocks that units work from, apart from their bus clocks.
#[derive(Clone, Copy)]
pub(crate) enum Module {
    DisplayEngine = 0x600,
    SdHost = 0x830,
    Spif = 0x980,
    Dac = 0xA50,
    Dphy = 0xAA0,
    Dsi = 0xB24,
    Tcon = 0xB60,
}

impl Module {
    /// Runs the clock from the unit's source number `source`, divided by `divisor`.
    pub fn run(self, source: u32, divisor: u32) {
        // The narrowest divider counts to 16; the DAC's needs its fifth bit.
        let shift = u32::from(divisor > 16 && divisor.is_multiple_of(2));
        let setting = MODULE::SOURCE.val(source)
            + MODULE::SHIFT.val(shift)
            + MODULE::DIVIDER.val((divisor >> shift) - 1);
        let clock = register(self as usize);
        clock.modify(MODULE::GATE::CLEAR);
        clock.write(setting);
        clock.modify(MODULE::GATE::SET);
    }
}

/// Runs the UARTs from the crystal.
pub(crate) fn select_uart_clock() {
    register::<()>(UART_CLOCK).set(0);
}

/// Runs the TWIs from the crystal.
pub(crate) fn select_twi_clock() {
    register::<()>(APB1).set(0);
}

/// The peripheral PLL's "2X" output: 1200 MHz under every known loader.
pub(crate) fn peripheral_2x_hz() -> u32 {
    let pll = register::<PLL::Register>(PLL_PERI).extract();
    CRYSTAL_HZ / (pll.read(PLL::HALVE_INPUT) + 1) / (pll.read(PLL::P0) + 1) * (pll.read(PLL::N) + 1)
}

/// The video PLL's "4X" output.
pub(crate) const VIDEO_4X_HZ: u32 = 54 * CRYSTAL_HZ;

pub(crate) fn start_video_pll() -> Result<(), Failure> {
    start_pll(PLL_VIDEO0, PLL::N.val(VIDEO_4X_HZ / CRYSTAL_HZ - 1), 100_000)
        .ok_or("the video PLL did not lock")
}

/// The audio PLL's "DIV5" output: 25 times the 24.576 MHz that 48 kHz sound needs.
pub(crate) const AUDIO_DIV5_HZ: u32 = 128 * CRYSTAL_HZ / 5;

pub(crate) fn start_audio_pll() -> Result<(), Failure> {
    register(PLL_AUDIO1).modify(stopped() + PLL::FRACTIONAL::CLEAR);
    for pattern in PLL_AUDIO1_PATTERNS {
        register::<()>(pattern).set(0);
    }
    start_pll(PLL_AUDIO1, PLL::N.val(127) + PLL::P1.val(4) + PLL::P0.val(1), 2_000)
        .ok_or("the audio PLL did not lock")
}

fn stopped() -> FieldValue<u32, PLL::Register> {
    PLL::OUTPUT::CLEAR + PLL::ENABLE::CLEAR + PLL::REGULATOR::CLEAR + PLL::LOCK_DETECT::CLEAR
}

fn start_pll(offset: usize, factors: FieldValue<u32, PLL::Register>, limit_us: u32) -> Option<()> {
    let pll = register(offset);
    pll.modify(stopped());
    pll.modify(factors + PLL::HALVE_INPUT::CLEAR);
    pll.modify(PLL::REGULATOR::SET);
    pll.modify(PLL::ENABLE::SET);
    pll.modify(PLL::LOCK_DETECT::SET);
    wait::until(limit_us, || pll.is_set(PLL::LOCKED)).then(|| pll.modify(PLL::OUTPUT::SET))
}
