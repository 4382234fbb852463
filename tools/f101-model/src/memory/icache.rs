//! The instruction cache's tags: 32 KiB, 2-way, LRU. The decoded blocks stand for its content.

use super::{Memory, line_index, line_start};
use crate::cpu::Mode;

const SETS: usize = 256;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Way {
    line: u32,
    /// The line has been written since the fill, or was dirty then. Data beside code does that harmlessly.
    suspect: bool,
}

const EMPTY: Way = Way { line: NONE, suspect: false };

pub(super) struct InstructionCache {
    /// Each set's most recent line and the mode that may run it, unless it is suspect.
    keys: [u32; SETS],
    /// The most recent way first.
    sets: [[Way; 2]; SETS],
    enabled: bool,
}

pub struct Fetch {
    pub filled: bool,
    /// What is cached may differ from what the core last wrote.
    pub suspect: bool,
}

#[inline(always)]
fn set_of(address: u32) -> usize {
    line_index(address) % SETS
}

impl InstructionCache {
    pub fn new() -> Self {
        Self { keys: [NONE; SETS], sets: [[EMPTY; 2]; SETS], enabled: true }
    }

    pub fn forget_permissions(&mut self) {
        self.keys.fill(NONE);
    }

    fn way_mut(&mut self, line: u32) -> Option<&mut Way> {
        let way = self.sets[set_of(line)].iter_mut().find(|way| way.line == line)?;
        self.keys[set_of(line)] = NONE;
        Some(way)
    }

    pub fn suspect(&mut self, line: u32) {
        if let Some(way) = self.way_mut(line) {
            way.suspect = true;
        }
    }

    pub fn invalidate(&mut self, line: u32) {
        if let Some(way) = self.way_mut(line) {
            *way = EMPTY;
            self.sets[set_of(line)].sort_by_key(|way| way.line == NONE);
        }
    }
}

impl Memory {
    #[inline(always)]
    pub fn fetch_hit(&self, pc: u32, mode: Mode) -> bool {
        self.icache.keys[set_of(pc)] == line_start(pc) | mode as u32
    }

    /// A fetch that PMP has allowed.
    pub fn fetch(&mut self, pc: u32, mode: Mode) -> Fetch {
        let line = line_start(pc);
        let enabled = self.icache.enabled;
        let mut set = self.icache.sets[set_of(pc)];
        if set[0].line != line {
            set.swap(0, 1);
        }
        let filled = set[0].line != line || !enabled;
        if filled {
            set[0] = Way { line, suspect: self.dirty_slot(line).is_some() };
            self.traffic.code_fills += 1;
        }
        let suspect = set[0].suspect;
        self.icache.sets[set_of(pc)] = set;
        self.icache.keys[set_of(pc)] = if enabled && !suspect { line | mode as u32 } else { NONE };
        Fetch { filled, suspect }
    }

    pub fn invalidate_code_line(&mut self, address: u32) {
        self.icache.invalidate(line_start(address));
    }

    pub fn invalidate_code(&mut self) {
        self.icache = InstructionCache { enabled: self.icache.enabled, ..InstructionCache::new() };
    }

    pub fn enable_icache(&mut self, enable: bool) {
        self.icache.enabled = enable;
        self.icache.forget_permissions();
    }
}
