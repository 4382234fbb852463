//! The command side of a MIPI DSI link, and the panel at its far end.

use crate::ErrorCode;

/// Sends commands in low-power mode, before video starts.
pub trait DsiCommands {
    /// Sends a DCS command, as a short or a long write by the number of parameters.
    fn write(&self, command: u8, parameters: &[u8]) -> Result<(), ErrorCode>;
}

/// A panel that must be reset and programmed before it takes video.
pub trait Panel<'a> {
    fn set_client(&self, client: &'a dyn PanelClient);

    /// Starts the sequence. The link must be ready for commands.
    fn power_on(&self);
}

pub trait PanelClient {
    fn powered_on(&self, result: Result<(), ErrorCode>);
}
