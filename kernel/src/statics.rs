//! Storage that lasts as long as the kernel.

pub use static_cell::{ConstStaticCell, StaticCell};

/// Builds the value in a stack frame of its own. That of a board's `main` is never given back.
#[inline(never)]
pub fn init<T, F: FnOnce() -> T>(cell: &'static StaticCell<T>, make: F) -> &'static mut T {
    cell.init_with(make)
}

/// Moves a value into static memory, and returns `&'static mut` to it.
///
/// # Panics
/// If the same use of the macro runs twice.
#[macro_export]
macro_rules! static_init {
    ($type:ty, $value:expr $(,)?) => {{
        static CELL: $crate::statics::StaticCell<$type> = $crate::statics::StaticCell::new();
        $crate::statics::init::<$type, _>(&CELL, || $value)
    }};
}

/// A zeroed `&'static mut [u8]` of the given length, which takes no room in the image.
///
/// # Panics
/// If the same use of the macro runs twice.
#[macro_export]
macro_rules! static_buf {
    ($len:expr) => {{
        static CELL: $crate::statics::ConstStaticCell<[u8; $len]> =
            $crate::statics::ConstStaticCell::new([0; $len]);
        CELL.take().as_mut_slice()
    }};
}

/// A global of the kernel's one thread.
#[cfg(target_os = "none")]
pub(crate) struct KernelLocal<T>(pub T);

// SAFETY: there is one core, and the kernel runs with interrupts masked.
#[cfg(target_os = "none")]
unsafe impl<T> Sync for KernelLocal<T> {}

#[cfg(target_os = "none")]
impl<T> KernelLocal<T> {
    pub fn with<R>(&self, f: impl FnOnce(&T) -> R) -> R {
        f(&self.0)
    }
}

/// Declares a global. On the host it is thread-local, so that each test has a kernel of its own.
macro_rules! kernel_local {
    (static $name:ident: $type:ty = $value:expr;) => {
        #[cfg(target_os = "none")]
        static $name: $crate::statics::KernelLocal<$type> = $crate::statics::KernelLocal($value);
        #[cfg(not(target_os = "none"))]
        std::thread_local!(static $name: $type = const { $value });
    };
}
pub(crate) use kernel_local;
