use alloc::{boxed::Box, vec::Vec};

use bytemuck::{Pod, Zeroable};
use doom_world::table;

/// Heap that the cache leaves free while it has anything to give up, for the many small things
/// whose allocation cannot fail softly.
const HEADROOM: usize = 384 << 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// Bytes that start on a cache line, so that a texture column or a row of a flat spans no more
/// lines than it must.
#[derive(Default)]
pub struct Block(Box<[Line]>);

impl Block {
    /// At least `size` bytes of one value, or `None` if the heap has no room.
    fn filled(size: usize, byte: u8) -> Option<Self> {
        let count = size.div_ceil(size_of::<Line>()).max(1);
        let lines = table::filled(Line([byte; _]), count).ok()?;
        Some(Self(lines.into_boxed_slice()))
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

#[derive(Default)]
struct Slot {
    block: Block,
    recently_used: bool,
}

/// Blocks under small integer keys, within a budget. What has gone unused longest makes way,
/// as judged by a clock hand.
pub struct Cache {
    slots: Vec<Slot>,
    hand: usize,
    held: usize,
    budget: usize,
}

impl Cache {
    pub fn new(budget: usize) -> Self {
        Self { slots: Vec::new(), hand: 0, held: 0, budget }
    }

    pub fn budget(&self) -> usize {
        self.budget
    }

    /// Bytes that can be added before anything is evicted.
    fn room(&self) -> usize {
        self.budget.saturating_sub(self.held)
    }

    #[inline]
    pub fn holds(&self, key: usize) -> bool {
        self.slots.get(key).is_some_and(|slot| !slot.block.0.is_empty())
    }

    /// The bytes under a key that the cache [`holds`](Self::holds).
    #[inline]
    pub fn get(&mut self, key: usize) -> &[u8] {
        let slot = &mut self.slots[key];
        // Storing on every use would make the processor write the slot's line back.
        if !slot.recently_used {
            slot.recently_used = true;
        }
        slot.block.bytes()
    }

    /// A block to write to and [`insert`](Self::insert), or `None` if evicting everything
    /// does not make room for it.
    pub fn allocate(&mut self, size: usize, filler: u8) -> Option<Block> {
        if size > self.budget {
            return None;
        }
        while self.room() < size {
            self.evict()?;
        }
        while !heap_has_room(size + HEADROOM) && self.evict().is_some() {}
        Block::filled(size, filler)
    }

    pub fn insert(&mut self, key: usize, block: Block) {
        if key >= self.slots.len() {
            self.slots.resize_with(key + 1, Slot::default);
        }
        self.held += block.bytes().len();
        self.held -= self.slots[key].block.bytes().len();
        self.slots[key] = Slot { block, recently_used: true };
    }

    pub fn clear(&mut self) {
        while self.evict().is_some() {}
    }

    /// Drops one block, or gives `None` if there is none.
    fn evict(&mut self) -> Option<()> {
        while self.held > 0 {
            self.hand = (self.hand + 1) % self.slots.len();
            let slot = &mut self.slots[self.hand];
            if !core::mem::take(&mut slot.recently_used) && !slot.block.0.is_empty() {
                self.held -= core::mem::take(&mut slot.block).bytes().len();
                return Some(());
            }
        }
        None
    }
}

fn heap_has_room(size: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    // The compiler would otherwise drop the allocation and assume that it succeeds.
    core::hint::black_box(&mut probe).try_reserve(size).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(cache: &mut Cache, key: usize) {
        let block = cache.allocate(64, 0).unwrap();
        cache.insert(key, block);
    }

    #[test]
    fn a_block_in_use_outlasts_idle_ones() {
        let mut cache = Cache::new(4 * 64);
        (0..5).for_each(|key| add(&mut cache, key));
        let busy = (0..4).find(|&key| cache.holds(key)).unwrap();
        for key in 5..7 {
            cache.get(busy);
            add(&mut cache, key);
        }
        assert!(cache.holds(busy));
        assert_eq!((0..7).filter(|&key| cache.holds(key)).count(), 4);
    }

    #[test]
    fn a_block_beyond_the_budget_is_refused_and_evicts_nothing() {
        let mut cache = Cache::new(128);
        add(&mut cache, 0);
        assert!(cache.allocate(129, 0).is_none());
        assert!(cache.holds(0));
    }
}
