//! SPIF, the controller of the NOR flash, with its own DMA engine. It has no interrupt, so an alarm looks for
//! the end of each command.
//!
//! The flash runs from the crystal. Faster, the vendor's drivers search for a sample point; four lines give
//! 12 MB/s as it is.

use core::cell::RefCell;

use kernel::cells::OptionalCell;
use kernel::dma::DmaBuffer;
use kernel::hil::qspi::{Command, Data, MAX_TRANSFER, Qspi, QspiClient};
use kernel::hil::time::AlarmClient;
use kernel::{ErrorCode, dma_buffer};
use tock_registers::fields::FieldValue;
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::ReadWrite;
use tock_registers::{register_bitfields, register_structs};

use crate::ccu::{Bus, CRYSTAL_HZ, Module};
use crate::{Alarm, Cache, Failure, StaticRef, put_words, wait, word_address};

register_structs! {
    Registers {
        (0x00 => _version),
        (0x04 => control: ReadWrite<u32, CONTROL::Register>),
        (0x08 => resets: ReadWrite<u32, RESET::Register>),
        (0x0C => sampling: ReadWrite<u32, SAMPLING::Register>),
        (0x10 => _reserved0),
        (0x14 => interrupts: ReadWrite<u32>),
        (0x18 => events: ReadWrite<u32, EVENT::Register>),
        (0x1C => select_timing: ReadWrite<u32>),
        (0x20 => command: [ReadWrite<u32>; 4]),
        (0x30 => _window),
        (0x40 => dma: ReadWrite<u32, DMA::Register>),
        (0x44 => descriptor: ReadWrite<u32>),
        (0x48 => @END),
    }
}

register_bitfields![u32,
    CONTROL [
        LOW_BIT_FIRST OFFSET(17) NUMBITS(2) [],
        DOUBLE_RATE OFFSET(16) NUMBITS(1) [],
        DRIVE_WRITE_PROTECT OFFSET(15) NUMBITS(1) [],
        DRIVE_HOLD OFFSET(13) NUMBITS(1) [],
        SELECT_IS_LOW OFFSET(8) NUMBITS(1) [],
        SELECT OFFSET(6) NUMBITS(2) [],
        SPI_MODE OFFSET(4) NUMBITS(2) [],
        WINDOW OFFSET(3) NUMBITS(1) [],
        RUN OFFSET(2) NUMBITS(1) [],
        MAP_ADDRESSES OFFSET(1) NUMBITS(1) [],
        DMA OFFSET(0) NUMBITS(1) [],
    ],
    RESET [
        DMA OFFSET(4) NUMBITS(1) [],
        CONTROLLER OFFSET(3) NUMBITS(1) [],
        FIFOS OFFSET(0) NUMBITS(2) [],
    ],
    SAMPLING [
        DOUBLE_RATE_CLOCK OFFSET(26) NUMBITS(1) [],
        ENABLE OFFSET(20) NUMBITS(1) [],
        MODE OFFSET(16) NUMBITS(3) [],
        DELAY OFFSET(0) NUMBITS(7) [],
    ],
    EVENT [
        DMA_DONE OFFSET(24) NUMBITS(1) [],
        ERRORS OFFSET(8) NUMBITS(3) [],
    ],
    DMA [
        DESCRIPTOR_BYTES OFFSET(4) NUMBITS(8) [],
        START OFFSET(0) NUMBITS(1) [],
    ],
    PHASE [
        OPCODE OFFSET(28) NUMBITS(1) [],
        ADDRESS OFFSET(24) NUMBITS(1) [],
        DUMMY OFFSET(16) NUMBITS(1) [],
        SEND OFFSET(12) NUMBITS(1) [],
        RECEIVE OFFSET(8) NUMBITS(1) [],
    ],
    SHAPE [
        OPCODE OFFSET(24) NUMBITS(8) [],
        DATA_LINES OFFSET(0) NUMBITS(2) [One = 0, Four = 2],
    ],
    COUNT [
        NOT_FOR_WINDOW OFFSET(28) NUMBITS(1) [],
        ADDRESS_BYTES OFFSET(24) NUMBITS(2) [None = 0, Three = 2],
        DUMMY_CLOCKS OFFSET(16) NUMBITS(8) [],
        DATA_BYTES OFFSET(0) NUMBITS(16) [],
    ],
    DESCRIPTOR [
        BURST OFFSET(4) NUMBITS(3) [SixteenWords = 7],
        TO_MEMORY OFFSET(1) NUMBITS(1) [],
        LAST OFFSET(0) NUMBITS(1) [],
    ],
    LENGTH [
        BLOCK OFFSET(24) NUMBITS(8) [SixtyFourBytes = 3],
        BYTES OFFSET(0) NUMBITS(17) [],
    ],
];

// SAFETY: this is the SPIF's address.
const SPIF: StaticRef<Registers> = unsafe { StaticRef::at(0x0C00_0000) };

const DESCRIPTOR_BYTES: usize = 32;
/// The vendor's clocks around the chip select: 5 between commands, 6 before and after each.
const SELECT_TIMING: u32 = 0x0005_0606;
/// The opcode, the address, dummy clocks and that timing, at most.
const PRELUDE_CLOCKS: u32 = 64;
const RESET_LIMIT_US: u32 = 1000;
const POLL_US: u32 = 20;
/// The longest command takes 11 ms.
const COMMAND_LIMIT_MS: u32 = 100;

struct Transfer {
    buffer: DmaBuffer,
    data: Data,
    /// Without one, it did not start.
    deadline: Option<u64>,
}

pub struct Spif {
    descriptor: RefCell<DmaBuffer>,
    transfer: OptionalCell<Transfer>,
    alarm: Alarm,
    client: OptionalCell<&'static dyn QspiClient>,
}

impl Spif {
    /// # Panics
    /// If called twice.
    pub fn new(alarm: Alarm) -> Self {
        let descriptor = RefCell::new(dma_buffer!(DESCRIPTOR_BYTES));
        Self { descriptor, transfer: OptionalCell::empty(), alarm, client: OptionalCell::empty() }
    }

    pub fn start(&'static self) -> Result<(), Failure> {
        self.alarm.set_alarm_client(self);
        Bus::SPIF.restart();
        Module::Spif.run(0, 1);
        set_up().map_err(|_| "the flash controller did not come out of reset")
    }

    fn begin(&self, command: Command, buffer: &mut DmaBuffer, len: u32) -> Result<(), ErrorCode> {
        let words = describe(command, len);
        reset(RESET::FIFOS::SET)?;
        let address = match command.data {
            Data::None => {
                SPIF.control.modify(CONTROL::DMA::CLEAR);
                SPIF.command.iter().zip(words).for_each(|(register, word)| register.set(word));
                SPIF.control.modify(CONTROL::RUN::SET);
                return Ok(());
            }
            _ if !(1..=MAX_TRANSFER).contains(&buffer.len()) => return Err(ErrorCode::SIZE),
            Data::Write => buffer.start_device_read(&Cache),
            Data::Read | Data::ReadOnFourLines => buffer.start_device_write(&Cache),
        };
        let flags = DESCRIPTOR::BURST::SixteenWords
            + DESCRIPTOR::TO_MEMORY.val((command.data != Data::Write).into())
            + DESCRIPTOR::LAST::SET;
        let length = LENGTH::BLOCK::SixtyFourBytes + LENGTH::BYTES.val(len);
        let mut descriptor = self.descriptor.borrow_mut();
        put_words(
            &mut descriptor,
            0,
            [[flags.value, length.value, word_address(address), 0], words].as_flattened(),
        );

        SPIF.control.modify(CONTROL::DMA::SET);
        SPIF.events.write(EVENT::DMA_DONE::SET + EVENT::ERRORS::SET);
        SPIF.descriptor.set(word_address(descriptor.start_device_read(&Cache)));
        SPIF.dma.modify(DMA::DESCRIPTOR_BYTES.val(DESCRIPTOR_BYTES as u32));
        SPIF.dma.modify(DMA::START::SET);
        Ok(())
    }

    /// `None` while the transfer runs.
    fn outcome(&self, transfer: &Transfer) -> Option<Result<(), ErrorCode>> {
        let Some(deadline) = transfer.deadline else { return Some(Err(ErrorCode::FAIL)) };
        let (is_done, has_failed) = if transfer.data == Data::None {
            (!SPIF.control.is_set(CONTROL::RUN), false)
        } else {
            let events = SPIF.events.extract();
            (events.is_set(EVENT::DMA_DONE), events.read(EVENT::ERRORS) != 0)
        };
        if has_failed || !is_done && self.alarm.now() > deadline {
            return Some(Err(ErrorCode::FAIL));
        }
        is_done.then_some(Ok(()))
    }
}

impl Qspi<'static> for Spif {
    fn set_client(&self, client: &'static dyn QspiClient) {
        self.client.set(client);
    }

    fn run(&self, command: Command, mut buffer: DmaBuffer) {
        let len = if command.data == Data::None { 0 } else { buffer.len() as u32 };
        let started = self.begin(command, &mut buffer, len).ok();
        let deadline = started.map(|()| self.alarm.now() + self.alarm.ticks_from_ms(COMMAND_LIMIT_MS));
        self.transfer.set(Transfer { buffer, data: command.data, deadline });
        let clocks = PRELUDE_CLOCKS + len * if command.data == Data::ReadOnFourLines { 2 } else { 8 };
        self.alarm.set_alarm_in_us(clocks.div_ceil(CRYSTAL_HZ / 1_000_000));
    }
}

impl AlarmClient for Spif {
    fn alarm(&self) {
        let Some(mut transfer) = self.transfer.take() else { return };
        let Some(result) = self.outcome(&transfer) else {
            self.transfer.set(transfer);
            return self.alarm.set_alarm_in_us(POLL_US);
        };
        // This also stops the DMA, before its buffer goes back.
        if result.is_err() {
            _ = set_up();
        }
        if matches!(transfer.data, Data::Read | Data::ReadOnFourLines) {
            transfer.buffer.finish_device_write(&Cache);
        }
        self.client.map(|client| client.command_done(transfer.buffer, result));
    }
}

fn set_up() -> Result<(), ErrorCode> {
    [RESET::DMA::SET, RESET::CONTROLLER::SET, RESET::FIFOS::SET].into_iter().try_for_each(reset)?;
    let no_window = CONTROL::WINDOW::CLEAR + CONTROL::MAP_ADDRESSES::CLEAR + CONTROL::RUN::CLEAR;
    let plain_spi = CONTROL::SPI_MODE::CLEAR + CONTROL::LOW_BIT_FIRST::CLEAR + CONTROL::DOUBLE_RATE::CLEAR;
    let select = CONTROL::SELECT::CLEAR + CONTROL::SELECT_IS_LOW::SET;
    let spare_lines = CONTROL::DRIVE_HOLD::CLEAR + CONTROL::DRIVE_WRITE_PROTECT::CLEAR;
    SPIF.control.modify(no_window + plain_spi + select + spare_lines);
    SPIF.sampling.modify(
        SAMPLING::ENABLE::CLEAR
            + SAMPLING::MODE::CLEAR
            + SAMPLING::DELAY::CLEAR
            + SAMPLING::DOUBLE_RATE_CLOCK::CLEAR,
    );
    SPIF.select_timing.set(SELECT_TIMING);
    SPIF.interrupts.set(0);
    SPIF.events.set(!0);
    Ok(())
}

fn reset(parts: FieldValue<u32, RESET::Register>) -> Result<(), ErrorCode> {
    SPIF.resets.modify(parts);
    wait::until(RESET_LIMIT_US, || SPIF.resets.get() & parts.value == 0).then_some(()).ok_or(ErrorCode::FAIL)
}

/// The four words of a command, as both the registers and a descriptor take them.
fn describe(Command { opcode, address, dummy_clocks, data }: Command, len: u32) -> [u32; 4] {
    let phases = PHASE::OPCODE::SET
        + PHASE::ADDRESS.val(address.is_some().into())
        + PHASE::DUMMY.val((dummy_clocks > 0).into())
        + PHASE::SEND.val((data == Data::Write).into())
        + PHASE::RECEIVE.val(matches!(data, Data::Read | Data::ReadOnFourLines).into());
    let shape = SHAPE::OPCODE.val(opcode.into())
        + if data == Data::ReadOnFourLines { SHAPE::DATA_LINES::Four } else { SHAPE::DATA_LINES::One };
    let counts = COUNT::NOT_FOR_WINDOW::SET
        + if address.is_some() { COUNT::ADDRESS_BYTES::Three } else { COUNT::ADDRESS_BYTES::None }
        + COUNT::DUMMY_CLOCKS.val(dummy_clocks.into())
        + COUNT::DATA_BYTES.val(len);
    [phases.value, address.unwrap_or(0), shape.value, counts.value]
}
