//! The TCON top: the switches between the display engine, the TCON and the DSI host.

use crate::choices::Choices;
use crate::soc::registers::{Registers, registers};
use crate::stop::Checked;

registers! {
    PADS = 0x000,
    DSI_SOURCE = 0x004,
    CLOCK_SOURCE = 0x00C,
    ENGINE_ROUTE = 0x01C => 0x20,
    GATES = 0x020,
}

const DSI_ROUTE: [(u32, u32, u32); 4] =
    [(DSI_SOURCE, 1, 0), (CLOCK_SOURCE, 0x11, 0x11), (ENGINE_ROUTE, 3, 0), (GATES, 1 << 16, 1 << 16)];
const DRIVES_PADS: [(u32, u32, u32); 1] = [(PADS, 1 << 8, 0)];

pub fn new(choices: &Choices) -> Registers {
    Registers::new(MAP).spoiled(&DSI_ROUTE, choices).spoiled(&DRIVES_PADS, choices)
}

pub fn require_dsi_route(top: &Registers) -> Checked {
    top.expect(&DSI_ROUTE)
}

pub fn require_pads(top: &Registers) -> Checked {
    top.expect(&DRIVES_PADS)
}
