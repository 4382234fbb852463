//! Waiting for one thing while serving others.
//!
//! An upcall only leaves a note in a [`Signal`]. Every device has calls that never sleep, so an app's loop
//! looks at each thing that it cares about, and then calls [`wait`]:
//!
//! ```ignore
//! libtock::wait_until(|| {
//!     refill_sound();
//!     !display.is_flipping()
//! });
//! ```

use core::cell::Cell;
use core::ops::Deref;

use crate::Result;
use crate::syscall::{self, Driver};

/// Makes a cell fit for a `static`.
pub struct ProcessLocal<T>(pub T);

// SAFETY: a process has one thread, and upcalls run on it, inside a yield.
unsafe impl<T> Sync for ProcessLocal<T> {}

impl<T> Deref for ProcessLocal<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Whether an upcall has run since [`wait`] last returned.
static WOKEN: ProcessLocal<Cell<bool>> = ProcessLocal(Cell::new(false));

/// Sleeps until something happens. If something has since the last call, it returns at once, so no event is
/// missed between looking and waiting.
pub fn wait() {
    if !WOKEN.get() {
        syscall::yield_(true);
    }
    WOKEN.set(false);
}

/// Calls `done` now and after each event, until it returns true.
pub fn wait_until(mut done: impl FnMut() -> bool) {
    wait_for(|| done().then_some(()));
}

/// Calls `ready` now and after each event, until it returns something.
pub fn wait_for<T>(mut ready: impl FnMut() -> Option<T>) -> T {
    let mut waited = false;
    loop {
        if let Some(value) = ready() {
            // The events that woke this loop may be news to the caller's.
            WOKEN.set(WOKEN.get() || waited);
            return value;
        }
        wait();
        waited = true;
    }
}

/// Takes in all upcalls that are waiting, without sleeping.
pub fn poll() {
    while syscall::yield_(false) {}
}

/// The arguments of one upcall's latest run. Keep it in a `static`.
pub struct Signal {
    driver: Driver,
    upcall: usize,
    subscribed: ProcessLocal<Cell<bool>>,
    arguments: ProcessLocal<Cell<Option<[usize; 3]>>>,
}

impl Signal {
    pub const fn new(driver: Driver, upcall: usize) -> Self {
        Self {
            driver,
            upcall,
            subscribed: ProcessLocal(Cell::new(false)),
            arguments: ProcessLocal(Cell::new(None)),
        }
    }

    /// From now on the upcall ends a [`wait`]. Call it before the command that causes one; again is free.
    pub fn listen(&'static self) -> Result<()> {
        unsafe extern "C" fn note(first: usize, second: usize, third: usize, signal: *const ()) {
            // SAFETY: `listen` passed a `&'static Signal`.
            unsafe { &*signal.cast::<Signal>() }.arguments.set(Some([first, second, third]));
            WOKEN.set(true);
        }

        if !self.subscribed.get() {
            // SAFETY: `note` changes only cells, and gets the data that it expects.
            unsafe { self.driver.subscribe(self.upcall, note, (&raw const *self).cast()) }?;
            self.subscribed.set(true);
        }
        Ok(())
    }

    /// The upcall's arguments, if it has come since the last call. Never sleeps.
    pub fn take(&self) -> Option<[usize; 3]> {
        while self.arguments.get().is_none() && syscall::yield_(false) {}
        self.arguments.take()
    }

    /// Sleeps until the upcall comes.
    pub fn wait(&self) -> [usize; 3] {
        wait_for(|| self.arguments.take())
    }
}
