//! A reference to registers that can be a constant.

use core::marker::PhantomData;
use core::ops::Deref;

pub(crate) struct StaticRef<T>(usize, PhantomData<T>);

impl<T> StaticRef<T> {
    /// # Safety
    /// A device's registers must lie at `address`, laid out as a `T`.
    pub const unsafe fn at(address: usize) -> Self {
        Self(address, PhantomData)
    }
}

impl<T> Deref for StaticRef<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: promised to `at`.
        unsafe { &*core::ptr::with_exposed_provenance(self.0) }
    }
}
