//! Tock's GPIO driver: the pins that the board gives to every process.

use kernel::cells::OptionalCell;
use kernel::hil::gpio::{Client, FloatingState, InterruptEdge, InterruptPin};
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

pub const DRIVER: Driver = Driver { number: 4, upcalls: 1, read_only: 0, read_write: 0 };

const MAKE_OUTPUT: usize = 1;
const SET: usize = 2;
const CLEAR: usize = 3;
const TOGGLE: usize = 4;
const MAKE_INPUT: usize = 5;
const READ: usize = 6;
const ENABLE_INTERRUPT: usize = 7;
const DISABLE_INTERRUPT: usize = 8;
const DISABLE: usize = 9;
const COUNT: usize = 10;

const CHANGED: u8 = 0;

const PULLS: [FloatingState; 3] = [FloatingState::PullNone, FloatingState::PullUp, FloatingState::PullDown];
const EDGES: [InterruptEdge; 3] =
    [InterruptEdge::EitherEdge, InterruptEdge::RisingEdge, InterruptEdge::FallingEdge];

#[derive(Default)]
pub struct App {
    /// A bit for each pin whose interrupt it has enabled.
    watched: u64,
}

/// A pin, and the way from its interrupt to the driver.
pub struct AppPin<'a> {
    pin: &'a dyn InterruptPin<'a>,
    driver: OptionalCell<(&'a Gpio<'a>, usize)>,
}

impl<'a> AppPin<'a> {
    pub fn new(pin: &'a dyn InterruptPin<'a>) -> Self {
        Self { pin, driver: OptionalCell::empty() }
    }
}

impl Client for AppPin<'_> {
    fn fired(&self) {
        let Some((driver, index)) = self.driver.get() else { return };
        let level = self.pin.read();
        driver.apps.each(|_, app, kernel_data| {
            if app.watched & 1 << index != 0 {
                kernel_data.schedule_upcall(CHANGED, [index, level.into(), 0]);
            }
        });
    }
}

pub struct Gpio<'a> {
    pins: &'a [AppPin<'a>],
    apps: Grant<App>,
}

impl<'a> Gpio<'a> {
    /// # Panics
    /// With more than 64 pins.
    pub fn new(pins: &'a [AppPin<'a>], apps: Grant<App>) -> Self {
        assert!(pins.len() <= u64::BITS as usize);
        Self { pins, apps }
    }

    /// Becomes the pins' client.
    pub fn setup(&'a self) -> &'a Self {
        for (index, app_pin) in self.pins.iter().enumerate() {
            app_pin.driver.set((self, index));
            app_pin.pin.set_client(app_pin);
        }
        self
    }

    fn serve(
        &self,
        command: usize,
        index: usize,
        choice: usize,
        process: ProcessId,
    ) -> Result<CommandReturn, ErrorCode> {
        let pin = self.pins.get(index).ok_or(ErrorCode::INVAL)?.pin;
        match command {
            MAKE_OUTPUT => pin.make_output(false),
            SET | CLEAR => pin.write(command == SET),
            TOGGLE => pin.write(!pin.read()),
            MAKE_INPUT => pin.make_input(*PULLS.get(choice).ok_or(ErrorCode::NOSUPPORT)?),
            READ => return Ok(u32::from(pin.read()).into()),
            ENABLE_INTERRUPT => {
                let edge = *EDGES.get(choice).ok_or(ErrorCode::NOSUPPORT)?;
                self.apps.enter(process, |app, _| app.watched |= 1 << index)?;
                pin.enable_interrupts(edge);
            }
            _ => {
                self.apps.enter(process, |app, _| app.watched &= !(1 << index))?;
                pin.disable_interrupts();
                if command == DISABLE {
                    pin.deactivate();
                }
            }
        }
        Ok(CommandReturn::success())
    }
}

impl SyscallDriver for Gpio<'_> {
    fn command(&self, command: usize, index: usize, choice: usize, process: ProcessId) -> CommandReturn {
        match command {
            0 => CommandReturn::success(),
            COUNT => self.pins.len().into(),
            MAKE_OUTPUT..=ENABLE_INTERRUPT | DISABLE_INTERRUPT | DISABLE => {
                self.serve(command, index, choice, process).into()
            }
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }
}
