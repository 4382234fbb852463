//! SMHC0, the host controller of the card slot, with its own DMA engine.

use core::cell::{Cell, RefCell};

use kernel::cells::OptionalCell;
use kernel::dma::DmaBuffer;
use kernel::hil::sd::{self, Command, Data, Direction, ResponseKind, SdHostClient};
use kernel::hil::time::AlarmClient;
use kernel::{ErrorCode, dma_buffer};
use tock_registers::fields::FieldValue;
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::{ReadOnly, ReadWrite};
use tock_registers::{register_bitfields, register_structs};

use crate::StaticRef;
use crate::ccu::{self, Bus, CRYSTAL_HZ, Module};
use crate::interrupts::Handler;
use crate::{Alarm, Cache, Failure, put_words, wait, word_address};

register_structs! {
    Registers {
        (0x000 => control: ReadWrite<u32, CONTROL::Register>),
        (0x004 => clock: ReadWrite<u32, CLOCK::Register>),
        (0x008 => timeouts: ReadWrite<u32>),
        (0x00C => width: ReadWrite<u32>),
        (0x010 => block_len: ReadWrite<u32>),
        (0x014 => transfer_len: ReadWrite<u32>),
        (0x018 => command: ReadWrite<u32, COMMAND::Register>),
        (0x01C => argument: ReadWrite<u32>),
        (0x020 => response: [ReadOnly<u32>; 4]),
        (0x030 => interrupts: ReadWrite<u32>),
        (0x034 => _masked_events),
        (0x038 => events: ReadWrite<u32>),
        (0x03C => status: ReadOnly<u32, STATUS::Register>),
        (0x040 => fifo_levels: ReadWrite<u32, LEVELS::Register>),
        (0x044 => _reserved0),
        (0x058 => stop_argument: ReadWrite<u32>),
        (0x05C => sampling: ReadWrite<u32, SAMPLING::Register>),
        (0x060 => _reserved1),
        (0x080 => dma: ReadWrite<u32, DMA::Register>),
        (0x084 => descriptors: ReadWrite<u32>),
        (0x088 => dma_events: ReadWrite<u32>),
        (0x08C => dma_interrupts: ReadWrite<u32>),
        (0x090 => _reserved2),
        (0x140 => driving: ReadWrite<u32, DRIVING::Register>),
        (0x144 => @END),
    }
}

register_bitfields![u32,
    CONTROL [
        CPU_OWNS_FIFO OFFSET(31) NUMBITS(1) [],
        UNDOCUMENTED OFFSET(30) NUMBITS(1) [],
        DOUBLE_RATE OFFSET(10) NUMBITS(1) [],
        DMA OFFSET(5) NUMBITS(1) [],
        INTERRUPT OFFSET(4) NUMBITS(1) [],
        RESETS OFFSET(0) NUMBITS(3) [FifoAndDma = 0b110, All = 0b111],
    ],
    CLOCK [
        IGNORE_BUSY OFFSET(31) NUMBITS(1) [],
        STOP_WHEN_IDLE OFFSET(17) NUMBITS(1) [],
        ON OFFSET(16) NUMBITS(1) [],
        DIVIDER OFFSET(0) NUMBITS(8) [],
    ],
    COMMAND [
        START OFFSET(31) NUMBITS(1) [],
        CLOCK_UPDATE OFFSET(21) NUMBITS(1) [],
        WAKE_UP_CLOCKS OFFSET(15) NUMBITS(1) [],
        ABORT OFFSET(14) NUMBITS(1) [],
        AFTER_DATA OFFSET(13) NUMBITS(1) [],
        AUTO_STOP OFFSET(12) NUMBITS(1) [],
        WRITE OFFSET(10) NUMBITS(1) [],
        DATA OFFSET(9) NUMBITS(1) [],
        CHECK_RESPONSE OFFSET(8) NUMBITS(1) [],
        LONG_RESPONSE OFFSET(7) NUMBITS(1) [],
        RESPONSE OFFSET(6) NUMBITS(1) [],
        INDEX OFFSET(0) NUMBITS(6) [],
    ],
    STATUS [CARD_BUSY 9],
    LEVELS [
        BURST OFFSET(28) NUMBITS(3) [EightWords = 2],
        RECEIVE OFFSET(16) NUMBITS(8) [],
        TRANSMIT OFFSET(0) NUMBITS(8) [],
    ],
    SAMPLING [
        NEW_TIMING OFFSET(31) NUMBITS(1) [],
        DATA_PHASE OFFSET(8) NUMBITS(2) [],
        COMMAND_PHASE OFFSET(4) NUMBITS(2) [],
    ],
    DMA [ON 7, FIXED_BURSTS 1, RESET 0],
    DRIVING [LATE_DATA 17, LATE_COMMAND 16],
    DESCRIPTOR [ENGINE_OWNS 31, END_OF_RING 5, CHAINED 4, FIRST 3, LAST 2, QUIET 1],
];

bitflags::bitflags! {
    /// `events` in the low half, `dma_events` in the high half.
    #[derive(Clone, Copy)]
    struct Events: u32 {
        const COMMAND_DONE = 1 << 2;
        const DATA_DONE = 1 << 3;
        const NO_RESPONSE = 1 << 8;
        const STOP_DONE = 1 << 14;
        const STORED = 1 << 17;
        const ERRORS = 0x0234_BBC2;
        const ALL_OF_DMA = 0x0337_0000;
    }
}

// SAFETY: SMHC0 is at this address.
const HOST: StaticRef<Registers> = unsafe { StaticRef::at(0x0402_0000) };

const DESCRIPTORS: usize = 128;
const DESCRIPTOR_BYTES: usize = 16;
/// The drivers disagree on how to write the largest length, 8192.
const BYTES_PER_DESCRIPTOR: usize = 4096;

const GO_IDLE: u8 = 0;
const STOP_TRANSMISSION: u8 = 12;

/// For a reset or a clock update, which take a few card clocks.
const SETTLE_LIMIT_US: u32 = 10_000;
/// For a command with its data, and again for the card's work on it. DMA errors raise no interrupt.
const COMMAND_LIMIT_MS: u32 = 2_000;
/// The end of a card's busy time raises no interrupt either.
const BUSY_POLL_US: u32 = 250;

#[derive(Clone, Copy)]
enum State {
    Off,
    Idle,
    /// The card is busy with something older.
    Queued {
        command: Command,
        deadline: u64,
    },
    Sent {
        command: Command,
        awaited: Events,
    },
    /// The card is busy with this command.
    Working {
        response: u128,
        deadline: u64,
    },
}

pub struct SdHost {
    state: Cell<State>,
    data: RefCell<Option<Data>>,
    /// The card's clock and data lines, to restore after a reset.
    bus: Cell<(u32, u8)>,
    table: RefCell<DmaBuffer>,
    table_address: usize,
    alarm: Alarm,
    client: OptionalCell<&'static dyn SdHostClient>,
}

impl SdHost {
    /// # Panics
    /// If called twice.
    pub fn new(alarm: Alarm) -> Self {
        let table = dma_buffer!(DESCRIPTORS * DESCRIPTOR_BYTES);
        Self {
            state: Cell::new(State::Off),
            data: RefCell::new(None),
            bus: Cell::new((400_000, 1)),
            table_address: table.start_device_read(&Cache),
            table: RefCell::new(table),
            alarm,
            client: OptionalCell::empty(),
        }
    }

    pub fn start(&'static self) -> Result<(), Failure> {
        self.alarm.set_alarm_client(self);
        Bus::SD_HOST.restart();
        Module::SdHost.run(0, 1);
        self.reset().map_err(|_| "the SD host did not come out of reset")?;
        self.state.set(State::Idle);
        Ok(())
    }

    fn reset(&self) -> Result<(), ErrorCode> {
        reset_parts(CONTROL::RESETS::All + CONTROL::INTERRUPT::SET + CONTROL::UNDOCUMENTED::SET)?;
        clear_events();
        enable_interrupts(Events::empty());
        HOST.timeouts.set(!0);
        self.set_bus()
    }

    fn set_bus(&self) -> Result<(), ErrorCode> {
        let (hertz, data_lines) = self.bus.get();
        HOST.width.set((data_lines == 4).into());
        update_clock(CLOCK::ON::CLEAR + CLOCK::STOP_WHEN_IDLE::CLEAR)?;
        HOST.control.modify(CONTROL::DOUBLE_RATE::CLEAR);
        // The card gets half of the module's clock.
        let (source, source_hz) =
            if hertz <= CRYSTAL_HZ / 2 { (0, CRYSTAL_HZ) } else { (1, ccu::peripheral_2x_hz() / 2) };
        Module::SdHost.run(source, source_hz.div_ceil(2 * hertz));
        let fast = u32::from(hertz > 26_000_000);
        HOST.driving.modify(DRIVING::LATE_COMMAND::SET + DRIVING::LATE_DATA.val(fast));
        HOST.sampling.modify(
            SAMPLING::NEW_TIMING::SET + SAMPLING::DATA_PHASE.val(fast) + SAMPLING::COMMAND_PHASE.val(fast),
        );
        update_clock(CLOCK::ON::SET + CLOCK::DIVIDER::CLEAR)
    }

    fn deadline(&self) -> u64 {
        self.alarm.now() + self.alarm.ticks_from_ms(COMMAND_LIMIT_MS)
    }

    fn issue(&self, command: Command) -> Result<(), ErrorCode> {
        let mut word = command_word(command);
        let mut awaited = Events::COMMAND_DONE;
        let mut stop_argument = 0xFFFF;
        clear_events();
        if let Some(data) = self.data.borrow_mut().as_mut() {
            self.start_dma(data)?;
            word += COMMAND::DATA::SET + COMMAND::AFTER_DATA::SET;
            awaited = Events::DATA_DONE;
            if data.buffer.len() > data.block_len {
                word += COMMAND::AUTO_STOP::SET;
                awaited = Events::STOP_DONE;
                stop_argument = 0;
            }
            match data.direction {
                Direction::Write => word += COMMAND::WRITE::SET,
                // The card's side can end before the last words are in memory.
                Direction::Read => awaited |= Events::STORED,
            }
        }
        HOST.stop_argument.set(stop_argument);
        HOST.argument.set(command.argument);
        enable_interrupts(awaited | Events::ERRORS);
        HOST.command.write(word);
        self.state.set(State::Sent { command, awaited });
        self.alarm.set_alarm_in_ms(COMMAND_LIMIT_MS);
        Ok(())
    }

    fn start_dma(&self, data: &mut Data) -> Result<(), ErrorCode> {
        let len = data.buffer.len();
        let address = match data.direction {
            Direction::Read => data.buffer.start_device_write(&Cache),
            Direction::Write => data.buffer.start_device_read(&Cache),
        };
        self.describe(address, len)?;
        HOST.block_len.set(data.block_len as u32);
        HOST.transfer_len.set(len as u32);
        HOST.control.modify(CONTROL::CPU_OWNS_FIFO::CLEAR + CONTROL::DMA::SET);
        reset_parts(CONTROL::RESETS::FifoAndDma)?;
        HOST.dma.write(DMA::RESET::SET);
        settle(|| !HOST.dma.is_set(DMA::RESET))?;
        HOST.dma.write(DMA::ON::SET + DMA::FIXED_BURSTS::SET);
        HOST.descriptors.set(word_address(self.table_address));
        HOST.fifo_levels
            .write(LEVELS::BURST::EightWords + LEVELS::RECEIVE.val(7) + LEVELS::TRANSMIT.val(248));
        Ok(())
    }

    fn describe(&self, address: usize, len: usize) -> Result<(), ErrorCode> {
        let mut table = self.table.borrow_mut();
        let count = len.div_ceil(BYTES_PER_DESCRIPTOR);
        table.reset();
        table.slice(0..count * DESCRIPTOR_BYTES)?;
        for index in 0..count {
            let done = index * BYTES_PER_DESCRIPTOR;
            let (place, next) = if index + 1 == count {
                (DESCRIPTOR::LAST::SET + DESCRIPTOR::END_OF_RING::SET, 0)
            } else {
                (DESCRIPTOR::QUIET::SET, self.table_address + (index + 1) * DESCRIPTOR_BYTES)
            };
            let flags = place
                + DESCRIPTOR::ENGINE_OWNS::SET
                + DESCRIPTOR::CHAINED::SET
                + DESCRIPTOR::FIRST.val((index == 0).into());
            let part = BYTES_PER_DESCRIPTOR.min(len - done) as u32;
            put_words(
                &mut table,
                index * DESCRIPTOR_BYTES,
                &[flags.value, part, word_address(address + done), word_address(next)],
            );
        }
        // The engine writes to the descriptors too.
        table.start_device_write(&Cache);
        Ok(())
    }

    /// The controller's part is over. A write, or a command that says so, now keeps the card busy.
    fn sent(&self, command: Command) {
        let words = if command.response == ResponseKind::Long { 4 } else { 1 };
        let response =
            HOST.response[..words].iter().rev().fold(0, |bits, word| bits << 32 | u128::from(word.get()));
        let wrote = self.data.borrow().as_ref().is_some_and(|data| data.direction == Direction::Write);
        if (wrote || command.response == ResponseKind::ShortThenBusy) && is_card_busy() {
            self.state.set(State::Working { response, deadline: self.deadline() });
            self.alarm.set_alarm_in_us(BUSY_POLL_US);
        } else {
            self.finish(Ok(response));
        }
    }

    fn finish(&self, mut result: Result<u128, ErrorCode>) {
        self.alarm.disarm();
        let mut data = self.data.take();
        if data.is_some() {
            HOST.dma.set(0);
            result = reset_parts(CONTROL::RESETS::FifoAndDma + CONTROL::DMA::CLEAR).and(result);
        }
        // After any failure, a plain timeout too, responses come one command late until a reset.
        if result.is_err() {
            result = self.reset().and(result);
        }
        if let Some(Data { direction: Direction::Read, buffer, .. }) = &mut data {
            buffer.finish_device_write(&Cache);
        }
        self.state.set(State::Idle);
        self.client.map(|client| client.command_done(result, data));
    }
}

fn command_word(command: Command) -> FieldValue<u32, COMMAND::Register> {
    let checked = COMMAND::RESPONSE::SET + COMMAND::CHECK_RESPONSE::SET;
    let response = match command.response {
        ResponseKind::None => COMMAND::RESPONSE::CLEAR,
        ResponseKind::ShortUnchecked => COMMAND::RESPONSE::SET,
        ResponseKind::Short | ResponseKind::ShortThenBusy => checked,
        ResponseKind::Long => checked + COMMAND::LONG_RESPONSE::SET,
    };
    response
        + COMMAND::START::SET
        + COMMAND::INDEX.val(command.index.into())
        + COMMAND::WAKE_UP_CLOCKS.val((command.index == GO_IDLE).into())
        + COMMAND::ABORT.val((command.index == STOP_TRANSMISSION).into())
}

fn is_card_busy() -> bool {
    HOST.status.is_set(STATUS::CARD_BUSY)
}

fn settle(done: impl Fn() -> bool) -> Result<(), ErrorCode> {
    wait::until(SETTLE_LIMIT_US, done).then_some(()).ok_or(ErrorCode::FAIL)
}

fn reset_parts(resets: FieldValue<u32, CONTROL::Register>) -> Result<(), ErrorCode> {
    HOST.control.modify(resets);
    settle(|| HOST.control.read(CONTROL::RESETS) == 0)
}

/// Changes the clock register, and moves the change into the card's clock domain.
fn update_clock(change: FieldValue<u32, CLOCK::Register>) -> Result<(), ErrorCode> {
    HOST.clock.modify(change + CLOCK::IGNORE_BUSY::SET);
    HOST.command.write(COMMAND::START::SET + COMMAND::CLOCK_UPDATE::SET + COMMAND::AFTER_DATA::SET);
    let updated = settle(|| !HOST.command.is_set(COMMAND::START));
    clear_events();
    HOST.clock.modify(CLOCK::IGNORE_BUSY::CLEAR);
    updated
}

fn clear_events() {
    HOST.events.set(!0);
    HOST.dma_events.set(Events::ALL_OF_DMA.bits() >> 16);
}

fn enable_interrupts(events: Events) {
    HOST.interrupts.set(events.bits() & 0xFFFF);
    HOST.dma_interrupts.set((events & Events::STORED).bits() >> 16);
}

fn take_events() -> Events {
    let (events, dma_events) = (HOST.events.get(), HOST.dma_events.get() & Events::ALL_OF_DMA.bits() >> 16);
    HOST.events.set(events);
    HOST.dma_events.set(dma_events);
    Events::from_bits_retain(events & 0xFFFF | dma_events << 16)
}

impl sd::SdHost<'static> for SdHost {
    fn set_client(&self, client: &'static dyn SdHostClient) {
        self.client.set(client);
    }

    fn configure(&self, hertz: u32, data_lines: u8) -> Result<(), ErrorCode> {
        self.check_idle()?;
        self.bus.set((hertz.clamp(400_000, 50_000_000), data_lines));
        self.set_bus()
    }

    fn max_transfer(&self) -> usize {
        DESCRIPTORS * BYTES_PER_DESCRIPTOR
    }

    fn send(&self, command: Command, data: Option<Data>) -> Result<(), (ErrorCode, Option<Data>)> {
        if let Err(error) = self.check_idle() {
            return Err((error, data));
        }
        self.data.replace(data);
        if is_card_busy() {
            self.state.set(State::Queued { command, deadline: self.deadline() });
            self.alarm.set_alarm_in_us(BUSY_POLL_US);
            return Ok(());
        }
        self.issue(command).map_err(|error| (error, self.data.take()))
    }
}

impl SdHost {
    fn check_idle(&self) -> Result<(), ErrorCode> {
        match self.state.get() {
            State::Idle => Ok(()),
            State::Off => Err(ErrorCode::OFF),
            _ => Err(ErrorCode::BUSY),
        }
    }
}

impl Handler for SdHost {
    fn source(&self) -> u32 {
        40
    }

    fn handle_interrupt(&self) {
        let events = take_events();
        let State::Sent { command, awaited } = self.state.get() else { return };
        // The awaited events can come in separate interrupts, and in any order.
        let awaited = awaited - events;
        self.state.set(State::Sent { command, awaited });
        if events.intersects(Events::ERRORS) {
            self.finish(Err(if events.contains(Events::NO_RESPONSE) {
                ErrorCode::NOACK
            } else {
                ErrorCode::FAIL
            }));
        } else if awaited.is_empty() {
            enable_interrupts(Events::empty());
            self.sent(command);
        }
    }
}

impl AlarmClient for SdHost {
    fn alarm(&self) {
        match self.state.get() {
            State::Queued { deadline, .. } | State::Working { deadline, .. }
                if is_card_busy() && self.alarm.now() < deadline =>
            {
                self.alarm.set_alarm_in_us(BUSY_POLL_US);
            }
            // Sent even to a card that stays busy, since only a command can reset it.
            State::Queued { command, .. } => {
                self.issue(command).unwrap_or_else(|error| self.finish(Err(error)))
            }
            State::Working { response, .. } if !is_card_busy() => self.finish(Ok(response)),
            State::Working { .. } | State::Sent { .. } => self.finish(Err(ErrorCode::FAIL)),
            State::Off | State::Idle => {}
        }
    }
}
