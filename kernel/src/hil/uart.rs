//! A serial port, at the level of its FIFOs. Buffering is a capsule's job.

use crate::ErrorCode;

pub trait Uart<'a> {
    /// Also starts reception.
    fn set_client(&self, client: &'a dyn UartClient);

    /// Puts as many bytes in the FIFO as fit now, and returns how many. If that is not all, the client's
    /// [`ready_to_transmit`](UartClient::ready_to_transmit) follows once. A panic polls this.
    fn transmit(&self, bytes: &[u8]) -> usize;
}

pub trait UartClient {
    fn ready_to_transmit(&self);

    fn received(&self, byte: u8);
}

/// The wiring of a UART whose pins have other uses too.
pub trait Connector {
    /// Starts the UART and gives it the pins. `INVAL` if it cannot make this rate.
    fn connect(&self, baud: u32) -> Result<(), ErrorCode>;

    fn disconnect(&self);
}
