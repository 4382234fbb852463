//! Numbers as runs of bits, the lowest first.

use alloc::vec::Vec;

/// No field is wider.
const WIDEST: u32 = 24;

pub struct Writer<'a> {
    bytes: &'a mut Vec<u8>,
    pending: u32,
    count: u32,
}

impl<'a> Writer<'a> {
    pub fn new(bytes: &'a mut Vec<u8>) -> Self {
        Self { bytes, pending: 0, count: 0 }
    }

    #[inline]
    pub fn fixed(&mut self, value: u32, width: u32) {
        self.pending |= value << self.count;
        self.count += width;
        while self.count >= 8 {
            self.bytes.push(self.pending as u8);
            (self.pending, self.count) = (self.pending >> 8, self.count - 8);
        }
    }

    /// An exponential Golomb code, in which values under `1 << order` are shortest. They must be under 4095.
    #[inline]
    pub fn small(&mut self, value: u32, order: u32) {
        let biased = value + (1 << order);
        let (width, zeros) = (biased.ilog2(), biased.ilog2() - order);
        self.fixed(((biased - (1 << width)) << 1 | 1) << zeros, zeros + 1 + width);
    }

    #[inline]
    pub fn change(&mut self, from: impl Into<i32>, to: impl Into<i32>, order: u32) {
        let change = to.into() - from.into();
        self.small((change << 1 ^ change >> 31) as u32, order);
    }

    pub fn finish(mut self) {
        self.fixed(0, 7);
    }
}

pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn fixed(&mut self, width: u32) -> Option<u32> {
        (0..width).try_fold(0, |value, place| {
            let bit = self.bytes.get(self.position / 8)? >> (self.position % 8) & 1;
            self.position += 1;
            Some(value | u32::from(bit) << place)
        })
    }

    pub fn small(&mut self, order: u32) -> Option<u32> {
        let width = (order..WIDEST).find(|_| self.fixed(1) == Some(1))?;
        Some((1 << width) + self.fixed(width)? - (1 << order))
    }

    pub fn change<T: Into<i32> + TryFrom<i32>>(&mut self, from: T, order: u32) -> Option<T> {
        let folded = self.small(order)? as i32;
        (from.into() + (folded >> 1 ^ -(folded & 1))).try_into().ok()
    }
}
