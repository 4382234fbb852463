//! The data cache: 16 KiB, 4-way, LRU, write-back, write-allocate, with eight fill streams.

use super::{LINE, LINES, Line, Memory, boxed, line_index, line_start, lines_of, offset, span};
use crate::cpu::Mode;
use crate::stop::{Checked, require};
use crate::time::{Cycles, cost};

const WAYS: usize = 4;
const SETS: usize = 64;
const SLOTS: usize = WAYS * SETS;
const STREAMS: usize = 8;
/// Equal to no line's address and to no key.
const NONE: u32 = u32::MAX;

/// All that a hit needs. A key is a line's address with a mode in its low bits, and is there only if that
/// access is known to pass PMP and to change nothing but the order of use.
#[derive(Clone, Copy)]
struct Pass {
    load_key: u32,
    store_key: u32,
    last_use: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub line: u32,
    pub dirty: bool,
    /// Bytes that DMA has replaced in PSRAM since the fill.
    pub stale: u64,
    /// Writing the stale bytes back would destroy data, and not just a descriptor's status.
    pub precious: bool,
    /// What PSRAM holds, while the line is dirty.
    pub behind: Line,
}

const NO_PASS: Pass = Pass { load_key: NONE, store_key: NONE, last_use: 0 };
const EMPTY: Slot = Slot { line: NONE, dirty: false, stale: 0, precious: false, behind: [0; LINE] };

pub(super) struct DataCache {
    passes: [Pass; SLOTS],
    uses: u64,
    /// Where each line of PSRAM was cached last.
    last_slot: Box<[u8; LINES]>,
    pub slots: Box<[Slot; SLOTS]>,
    streams: [u32; STREAMS],
    oldest_stream: usize,
    enabled: bool,
    /// The tags are noise until the first invalidate.
    initialised: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Upkeep {
    Clean,
    Invalidate,
    Flush,
}

impl DataCache {
    pub fn new(enabled: bool) -> Self {
        Self {
            passes: [NO_PASS; SLOTS],
            uses: 0,
            last_slot: boxed(0),
            slots: boxed(EMPTY),
            streams: [0; STREAMS],
            oldest_stream: 0,
            enabled,
            initialised: enabled,
        }
    }

    pub fn forget_permissions(&mut self) {
        (0..SLOTS).for_each(|slot| self.revoke(slot));
    }

    pub fn revoke(&mut self, slot: usize) {
        self.passes[slot] = Pass { last_use: self.passes[slot].last_use, ..NO_PASS };
    }

    pub fn find(&self, line: u32) -> Option<usize> {
        let slot = usize::from(self.last_slot[line_index(line)]);
        (self.slots[slot].line == line).then_some(slot)
    }

    /// A misaligned address keeps low bits that no key has, and one outside PSRAM keeps high ones.
    #[inline(always)]
    fn hit<const SIZE: usize>(&mut self, address: u32, mode: Mode, key: fn(&Pass) -> u32) -> bool {
        let pass = &mut self.passes[usize::from(self.last_slot[line_index(address)])];
        if key(pass) != address & !(LINE - SIZE) as u32 | mode as u32 {
            return false;
        }
        self.uses += 1;
        pass.last_use = self.uses;
        true
    }

    fn fill_cost(&mut self, line: u32) -> Cycles {
        if let Some(stream) = self.streams.iter_mut().find(|last| **last + LINE as u32 == line) {
            *stream = line;
            return cost::STREAMED_FILL;
        }
        self.streams[self.oldest_stream] = line;
        self.oldest_stream = (self.oldest_stream + 1) % STREAMS;
        cost::FILL
    }
}

impl Memory {
    #[inline(always)]
    pub fn load_hit<const SIZE: usize>(&mut self, address: u32, mode: Mode) -> Option<u32> {
        self.dcache.hit::<SIZE>(address, mode, |pass| pass.load_key).then(|| {
            let mut bytes = [0; 4];
            bytes[..SIZE].copy_from_slice(&self.ram[offset(address)..][..SIZE]);
            u32::from_le_bytes(bytes)
        })
    }

    #[inline(always)]
    pub fn store_hit<const SIZE: usize>(&mut self, address: u32, value: u32, mode: Mode) -> bool {
        let hit = self.dcache.hit::<SIZE>(address, mode, |pass| pass.store_key);
        if hit {
            self.ram[offset(address)..][..SIZE].copy_from_slice(&value.to_le_bytes()[..SIZE]);
        }
        hit
    }

    /// A load that PMP has allowed. Returns the cycles that it stalls for.
    pub fn load(&mut self, address: u32, bytes: &mut [u8], mode: Mode) -> Checked<Cycles> {
        let mut stall = 0;
        for (line, mask) in lines_of(address, bytes.len()) {
            let Some(slot) = self.allocate(line, true, &mut stall)? else { continue };
            let stale = self.dcache.slots[slot].stale;
            require!(
                stale & mask == 0,
                "read of {address:#010x} from a cached line that DMA has since replaced: invalidate it first"
            );
            if stale == 0 {
                self.dcache.passes[slot].load_key = line | mode as u32;
            }
        }
        bytes.copy_from_slice(self.peek(address, bytes.len()));
        Ok(stall)
    }

    /// A store that PMP has allowed. One of a whole line is `cbo.zero`, which needs no fill.
    pub fn store(&mut self, address: u32, bytes: &[u8], mode: Mode) -> Checked<Cycles> {
        let mut stall = 0;
        for (line, mask) in lines_of(address, bytes.len()) {
            let Some(index) = self.allocate(line, mask != u64::MAX, &mut stall)? else {
                self.note_write(line);
                continue;
            };
            if !self.dcache.slots[index].dirty {
                self.note_write(line);
                self.dcache.slots[index].behind = *self.line(line);
            }
            let slot = &mut self.dcache.slots[index];
            slot.dirty = true;
            slot.stale &= !mask;
            if slot.stale == 0 {
                self.dcache.passes[index].store_key = line | mode as u32;
            }
        }
        self.ram[span(address, bytes.len())].copy_from_slice(bytes);
        Ok(stall)
    }

    /// The slot that holds `line` after a use of it, or none if the cache is off.
    #[inline]
    fn allocate(&mut self, line: u32, fill: bool, stall: &mut Cycles) -> Checked<Option<usize>> {
        if !self.dcache.enabled {
            *stall += cost::FILL;
            return Ok(None);
        }
        let slot = match self.dcache.find(line) {
            Some(slot) => slot,
            None => self.replace(line, fill, stall)?,
        };
        self.dcache.uses += 1;
        self.dcache.passes[slot].last_use = self.dcache.uses;
        Ok(Some(slot))
    }

    fn replace(&mut self, line: u32, fill: bool, stall: &mut Cycles) -> Checked<usize> {
        let first = line_index(line) % SETS * WAYS;
        let victim =
            (first..first + WAYS).min_by_key(|&slot| self.dcache.passes[slot].last_use).unwrap_or(first);
        let mut cycles = self.write_back(victim)?;
        if fill {
            cycles += self.dcache.fill_cost(line);
            self.traffic.data_fills += 1;
            self.last_fill = line;
        }
        *stall += cycles;
        let prefetched =
            self.prefetched.as_mut().is_some_and(|lines| std::mem::take(&mut lines[line_index(line)]));
        let slot = &mut self.dcache.slots[victim];
        (slot.line, slot.stale, slot.precious) = (line, if prefetched { u64::MAX } else { 0 }, prefetched);
        self.dcache.passes[victim] = NO_PASS;
        self.dcache.last_slot[line_index(line)] = victim as u8;
        Ok(victim)
    }

    fn write_back(&mut self, index: usize) -> Checked<Cycles> {
        let slot = &mut self.dcache.slots[index];
        if !slot.dirty {
            return Ok(0);
        }
        require!(
            slot.stale == 0 || !slot.precious,
            "the cached line at {:#010x} is written back over what DMA put there: invalidate it first",
            slot.line
        );
        (slot.dirty, slot.stale) = (false, 0);
        self.dcache.passes[index].store_key = NONE;
        self.traffic.write_backs += 1;
        Ok(cost::WRITE_BACK)
    }

    fn maintain_slot(&mut self, index: usize, upkeep: Upkeep) -> Checked<Cycles> {
        let stall = if upkeep == Upkeep::Invalidate { 0 } else { self.write_back(index)? };
        if upkeep != Upkeep::Clean {
            let slot = std::mem::replace(&mut self.dcache.slots[index], EMPTY);
            self.dcache.passes[index] = NO_PASS;
            if slot.dirty {
                *self.line_mut(slot.line) = slot.behind;
            }
        }
        Ok(stall)
    }

    pub fn maintain_line(&mut self, address: u32, upkeep: Upkeep) -> Checked<Cycles> {
        if let Some(lines) = self.prefetched.as_mut().filter(|_| upkeep != Upkeep::Clean) {
            lines[line_index(address)] = false;
        }
        self.dcache.find(line_start(address)).map_or(Ok(0), |slot| self.maintain_slot(slot, upkeep))
    }

    pub fn maintain_all(&mut self, upkeep: Upkeep) -> Checked<Cycles> {
        if upkeep != Upkeep::Clean {
            self.dcache.initialised = true;
            self.prefetched.iter_mut().for_each(|lines| lines.fill(false));
        }
        (0..SLOTS).map(|slot| self.maintain_slot(slot, upkeep)).sum()
    }

    pub fn enable_dcache(&mut self, enable: bool) -> Checked {
        let cache = &mut self.dcache;
        if enable && !cache.enabled {
            require!(cache.initialised, "the data cache is turned on without an invalidate");
        } else if !enable && cache.enabled {
            require!(
                !cache.slots.iter().any(|slot| slot.dirty),
                "the data cache is turned off with dirty lines"
            );
            cache.initialised = false;
            cache.forget_permissions();
        }
        cache.enabled = enable;
        Ok(())
    }

    /// What PSRAM itself holds, past the cache.
    pub fn line_behind_cache(&self, address: u32) -> &Line {
        self.dirty_slot(address).map_or(self.line(address), |slot| &slot.behind)
    }

    pub(super) fn dirty_slot(&self, address: u32) -> Option<&Slot> {
        self.dcache.find(line_start(address)).map(|slot| &self.dcache.slots[slot]).filter(|slot| slot.dirty)
    }

    /// Makes PSRAM agree with the core's view of a line.
    pub(super) fn settle(&mut self, line: u32) {
        if let Some(slot) = self.dcache.find(line) {
            self.dcache.slots[slot] = Slot { line, ..EMPTY };
            self.dcache.revoke(slot);
        }
    }
}
