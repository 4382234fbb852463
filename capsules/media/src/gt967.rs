//! The Goodix GT967, a five-finger touch controller on an I2C bus.

use core::cell::Cell;

use kernel::cells::{OptionalCell, TakeCell};
use kernel::debug;
use kernel::hil::display::Size;
use kernel::hil::gpio::{self, FloatingState, InterruptEdge, InterruptPin, Pin};
use kernel::hil::i2c::{self, I2CClient, I2CDevice};
use kernel::hil::time::{Alarm, AlarmClient};
use kernel::hil::touch::{Finger, MAX_FINGERS, MultiTouch, TouchClient};

/// The address that the chip takes when its interrupt pin is low during the reset.
pub const ADDRESS: u8 = 0x5D;
/// The buffer's length: a register's address, and the configuration.
pub const BUFFER_LEN: usize = 2 + CONFIGURATION_LEN;

const CONFIGURATION: u16 = 0x8047;
const PRODUCT_ID: u16 = 0x8140;
const STATUS: u16 = 0x814E;
const FINGERS: u16 = 0x814F;

/// Settings, a checksum and a flag that applies them. Other Goodix chips have fewer settings.
const CONFIGURATION_LEN: usize = 228;
const CHECKSUM: usize = CONFIGURATION_LEN - 2;
const REPORT_READY: u8 = 0x80;
const FINGER_LEN: usize = 8;

/// A look at the status this often covers a lost edge.
const IDLE_POLL_MS: u32 = 100;
/// A report can come up to 10 ms after its edge.
const LATE_POLL_MS: u32 = 4;
const LATE_POLLS: u8 = 4;
/// The chip has been seen to invent touches up to 0.6 s after it was configured.
const PHANTOM_MS: u32 = 620;
/// Failures in a row after which the chip is reset, which also frees a bus that it holds.
const MOST_FAILURES: u8 = 3;

#[derive(Clone, Copy, PartialEq)]
enum State {
    InReset,
    ChoosingAddress,
    Booting,
    ReadingId,
    ReadingConfiguration,
    WritingConfiguration,
    Reconfiguring,
    Waiting,
    ReadingStatus,
    ReadingFingers(usize),
    Acknowledging,
    Absent,
}

pub struct Gt967<'a> {
    bus: &'a dyn I2CDevice<'a>,
    interrupt: &'a dyn InterruptPin<'a>,
    reset: &'a dyn Pin,
    alarm: &'a dyn Alarm<'a>,
    glass: Size,
    buffer: TakeCell<'static, [u8]>,
    state: Cell<State>,
    /// Quick looks still owed to the last edge.
    late_polls: Cell<u8>,
    failures: Cell<u8>,
    trusted_from: Cell<u64>,
    client: OptionalCell<&'a dyn TouchClient>,
}

impl<'a> Gt967<'a> {
    pub fn new(
        bus: &'a dyn I2CDevice<'a>,
        interrupt: &'a dyn InterruptPin<'a>,
        reset: &'a dyn Pin,
        alarm: &'a dyn Alarm<'a>,
        glass: Size,
        buffer: &'static mut [u8],
    ) -> Self {
        Self {
            bus,
            interrupt,
            reset,
            alarm,
            glass,
            buffer: TakeCell::new(buffer),
            state: Cell::new(State::Absent),
            late_polls: Cell::new(0),
            failures: Cell::new(0),
            trusted_from: Cell::new(0),
            client: OptionalCell::empty(),
        }
    }

    /// Resets and configures the chip, which takes 80 to 150 ms, and then reports touches.
    pub fn start(&'a self) {
        self.bus.set_client(self);
        self.interrupt.set_client(self);
        self.alarm.set_alarm_client(self);
        self.restart();
    }

    fn restart(&self) {
        self.interrupt.disable_interrupts();
        self.reset.make_output(false);
        self.wait(State::InReset, 12);
    }

    fn wait(&self, state: State, ms: u32) {
        self.state.set(state);
        self.alarm.set_alarm_in_ms(ms);
    }

    /// Writes the `write_len` bytes that lie after the buffer's first two, or reads to its front.
    fn transfer(&self, state: State, register: u16, write_len: usize, read_len: usize) {
        let Some(buffer) = self.buffer.take() else { return };
        self.state.set(state);
        buffer[..2].copy_from_slice(&register.to_be_bytes());
        if let Err((error, buffer)) = self.bus.write_read(buffer, 2 + write_len, read_len) {
            self.command_complete(buffer, Err(error));
        }
    }

    fn listen(&self) {
        self.interrupt.enable_interrupts(InterruptEdge::RisingEdge);
        self.read_status();
    }

    fn read_status(&self) {
        self.alarm.disarm();
        self.transfer(State::ReadingStatus, STATUS, 0, 1);
    }

    fn rest(&self) {
        let late_polls = self.late_polls.replace(self.late_polls.get().saturating_sub(1));
        self.wait(State::Waiting, if late_polls > 0 { LATE_POLL_MS } else { IDLE_POLL_MS });
    }

    /// Another program may have left the chip set to one finger. It is written only if it differs, since
    /// the chip probably keeps it in flash.
    fn check_configuration(&self, buffer: &'static mut [u8]) {
        let is_valid = buffer[0] != 0 && sum(&buffer[..=CHECKSUM]) == 0;
        let [width, height] = [self.glass.width, self.glass.height].map(u16::to_le_bytes);
        let (fingers, rising_edge) = (buffer[5] & 0xF0 | MAX_FINGERS as u8, buffer[6] & !0b11);
        let wanted = [width[0], width[1], height[0], height[1], fingers, rising_edge];
        let differs = buffer[1..7] != wanted;

        buffer[1..7].copy_from_slice(&wanted);
        buffer[CHECKSUM] = sum(&buffer[..CHECKSUM]).wrapping_neg();
        buffer[CHECKSUM + 1] = 1;
        buffer.copy_within(..CONFIGURATION_LEN, 2);
        self.buffer.replace(buffer);

        if !is_valid {
            debug!("touch: the GT967's configuration is damaged, and is left as it is");
        } else if differs {
            return self.transfer(State::WritingConfiguration, CONFIGURATION, CONFIGURATION_LEN, 0);
        }
        self.listen();
    }

    fn report(&self, records: &[u8]) {
        let mut fingers = [Finger::default(); MAX_FINGERS];
        let (records, _) = records.as_chunks::<FINGER_LEN>();
        for (finger, &[id, x0, x1, y0, y1, ..]) in fingers.iter_mut().zip(records) {
            let x = u16::from_le_bytes([x0, x1]).min(self.glass.width - 1);
            let y = u16::from_le_bytes([y0, y1]).min(self.glass.height - 1);
            *finger = Finger { id: id & 0x0F, x, y };
        }
        if self.alarm.now() >= self.trusted_from.get() {
            self.client.map(|client| client.touched(&fingers[..records.len()]));
        }
    }

    /// Passes the report on, and lets the chip make the next.
    fn take_report(&self, buffer: &'static mut [u8], fingers: usize) {
        self.report(&buffer[..fingers * FINGER_LEN]);
        self.late_polls.set(0);
        buffer[2] = 0;
        self.buffer.replace(buffer);
        self.transfer(State::Acknowledging, STATUS, 1, 0);
    }

    fn give_up(&self, reason: &str) {
        debug!("touch: failed to start: {reason}");
        self.state.set(State::Absent);
    }

    fn recover(&self) {
        self.failures.update(|failures| failures + 1);
        let is_running = matches!(
            self.state.get(),
            State::ReadingStatus | State::ReadingFingers(_) | State::Acknowledging
        );
        match (is_running, self.failures.get() < MOST_FAILURES) {
            (true, true) => self.wait(State::Waiting, LATE_POLL_MS),
            (true, false) => {
                self.failures.set(0);
                self.report(&[]);
                self.restart();
            }
            (false, true) => self.restart(),
            (false, false) => self.give_up("the GT967 does not answer; is the panel's ribbon in?"),
        }
    }
}

fn sum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(byte))
}

impl<'a> MultiTouch<'a> for Gt967<'a> {
    fn set_client(&self, client: &'a dyn TouchClient) {
        self.client.set(client);
    }
}

impl AlarmClient for Gt967<'_> {
    fn alarm(&self) {
        match self.state.get() {
            State::InReset => {
                self.interrupt.make_output(false);
                self.wait(State::ChoosingAddress, 2);
            }
            State::ChoosingAddress => {
                self.reset.write(true);
                self.wait(State::Booting, 56);
            }
            State::Booting => {
                self.interrupt.make_input(FloatingState::PullNone);
                self.transfer(State::ReadingId, PRODUCT_ID, 0, 4);
            }
            State::Reconfiguring => self.listen(),
            State::Waiting => self.read_status(),
            _ => {}
        }
    }
}

impl gpio::Client for Gt967<'_> {
    fn fired(&self) {
        self.late_polls.set(LATE_POLLS);
        if self.state.get() == State::Waiting {
            self.read_status();
        }
    }
}

impl I2CClient for Gt967<'_> {
    fn command_complete(&self, buffer: &'static mut [u8], status: Result<(), i2c::Error>) {
        let (state, first_byte, is_gt967) = (self.state.get(), buffer[0], buffer.starts_with(b"967"));
        let (is_ready, fingers) =
            (first_byte & REPORT_READY != 0, usize::from(first_byte & 0x0F).min(MAX_FINGERS));
        match (status, state) {
            (Ok(()), State::ReadingConfiguration) => return self.check_configuration(buffer),
            (Ok(()), State::ReadingStatus) if is_ready && fingers == 0 => return self.take_report(buffer, 0),
            (Ok(()), State::ReadingFingers(fingers)) => return self.take_report(buffer, fingers),
            _ => self.buffer.replace(buffer),
        };
        match state {
            _ if status.is_err() => self.recover(),
            State::ReadingId if is_gt967 => {
                self.transfer(State::ReadingConfiguration, CONFIGURATION, 0, CONFIGURATION_LEN)
            }
            State::ReadingId => self.give_up("the chip at its address is no GT967"),
            State::WritingConfiguration => {
                self.trusted_from.set(self.alarm.now() + self.alarm.ticks_from_ms(PHANTOM_MS));
                self.wait(State::Reconfiguring, 60);
            }
            State::ReadingStatus if is_ready => {
                self.transfer(State::ReadingFingers(fingers), FINGERS, 0, fingers * FINGER_LEN)
            }
            _ => {
                self.failures.set(0);
                self.rest();
            }
        }
    }
}
