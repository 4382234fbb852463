//! The keys driver: presses and releases from any keyboard, for the process in front.
//!
//! Every press that a process gets is followed by its release, also when it leaves the front.

use heapless::{Deque, Vec};
use kernel::grant::GrantKernelData;
use kernel::hil::keys::KeyClient;
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

pub const DRIVER: Driver = Driver { number: 0xA0004, upcalls: 1, read_only: 0, read_write: 0 };

const NEXT: usize = 1;

const WAITING: u8 = 0;

const MAX_HELD: usize = 16;
const QUEUE: usize = 96;

#[derive(Default)]
pub struct App {
    held: Vec<u8, MAX_HELD>,
    events: Deque<(u8, bool), QUEUE>,
}

impl App {
    fn key(&mut self, usage: u8, pressed: bool, kernel_data: &GrantKernelData) {
        // Room is kept for the release of every key that is held.
        let has_room = self.events.len() + self.held.len() + 2 <= QUEUE;
        match self.held.iter().position(|&held| held == usage) {
            None if pressed && has_room && self.held.push(usage).is_ok() => {}
            Some(index) if !pressed => _ = self.held.swap_remove(index),
            _ => return,
        }
        _ = self.events.push_back((usage, pressed));
        kernel_data.update_upcall(WAITING, [self.events.len(), 0, 0]);
    }
}

pub struct Keys(pub Grant<App>);

impl KeyClient for Keys {
    fn key(&self, usage: u8, pressed: bool) {
        if let Some(front) = self.0.front() {
            _ = self.0.enter(front, |app, kernel_data| app.key(usage, pressed, kernel_data));
        }
    }
}

impl SyscallDriver for Keys {
    fn command(&self, command: usize, _: usize, _: usize, process: ProcessId) -> CommandReturn {
        match command {
            0 => CommandReturn::success(),
            NEXT => match self.0.enter_existing(process, |app, _| app.events.pop_front()).flatten() {
                Some((usage, pressed)) => CommandReturn::success_u32_u32(usage.into(), pressed.into()),
                None => ErrorCode::FAIL.into(),
            },
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }

    fn front_changed(&self) {
        self.0.each(|_, app, kernel_data| {
            while let Some(&usage) = app.held.last() {
                app.key(usage, false, kernel_data);
            }
        });
    }
}
