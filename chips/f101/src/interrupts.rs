//! The PLIC's sources, and the drivers that serve them.

use kernel::platform::InterruptService;

/// A driver with an interrupt line.
pub trait Handler {
    /// The PLIC source.
    fn source(&self) -> u32;

    /// Quiets the device and moves its work on.
    fn handle_interrupt(&self);
}

/// The drivers that a board has started, each with its source.
pub struct Handlers<const N: usize>([(u32, &'static dyn Handler); N]);

impl<const N: usize> Handlers<N> {
    /// The search goes in this order, so the busiest come first.
    pub fn new(handlers: [&'static dyn Handler; N]) -> Self {
        Self(handlers.map(|handler| (handler.source(), handler)))
    }

    /// The sources to enable.
    pub fn sources(&self) -> [u32; N] {
        self.0.map(|(source, _)| source)
    }
}

impl<const N: usize> InterruptService for Handlers<N> {
    fn service_interrupt(&self, interrupt: u32) -> bool {
        self.0
            .iter()
            .find(|(source, _)| *source == interrupt)
            .map(|(_, handler)| handler.handle_interrupt())
            .is_some()
    }
}
