//! A removable disk of 512-byte blocks.

use crate::ErrorCode;
use crate::dma::DmaBuffer;

pub const BLOCK: usize = 512;

/// Whether a transfer started.
pub type Started = Result<(), (ErrorCode, DmaBuffer)>;

/// A transfer covers the buffer's window, which is whole blocks at a multiple of 4. One runs at a time.
pub trait BlockDevice<'a> {
    fn set_client(&self, client: &'a dyn BlockClient);

    /// The size of the medium in blocks. `BUSY` while that is being found out, `UNINSTALLED` if there is none.
    fn blocks(&self) -> Result<u64, ErrorCode>;

    /// The most bytes in one transfer: whole blocks, and at least 64 KiB.
    fn max_transfer(&self) -> usize {
        1 << 30
    }

    fn read(&self, first_block: u64, buffer: DmaBuffer) -> Started;

    /// Done means that the data is on the medium.
    fn write(&self, first_block: u64, buffer: DmaBuffer) -> Started;
}

pub trait BlockClient {
    fn transfer_done(&self, buffer: DmaBuffer, result: Result<(), ErrorCode>);

    /// [`BlockDevice::blocks`] has a new answer.
    fn medium_changed(&self);
}
