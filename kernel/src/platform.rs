//! What the kernel needs from a chip and a board.

/// A chip's table from interrupt numbers to drivers.
pub trait InterruptService {
    /// Has the source's driver quiet its device, from the main loop. Returns false for an unknown source.
    fn service_interrupt(&self, interrupt: u32) -> bool;
}
