//! The command side of a MIPI DSI link, and the panel at its far end.

use crate::ErrorCode;

/// The parts of a line in pixels, or of a frame in lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Periods {
    pub active: u32,
    pub front_porch: u32,
    pub sync: u32,
    pub back_porch: u32,
}

impl Periods {
    pub const fn total(&self) -> u32 {
        self.active + self.front_porch + self.sync + self.back_porch
    }
}

/// The video that a panel takes: RGB888 on four lanes, with sync pulses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    pub pixel_hz: u32,
    pub across: Periods,
    pub down: Periods,
}

/// Sends commands in low-power mode, before video starts.
pub trait DsiCommands {
    /// Sends a DCS command followed by its parameters, as a short or a long write by their number.
    fn write(&self, command: &[u8]) -> Result<(), ErrorCode>;
}

/// A panel that must be reset and programmed before it takes video.
pub trait Panel<'a> {
    fn set_client(&self, client: &'a dyn PanelClient);

    fn timing(&self) -> Timing;

    /// Starts the sequence. The link must be ready for commands.
    fn power_on(&self);
}

pub trait PanelClient {
    fn powered_on(&self, result: Result<(), ErrorCode>);
}
