//! Lets a capsule be written as one `async` loop, which its callbacks push on.

use alloc::boxed::Box;
use core::cell::{Cell, RefCell};
use core::pin::Pin;
use core::task::{Context, Poll, Waker};

/// A future that is boxed once, at boot, and never ends.
#[derive(Default)]
pub(crate) struct Task {
    future: RefCell<Option<Pin<Box<dyn Future<Output = ()>>>>>,
    woken: Cell<bool>,
}

impl Task {
    pub fn start(&self, future: impl Future<Output = ()> + 'static) {
        self.future.replace(Some(Box::pin(future)));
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
pub(crate) fn until<T>(mut take: impl FnMut() -> Option<T>) -> impl Future<Output = T> {
    core::future::poll_fn(move |_| take().map_or(Poll::Pending, Poll::Ready))
}
