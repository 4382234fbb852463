//! Lists linked through 16-bit indices into a vector.

use alloc::vec::Vec;

use doom_world::{OutOfMemory, table::push};

/// Ends a list. No item has this index, so `get` gives `None` for it.
pub const NONE: u16 = u16::MAX;

/// Gives the new item's index.
#[inline]
pub fn append<T>(items: &mut Vec<T>, item: T) -> Result<u16, OutOfMemory> {
    let index = u16::try_from(items.len()).ok().filter(|&index| index != NONE).ok_or(OutOfMemory)?;
    push(items, item).map(|()| index)
}
