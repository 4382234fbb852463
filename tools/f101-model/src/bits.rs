//! Fields of a word, numbered as a data sheet numbers them.

pub trait Bits: Copy {
    /// Bits `high` down to `low`, moved to the bottom.
    fn field(self, high: u32, low: u32) -> u32;

    fn has(self, bit: u32) -> bool {
        self.field(bit, bit) != 0
    }

    /// The lowest `width` bits as a signed number.
    fn sign_extend(self, width: u32) -> u32 {
        ((self.field(31, 0) << (32 - width)) as i32 >> (32 - width)) as u32
    }
}

impl Bits for u32 {
    #[inline]
    fn field(self, high: u32, low: u32) -> u32 {
        self << (31 - high) >> (31 - high + low)
    }
}

/// The word whose bit `n` is `set`.
pub fn flag(n: u32, set: bool) -> u32 {
    u32::from(set) << n
}
