//! The clock control unit: PLLs, module clocks, bus gates and resets.

use super::registers::{Registers, registers};
use crate::bits::{Bits, flag};
use crate::choices::Choices;
use crate::stop::{Checked, require, violation};
use crate::time::{CPU_HZ, CRYSTAL_HZ, Cycles, MICROSECOND, NEVER};

registers! {
    PLL_CPU = 0x000 => 0xE800_1900,
    PLL_DDR = 0x010 => 0xF800_1400,
    PLL_PERI = 0x020 => 0xE821_6310,
    PLL_VIDEO0 = 0x040 => 0x0000_6202,
    PLL_AUDIO1 = 0x080,
    PLL_AUDIO1_PAT0 = 0x180,
    PLL_AUDIO1_PAT1 = 0x184,
    PLL_CPU_SPREAD = 0x200,
    PSI_CLK = 0x510 => 0x0300_0002,
    APB0_CLK = 0x520 => 0x0300_0102,
    APB1_CLK = 0x524,
    UART_CLK = 0x528,
    MBUS_RESET = 0x540 => 0x4000_0000,
    MBUS_CLK = 0x544 => 0x8300_0001,
    DE_CLK = 0x600,
    DE_BUS = 0x60C,
    DMA_BUS = 0x70C,
    PWM_BUS = 0x7AC,
    PSRAM_CLK = 0x800 => 0xC000_0000,
    MBUS_GATES = 0x804,
    PSRAM_RESET = 0x808 => 0x0001_0000,
    PSRAM_BUS = 0x80C => 0x0001_0001,
    SMHC0_CLK = 0x830,
    SMHC_BUS = 0x84C,
    UART_BUS = 0x90C,
    TWI_BUS = 0x91C,
    SPIF_CLK = 0x980,
    SPIF_BUS = 0x984,
    DAC_CLK = 0xA50,
    ADC_CLK = 0xA54,
    CODEC_BUS = 0xA5C,
    USB_CLK = 0xA70,
    USB_BUS = 0xA8C,
    DPHY_CLK = 0xAA0,
    DPHY_BUS = 0xAA4,
    TCON_TOP_BUS = 0xABC,
    DSI_CLK = 0xB24,
    DSI_BUS = 0xB4C,
    TCON_CLK = 0xB60,
    TCON_BUS = 0xB7C,
    CPU_CLK = 0xD00 => 0x0500_0000,
}

/// The registers that the core and its memory run from.
const VITAL: [u32; 9] =
    [PLL_DDR, PSI_CLK, APB0_CLK, MBUS_RESET, MBUS_CLK, PSRAM_CLK, PSRAM_RESET, PSRAM_BUS, PLL_PERI];
const PLLS: [u32; 4] = [PLL_CPU, PLL_PERI, PLL_VIDEO0, PLL_AUDIO1];

// Every PLL
const ENABLE: u32 = 31;
const REGULATOR: u32 = 30;
const LOCK_DETECTOR: u32 = 29;
const LOCKED: u32 = 28;
const OUTPUT: u32 = 27;
const CPU_UPDATE: u32 = 26;
const LOCK_TIME: Cycles = 200 * MICROSECOND;

/// A unit's bit in a bus register. Its reset is 16 bits higher, unless it shares another unit's.
#[derive(Clone, Copy)]
pub struct Gate {
    register: u32,
    bit: u32,
    reset_register: u32,
}

impl Gate {
    pub const CODEC: Self = Self::at(CODEC_BUS, 0);
    pub const DMA: Self = Self::at(DMA_BUS, 0);
    pub const DPHY: Self = Self { reset_register: DSI_BUS, ..Self::at(DPHY_BUS, 0) };
    pub const DSI: Self = Self::at(DSI_BUS, 0);
    pub const ENGINE: Self = Self::at(DE_BUS, 0);
    pub const PWM: Self = Self::at(PWM_BUS, 0);
    pub const SMHC0: Self = Self::at(SMHC_BUS, 0);
    pub const SPIF: Self = Self::at(SPIF_BUS, 0);
    pub const TCON: Self = Self::at(TCON_BUS, 0);
    pub const TCON_TOP: Self = Self::at(TCON_TOP_BUS, 0);

    const fn at(register: u32, bit: u32) -> Self {
        Self { register, bit, reset_register: register }
    }

    pub const fn uart(index: usize) -> Self {
        Self::at(UART_BUS, index as u32)
    }

    pub const fn twi(index: usize) -> Self {
        Self::at(TWI_BUS, index as u32)
    }
}

#[derive(Clone, Copy)]
enum Source {
    Crystal,
    Slow,
    Psi,
    Peri1x,
    Peri2x,
    Peri480,
    Peri800,
    Video1x,
    Video2x,
    Video4x,
    AudioDiv2,
    AudioDiv5,
}

/// A clock with a choice of sources, a divider in its low bits, and perhaps a power of two in bits 9:8.
pub struct Module {
    register: u32,
    sources: &'static [Source],
    divider_bits: u32,
    prescaled: bool,
    gated: bool,
}

impl Module {
    pub const APB1: Self = Self {
        gated: false,
        ..Self::new(APB1_CLK, &[Source::Crystal, Source::Slow, Source::Psi, Source::Peri1x], 5, true)
    };
    pub const UART: Self = Self {
        gated: false,
        ..Self::new(
            UART_CLK,
            &[Source::Crystal, Source::Slow, Source::Peri480, Source::Peri1x, Source::AudioDiv2],
            5,
            false,
        )
    };
    pub const SMHC0: Self =
        Self::new(SMHC0_CLK, &[Source::Crystal, Source::Peri1x, Source::Peri2x, Source::AudioDiv2], 4, true);
    pub const SPIF: Self =
        Self::new(SPIF_CLK, &[Source::Crystal, Source::Peri1x, Source::Peri2x, Source::Peri800], 5, false);
    pub const DAC: Self =
        Self::new(DAC_CLK, &[Source::AudioDiv2, Source::AudioDiv5, Source::Peri1x], 5, true);
    pub const ENGINE: Self =
        Self::new(DE_CLK, &[Source::Peri2x, Source::Video4x, Source::AudioDiv2], 5, false);
    pub const DSI: Self =
        Self::new(DSI_CLK, &[Source::Crystal, Source::Peri1x, Source::Video2x, Source::AudioDiv2], 4, false);
    pub const DPHY: Self =
        Self::new(DPHY_CLK, &[Source::Video4x, Source::Peri2x, Source::AudioDiv2], 5, false);
    pub const TCON: Self =
        Self::new(TCON_CLK, &[Source::Video1x, Source::Video4x, Source::Peri2x, Source::AudioDiv2], 4, true);

    const fn new(register: u32, sources: &'static [Source], divider_bits: u32, prescaled: bool) -> Self {
        Self { register, sources, divider_bits, prescaled, gated: true }
    }
}

pub struct Ccu {
    registers: Registers,
    /// By the order of `PLLS`.
    locked_at: [Cycles; 4],
}

impl Ccu {
    pub fn new(choices: &Choices) -> Self {
        let mut registers = Registers::new(MAP);
        if choices.from_loader {
            (registers[UART_BUS], registers[DMA_BUS]) = (0x0002_0002, 0x0001_0001);
            (registers[SPIF_BUS], registers[SPIF_CLK]) = (0x0001_0001, 0x8100_0002);
        } else {
            (registers[UART_BUS], registers[USB_BUS], registers[USB_CLK]) =
                (0x0008_0008, 0x0100_0100, 3 << 30);
        }
        if choices.reset_bits_set {
            (registers[PLL_VIDEO0], registers[PLL_AUDIO1]) = (0x4800_4100, 0x4932_5500);
            registers[PLL_AUDIO1_PAT0] = 0xC001_288D;
            for module in [DE_CLK, SMHC0_CLK, DAC_CLK, DPHY_CLK, DSI_CLK] {
                registers[module] = 0x0200_000C;
            }
        }
        Self { registers, locked_at: [0, 0, NEVER, NEVER] }
    }

    fn locked(&self, pll: u32, now: Cycles) -> bool {
        PLLS.iter().zip(self.locked_at).any(|(&register, time)| register == pll && time <= now)
    }

    pub fn read(&self, offset: u32, now: Cycles) -> u32 {
        let value = self.registers[offset];
        value | flag(LOCKED, self.locked(offset, now) && value.has(LOCK_DETECTOR))
    }

    pub fn write(&mut self, offset: u32, mut value: u32, now: Cycles) -> Checked {
        let old = self.registers[offset];
        if let Some(pll) = PLLS.iter().position(|&pll| pll == offset) {
            value &= !(1 << LOCKED | 1 << CPU_UPDATE);
            if !(value.has(ENABLE) && value.has(REGULATOR)) {
                self.locked_at[pll] = NEVER;
            } else if (value ^ old) & !(1 << LOCK_DETECTOR | 1 << OUTPUT) != 0 {
                self.locked_at[pll] = now + LOCK_TIME;
            }
            let opened = value.has(ENABLE) && value.has(OUTPUT) && !old.has(OUTPUT);
            require!(!opened || self.locked(offset, now), "the output is opened before the PLL has locked");
        }
        require!(
            offset != SPIF_CLK || value.field(23, 5) == 0,
            "a second divider is set, and the vendor's drivers disagree about it"
        );
        if VITAL.contains(&offset) {
            require!(
                value == old,
                "the core, its buses or PSRAM run from this, and it is changed to {value:#010x}"
            );
        }
        if offset == PLL_CPU || offset == CPU_CLK {
            let same_rate = (value ^ old) & !(1 << LOCK_DETECTOR) == 0;
            require!(
                same_rate,
                "the core's clock is changed from {} MHz, its only proven rate",
                CPU_HZ / 1_000_000
            );
        }
        self.registers[offset] = value;
        Ok(())
    }

    pub fn holds_in_reset(&self, gate: Gate) -> bool {
        !self.registers[gate.reset_register].has(gate.bit + 16)
    }

    pub fn require_running(&self, gate: Gate) -> Checked {
        let Gate { register, bit, reset_register } = gate;
        require!(
            self.registers[register].has(bit),
            "its clock gate is closed (CCU {} bit {bit})",
            MAP.name(register)
        );
        require!(
            !self.holds_in_reset(gate),
            "it is in reset (CCU {} bit {})",
            MAP.name(reset_register),
            bit + 16
        );
        Ok(())
    }

    pub fn require_dma_memory_gate(&self) -> Checked {
        require!(self.registers[MBUS_GATES].has(0), "its memory bus gate is closed (CCU MBUS_GATES bit 0)");
        Ok(())
    }

    /// In Hz.
    pub fn rate(&self, module: &Module, now: Cycles) -> Checked<u64> {
        let (value, name) = (self.registers[module.register], || MAP.name(module.register));
        require!(!module.gated || value.has(31), "its module clock is off (CCU {} bit 31)", name());
        let Some(&source) = module.sources.get(value.field(26, 24) as usize) else {
            violation!("CCU {} selects a source that does not exist", name())
        };
        let prescale = if module.prescaled { value.field(9, 8) } else { 0 };
        Ok((self.source(source, now)? >> prescale) / u64::from(value.field(module.divider_bits - 1, 0) + 1))
    }

    /// Checks that a module's clock runs at between `low` and `high` MHz.
    pub fn require_rate(&self, module: &Module, (low, high): (u64, u64), now: Cycles) -> Checked {
        let mhz = self.rate(module, now)? / 1_000_000;
        require!(
            (low..=high).contains(&mhz),
            "CCU {} gives {mhz} MHz, not {low} to {high}",
            MAP.name(module.register)
        );
        Ok(())
    }

    fn source(&self, source: Source, now: Cycles) -> Checked<u64> {
        let audio = self.registers[PLL_AUDIO1];
        Ok(match source {
            Source::Crystal => CRYSTAL_HZ,
            Source::Slow => 32_768,
            Source::Psi => 200_000_000,
            Source::Peri480 => 480_000_000,
            Source::Peri800 => 800_000_000,
            Source::Peri1x => 600_000_000,
            Source::Peri2x => 1_200_000_000,
            Source::Video1x => self.oscillator(PLL_VIDEO0, now)? / 4,
            Source::Video2x => self.oscillator(PLL_VIDEO0, now)? / 2,
            Source::Video4x => self.oscillator(PLL_VIDEO0, now)?,
            Source::AudioDiv2 => self.oscillator(PLL_AUDIO1, now)? / u64::from(audio.field(18, 16) + 1),
            Source::AudioDiv5 => self.oscillator(PLL_AUDIO1, now)? / u64::from(audio.field(22, 20) + 1),
        })
    }

    fn oscillator(&self, pll: u32, now: Cycles) -> Checked<u64> {
        let (value, pattern) = (self.registers[pll], self.registers[PLL_AUDIO1_PAT0]);
        require!(
            self.locked(pll, now) && value.has(OUTPUT),
            "CCU {} is off, not locked or gated",
            MAP.name(pll)
        );
        let fractional = pll == PLL_AUDIO1 && value.has(24) && pattern.has(31);
        let factor = u64::from(value.field(15, 8) + 1) << 17
            | u64::from(if fractional { pattern.field(16, 0) } else { 0 });
        let hz = (CRYSTAL_HZ * factor) >> (17 + value.field(1, 1));
        let most = if pll == PLL_AUDIO1 { 3_072_000_000 } else { 2_520_000_000 };
        require!((288_000_000..=most).contains(&hz), "CCU {} runs at {hz} Hz, out of range", MAP.name(pll));
        Ok(hz)
    }
}
