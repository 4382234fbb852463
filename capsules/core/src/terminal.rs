//! The console's UART: one queue for all that is printed, and the split of what arrives into text and keys.
//!
//! Byte 0xFE and then a USB HID usage is a key's press, 0xFF and the usage its release. UTF-8 has neither byte.

use core::cell::{Cell, RefCell};

use heapless::deque::DequeView;
use kernel::cells::OptionalCell;
use kernel::debug::DebugWriter;
use kernel::hil::keys::{KeyClient, Keyboard};
use kernel::hil::uart::{Uart, UartClient};

const PRESS: u8 = 0xFE;
const RELEASE: u8 = 0xFF;

/// Polls of a UART that takes nothing before a flush gives up: over 100 ms at any clock.
const PATIENCE: u32 = 10_000_000;

pub trait TextClient {
    fn typed(&self, byte: u8);
}

pub trait TerminalClient: TextClient {
    /// At least half of the processes' share of the queue is free.
    fn has_room(&self);
}

pub struct Terminal<'a> {
    uart: &'a dyn Uart<'a>,
    /// Whether the UART is full, and will call back.
    stalled: Cell<bool>,
    /// After a prefix: whether the key that follows is pressed.
    pressed: Cell<Option<bool>>,
    client: OptionalCell<&'a dyn TerminalClient>,
    keys: OptionalCell<&'a dyn KeyClient>,
    /// Half of the queue. The rest is kept for the kernel, which cannot wait.
    processes_share: usize,
    queue: RefCell<&'static mut DequeView<u8>>,
}

impl<'a> Terminal<'a> {
    /// `queue` has room for 768 bytes or more.
    pub fn new(uart: &'a dyn Uart<'a>, queue: &'static mut DequeView<u8>) -> Self {
        Self {
            uart,
            stalled: Cell::new(false),
            pressed: Cell::new(None),
            client: OptionalCell::empty(),
            keys: OptionalCell::empty(),
            processes_share: queue.storage_capacity() / 2,
            queue: RefCell::new(queue),
        }
    }

    pub fn set_terminal_client(&self, client: &'a dyn TerminalClient) {
        self.client.set(client);
    }

    /// How many bytes a process may print now.
    pub fn room(&self) -> usize {
        self.processes_share.saturating_sub(self.queue.borrow().storage_len())
    }

    /// Queues what fits.
    pub fn print(&self, mut bytes: impl Iterator<Item = u8>) {
        // A panic may come from inside the UART's driver.
        let Ok(mut queue) = self.queue.try_borrow_mut() else { return };
        _ = bytes.try_for_each(|byte| queue.push_back(byte));
        if !self.stalled.get() {
            self.transmit(&mut queue);
        }
    }

    fn transmit(&self, queue: &mut DequeView<u8>) {
        self.stalled.set(false);
        while !queue.is_empty() && !self.stalled.get() {
            let (front, _) = queue.as_slices();
            let sent = self.uart.transmit(front);
            self.stalled.set(sent < front.len());
            for _ in 0..sent {
                queue.pop_front();
            }
        }
    }
}

impl UartClient for Terminal<'_> {
    fn ready_to_transmit(&self) {
        self.transmit(&mut self.queue.borrow_mut());
        if self.room() >= self.processes_share / 2 {
            self.client.map(TerminalClient::has_room);
        }
    }

    fn received(&self, byte: u8) {
        match (self.pressed.take(), byte) {
            (_, PRESS | RELEASE) => self.pressed.set(Some(byte == PRESS)),
            (Some(pressed), usage) => _ = self.keys.map(|keys| keys.key(usage, pressed)),
            (None, text) => _ = self.client.map(|client| client.typed(text)),
        }
    }
}

impl<'a> Keyboard<'a> for Terminal<'a> {
    fn set_client(&self, client: &'a dyn KeyClient) {
        self.keys.set(client);
    }
}

impl DebugWriter for Terminal<'_> {
    fn write(&self, bytes: &[u8]) {
        self.print(bytes.iter().copied());
    }

    fn flush(&self) {
        let Ok(mut queue) = self.queue.try_borrow_mut() else { return };
        let mut idle_polls = 0;
        while !queue.is_empty() && idle_polls < PATIENCE {
            let before = queue.storage_len();
            self.transmit(&mut queue);
            idle_polls = if queue.storage_len() == before { idle_polls + 1 } else { 0 };
        }
    }
}
