//! The grid that tells which lines are near a point.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use wad::{Array, InPlace, Parts};

use super::LineId;
use crate::{Fixed, Flaw, Point, Vertex};

/// A cell of the grid, or a place outside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    pub x: i16,
    pub y: i16,
}

/// A rectangle of blocks, both corners included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct BlockRange {
    pub low: Block,
    pub high: Block,
}

impl BlockRange {
    #[inline]
    pub fn by_columns(self) -> impl Iterator<Item = Block> {
        let Self { low, high } = self;
        let mut next = if low.y <= high.y { low } else { Block { x: i16::MAX, ..low } };
        core::iter::from_fn(move || {
            let block = Some(next).filter(|block| block.x <= high.x)?;
            next = if block.y < high.y {
                Block { y: block.y + 1, ..block }
            } else {
                Block { x: block.x + 1, ..low }
            };
            Some(block)
        })
    }

    pub fn by_rows(self) -> impl Iterator<Item = Block> {
        let transposed = |Block { x, y }| Block { x: y, y: x };
        Self { low: transposed(self.low), high: transposed(self.high) }.by_columns().map(transposed)
    }
}

#[derive(Default)]
pub struct Blockmap {
    pub origin: Point,
    width: u16,
    height: u16,
    /// The lump: a header, an offset for each block, and lists of lines.
    words: Array<u16>,
}

impl InPlace for Blockmap {
    fn parts(&mut self, parts: &mut impl Parts) {
        parts.value(&mut self.origin);
        parts.value(&mut self.width);
        parts.value(&mut self.height);
        parts.array(&mut self.words);
    }
}

impl Blockmap {
    /// A block is 128 units square.
    pub const SHIFT: u32 = 16 + 7;
    const HEADER: usize = 4;
    const END_OF_LIST: u16 = u16::MAX;

    pub(super) fn new(words: Vec<u16>) -> Result<Self, Flaw> {
        let &[x, y, width, height] = words.first_chunk().ok_or(Flaw::Lacks("BLOCKMAP"))?;
        let origin = Vertex { x: x as i16, y: y as i16 }.point();
        let blockmap = Self { origin, width, height, words: words.into() };
        match blockmap.block_count() <= blockmap.words.len() - Self::HEADER {
            true => Ok(blockmap),
            false => Err(Flaw::Damaged("its BLOCKMAP is cut short")),
        }
    }

    pub fn block_count(&self) -> usize {
        usize::from(self.width) * usize::from(self.height)
    }

    #[inline]
    pub fn block_at(&self, point: Point) -> Block {
        let Point { x, y } = point - self.origin;
        Block { x: (x.0 >> Self::SHIFT) as i16, y: (y.0 >> Self::SHIFT) as i16 }
    }

    /// The blocks that a square touches.
    #[inline]
    pub fn around(&self, centre: Point, radius: Fixed) -> BlockRange {
        let corner = Point::new(radius, radius);
        BlockRange { low: self.block_at(centre - corner), high: self.block_at(centre + corner) }
    }

    /// The position of a block among all blocks, unless it lies outside the grid.
    #[inline]
    pub fn index(&self, block: Block) -> Option<usize> {
        let (x, y) = (usize::try_from(block.x).ok()?, usize::try_from(block.y).ok()?);
        (x < self.width.into() && y < self.height.into()).then(|| y * usize::from(self.width) + x)
    }

    /// The lines listed for a block. These ids come straight from the WAD and are not checked.
    /// Node builders start each list with a zero, which the original takes for line 0.
    #[inline]
    pub(crate) fn lines_in(&self, block: Block) -> impl Iterator<Item = LineId> {
        let list =
            self.index(block).and_then(|index| self.words.get(self.words[Self::HEADER + index].into()..));
        list.unwrap_or_default()
            .iter()
            .take_while(|&&word| word != Self::END_OF_LIST)
            .map(|&word| LineId(word))
    }
}
