//! The card, on virtio-blk.

use alloc::boxed::Box;
use core::cell::RefCell;
use core::ptr;

use kernel::ErrorCode;
use kernel::cells::OptionalCell;
use kernel::dma::{Coherent, DmaBuffer};
use kernel::hil::block::{BLOCK, BlockClient, BlockDevice, Started};
use virtio_drivers::device::blk::{BlkReq, BlkResp, VirtIOBlk};

use crate::hal::Hal;
use crate::{Device, Transport};

struct Transfer {
    token: u16,
    writes: bool,
    buffer: DmaBuffer,
    bytes: *mut [u8],
    /// Boxed, because the device has their addresses.
    messages: Box<(BlkReq, BlkResp)>,
}

pub struct Disk<'a> {
    device: RefCell<VirtIOBlk<Hal, Transport>>,
    transfer: OptionalCell<Transfer>,
    client: OptionalCell<&'a dyn BlockClient>,
}

impl Disk<'_> {
    /// # Panics
    /// If the device refuses.
    pub fn new(transport: Transport) -> Self {
        let device = RefCell::new(VirtIOBlk::new(transport).expect("virtio-blk"));
        Self { device, transfer: OptionalCell::empty(), client: OptionalCell::empty() }
    }

    fn start(&self, writes: bool, first_block: u64, mut buffer: DmaBuffer) -> Started {
        let mut device = self.device.borrow_mut();
        let end = first_block.saturating_add((buffer.len() / BLOCK) as u64);
        if self.transfer.is_some() {
            return Err((ErrorCode::BUSY, buffer));
        }
        if buffer.is_empty()
            || !buffer.len().is_multiple_of(BLOCK)
            || end > device.capacity().min(usize::MAX as u64)
        {
            return Err((ErrorCode::INVAL, buffer));
        }
        let address =
            if writes { buffer.start_device_read(&Coherent) } else { buffer.start_device_write(&Coherent) };
        let bytes = ptr::slice_from_raw_parts_mut(ptr::with_exposed_provenance_mut(address), buffer.len());
        let mut messages = Box::<(BlkReq, BlkResp)>::default();
        let (block, (request, response)) = (first_block as usize, &mut *messages);
        // SAFETY: the buffer and the messages stay in `transfer`, untouched, until the device is done. The
        // library takes only the address of the bytes.
        let token = unsafe {
            if writes {
                device.write_blocks_nb(block, request, &*bytes, response)
            } else {
                device.read_blocks_nb(block, request, &mut *bytes, response)
            }
        };
        let Ok(token) = token else { return Err((ErrorCode::FAIL, buffer)) };
        self.transfer.set(Transfer { token, writes, buffer, bytes, messages });
        Ok(())
    }

    fn finish(&self) -> Option<(DmaBuffer, virtio_drivers::Result)> {
        let mut device = self.device.borrow_mut();
        device.ack_interrupt();
        device.peek_used()?;
        let Transfer { token, writes, buffer, bytes, mut messages } = self.transfer.take()?;
        let (request, response) = &mut *messages;
        // SAFETY: these are what `start` passed for this token.
        let result = unsafe {
            if writes {
                device.complete_write_blocks(token, request, &*bytes, response)
            } else {
                device.complete_read_blocks(token, request, &mut *bytes, response)
            }
        };
        Some((buffer, result))
    }
}

impl Device for Disk<'_> {
    fn handle_interrupt(&self) {
        if let Some(((buffer, result), client)) = self.finish().zip(self.client.get()) {
            client.transfer_done(buffer, result.map_err(|_| ErrorCode::FAIL));
        }
    }
}

impl<'a> BlockDevice<'a> for Disk<'a> {
    fn set_client(&self, client: &'a dyn BlockClient) {
        self.client.set(client);
    }

    fn blocks(&self) -> Result<u64, ErrorCode> {
        Ok(self.device.borrow().capacity())
    }

    fn read(&self, first_block: u64, buffer: DmaBuffer) -> Started {
        self.start(false, first_block, buffer)
    }

    fn write(&self, first_block: u64, buffer: DmaBuffer) -> Started {
        self.start(true, first_block, buffer)
    }
}
