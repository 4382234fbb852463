//! Arrays indexed by 16-bit ids, and allocation that can fail.

use alloc::vec::Vec;
use core::{
    cell::Cell,
    marker::PhantomData,
    ops::{Deref, DerefMut, Index, IndexMut},
};

use wad::Array;

/// A position in a [`Table`].
pub trait Id: Copy {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $Name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub struct $Name(pub u16);

        impl $crate::Id for $Name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(index as u16)
            }

            #[inline]
            fn index(self) -> usize {
                self.0.into()
            }
        }
    )*};
}
pub(crate) use ids;

/// Ids that count from 1 inside, so that an `Option` of one takes no more room.
macro_rules! optional_ids {
    ($($Name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $Name(core::num::NonZeroU16);

        impl $crate::Id for $Name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(core::num::NonZeroU16::MIN.saturating_add(index as u16))
            }

            #[inline]
            fn index(self) -> usize {
                usize::from(self.0.get()) - 1
            }
        }
    )*};
}
pub(crate) use optional_ids;

/// An array that takes one kind of id as its index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table<I, T, Items = Vec<T>>(pub(crate) Items, PhantomData<(I, T)>);

/// A table that never changes, and so may lie in an in-place pack.
pub type Frozen<I, T> = Table<I, T, Array<T>>;

impl<I: Id, T, Items: Deref<Target = [T]>> Table<I, T, Items> {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + use<I, T, Items> {
        (0..self.len()).map(I::from_index)
    }

    pub fn entries(&self) -> impl Iterator<Item = (I, &T)> {
        self.ids().zip(self.iter())
    }

    /// The id of this position, if there is one.
    pub fn id(&self, index: impl Into<usize>) -> Option<I> {
        let index = index.into();
        (index < self.len()).then(|| I::from_index(index))
    }
}

impl<I, T, Items: Default> Default for Table<I, T, Items> {
    fn default() -> Self {
        Self(Items::default(), PhantomData)
    }
}

impl<I, T, Items: From<Vec<T>>> From<Vec<T>> for Table<I, T, Items> {
    fn from(items: Vec<T>) -> Self {
        Self(items.into(), PhantomData)
    }
}

impl<I, T, Items: Deref<Target = [T]>> Deref for Table<I, T, Items> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<I, T> DerefMut for Table<I, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<I: Id, T, Items: Deref<Target = [T]>> Index<I> for Table<I, T, Items> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}

/// A set of ids. Adding to it needs no exclusive access, so the renderer can mark what it sees.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IdSet<I>(Vec<Cell<u8>>, PhantomData<I>);

impl<I: Id> IdSet<I> {
    pub fn new(capacity: usize) -> Result<Self, OutOfMemory> {
        Ok(Self(filled(Cell::new(0), capacity.div_ceil(8))?, PhantomData))
    }

    #[inline]
    pub fn contains(&self, id: I) -> bool {
        self.0[id.index() / 8].get() >> (id.index() % 8) & 1 != 0
    }

    /// Says whether the id is new to the set. If not, its cache line stays clean.
    #[inline]
    pub fn insert(&self, id: I) -> bool {
        let new = !self.contains(id);
        if new {
            self.0[id.index() / 8].update(|bits| bits | 1 << (id.index() % 8));
        }
        new
    }

    pub fn clear(&mut self) {
        self.0.fill(Cell::new(0));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not enough memory")]
pub struct OutOfMemory;

/// An empty vector with room for `count` items.
pub fn reserved<T>(count: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).map_err(|_| OutOfMemory)?;
    Ok(items)
}

pub fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut items = reserved(count)?;
    items.resize(count, value);
    Ok(items)
}

pub fn collected<T>(source: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, OutOfMemory> {
    let mut items = reserved(source.len())?;
    items.extend(source);
    Ok(items)
}

/// Appends an item, growing the vector by an eighth when it is full.
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
    if items.len() == items.capacity() {
        items.try_reserve_exact(items.len() / 8 + 8).map_err(|_| OutOfMemory)?;
    }
    items.push(item);
    Ok(())
}
