//! Several drivers on one I2C bus, served in turn.

use core::cell::Cell;
use core::ptr;

use kernel::cells::OptionalCell;
use kernel::hil::i2c::{Error, I2CClient, I2CDevice, I2CMaster, Started};
use kernel::list::{List, ListLink, ListNode};

struct Transfer {
    address: u8,
    buffer: &'static mut [u8],
    write_len: usize,
    read_len: usize,
}

/// Owns the controller, whose client it must be.
pub struct MuxI2C<'a> {
    bus: &'a dyn I2CMaster<'a>,
    users: List<'a, VirtualI2C<'a>>,
    active: OptionalCell<&'a VirtualI2C<'a>>,
}

impl<'a> MuxI2C<'a> {
    pub fn new(bus: &'a dyn I2CMaster<'a>) -> Self {
        Self { bus, users: List::empty(), active: OptionalCell::empty() }
    }

    fn start(&self, user: &'a VirtualI2C<'a>, transfer: Transfer) -> Started {
        self.bus.write_read(transfer.address, transfer.buffer, transfer.write_len, transfer.read_len)?;
        self.active.set(user);
        Ok(())
    }

    /// The users that come after `last` and then those up to it, so that none can starve another.
    fn in_turn(&self, last: &'a VirtualI2C<'a>) -> impl Iterator<Item = &'a VirtualI2C<'a>> {
        let after = self.users.iter().skip_while(move |user| !ptr::eq(*user, last)).skip(1);
        after.chain(self.users.iter())
    }
}

impl I2CClient for MuxI2C<'_> {
    fn command_complete(&self, buffer: &'static mut [u8], status: Result<(), Error>) {
        // The bus stays taken during callbacks, so that what they ask for queues behind those who wait.
        let Some(mut last) = self.active.get() else { return };
        last.finish(buffer, status);
        while let Some((user, transfer)) =
            self.in_turn(last).find_map(|user| Some((user, user.waiting.take()?)))
        {
            let Err((error, buffer)) = self.start(user, transfer) else { return };
            user.finish(buffer, Err(error));
            last = user;
        }
        self.active.clear();
    }
}

/// One driver's share of the bus: an [`I2CDevice`] at its address, and an [`I2CMaster`] for any.
pub struct VirtualI2C<'a> {
    mux: &'a MuxI2C<'a>,
    address: u8,
    busy: Cell<bool>,
    waiting: OptionalCell<Transfer>,
    client: OptionalCell<&'a dyn I2CClient>,
    next: ListLink<'a, Self>,
}

impl<'a> VirtualI2C<'a> {
    pub fn new(mux: &'a MuxI2C<'a>, address: u8) -> Self {
        Self {
            mux,
            address,
            busy: Cell::new(false),
            waiting: OptionalCell::empty(),
            client: OptionalCell::empty(),
            next: ListLink::empty(),
        }
    }

    /// Joins the multiplexer, once the device has its final address in memory.
    pub fn setup(&'a self) -> &'a Self {
        self.mux.users.push_head(self);
        self
    }

    fn request(&self, transfer: Transfer) -> Started {
        let joined = self.mux.users.iter().find(|user| ptr::eq(*user, self));
        let user = joined.expect("an I2C device was not set up");
        if self.busy.get() {
            return Err((Error::Busy, transfer.buffer));
        }
        if transfer.write_len.max(transfer.read_len) > transfer.buffer.len() {
            return Err((Error::Overrun, transfer.buffer));
        }
        if self.mux.active.is_some() {
            self.waiting.set(transfer);
        } else {
            self.mux.start(user, transfer)?;
        }
        self.busy.set(true);
        Ok(())
    }

    fn finish(&self, buffer: &'static mut [u8], status: Result<(), Error>) {
        self.busy.set(false);
        self.client.map(|client| client.command_complete(buffer, status));
    }
}

/// A new `&'static VirtualI2C` on the given multiplexer, for the part at the given address.
#[macro_export]
macro_rules! virtual_i2c {
    ($mux:expr, $address:expr) => {{
        use $crate::virtual_i2c::VirtualI2C;
        kernel::static_init!(VirtualI2C<'static>, VirtualI2C::new($mux, $address)).setup()
    }};
}

impl<'a> ListNode<'a> for VirtualI2C<'a> {
    fn next(&self) -> &ListLink<'a, Self> {
        &self.next
    }
}

impl<'a> I2CDevice<'a> for VirtualI2C<'a> {
    fn set_client(&self, client: &'a dyn I2CClient) {
        self.client.set(client);
    }

    fn write_read(&self, buffer: &'static mut [u8], write_len: usize, read_len: usize) -> Started {
        self.request(Transfer { address: self.address, buffer, write_len, read_len })
    }
}

impl<'a> I2CMaster<'a> for VirtualI2C<'a> {
    fn set_master_client(&self, client: &'a dyn I2CClient) {
        self.client.set(client);
    }

    fn write_read(
        &self,
        address: u8,
        buffer: &'static mut [u8],
        write_len: usize,
        read_len: usize,
    ) -> Started {
        self.request(Transfer { address, buffer, write_len, read_len })
    }
}
