//! A block's registers: their names, offsets and values.

use std::ops::{Index, IndexMut};

use crate::bits::Bits;
use crate::choices::Choices;
use crate::stop::{Checked, require};

/// A register, or an array of them.
pub struct Register {
    pub name: &'static str,
    pub offset: u32,
    pub words: u32,
    pub reset: u32,
}

#[derive(Clone, Copy)]
pub struct Map(pub &'static [Register]);

/// Declares a constant for each `NAME = offset [words] => reset value`, and `MAP`, which lists them.
macro_rules! registers {
    ($($name:ident = $offset:literal $([$words:literal])? $(=> $reset:literal)?,)*) => {
        $(pub const $name: u32 = $offset;)*
        pub const MAP: $crate::soc::registers::Map = $crate::soc::registers::Map(&[$(
            $crate::soc::registers::Register {
                name: stringify!($name),
                offset: $name,
                words: [$($words,)? 1][0],
                reset: [$($reset,)? 0][0],
            }
        ),*]);
    };
}

pub(crate) use registers;

impl Map {
    pub fn find(self, offset: u32) -> Option<&'static Register> {
        self.0.iter().find(|register| offset.wrapping_sub(register.offset) < 4 * register.words)
    }

    /// The register's name, with the distance into it if it is an array.
    pub fn name(self, offset: u32) -> String {
        match self.find(offset) {
            Some(register) if register.words == 1 => register.name.into(),
            Some(register) => format!("{}+{:#x}", register.name, offset - register.offset),
            None => format!("+{offset:#x}"),
        }
    }
}

/// Indexed by offset.
pub struct Registers {
    map: Map,
    words: Vec<u32>,
}

impl Registers {
    pub fn new(map: Map) -> Self {
        let length = map.0.iter().map(|register| register.offset / 4 + register.words).max().unwrap_or(0);
        let mut words = vec![0; length as usize];
        for register in map.0 {
            words[register.offset as usize / 4..][..register.words as usize].fill(register.reset);
        }
        Self { map, words }
    }

    /// Checks a list of `(register, mask, value of the masked bits)`.
    pub fn expect(&self, settings: &[(u32, u32, u32)]) -> Checked {
        settings.iter().try_for_each(|&(offset, mask, wanted)| {
            require!(
                self[offset] & mask == wanted,
                "{} is {:#010x}, but its bits {mask:#010x} must be {wanted:#010x}",
                self.map.name(offset),
                self[offset]
            );
            Ok(())
        })
    }

    /// Gives these settings the opposite of what they need, if unknown reset bits are not to be zero.
    pub fn spoiled(mut self, settings: &[(u32, u32, u32)], choices: &Choices) -> Self {
        for &(offset, mask, wanted) in settings.iter().filter(|_| choices.reset_bits_set) {
            self[offset] = self[offset] & !mask | !wanted & mask;
        }
        self
    }

    /// Field `index` of an array of fields, `width` bits each, that starts at `offset`.
    pub fn packed(&self, offset: u32, width: u32, index: u32) -> u32 {
        let bit = width * index;
        self[offset + bit / 32 * 4].field(bit % 32 + width - 1, bit % 32)
    }
}

impl Index<u32> for Registers {
    type Output = u32;

    fn index(&self, offset: u32) -> &u32 {
        &self.words[offset as usize / 4]
    }
}

impl IndexMut<u32> for Registers {
    fn index_mut(&mut self, offset: u32) -> &mut u32 {
        &mut self.words[offset as usize / 4]
    }
}
