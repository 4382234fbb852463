//! Lets a capsule be written as one `async` loop, which its callbacks push on.

use core::cell::{Cell, RefCell};
use core::mem::MaybeUninit;
use core::pin::Pin;
use core::task::{Context, Poll, Waker};

type Work = dyn Future<Output = ()>;

/// A future that is put in place once, at boot, and never ends.
#[derive(Default)]
pub struct Task {
    future: RefCell<Option<Pin<&'static mut Work>>>,
    woken: Cell<bool>,
}

impl Task {
    /// The future comes from [`static_future!`](crate::static_future!), or from `Box::leak`.
    pub fn start(&self, future: &'static mut Work) {
        self.future.replace(Some(Pin::static_mut(future)));
        self.wake();
    }

    /// Runs the future until it waits. From inside the future, this has it look again before it does.
    pub fn wake(&self) {
        self.woken.set(true);
        let Ok(mut future) = self.future.try_borrow_mut() else { return };
        while let Some(future) = future.as_mut().filter(|_| self.woken.take()) {
            _ = future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        }
    }
}

/// Waits until `take` has something.
pub fn until<T>(mut take: impl FnMut() -> Option<T>) -> impl Future<Output = T> {
    core::future::poll_fn(move |_| take().map_or(Poll::Pending, Poll::Ready))
}

/// Static memory for a value whose type has no name.
#[doc(hidden)]
#[repr(align(16))]
pub struct Room<const N: usize>(MaybeUninit<[u8; N]>);

impl<const N: usize> Room<N> {
    pub const fn empty() -> Self {
        Self(MaybeUninit::uninit())
    }

    #[inline(never)]
    pub fn fill<A, F>(&'static mut self, make: impl FnOnce(A) -> F, argument: A) -> &'static mut F {
        const { assert!(size_of::<F>() <= N && align_of::<F>() <= align_of::<Self>()) };
        // SAFETY: an `F` fits, as just checked, and the room is borrowed for good.
        unsafe { &mut *self.0.as_mut_ptr().cast::<MaybeUninit<F>>() }.write(make(argument))
    }
}

#[doc(hidden)]
pub const fn size_of_result<A, F>(_: &impl FnOnce(A) -> F) -> usize {
    size_of::<F>()
}

/// Calls an `async fn` of one argument, and keeps its future in static memory.
///
/// # Panics
/// If the same use of the macro runs twice.
#[macro_export]
macro_rules! static_future {
    ($function:path, $argument:expr) => {{
        use $crate::task::{Room, size_of_result};
        static CELL: $crate::statics::ConstStaticCell<Room<{ size_of_result(&$function) }>> =
            $crate::statics::ConstStaticCell::new(Room::empty());
        CELL.take().fill($function, $argument)
    }};
}
