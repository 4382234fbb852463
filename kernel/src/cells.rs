//! Tock's cells: mutable state behind the shared references that drivers hold to each other.

use core::cell::{Cell, RefCell};

/// A `Cell` that may be empty, typically holding a client.
pub struct OptionalCell<T>(Cell<Option<T>>);

impl<T> OptionalCell<T> {
    pub const fn empty() -> Self {
        Self(Cell::new(None))
    }

    pub const fn new(value: T) -> Self {
        Self(Cell::new(Some(value)))
    }

    pub fn set(&self, value: T) {
        self.0.set(Some(value));
    }

    pub fn insert(&self, value: Option<T>) {
        self.0.set(value);
    }

    pub fn clear(&self) {
        self.0.set(None);
    }

    pub fn take(&self) -> Option<T> {
        self.0.take()
    }

    pub fn replace(&self, value: T) -> Option<T> {
        self.0.replace(Some(value))
    }

    pub fn is_some(&self) -> bool {
        let value = self.0.take();
        let is_some = value.is_some();
        self.0.set(value);
        is_some
    }

    pub fn is_none(&self) -> bool {
        !self.is_some()
    }
}

impl<T: Copy> OptionalCell<T> {
    pub fn get(&self) -> Option<T> {
        self.0.get()
    }

    pub fn map<R>(&self, f: impl FnOnce(T) -> R) -> Option<R> {
        self.get().map(f)
    }
}

impl<T> Default for OptionalCell<T> {
    fn default() -> Self {
        Self::empty()
    }
}

/// Holds a mutable reference, typically to a buffer that is at times with another driver.
pub struct TakeCell<'a, T: ?Sized>(OptionalCell<&'a mut T>);

impl<'a, T: ?Sized> TakeCell<'a, T> {
    pub const fn empty() -> Self {
        Self(OptionalCell::empty())
    }

    pub const fn new(value: &'a mut T) -> Self {
        Self(OptionalCell::new(value))
    }

    pub fn take(&self) -> Option<&'a mut T> {
        self.0.take()
    }

    pub fn replace(&self, value: &'a mut T) -> Option<&'a mut T> {
        self.0.replace(value)
    }

    pub fn is_some(&self) -> bool {
        self.0.is_some()
    }

    pub fn is_none(&self) -> bool {
        self.0.is_none()
    }

    /// Runs `f` on the content, if there is any. The cell is empty meanwhile.
    pub fn map<R>(&self, f: impl FnOnce(&mut T) -> R) -> Option<R> {
        let value = self.take()?;
        let result = f(value);
        self.replace(value);
        Some(result)
    }
}

/// Holds a value that is too large to copy, and lends it to one closure at a time.
pub struct MapCell<T>(RefCell<Option<T>>);

impl<T> MapCell<T> {
    pub const fn empty() -> Self {
        Self(RefCell::new(None))
    }

    pub const fn new(value: T) -> Self {
        Self(RefCell::new(Some(value)))
    }

    /// # Panics
    /// Inside [`map`](Self::map) on the same cell.
    pub fn put(&self, value: T) {
        self.0.replace(Some(value));
    }

    pub fn take(&self) -> Option<T> {
        self.0.try_borrow_mut().ok()?.take()
    }

    /// Runs `f` on the content, unless the cell is empty or already lent.
    pub fn map<R>(&self, f: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.0.try_borrow_mut().ok()?.as_mut().map(f)
    }
}
