//! Tock's button driver, for buttons between a pin and ground. A button can also be a key.

use core::cell::Cell;

use kernel::cells::OptionalCell;
use kernel::hil::gpio::{Client, FloatingState, InterruptEdge, InterruptPin};
use kernel::hil::keys::{KeyClient, Keyboard};
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

pub const DRIVER: Driver = Driver { number: 3, upcalls: 1, read_only: 0, read_write: 0 };

const COUNT: usize = 0;
const ENABLE_INTERRUPT: usize = 1;
const DISABLE_INTERRUPT: usize = 2;
const READ: usize = 3;

const CHANGED: u8 = 0;

pub struct Button<'a> {
    pub pin: &'a dyn InterruptPin<'a>,
    /// The USB HID usage of the key that it also presses.
    pub key: Option<u8>,
}

#[derive(Default)]
pub struct App {
    /// A bit for each button whose interrupt it has enabled.
    watched: u32,
}

pub struct Buttons<'a> {
    buttons: &'a [Button<'a>],
    /// A bit for each that was last seen pressed.
    pressed: Cell<u32>,
    keys: OptionalCell<&'a dyn KeyClient>,
    apps: Grant<App>,
}

impl<'a> Buttons<'a> {
    /// # Panics
    /// With more than 32 buttons.
    pub fn new(buttons: &'a [Button<'a>], apps: Grant<App>) -> Self {
        assert!(buttons.len() <= u32::BITS as usize);
        Self { buttons, pressed: Cell::new(0), keys: OptionalCell::empty(), apps }
    }

    /// Sets the pins up, and becomes their client.
    pub fn setup(&'a self) -> &'a Self {
        for Button { pin, .. } in self.buttons {
            pin.set_client(self);
            pin.make_input(FloatingState::PullUp);
            pin.enable_interrupts(InterruptEdge::EitherEdge);
        }
        self
    }
}

impl Client for Buttons<'_> {
    fn fired(&self) {
        for (index, button) in self.buttons.iter().enumerate() {
            let (bit, pressed) = (1 << index, !button.pin.read());
            if pressed == (self.pressed.get() & bit != 0) {
                continue;
            }
            self.pressed.update(|all| all ^ bit);
            if let Some((keys, usage)) = self.keys.get().zip(button.key) {
                keys.key(usage, pressed);
            }
            self.apps.each(|_, app, kernel_data| {
                if app.watched & bit != 0 {
                    kernel_data.schedule_upcall(CHANGED, [index, pressed.into(), 0]);
                }
            });
        }
    }
}

impl<'a> Keyboard<'a> for Buttons<'a> {
    fn set_client(&self, client: &'a dyn KeyClient) {
        self.keys.set(client);
    }
}

impl SyscallDriver for Buttons<'_> {
    fn command(&self, command: usize, index: usize, _: usize, process: ProcessId) -> CommandReturn {
        match (command, self.buttons.get(index)) {
            (COUNT, _) => self.buttons.len().into(),
            (ENABLE_INTERRUPT, Some(_)) => {
                self.apps.enter(process, |app, _| app.watched |= 1 << index).into()
            }
            (DISABLE_INTERRUPT, Some(_)) => {
                self.apps.enter(process, |app, _| app.watched &= !(1 << index)).into()
            }
            (READ, Some(button)) => u32::from(!button.pin.read()).into(),
            (ENABLE_INTERRUPT..=READ, None) => ErrorCode::INVAL.into(),
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }
}
