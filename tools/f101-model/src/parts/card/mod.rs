//! An SD card, down to its commands and states, with faults for tests.

mod registers;

use std::collections::VecDeque;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::time::Duration;

use crate::bits::{Bits, flag};
use crate::stop::{Cause, Checked, require};
use crate::time::{Cycles, MILLISECOND, cycles};

pub const STOP_TRANSMISSION: u32 = 12;
const SECTOR: u64 = 512;
const ADDRESS: u32 = 0xB368;
const POWER_UP_TIME: Cycles = 12 * MILLISECOND;
const PROGRAMMING_TIME: Cycles = MILLISECOND;
const LARGEST_STANDARD_CARD: u64 = 2 << 30;

// Card status
const OUT_OF_RANGE: u32 = 1 << 31;
const MISALIGNED: u32 = 1 << 30;
const BAD_BLOCK_LENGTH: u32 = 1 << 29;
const ILLEGAL_COMMAND: u32 = 1 << 22;
const GENERAL_ERROR: u32 = 1 << 19;

/// Where a card keeps its bytes: a file, or a `Cursor` over a vector.
pub trait Medium: Read + Write + Seek + Send {}

impl<T: Read + Write + Seek + Send> Medium for T {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CardKind {
    /// An SDSC card too old for CMD8 and high speed.
    Version1,
    /// SDSC: addressed in bytes.
    StandardCapacity,
    /// SDHC and SDXC: addressed in sectors.
    HighCapacity,
}

/// How a command that reads or writes sectors goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CardFault {
    /// The card does not see the command.
    ResponseTimeout,
    /// The card carries the command out, but its response is garbled.
    ResponseCrc,
    /// The first block is garbled. A garbled write is not stored.
    DataCrc,
    /// No data comes, or none is acknowledged.
    DataTimeout,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reply {
    Short(u32),
    WithoutCrc(u32),
    Long(u128),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Block {
    Moved,
    Corrupt,
    Silence,
}

/// How the host is driving the card.
#[derive(Clone, Copy)]
pub(crate) struct Bus {
    pub now: Cycles,
    pub hz: u64,
    pub lanes: u64,
    pub start_up_clocks: bool,
}

/// The values are the card status's.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Idle = 0,
    Ready = 1,
    Identified = 2,
    Standby = 3,
    Transfer = 4,
    Sending = 5,
    Receiving = 6,
    Programming = 7,
}

/// What a card forgets without power, or at CMD0.
#[derive(Default)]
struct Session {
    state: State,
    /// It has had its start-up clocks and CMD0.
    awake: bool,
    interface_checked: bool,
    ready_at: Option<Cycles>,
    busy_until: Cycles,
    application_command: bool,
    four_lanes: bool,
    high_speed: bool,
    errors: u32,
    sector: u64,
    one_block: bool,
    /// A register that is being sent in place of sectors.
    register: Option<Vec<u8>>,
    fault: Option<CardFault>,
}

pub struct Card {
    pub kind: CardKind,
    /// Each command that reads or writes sectors takes the first of these, if there is one.
    pub faults: VecDeque<CardFault>,
    /// How much longer than usual the card is busy after each write.
    pub write_stall: Duration,
    /// The power fails in place of the sector write that finds `sectors_written` at this count.
    pub cut_power_at: Option<u64>,
    pub sectors_read: u64,
    pub sectors_written: u64,
    medium: Box<dyn Medium>,
    sectors: u64,
    session: Session,
}

impl Card {
    /// A card of the kind that is sold in the medium's size.
    pub fn new(mut medium: impl Medium + 'static) -> io::Result<Self> {
        let size = medium.seek(SeekFrom::End(0))?;
        Ok(Self {
            kind: if size > LARGEST_STANDARD_CARD {
                CardKind::HighCapacity
            } else {
                CardKind::StandardCapacity
            },
            faults: VecDeque::new(),
            write_stall: Duration::ZERO,
            cut_power_at: None,
            sectors_read: 0,
            sectors_written: 0,
            medium: Box::new(medium),
            sectors: size / SECTOR,
            session: Session::default(),
        })
    }

    /// A card whose content is this image file, which it writes to.
    pub fn open(path: impl AsRef<std::path::Path>) -> io::Result<Self> {
        Self::new(std::fs::File::options().read(true).write(true).open(path)?)
    }

    /// The card's bytes, as a card reader would give them.
    pub fn medium(&mut self) -> &mut dyn Medium {
        &mut *self.medium
    }

    pub(crate) fn power_off(&mut self) {
        self.session = Session::default();
    }

    pub(crate) fn busy(&self, now: Cycles) -> bool {
        now < self.session.busy_until
    }

    fn capacity(&self) -> u64 {
        registers::csd(self.kind, self.sectors).1
    }

    fn state(&self, now: Cycles) -> State {
        match self.session.state {
            State::Transfer if self.busy(now) => State::Programming,
            state => state,
        }
    }

    /// The status as a command finds it. Reporting the errors clears them.
    fn status(&mut self, now: Cycles, application: bool) -> u32 {
        let progress = (self.state(now) as u32) << 9 | flag(8, !self.busy(now)) | flag(5, application);
        std::mem::take(&mut self.session.errors) | progress
    }

    pub(crate) fn command(&mut self, index: u32, argument: u32, bus: Bus) -> Checked<Option<Reply>> {
        self.session.awake |= bus.start_up_clocks;
        let (state, application) =
            (self.state(bus.now), std::mem::take(&mut self.session.application_command));
        require!(
            !self.busy(bus.now) || matches!(index, 0 | STOP_TRANSMISSION | 13),
            "CMD{index} is sent while the card is busy"
        );
        if !self.session.awake {
            return Ok(None);
        }
        let fastest = match state {
            State::Idle | State::Ready | State::Identified => 400_000,
            _ if self.session.high_speed => 50_000_000,
            _ => 25_000_000,
        };
        let reply = self.execute(index, argument, application, bus.now)?;
        require!(
            reply.is_none() || bus.hz <= fastest,
            "CMD{index} comes at {} Hz, and the card allows {fastest}",
            bus.hz
        );
        Ok(reply)
    }

    fn execute(
        &mut self,
        index: u32,
        argument: u32,
        application: bool,
        now: Cycles,
    ) -> Checked<Option<Reply>> {
        let state = self.state(now);
        let address = if state as u32 >= State::Standby as u32 { ADDRESS } else { 0 };
        let addressed = argument.field(31, 16) == address;
        let errors = self.session.errors;
        let status = self.status(now, application || index == 55);
        let (kind, session) = (self.kind, &mut self.session);
        let mut enter = |next: State, reply: Reply| {
            session.state = next;
            Ok(Some(reply))
        };
        match (application, index, state) {
            (_, 0, _) => {
                *session = Session { awake: true, busy_until: session.busy_until, ..Session::default() };
                return Ok(None);
            }
            (_, 8, State::Idle) if kind != CardKind::Version1 => {
                session.interface_checked = true;
                return Ok(Some(Reply::Short(argument.field(11, 0))));
            }
            (true, 41, State::Idle) => return Ok(Some(self.power_up(argument, now))),
            (_, 2, State::Ready) => return enter(State::Identified, Reply::Long(registers::cid())),
            (_, 3, State::Identified | State::Standby) => {
                return enter(State::Standby, Reply::Short(ADDRESS << 16 | status.field(12, 0)));
            }
            (_, 7, State::Standby) if addressed => return enter(State::Transfer, Reply::Short(status)),
            (_, 7 | 9 | 10 | 13 | 55, _) if !addressed && !application => {
                session.state =
                    if index == 7 && state == State::Transfer { State::Standby } else { session.state };
                session.errors = errors;
                return Ok(None);
            }
            (_, 9, State::Standby) => return Ok(Some(Reply::Long(registers::csd(kind, self.sectors).0))),
            (_, 10, State::Standby) => return Ok(Some(Reply::Long(registers::cid()))),
            (_, 55, _) => session.application_command = true,
            (true, 6, State::Transfer) => session.four_lanes = argument.field(1, 0) == 2,
            (true, 13, State::Transfer) => session.send_register(vec![0; 64]),
            (true, 23 | 42, State::Transfer) => {}
            (true, 51, State::Transfer) => session.send_register(registers::scr(kind)),
            (_, 6, State::Transfer) if kind != CardKind::Version1 => {
                let (status, high_speed) = registers::switch_status(argument);
                session.high_speed |= high_speed && argument.has(31);
                session.send_register(status);
            }
            (_, STOP_TRANSMISSION, State::Sending) => {
                (session.state, session.register) = (State::Transfer, None)
            }
            (_, STOP_TRANSMISSION, State::Receiving) => self.finish_write(now),
            (_, 13, _) if address != 0 => {}
            (_, 16, State::Transfer) if argument != SECTOR as u32 => {
                return Ok(Some(Reply::Short(status | BAD_BLOCK_LENGTH)));
            }
            (_, 16, State::Transfer) => {}
            (_, 17 | 18 | 24 | 25, State::Transfer) => {
                return Ok(self.begin_transfer(index, argument, status));
            }
            _ => {
                session.errors = errors | ILLEGAL_COMMAND;
                return Ok(None);
            }
        }
        Ok(Some(Reply::Short(status)))
    }

    fn power_up(&mut self, argument: u32, now: Cycles) -> Reply {
        const VOLTAGES: u32 = 0x00FF_8000;
        let high_capacity = self.kind == CardKind::HighCapacity;
        let understood = !high_capacity || self.session.interface_checked && argument.has(30);
        let ready =
            argument & VOLTAGES != 0 && now >= *self.session.ready_at.get_or_insert(now + POWER_UP_TIME);
        if !(ready && understood) {
            return Reply::WithoutCrc(VOLTAGES);
        }
        self.session.state = State::Ready;
        Reply::WithoutCrc(1 << 31 | flag(30, high_capacity) | VOLTAGES)
    }

    fn begin_transfer(&mut self, index: u32, argument: u32, status: u32) -> Option<Reply> {
        let unit = if self.kind == CardKind::HighCapacity { 1 } else { SECTOR };
        let sector = u64::from(argument) / unit;
        if !u64::from(argument).is_multiple_of(unit) {
            return Some(Reply::Short(status | MISALIGNED));
        }
        if sector >= self.capacity() {
            return Some(Reply::Short(status | OUT_OF_RANGE));
        }
        let fault = self.faults.pop_front();
        if fault == Some(CardFault::ResponseTimeout) {
            return None;
        }
        let session = &mut self.session;
        (session.sector, session.one_block, session.fault) = (sector, matches!(index, 17 | 24), fault);
        session.state = if index < 24 { State::Sending } else { State::Receiving };
        Some(if fault == Some(CardFault::ResponseCrc) {
            Reply::WithoutCrc(!status)
        } else {
            Reply::Short(status)
        })
    }

    fn finish_write(&mut self, now: Cycles) {
        self.session.state = State::Transfer;
        self.session.busy_until = now + PROGRAMMING_TIME + cycles(self.write_stall);
    }

    /// Whether a block can move at all, and if so how it fares.
    fn begin_block(&mut self, direction: State, length: usize, bus: Bus) -> Checked<Block> {
        let session = &self.session;
        if session.state != direction || session.fault == Some(CardFault::DataTimeout) {
            return Ok(Block::Silence);
        }
        let lanes = if session.four_lanes { 4 } else { 1 };
        require!(bus.lanes == lanes, "the host uses {} data lines, and the card {lanes}", bus.lanes);
        let block = session.register.as_ref().map_or(SECTOR as usize, Vec::len);
        require!(length == block, "BLKSZ is {length}, and the card's block has {block} bytes");
        if session.register.is_none() && session.sector >= self.capacity() {
            self.session.errors |= OUT_OF_RANGE;
            return Ok(Block::Silence);
        }
        Ok(if self.session.fault.take() == Some(CardFault::DataCrc) { Block::Corrupt } else { Block::Moved })
    }

    /// Seeks to the current sector, uses it, and moves on. A medium that fails is a card that fails.
    fn with_sector(&mut self, action: impl FnOnce(&mut dyn Medium) -> io::Result<()>) -> bool {
        let position = SeekFrom::Start(self.session.sector * SECTOR);
        let done = self.medium.seek(position).and_then(|_| action(&mut *self.medium)).is_ok();
        self.session.sector += 1;
        self.session.errors |= if done { 0 } else { GENERAL_ERROR };
        done
    }

    pub(crate) fn send(&mut self, bytes: &mut [u8], bus: Bus) -> Checked<Block> {
        let outcome = self.begin_block(State::Sending, bytes.len(), bus)?;
        if outcome == Block::Silence {
            return Ok(outcome);
        }
        match self.session.register.take() {
            Some(register) => bytes.copy_from_slice(&register),
            None if self.with_sector(|medium| medium.read_exact(bytes)) => self.sectors_read += 1,
            None => return Ok(Block::Silence),
        }
        if outcome == Block::Corrupt {
            bytes.iter_mut().for_each(|byte| *byte ^= 0x10);
        }
        if self.session.one_block {
            self.session.state = State::Transfer;
        }
        Ok(outcome)
    }

    pub(crate) fn receive(&mut self, bytes: &[u8], bus: Bus) -> Checked<Block> {
        let outcome = self.begin_block(State::Receiving, bytes.len(), bus)?;
        if outcome == Block::Moved {
            if self.cut_power_at.take_if(|count| *count == self.sectors_written).is_some() {
                return Err(Cause::PowerCut);
            }
            if !self.with_sector(|medium| medium.write_all(bytes)) {
                return Ok(Block::Silence);
            }
            self.sectors_written += 1;
        }
        if outcome != Block::Silence && self.session.one_block {
            self.finish_write(bus.now);
        }
        Ok(outcome)
    }
}

impl Session {
    fn send_register(&mut self, bytes: Vec<u8>) {
        (self.state, self.register, self.one_block, self.fault) = (State::Sending, Some(bytes), true, None);
    }
}
