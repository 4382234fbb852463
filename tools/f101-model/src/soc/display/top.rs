//! The TCON top: the switches between the display engine, the TCON and the DSI host.

use crate::soc::registers::{Registers, registers};
use crate::stop::Checked;

registers! {
    PADS = 0x000,
    DSI_SOURCE = 0x004,
    CLOCK_SOURCE = 0x00C,
    ENGINE_ROUTE = 0x01C => 0x20,
    GATES = 0x020,
}

pub fn new() -> Registers {
    Registers::new(MAP)
}

pub fn require_dsi_route(top: &Registers) -> Checked {
    top.expect(&[
        (DSI_SOURCE, 1, 0),
        (CLOCK_SOURCE, 0x11, 0x11),
        (ENGINE_ROUTE, 3, 0),
        (GATES, 1 << 16, 1 << 16),
    ])
}

pub fn require_pads(top: &Registers) -> Checked {
    top.expect(&[(PADS, 1 << 8, 0)])
}
