//! The protocol of a serial NOR flash of 16 MiB, such as Puya's P25Q128H.
//!
//! An erase runs on by itself. A read suspends it, and so waits for microseconds and not for 48 ms. A part that
//! ignores the suspend just stays busy until the erase is over.

use kernel::ErrorCode;
use kernel::cells::OptionalCell;
use kernel::dma::DmaBuffer;
use kernel::hil::qspi::{Command, Data, Qspi, QspiClient};
use kernel::hil::time::{Alarm, AlarmClient};
use kernel::task::{Task, until};

use crate::{CRC, Error, Result};

pub const PAGE: usize = 256;
pub const SECTOR: usize = 4096;

const WRITE_STATUS: u8 = 0x01;
const PROGRAM: u8 = 0x02;
const READ_STATUS: u8 = 0x05;
const ENABLE_WRITE: u8 = 0x06;
const READ: u8 = 0x0B;
const ERASE: u8 = 0x20;
const WRITE_STATUS_2: u8 = 0x31;
const READ_STATUS_2: u8 = 0x35;
const READ_ON_FOUR_LINES: u8 = 0x6B;
const SUSPEND: u8 = 0x75;
const RESUME: u8 = 0x7A;
const READ_ID: u8 = 0x9F;

const BUSY: u8 = 0x01;
const PROTECTED: u8 = 0x7C;
// In the second status register.
const FOUR_LINES: u8 = 0x02;
const PROTECTION_INVERTED: u8 = 0x40;
const SUSPENDED: u8 = 0x80;

/// Puya, GigaDevice and Winbond. To other makers' parts, these commands mean other things.
const MAKERS: [u8; 3] = [0x85, 0xC8, 0xEF];
const LOG2_SIZE: u8 = 24;

/// Also what an erase is left to run after a resume, so that it gets somewhere.
const POLL_US: u16 = 160;
/// Over a second, as the vendor allows an erase.
const MOST_POLLS: u16 = 8000;

/// Where the devices' callbacks meet the task that waits for them.
pub struct Port {
    host: &'static dyn Qspi<'static>,
    alarm: &'static dyn Alarm<'static>,
    task: &'static Task,
    done: OptionalCell<(DmaBuffer, bool)>,
}

impl Port {
    pub fn new(
        host: &'static dyn Qspi<'static>,
        alarm: &'static dyn Alarm<'static>,
        task: &'static Task,
    ) -> Self {
        Self { host, alarm, task, done: OptionalCell::empty() }
    }
}

impl QspiClient for Port {
    fn command_done(&self, buffer: DmaBuffer, result: core::result::Result<(), ErrorCode>) {
        self.done.set((buffer, result.is_ok()));
        self.task.wake();
    }
}

impl AlarmClient for Port {
    fn alarm(&self) {
        self.task.wake();
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Erase {
    None,
    Running,
    Suspended,
}

/// All data passes through one buffer, which each call may overwrite.
pub struct Nor {
    port: &'static Port,
    /// Absent while the host has it.
    buffer: Option<DmaBuffer>,
    erase: Erase,
    has_four_lines: bool,
    is_claimed: bool,
}

impl Nor {
    /// The buffer holds from a [`PAGE`] to [`MAX_TRANSFER`](kernel::hil::qspi::MAX_TRANSFER) bytes.
    pub fn new(port: &'static Port, buffer: DmaBuffer) -> Self {
        port.host.set_client(port);
        port.alarm.set_alarm_client(port);
        Self { port, buffer: Some(buffer), erase: Erase::None, has_four_lines: false, is_claimed: false }
    }

    pub(crate) fn buffer(&mut self) -> &mut [u8] {
        self.buffer.as_mut().and_then(DmaBuffer::bytes).expect("the flash's buffer is away")
    }

    /// Checks the part, and sees out an erase that a reset has left behind.
    pub(crate) async fn start(&mut self) -> Result<()> {
        self.wait().await?;
        self.run(READ_ID, None, Data::Read, 3).await?;
        if !MAKERS.contains(&self.buffer()[0]) || self.buffer()[2] != LOG2_SIZE {
            return Err(Error::FlashFailed);
        }
        let status = self.status(READ_STATUS_2).await?;
        self.has_four_lines = status & FOUR_LINES != 0;
        self.erase = if status & SUSPENDED != 0 { Erase::Suspended } else { Erase::None };
        self.finish_erase().await
    }

    /// Lifts the write protection and turns on all four data lines. Both last, so only a flash that is ours gets this.
    pub async fn claim(&mut self) -> Result<()> {
        if core::mem::replace(&mut self.is_claimed, true) {
            return Ok(());
        }
        let first = self.status(READ_STATUS).await?;
        let second = self.status(READ_STATUS_2).await?;
        let wanted = [first & !PROTECTED, second & !PROTECTION_INVERTED];
        if wanted != [first, second] {
            self.buffer()[..2].copy_from_slice(&wanted);
            self.change(WRITE_STATUS, None, 2).await?;
        }
        if !self.has_four_lines {
            self.buffer()[0] = wanted[1] | FOUR_LINES;
            self.change(WRITE_STATUS_2, None, 1).await?;
            self.has_four_lines = self.status(READ_STATUS_2).await? & FOUR_LINES != 0;
        }
        Ok(())
    }

    /// Reads as many of `len` bytes as the buffer holds.
    pub async fn read(&mut self, address: u32, len: usize) -> Result<&mut [u8]> {
        if self.erase == Erase::Running {
            self.pause(POLL_US, || false).await;
            self.run(SUSPEND, None, Data::None, 0).await?;
            self.erase = Erase::Suspended;
            self.wait().await?;
        }
        let len = len.min(self.buffer().len());
        let (opcode, data) = if self.has_four_lines {
            (READ_ON_FOUR_LINES, Data::ReadOnFourLines)
        } else {
            (READ, Data::Read)
        };
        self.run(opcode, Some(address), data, len).await?;
        Ok(&mut self.buffer()[..len])
    }

    /// Programs the buffer's first `len` bytes, within one page, and reads them back. No erase may be unfinished.
    pub(crate) async fn program(&mut self, address: u32, len: usize) -> Result<()> {
        let checksum = CRC.checksum(&self.buffer()[..len]);
        self.change(PROGRAM, Some(address), len).await?;
        if CRC.checksum(self.read(address, len).await?) == checksum {
            Ok(())
        } else {
            Err(Error::FlashFailed)
        }
    }

    pub(crate) async fn start_erase(&mut self, address: u32) -> Result<()> {
        self.run(ENABLE_WRITE, None, Data::None, 0).await?;
        self.erase = Erase::Running;
        self.run(ERASE, Some(address), Data::None, 0).await
    }

    /// Lets an erase go on, and tells whether it is still at work.
    pub(crate) async fn is_erasing(&mut self) -> Result<bool> {
        if self.erase == Erase::Suspended {
            self.erase = Erase::Running;
            self.run(RESUME, None, Data::None, 0).await?;
        } else if self.erase == Erase::Running && self.status(READ_STATUS).await? & BUSY == 0 {
            self.erase = Erase::None;
        }
        Ok(self.erase != Erase::None)
    }

    pub(crate) async fn finish_erase(&mut self) -> Result<()> {
        if self.is_erasing().await? {
            self.wait().await?;
            self.erase = Erase::None;
        }
        Ok(())
    }

    /// Waits, unless it `is_cut_short`.
    pub(crate) fn pause(&self, us: u16, is_cut_short: impl Fn() -> bool) -> impl Future<Output = ()> {
        let alarm = self.port.alarm;
        alarm.set_alarm_in_us(us.into());
        until(move || (!alarm.is_armed() || is_cut_short()).then_some(()))
    }

    /// Sends the buffer's first `len` bytes with a command that changes the part, and waits for that.
    async fn change(&mut self, opcode: u8, address: Option<u32>, len: usize) -> Result<()> {
        self.run(ENABLE_WRITE, None, Data::None, 0).await?;
        self.run(opcode, address, Data::Write, len).await?;
        self.wait().await
    }

    async fn wait(&mut self) -> Result<()> {
        for _ in 0..MOST_POLLS {
            self.pause(POLL_US, || false).await;
            match self.status(READ_STATUS).await? {
                // No part drives the line.
                u8::MAX => break,
                status if status & BUSY == 0 => return Ok(()),
                _ => {}
            }
        }
        Err(Error::FlashFailed)
    }

    async fn status(&mut self, opcode: u8) -> Result<u8> {
        self.run(opcode, None, Data::Read, 1).await.map(|()| self.buffer()[0])
    }

    /// Not an `async fn`, which would keep its arguments while it waits.
    fn run(
        &mut self,
        opcode: u8,
        address: Option<u32>,
        data: Data,
        len: usize,
    ) -> impl Future<Output = Result<()>> {
        let dummy_clocks = if matches!(opcode, READ | READ_ON_FOUR_LINES) { 8 } else { 0 };
        let mut buffer = self.buffer.take().expect("the flash's buffer is away");
        buffer.slice(0..len).expect("the flash's buffer is too small");
        self.port.host.run(Command { opcode, address, dummy_clocks, data }, buffer);
        until(move || {
            let (buffer, is_ok) = self.port.done.take()?;
            self.buffer.insert(buffer).reset();
            Some(if is_ok { Ok(()) } else { Err(Error::FlashFailed) })
        })
    }
}
