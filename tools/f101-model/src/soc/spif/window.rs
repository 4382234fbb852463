//! The window through which the core reads the flash. Data read there is not cached.

use std::ops::Range;

use super::{BY_DMA, Context, GC, MAPPED, PEA, PMA, PSA, Spif, TNM, WINDOW_ON};
use crate::parts::nor::{Command, Data};
use crate::stop::{Checked, require};
use crate::time::{Cycles, ticks};

pub const WINDOW: Range<u32> = 0x0E00_0000..0x1000_0000;
/// What a read at a new place waits for. This fits the vendor's 0.9 us at 100 MHz and double rate.
const FETCHED_AHEAD: usize = 64;

impl Spif {
    /// Returns the value, and how long the core waits for it.
    pub fn read_window(&mut self, address: u32, size: usize, context: &Context) -> Checked<(u32, Cycles)> {
        let on = 1 << WINDOW_ON | 1 << MAPPED;
        self.registers.expect(&[(GC, on | 1 << BY_DMA, on), (TNM, 1 << 28, 0)])?;
        self.require_reset(context.now)?;
        let (start, end) = (self.registers[PSA], self.registers[PEA]);
        require!(
            start <= address && address + size as u32 <= end,
            "it maps only {start:#010x} to {end:#010x}"
        );
        let command = Command {
            address: self.registers[PMA].wrapping_add(address - start),
            ..self.command(self.words_in_registers(), context)?
        };
        require!(
            matches!(command.phases.data, Data::In(_)) && command.phases.address_lines > 0,
            "its command is no read"
        );
        let mut word = [0; 4];
        self.receive(&command, &mut word[..size], context)?;
        let clocks = match self.window_cursor.replace(address + size as u32) == Some(address) {
            // In order, the vendor's reads reach about three quarters of the wires' rate.
            true => command.data_clocks(size * 4) / 3,
            false => command.lead_clocks() + command.data_clocks(FETCHED_AHEAD) + 8,
        };
        Ok((u32::from_le_bytes(word), ticks(clocks, command.hz)))
    }
}
