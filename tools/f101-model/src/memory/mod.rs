//! PSRAM and the two caches, with the checks that software keeps them coherent.
//!
//! The array always holds what the core sees. A dirty line keeps a copy of what is really in PSRAM,
//! which is what an instruction fetch gets and what an invalidate brings back.

mod dcache;
mod dma;
mod icache;

use std::ops::Range;

use dcache::DataCache;
pub use dcache::Upkeep;
pub use dma::Supply;
use icache::InstructionCache;

use crate::choices::Choices;
use crate::time::Counters;

pub const RAM_BASE: u32 = 0x4000_0000;
pub const RAM_SIZE: usize = 16 << 20;
pub const LINE: usize = 64;
pub const LINES: usize = RAM_SIZE / LINE;

pub type Line = [u8; LINE];

pub struct Memory {
    /// With room past the end, so that a masked offset needs no bounds check.
    ram: Box<[u8; RAM_SIZE + LINE]>,
    dcache: DataCache,
    icache: InstructionCache,
    /// Lines that the prefetcher may hold as they were before DMA wrote them.
    prefetched: Option<Box<[bool; LINES]>>,
    history: Box<[History; LINES]>,
    /// Fills and write-backs so far; the core counts the rest.
    pub traffic: Counters,
    /// The line of the latest data fill.
    pub last_fill: u32,
}

/// What has happened to a line of PSRAM.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum History {
    #[default]
    Untouched,
    /// The sound DMA has read it, and nothing has written it since.
    Played,
    /// Since entry, or since it was played.
    WrittenOnce,
    WrittenTwice,
}

/// An array too large for the stack.
pub fn boxed<T: Clone, const N: usize>(element: T) -> Box<[T; N]> {
    vec![element; N].try_into().unwrap_or_else(|_| unreachable!("the vector has N elements"))
}

pub fn in_ram(address: u32, length: usize) -> bool {
    address >= RAM_BASE && (address - RAM_BASE) as usize + length <= RAM_SIZE
}

#[inline(always)]
fn offset(address: u32) -> usize {
    address as usize % RAM_SIZE
}

#[inline(always)]
pub fn line_index(address: u32) -> usize {
    offset(address) / LINE
}

#[inline(always)]
pub fn line_start(address: u32) -> u32 {
    address & !(LINE as u32 - 1)
}

fn span(address: u32, length: usize) -> Range<usize> {
    offset(address)..offset(address) + length
}

/// The lines that a range touches, each with a mask of the bytes that it covers there.
fn lines_of(address: u32, length: usize) -> impl Iterator<Item = (u32, u64)> {
    let end = address + length as u32;
    (line_start(address)..end).step_by(LINE).map(move |line| {
        let (first, past) = (address.max(line) - line, (end - line).min(LINE as u32));
        (line, ((1u128 << past) - (1u128 << first)) as u64)
    })
}

impl Memory {
    pub fn new(choices: &Choices) -> Self {
        let mut ram: Box<[u8; RAM_SIZE + LINE]> = boxed(0);
        fastrand::Rng::with_seed(choices.seed).fill(&mut ram[..]);
        Self {
            ram,
            dcache: DataCache::new(choices.from_loader && choices.loader_leaves_cache_on),
            icache: InstructionCache::new(),
            prefetched: choices.eager_prefetch.then(|| boxed(false)),
            history: boxed(History::Untouched),
            traffic: Counters::default(),
            last_fill: 0,
        }
    }

    /// What the core would read, at no cost and with no check. The range must be in PSRAM.
    pub fn peek(&self, address: u32, length: usize) -> &[u8] {
        &self.ram[span(address, length)]
    }

    /// Writes as a loader or a debugger does: coherently, and at no cost.
    pub fn poke(&mut self, address: u32, bytes: &[u8]) {
        self.ram[span(address, bytes.len())].copy_from_slice(bytes);
        for (line, _) in lines_of(address, bytes.len()) {
            self.settle(line);
            self.icache.invalidate(line);
        }
    }

    /// How much PSRAM the core or a device has written to, in whole lines.
    pub fn bytes_written(&self) -> u64 {
        (self.history.iter().filter(|&&history| history != History::Untouched).count() * LINE) as u64
    }

    /// Makes every access prove its permission again, after a change to PMP.
    pub fn forget_permissions(&mut self) {
        self.dcache.forget_permissions();
        self.icache.forget_permissions();
    }

    fn line(&self, address: u32) -> &Line {
        &self.ram.as_chunks().0[line_index(address)]
    }

    fn line_mut(&mut self, address: u32) -> &mut Line {
        &mut self.ram.as_chunks_mut().0[line_index(address)]
    }

    fn note_write(&mut self, line: u32) {
        let history = &mut self.history[line_index(line)];
        *history = match *history {
            History::Untouched | History::Played => History::WrittenOnce,
            _ => History::WrittenTwice,
        };
        self.icache.suspect(line);
    }
}
