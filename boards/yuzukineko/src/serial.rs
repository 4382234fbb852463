//! The apps' serial port: UART4, on the two pins that are otherwise their GPIO.

use f101::gpio::{Drive, Pin};
use f101::uart::Uart;
use kernel::ErrorCode;
use kernel::hil::gpio::FloatingState::{PullNone, PullUp};
use kernel::hil::gpio::{InterruptPin, Pin as _};
use kernel::hil::uart::Connector;

const FUNCTION: u32 = 5;

pub struct SerialPort {
    pub uart: Uart,
    transmit: &'static Pin,
    receive: &'static Pin,
}

impl SerialPort {
    pub fn new([transmit, receive]: [&'static Pin; 2]) -> Self {
        Self { uart: Uart::new(4), transmit, receive }
    }
}

impl Connector for SerialPort {
    fn connect(&self, baud: u32) -> Result<(), ErrorCode> {
        if !Uart::can_run_at(baud) {
            return Err(ErrorCode::INVAL);
        }
        self.transmit.disable_interrupts();
        self.receive.disable_interrupts();
        self.uart.start(baud);
        self.transmit.connect(FUNCTION, PullNone, Drive::Normal);
        self.receive.connect(FUNCTION, PullUp, Drive::Normal);
        Ok(())
    }

    fn disconnect(&self) {
        self.receive.deactivate();
        self.uart.reset();
        self.transmit.deactivate();
    }
}
