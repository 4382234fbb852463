//! The three I2C controllers. They have no FIFO: each event on the bus is an interrupt, and the clock line
//! is held low until the next step is chosen.

use core::cell::Cell;

use kernel::cells::{OptionalCell, TakeCell};
use kernel::hil::i2c::{Error, I2CClient, I2CMaster, Started};
use kernel::hil::time::AlarmClient;
use tock_registers::fields::FieldValue;
use tock_registers::interfaces::{Readable, Writeable};
use tock_registers::registers::{ReadOnly, ReadWrite};
use tock_registers::{register_bitfields, register_structs};

use crate::StaticRef;
use crate::ccu::{self, Bus};
use crate::interrupts::Handler;
use crate::{Alarm, wait};

register_structs! {
    Registers {
        (0x00 => _own_address),
        (0x08 => data: ReadWrite<u32>),
        (0x0C => control: ReadWrite<u32, CONTROL::Register>),
        (0x10 => status: ReadOnly<u32, STATUS::Register>),
        (0x14 => clock: ReadWrite<u32, CLOCK::Register>),
        (0x18 => soft_reset: ReadWrite<u32>),
        (0x1C => enhanced: ReadWrite<u32>),
        (0x20 => _reserved),
        (0x400 => @END),
    }
}

register_bitfields![u32,
    CONTROL [INTERRUPT 7, BUS 6, START 5, STOP 4, EVENT 3, ACKNOWLEDGE 2],
    STATUS [
        CODE OFFSET(0) NUMBITS(8) [
            Started = 0x08,
            Restarted = 0x10,
            WriteAddressTaken = 0x18,
            WriteAddressRefused = 0x20,
            ByteTaken = 0x28,
            ByteRefused = 0x30,
            ArbitrationLost = 0x38,
            ReadAddressTaken = 0x40,
            ReadAddressRefused = 0x48,
            ByteReceived = 0x50,
            LastByteReceived = 0x58,
        ],
    ],
    CLOCK [
        M OFFSET(3) NUMBITS(4) [],
        N OFFSET(0) NUMBITS(3) [],
    ],
];

// SAFETY: the controllers are at this address, one after the other.
const CONTROLLERS: StaticRef<[Registers; 3]> = unsafe { StaticRef::at(0x0250_2000) };

const TRANSFER_LIMIT_MS: u32 = 100;
/// A stop condition takes one clock, and raises no interrupt.
const STOP_LIMIT_US: u32 = 100;

#[derive(Clone, Copy)]
pub enum Speed {
    Standard100kHz,
    Fast400kHz,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    address: u8,
    write_len: usize,
    read_len: usize,
    /// Bytes written, and then bytes read.
    done: usize,
}

enum Next {
    Send(u8),
    Restart,
    Receive { last: bool },
    Stop(Result<(), Error>),
}

pub struct Twi {
    index: usize,
    speed: Speed,
    alarm: Alarm,
    progress: Cell<Progress>,
    buffer: TakeCell<'static, [u8]>,
    client: OptionalCell<&'static dyn I2CClient>,
}

impl Twi {
    pub fn new(index: usize, speed: Speed, alarm: Alarm) -> Self {
        Self {
            index,
            speed,
            alarm,
            progress: Cell::default(),
            buffer: TakeCell::empty(),
            client: OptionalCell::empty(),
        }
    }

    pub fn start(&'static self) {
        self.alarm.set_alarm_client(self);
        ccu::select_twi_clock();
        Bus::twi(self.index).restart();
        self.reset();
    }

    fn reset(&self) {
        let registers = &CONTROLLERS[self.index];
        registers.enhanced.set(0);
        registers.soft_reset.set(1);
        // The bus runs at 2.4 MHz / (M + 1) / 2^N.
        registers.clock.write(match self.speed {
            Speed::Standard100kHz => CLOCK::M.val(11) + CLOCK::N.val(1),
            Speed::Fast400kHz => CLOCK::M.val(5),
        });
        registers.control.write(CONTROL::BUS::SET);
    }

    /// Clears the event, which lets the bus take the next step.
    fn proceed(&self, step: FieldValue<u32, CONTROL::Register>) {
        CONTROLLERS[self.index]
            .control
            .write(CONTROL::INTERRUPT::SET + CONTROL::BUS::SET + CONTROL::EVENT::SET + step);
    }

    fn next_step(&self, progress: &mut Progress, buffer: &mut [u8]) -> Next {
        use STATUS::CODE::Value::*;
        let registers = &CONTROLLERS[self.index];
        let Progress { address, write_len, read_len, done } = *progress;
        match registers.status.read_as_enum(STATUS::CODE) {
            Some(Started) if write_len > 0 || read_len == 0 => Next::Send(address << 1),
            Some(Started | Restarted) => Next::Send(address << 1 | 1),
            Some(WriteAddressTaken | ByteTaken) if done < write_len => {
                progress.done += 1;
                Next::Send(buffer[done])
            }
            Some(WriteAddressTaken | ByteTaken) if read_len > 0 => Next::Restart,
            Some(WriteAddressTaken | ByteTaken) => Next::Stop(Ok(())),
            Some(ReadAddressTaken) => {
                progress.done = 0;
                Next::Receive { last: read_len == 1 }
            }
            Some(event @ (ByteReceived | LastByteReceived)) if done < read_len => {
                buffer[done] = registers.data.get() as u8;
                progress.done += 1;
                if event == ByteReceived {
                    Next::Receive { last: done + 2 >= read_len }
                } else {
                    Next::Stop(Ok(()))
                }
            }
            Some(WriteAddressRefused | ReadAddressRefused) => Next::Stop(Err(Error::AddressNak)),
            Some(ByteRefused) => Next::Stop(Err(Error::DataNak)),
            Some(ArbitrationLost) => Next::Stop(Err(Error::ArbitrationLost)),
            _ => Next::Stop(Err(Error::Bus)),
        }
    }

    fn finish(&self, result: Result<(), Error>) {
        self.alarm.disarm();
        self.proceed(CONTROL::STOP::SET);
        let stopped = wait::until(STOP_LIMIT_US, || !CONTROLLERS[self.index].control.is_set(CONTROL::STOP));
        if !stopped || matches!(result, Err(Error::Bus | Error::ArbitrationLost)) {
            self.reset();
        }
        if let Some((client, buffer)) = self.client.get().zip(self.buffer.take()) {
            client.command_complete(buffer, result);
        }
    }
}

impl I2CMaster<'static> for Twi {
    fn set_master_client(&self, client: &'static dyn I2CClient) {
        self.client.set(client);
    }

    fn write_read(
        &self,
        address: u8,
        buffer: &'static mut [u8],
        write_len: usize,
        read_len: usize,
    ) -> Started {
        if self.buffer.is_some() {
            return Err((Error::Busy, buffer));
        }
        if write_len.max(read_len) > buffer.len() {
            return Err((Error::Overrun, buffer));
        }
        self.buffer.replace(buffer);
        self.progress.set(Progress { address, write_len, read_len, done: 0 });
        self.alarm.set_alarm_in_ms(TRANSFER_LIMIT_MS + (write_len + read_len) as u32);
        self.proceed(CONTROL::START::SET);
        Ok(())
    }
}

impl Handler for Twi {
    fn source(&self) -> u32 {
        9 + self.index as u32
    }

    fn handle_interrupt(&self) {
        let registers = &CONTROLLERS[self.index];
        if !registers.control.is_set(CONTROL::EVENT) {
            return;
        }
        let mut progress = self.progress.get();
        let next = self.buffer.map(|buffer| self.next_step(&mut progress, buffer));
        self.progress.set(progress);
        match next.unwrap_or(Next::Stop(Err(Error::Bus))) {
            Next::Send(byte) => {
                registers.data.set(byte.into());
                self.proceed(CONTROL::ACKNOWLEDGE::CLEAR);
            }
            Next::Restart => self.proceed(CONTROL::START::SET),
            Next::Receive { last } => self.proceed(CONTROL::ACKNOWLEDGE.val((!last).into())),
            Next::Stop(result) => self.finish(result),
        }
    }
}

impl AlarmClient for Twi {
    fn alarm(&self) {
        self.finish(Err(Error::Bus));
    }
}
