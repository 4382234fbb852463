//! What goes over the flash's wires while it is selected, and the commands that it knows.

use crate::stop::{Checked, require, violation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    None,
    /// From the flash, on this many lines.
    In(u32),
    Out(u32),
}

/// What follows an opcode. A phase that has no lines is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phases {
    pub address_lines: u32,
    pub mode_lines: u32,
    pub dummy_clocks: u32,
    pub data: Data,
    pub double_rate: bool,
}

#[derive(Clone, Copy)]
pub struct Command {
    pub opcode: u8,
    pub phases: Phases,
    pub address: u32,
    pub mode: u8,
    pub length: usize,
    pub hz: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Identify,
    Read,
    /// The first or the second register.
    ReadStatus(usize),
    WriteStatus(usize),
    EnableWrites(bool),
    Program,
    /// This many bytes.
    Erase(usize),
    Suspend,
    Resume,
}

const SLOW_READ: u8 = 0x03;

const fn bare(data: Data) -> Phases {
    Phases { address_lines: 0, mode_lines: 0, dummy_clocks: 0, data, double_rate: false }
}

const fn addressed(dummy_clocks: u32, data: Data) -> Phases {
    Phases { address_lines: 1, dummy_clocks, ..bare(data) }
}

impl Command {
    /// Checks that the command is one that the flash knows, in the form that it expects.
    pub fn action(&self) -> Checked<Action> {
        let Self { opcode, phases, hz, .. } = *self;
        let (action, expected) = match opcode {
            0x01 => (Action::WriteStatus(0), bare(Data::Out(1))),
            0x02 => (Action::Program, addressed(0, Data::Out(1))),
            SLOW_READ => (Action::Read, addressed(0, Data::In(1))),
            0x04 => (Action::EnableWrites(false), bare(Data::None)),
            0x05 => (Action::ReadStatus(0), bare(Data::In(1))),
            0x06 => (Action::EnableWrites(true), bare(Data::None)),
            0x0B => (Action::Read, addressed(8, Data::In(1))),
            0x20 => (Action::Erase(4 << 10), addressed(0, Data::None)),
            0x31 => (Action::WriteStatus(1), bare(Data::Out(1))),
            0x32 => (Action::Program, addressed(0, Data::Out(4))),
            0x35 => (Action::ReadStatus(1), bare(Data::In(1))),
            0x3B => (Action::Read, addressed(8, Data::In(2))),
            0x52 => (Action::Erase(32 << 10), addressed(0, Data::None)),
            0x6B => (Action::Read, addressed(8, Data::In(4))),
            0x75 => (Action::Suspend, bare(Data::None)),
            0x7A => (Action::Resume, bare(Data::None)),
            0x9F => (Action::Identify, bare(Data::In(1))),
            0xD8 => (Action::Erase(64 << 10), addressed(0, Data::None)),
            0xED => (
                Action::Read,
                Phases { address_lines: 4, mode_lines: 4, double_rate: true, ..addressed(7, Data::In(4)) },
            ),
            _ => violation!("the flash gets the opcode {opcode:#04x}, which is not modelled"),
        };
        require!(
            phases == expected,
            "the opcode {opcode:#04x} comes with {phases:?}, and needs {expected:?}"
        );
        require!(
            phases.mode_lines == 0 || self.mode & 0x30 != 0x20,
            "the mode byte asks for continuous reading, which is not modelled"
        );
        let fastest = if opcode == SLOW_READ { 50_000_000 } else { 100_000_000 };
        require!(hz <= fastest, "the opcode {opcode:#04x} comes at {hz} Hz, and is proven up to {fastest}");
        Ok(action)
    }

    pub fn uses_four_lines(&self) -> bool {
        matches!(self.phases.data, Data::In(4) | Data::Out(4))
    }

    /// The clocks before the data.
    pub fn lead_clocks(&self) -> u64 {
        let Phases { address_lines, mode_lines, dummy_clocks, .. } = self.phases;
        8 + self.clocks(3, address_lines) + self.clocks(1, mode_lines) + u64::from(dummy_clocks)
    }

    pub fn data_clocks(&self, bytes: usize) -> u64 {
        match self.phases.data {
            Data::None => 0,
            Data::In(lines) | Data::Out(lines) => self.clocks(bytes, lines),
        }
    }

    fn clocks(&self, bytes: usize, lines: u32) -> u64 {
        (8 * bytes as u64).checked_div(u64::from(lines) << u32::from(self.phases.double_rate)).unwrap_or(0)
    }
}
