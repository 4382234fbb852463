//! The host controller of an SD card slot. It moves commands and data; the card's protocol is a capsule's.

use crate::ErrorCode;
use crate::dma::DmaBuffer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResponseKind {
    None,
    Short,
    /// R3, which has no checksum.
    ShortUnchecked,
    /// R1b: the command is over when the card is no longer busy.
    ShortThenBusy,
    Long,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Command {
    pub index: u8,
    pub argument: u32,
    pub response: ResponseKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
}

/// A command's data phase, over the buffer's whole window. The host stops one of several blocks itself.
pub struct Data {
    pub direction: Direction,
    pub block_len: usize,
    pub buffer: DmaBuffer,
}

pub trait SdHost<'a> {
    fn set_client(&self, client: &'a dyn SdHostClient);

    /// Sets the card's clock to at most `hertz`, and the bus to 1 or 4 data lines.
    fn configure(&self, hertz: u32, data_lines: u8) -> Result<(), ErrorCode>;

    /// The most bytes that one command can move.
    fn max_transfer(&self) -> usize;

    fn send(&self, command: Command, data: Option<Data>) -> Result<(), (ErrorCode, Option<Data>)>;
}

pub trait SdHostClient {
    /// A short response is in the low 32 bits. `NOACK` means that the card did not answer.
    fn command_done(&self, response: Result<u128, ErrorCode>, data: Option<Data>);
}
