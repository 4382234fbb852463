//! Software interrupts: how a driver calls back later, never from inside the call that asked.

use core::cell::Cell;

use crate::cells::OptionalCell;
use crate::statics::kernel_local;

const CAPACITY: usize = u32::BITS as usize;

kernel_local! { static PENDING: Cell<u32> = Cell::new(0); }
kernel_local! {
    static CLIENTS: [OptionalCell<&'static dyn DeferredCallClient>; CAPACITY] =
        [const { OptionalCell::empty() }; CAPACITY];
}

pub trait DeferredCallClient {
    fn handle_deferred_call(&self);

    /// Passes `self` to [`DeferredCall::register`]. The board calls this once.
    fn register(&'static self);
}

#[derive(Default)]
pub struct DeferredCall {
    /// This call's bit in `PENDING`; zero until it is registered.
    mask: Cell<u32>,
}

impl DeferredCall {
    pub const fn new() -> Self {
        Self { mask: Cell::new(0) }
    }

    /// # Panics
    /// If the board has more than 32 deferred calls.
    pub fn register(&self, client: &'static dyn DeferredCallClient) {
        CLIENTS.with(|clients| {
            let index = clients.iter().position(OptionalCell::is_none).expect("too many deferred calls");
            clients[index].set(client);
            self.mask.set(1 << index);
        });
    }

    /// Has the main loop call the client once, however often this is called before then.
    ///
    /// # Panics
    /// If the board has not registered the client.
    pub fn set(&self) {
        assert!(self.mask.get() != 0, "a deferred call was not registered");
        PENDING.with(|pending| pending.set(pending.get() | self.mask.get()));
    }

    #[inline]
    pub fn has_tasks() -> bool {
        PENDING.with(Cell::get) != 0
    }

    /// Runs the calls that are pending now. Those that they set wait for the next round.
    pub fn service_pending() {
        let mut pending = PENDING.with(Cell::take);
        while pending != 0 {
            let client = CLIENTS.with(|clients| clients[pending.trailing_zeros() as usize].get());
            pending &= pending - 1;
            if let Some(client) = client {
                client.handle_deferred_call();
            }
        }
    }
}
