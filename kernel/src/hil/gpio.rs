//! General-purpose pins.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatingState {
    PullNone,
    PullUp,
    PullDown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InterruptEdge {
    RisingEdge,
    FallingEdge,
    EitherEdge,
}

pub trait Pin {
    /// Drives the pin, with no glitch of the other level.
    fn make_output(&self, high: bool);

    fn make_input(&self, state: FloatingState);

    /// Disconnects the pin.
    fn deactivate(&self);

    /// Changes the level of an output.
    fn write(&self, high: bool);

    /// The level of an input, with or without interrupts, or what an output drives.
    fn read(&self) -> bool;
}

pub trait InterruptPin<'a>: Pin {
    fn set_client(&self, client: &'a dyn Client);

    /// The pin must be an input. Edges from before this call are not reported.
    fn enable_interrupts(&self, edge: InterruptEdge);

    fn disable_interrupts(&self);
}

pub trait Client {
    fn fired(&self);
}
