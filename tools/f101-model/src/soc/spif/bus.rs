//! The wires to the flash: what the controller puts on them, and whether it samples the answer in time.

use std::ops::Range;

use super::{Context, DOUBLE_RATE, GC, SETTINGS, Spif, TC};
use crate::bits::Bits;
use crate::choices::Choices;
use crate::parts::nor::{Command, Data, Phases};
use crate::soc::ccu::{Gate, Module};
use crate::soc::pio::Pin;
use crate::stop::{Checked, require, violation};

// TC
const SAMPLING_ON: u32 = 1 << 20 | 1 << 6;
pub const SAMPLING: u32 = SAMPLING_ON | 7 << 16 | 0x3F;
const HALVED_CLOCK: u32 = 26;

/// The sampling mode and the delays that work. Their number is the vendor's; their place differs by board.
fn good_samples(double_rate: bool, choices: &Choices) -> (u32, Range<u32>) {
    let shift = (choices.seed % 8) as u32;
    if double_rate { (0, 4 * shift..4 * shift + 31) } else { (1, 2 * shift..2 * shift + 49) }
}

pub fn loaders_sampling(choices: &Choices) -> u32 {
    let (mode, delays) = good_samples(true, choices);
    1 << HALVED_CLOCK | SAMPLING_ON | mode << 16 | delays.start.midpoint(delays.end)
}

impl Spif {
    pub(super) fn wire_hz(&self, context: &Context) -> Checked<u64> {
        let double_rate = self.registers[GC].has(DOUBLE_RATE);
        require!(
            self.registers[TC].has(HALVED_CLOCK) == double_rate,
            "GC bit 16 and TC bit 26 disagree about double rate"
        );
        context.ccu.require_running(Gate::SPIF)?;
        (0..6).try_for_each(|number| context.pio.require_function(Pin::new('C', number), 4))?;
        Ok(context.ccu.rate(&Module::SPIF, context.now)? >> u32::from(double_rate))
    }

    pub(super) fn command(
        &self,
        [phases, address, widths, counts]: [u32; 4],
        context: &Context,
    ) -> Checked<Command> {
        self.registers.expect(&SETTINGS)?;
        let lines =
            |phase: u32, low: u32| if phases.has(phase) { 1 << widths.field(low + 1, low) } else { 0 };
        require!(lines(28, 6) == 1, "the opcode has to go out, and on one line");
        require!(!phases.has(24) || counts.field(25, 24) == 2, "the flash takes addresses of 3 bytes");
        let data = match (lines(8, 0), lines(12, 0)) {
            (0, 0) => Data::None,
            (lines, 0) => Data::In(lines),
            (0, lines) => Data::Out(lines),
            _ => violation!("the command both sends and receives"),
        };
        Ok(Command {
            opcode: widths.field(31, 24) as u8,
            phases: Phases {
                address_lines: lines(24, 4),
                mode_lines: lines(20, 2),
                dummy_clocks: if phases.has(16) { counts.field(23, 16) } else { 0 },
                data,
                double_rate: self.registers[GC].has(DOUBLE_RATE),
            },
            address: if phases.has(24) { address } else { 0 },
            mode: widths.field(23, 16) as u8,
            length: (counts.field(31, 31) << 16 | counts.field(15, 0)) as usize,
            hz: self.wire_hz(context)?,
        })
    }

    /// A bad sample point gives noise and no violation, since trying is the only way to find a good one.
    pub(super) fn receive(&mut self, command: &Command, data: &mut [u8], context: &Context) -> Checked {
        self.nor.execute(command, data, context.now)?;
        let (setting, double_rate) = (self.registers[TC], command.phases.double_rate);
        let in_time = if setting & SAMPLING_ON == SAMPLING_ON {
            require!(context.now >= self.sampling_settled, "the sample point has not had its 1 ms to settle");
            let (mode, delays) = good_samples(double_rate, context.choices);
            setting.field(18, 16) == mode && delays.contains(&setting.field(5, 0))
        } else {
            command.hz << u32::from(double_rate) <= 50_000_000
        };
        if !in_time {
            self.noise.fill(data);
        }
        Ok(())
    }
}
