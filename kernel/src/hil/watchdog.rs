//! A timer that resets the chip unless it is tickled.

pub trait WatchDog {
    /// Starts it, with a period of at least `ms`. It runs on while the core sleeps.
    fn start(&self, ms: u32);

    fn tickle(&self);
}
