//! Reaching into the machine from outside, as a debug probe does.

use super::Machine;
use crate::memory::in_ram;
use crate::stop::Stop;

impl Machine {
    pub fn pc(&self) -> u32 {
        self.core.pc
    }

    /// `x0` to `x31`.
    pub fn registers(&self) -> [u32; 32] {
        std::array::from_fn(|index| self.core.x[index])
    }

    pub fn set_registers(&mut self, registers: [u32; 32], pc: u32) {
        self.core.x[1..32].copy_from_slice(&registers[1..]);
        self.core.pc = pc & !1;
    }

    /// PSRAM as the core sees it. `None` outside it.
    pub fn peek(&self, address: u32, length: usize) -> Option<&[u8]> {
        in_ram(address, length).then(|| self.core.memory.peek(address, length))
    }

    /// Writes PSRAM and both caches' view of it. `None` outside it.
    pub fn poke(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        in_ram(address, bytes.len()).then(|| self.core.memory.poke(address, bytes))
    }

    /// Reads a device register as the core would, with every check and side effect.
    pub fn read_register(&mut self, address: u32) -> Result<u32, Stop> {
        self.core.read_register(address, 4).map_err(|cause| self.stopped(cause))
    }

    pub fn write_register(&mut self, address: u32, value: u32) -> Result<(), Stop> {
        self.core.write_register(address, 4, value).map_err(|cause| self.stopped(cause))
    }
}
