//! Physical memory protection, with a grain of 4 KiB.

use super::Mode;
use crate::bits::Bits;
use crate::choices::Choices;

const MOST_ENTRIES: usize = 16;
/// The bits of `pmpaddr` below the grain.
const GRAIN: u32 = 0x3FF;
const LOCKED: u32 = 7;

const OFF: u32 = 0;
const TOP_OF_RANGE: u32 = 1;
const POWER_OF_TWO: u32 = 3;

/// The values are the bits of an entry's configuration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read = 0,
    Write = 1,
    Execute = 2,
}

pub struct Pmp {
    pub entries: usize,
    /// It has changed since the last `sfence.vma`, so the TLB may hold old verdicts.
    pub unfenced: bool,
    configs: [u32; MOST_ENTRIES],
    addresses: [u32; MOST_ENTRIES],
    /// The entries that are on: first and last word address, and configuration.
    regions: Vec<(u32, u32, u32)>,
}

impl Pmp {
    pub fn new(choices: &Choices) -> Self {
        Self {
            entries: if choices.sixteen_pmp_entries { MOST_ENTRIES } else { 8 },
            unfenced: false,
            configs: [0; MOST_ENTRIES],
            addresses: [0; MOST_ENTRIES],
            regions: Vec::new(),
        }
    }

    fn matching(&self, address: u32) -> Option<&(u32, u32, u32)> {
        self.regions.iter().find(|&&(first, last, _)| (first..=last).contains(&(address >> 2)))
    }

    pub fn region_start(&self, address: u32) -> u32 {
        self.matching(address).map_or(0, |&(first, ..)| first << 2)
    }

    pub fn allows(&self, address: u32, access: Access, mode: Mode) -> bool {
        match self.matching(address) {
            Some(&(.., config)) if mode == Mode::User || config.has(LOCKED) => config.has(access as u32),
            _ => mode == Mode::Machine,
        }
    }

    pub fn config_word(&self, index: usize) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|byte| self.config(4 * index + byte) as u8))
    }

    pub fn set_config_word(&mut self, index: usize, word: u32) {
        for (entry, config) in (4 * index..self.entries).zip(word.to_le_bytes().map(u32::from)) {
            if !self.configs[entry].has(LOCKED) {
                // Neither NA4 nor write without read can be selected.
                let unsupported =
                    if config.field(4, 3) == 2 { 0x18 } else { 0 } | if config.has(0) { 0 } else { 2 };
                self.configs[entry] = config & 0x9F & !unsupported;
            }
        }
        self.rebuild();
    }

    pub fn address(&self, entry: usize) -> u32 {
        let address = self.addresses.get(entry).copied().unwrap_or(0);
        if self.config(entry).field(4, 3) == POWER_OF_TWO { address | GRAIN >> 1 } else { address & !GRAIN }
    }

    pub fn set_address(&mut self, entry: usize, address: u32) {
        let above = self.config(entry + 1);
        let locked = self.config(entry).has(LOCKED) || above.has(LOCKED) && above.field(4, 3) == TOP_OF_RANGE;
        if entry < self.entries && !locked {
            self.addresses[entry] = address;
            self.rebuild();
        }
    }

    fn config(&self, entry: usize) -> u32 {
        self.configs.get(entry).copied().unwrap_or(0)
    }

    fn region(&self, entry: usize) -> Option<(u32, u32, u32)> {
        let (address, config) = (self.address(entry), self.configs[entry]);
        match config.field(4, 3) {
            OFF => None,
            TOP_OF_RANGE => {
                let bottom = entry.checked_sub(1).map_or(0, |below| self.addresses[below] & !GRAIN);
                Some((bottom, address.checked_sub(1)?, config))
            }
            _ => {
                let size_mask = address ^ address.wrapping_add(1);
                Some((address & !size_mask, address | size_mask, config))
            }
        }
    }

    fn rebuild(&mut self) {
        let regions = (0..self.entries).filter_map(|entry| self.region(entry)).collect();
        self.unfenced |= regions != self.regions;
        self.regions = regions;
    }
}
