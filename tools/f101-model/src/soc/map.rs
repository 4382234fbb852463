//! Where each block lies, and what it needs before it answers.

use super::ccu::Gate;
use super::display::{dphy, dsi, engine, pwm, tcon, top};
use super::registers::Map;
use super::{ccu, clint, codec, dma, pio, plic, smhc, spif, system, twi, uart, watchdog};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Pio,
    Pwm,
    Ccu,
    Codec,
    Watchdog(usize),
    Uart(usize),
    Twi(usize),
    System,
    Dma,
    Smhc,
    Spif,
    Engine,
    Dsi,
    Dphy,
    TconTop,
    Tcon,
    Plic,
    Clint,
}

pub struct Block {
    pub name: &'static str,
    pub base: u32,
    pub unit: Unit,
    pub map: Map,
    pub gate: Option<Gate>,
}

const fn ungated(name: &'static str, base: u32, unit: Unit, map: Map) -> Block {
    Block { name, base, unit, map, gate: None }
}

const fn gated(name: &'static str, base: u32, unit: Unit, map: Map, gate: Gate) -> Block {
    Block { name, base, unit, map, gate: Some(gate) }
}

const fn uart(name: &'static str, index: usize) -> Block {
    gated(name, 0x0250_0000 + 0x400 * index as u32, Unit::Uart(index), uart::MAP, Gate::uart(index))
}

const fn twi(name: &'static str, index: usize) -> Block {
    gated(name, 0x0250_2000 + 0x400 * index as u32, Unit::Twi(index), twi::MAP, Gate::twi(index))
}

/// In order of address.
pub static BLOCKS: [Block; 26] = [
    ungated("PIO", 0x0200_0000, Unit::Pio, pio::MAP),
    gated("PWM", 0x0200_0C00, Unit::Pwm, pwm::MAP, Gate::PWM),
    ungated("CCU", 0x0200_1000, Unit::Ccu, ccu::MAP),
    gated("CODEC", 0x0203_0000, Unit::Codec, codec::MAP, Gate::CODEC),
    ungated("TIMER_WATCHDOG", 0x0205_00A0, Unit::Watchdog(1), watchdog::MAP),
    uart("UART0", 0),
    uart("UART1", 1),
    uart("UART2", 2),
    uart("UART3", 3),
    uart("UART4", 4),
    uart("UART5", 5),
    twi("TWI0", 0),
    twi("TWI1", 1),
    twi("TWI2", 2),
    ungated("SYSTEM", 0x0300_0000, Unit::System, system::MAP),
    gated("DMA", 0x0300_2000, Unit::Dma, dma::MAP, Gate::DMA),
    gated("SMHC0", 0x0402_0000, Unit::Smhc, smhc::MAP, Gate::SMHC0),
    gated("DE", 0x0500_0000, Unit::Engine, engine::MAP, Gate::ENGINE),
    gated("DSI", 0x0545_0000, Unit::Dsi, dsi::MAP, Gate::DSI),
    gated("DPHY", 0x0545_1000, Unit::Dphy, dphy::MAP, Gate::DPHY),
    gated("TCON_TOP", 0x0546_0000, Unit::TconTop, top::MAP, Gate::TCON_TOP),
    gated("TCON", 0x0546_1000, Unit::Tcon, tcon::MAP, Gate::TCON),
    ungated("WATCHDOG", 0x0601_1000, Unit::Watchdog(0), watchdog::MAP),
    gated("SPIF", 0x0C00_0000, Unit::Spif, spif::MAP, Gate::SPIF),
    ungated("PLIC", 0x1000_0000, Unit::Plic, plic::MAP),
    ungated("CLINT", 0x1400_0000, Unit::Clint, clint::MAP),
];

/// The block that has a register at `address`. The system registers lie scattered around other blocks.
pub fn find(address: u32) -> Option<&'static Block> {
    BLOCKS.iter().rev().find(|block| address >= block.base && block.map.find(address - block.base).is_some())
}

/// The block in whose first 64 KiB an unknown address lies.
pub fn near(address: u32) -> Option<&'static Block> {
    BLOCKS.iter().rev().find(|block| address.wrapping_sub(block.base) < 0x1_0000)
}
