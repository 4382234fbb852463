//! The host controller of a serial NOR flash. It moves commands and data; the part's protocol is a capsule's.

use crate::ErrorCode;
use crate::dma::DmaBuffer;

/// The most bytes that one command moves.
pub const MAX_TRANSFER: usize = 32 * 1024;

/// A command's data phase, over the buffer's whole window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    None,
    Write,
    Read,
    ReadOnFourLines,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Command {
    pub opcode: u8,
    /// Three bytes, on one line.
    pub address: Option<u32>,
    pub dummy_clocks: u8,
    pub data: Data,
}

pub trait Qspi<'a> {
    fn set_client(&self, client: &'a dyn QspiClient);

    /// One command runs at a time. Its buffer's window starts at a cache line.
    fn run(&self, command: Command, buffer: DmaBuffer);
}

pub trait QspiClient {
    fn command_done(&self, buffer: DmaBuffer, result: Result<(), ErrorCode>);
}
