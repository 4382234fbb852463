//! The SD host: its registers, clock and commands.

mod data;

use std::collections::VecDeque;

use data::{Cursor, Transfer};

use super::Context;
use super::ccu::Module;
use super::pio::{PULL_UP, Pin};
use super::registers::{Registers, registers};
use crate::bits::{Bits, flag};
use crate::parts::card::{Bus, Card, Reply, STOP_TRANSMISSION};
use crate::stop::{Checked, require, violation};
use crate::time::{Cycles, MICROSECOND, MILLISECOND, NEVER, ticks};

registers! {
    GCTRL = 0x00 => 0x300,
    CLKCR = 0x04,
    TMOUT = 0x08 => 0xFFFF_FF40,
    WIDTH = 0x0C,
    BLKSZ = 0x10 => 0x200,
    BCNTR = 0x14 => 0x200,
    CMDR = 0x18,
    CARG = 0x1C,
    RESP = 0x20 [4],
    IMASK = 0x30,
    MISTA = 0x34,
    RINTR = 0x38,
    STAS = 0x3C,
    FTRGL = 0x40 => 0x000F_0000,
    FUNS = 0x44,
    CBCR = 0x48,
    BBCR = 0x4C,
    DBGC = 0x50,
    A12A = 0x58 => 0xFFFF,
    NTSR = 0x5C => 0x8171_0000,
    DMAC = 0x80,
    DLBA = 0x84,
    IDST = 0x88,
    IDIE = 0x8C,
    DRV_DL = 0x140 => 0x0001_0000,
    SAMP_DL = 0x144 => 0x2000,
    FIFO = 0x200,
}

/// Bits of RINTR.
mod raised {
    pub const BAD_RESPONSE: u32 = 1 << 1;
    pub const COMMAND_DONE: u32 = 1 << 2;
    pub const DATA_DONE: u32 = 1 << 3;
    pub const RESPONSE_CRC: u32 = 1 << 6;
    pub const DATA_CRC: u32 = 1 << 7;
    pub const RESPONSE_TIMEOUT: u32 = 1 << 8;
    pub const DATA_TIMEOUT: u32 = 1 << 9;
    pub const AUTO_STOP_DONE: u32 = 1 << 14;
    pub const NO_CRC_STATUS: u32 = 1 << 15;
    pub const ERRORS: u32 = 0xBBC2;
}

/// Bits of CMDR.
mod command {
    pub const RESPONSE: u32 = 6;
    pub const LONG: u32 = 7;
    pub const CHECK_CRC: u32 = 8;
    pub const DATA: u32 = 9;
    pub const WRITE: u32 = 10;
    pub const AUTO_STOP: u32 = 12;
    pub const ABORT: u32 = 14;
    pub const START_UP_CLOCKS: u32 = 15;
    pub const CLOCK_UPDATE: u32 = 21;
    pub const START: u32 = 31;
}

const CARD_CLOCK_ON: u32 = 16;
const FIFO_WORDS: usize = 256;
/// What the cost model charges the card for each command.
const COMMAND_TIME: Cycles = 300 * MICROSECOND;
const RESET_TIME: Cycles = MICROSECOND / 4;
const CLOCK_PIN: u32 = 2;

/// What the command path does next.
enum Step {
    ClockUpdate,
    Response(Option<Reply>),
    /// "Command done" trails a response timeout.
    GiveUp,
    AutoStop,
}

#[derive(Clone, Copy)]
struct CardClock {
    hz: u64,
    since: Cycles,
}

pub struct Smhc {
    pub card: Option<Card>,
    registers: Registers,
    /// As of the last clock update.
    clock: Option<CardClock>,
    step: Option<(Cycles, Step)>,
    transfer: Option<Transfer>,
    fifo: VecDeque<u32>,
    cursor: Cursor,
    /// When the DMA engine next empties the FIFO into memory.
    drain_at: Cycles,
    /// The reset bits of GCTRL that read 1, and until when.
    resetting: (u32, Cycles),
    /// After a failure, responses arrive one command late until the controller is reset.
    out_of_step: bool,
}

impl Smhc {
    pub fn new(card: Option<Card>) -> Self {
        Self {
            card,
            registers: Registers::new(MAP),
            clock: None,
            step: None,
            transfer: None,
            fifo: VecDeque::new(),
            cursor: Cursor::default(),
            drain_at: NEVER,
            resetting: (0, 0),
            out_of_step: false,
        }
    }

    pub fn interrupt(&self) -> bool {
        let registers = &self.registers;
        registers[GCTRL].has(4)
            && registers[RINTR] & registers[IMASK] | registers[IDST] & registers[IDIE] != 0
    }

    fn raise(&mut self, bits: u32) {
        self.registers[RINTR] |= bits;
        self.out_of_step |= bits & raised::ERRORS != 0;
    }

    fn card_busy(&self, now: Cycles) -> bool {
        self.card.as_ref().is_some_and(|card| card.busy(now))
    }

    pub fn read(&mut self, offset: u32, context: &Context) -> Checked<u32> {
        let words = self.fifo.len();
        Ok(match offset {
            GCTRL if context.now < self.resetting.1 => self.registers[GCTRL] | self.resetting.0,
            MISTA => self.registers[RINTR] & self.registers[IMASK],
            STAS => {
                let fifo = flag(2, words == 0) | flag(3, words >= FIFO_WORDS) | (words as u32) << 17;
                fifo | 1 << 8 | flag(9, self.card_busy(context.now)) | flag(10, self.transfer.is_some())
            }
            FIFO => {
                require!(self.registers[GCTRL].has(31), "the FIFO belongs to the DMA engine");
                let Some(word) = self.fifo.pop_front() else { violation!("the FIFO is empty") };
                word
            }
            _ => self.registers[offset],
        })
    }

    pub fn write(&mut self, offset: u32, value: u32, context: &mut Context) -> Checked {
        match offset {
            GCTRL => self.control(value, context)?,
            CMDR if value.has(command::START) => self.start(value, context)?,
            RINTR | IDST => self.registers[offset] &= !value,
            DMAC => self.registers[DMAC] = value & !1,
            MISTA | STAS | RESP..IMASK => violation!("it is read-only"),
            FIFO => {
                require!(self.registers[GCTRL].has(31), "the FIFO belongs to the DMA engine");
                require!(self.fifo.len() < FIFO_WORDS, "the FIFO is full");
                self.fifo.push_back(value);
            }
            _ => self.registers[offset] = value,
        }
        Ok(())
    }

    fn control(&mut self, value: u32, context: &Context) -> Checked {
        self.registers[GCTRL] = value & !7;
        if value & 7 != 0 {
            context.ccu.rate(&Module::SMHC0, context.now)?;
            self.resetting = (value & 7, context.now + RESET_TIME);
        }
        // Nobody knows what a reset leaves alone, so here it forgets all that the drivers write again.
        if value.has(0) {
            (self.step, self.transfer, self.clock, self.out_of_step) = (None, None, None, false);
            (self.registers[WIDTH], self.registers[TMOUT], self.registers[CMDR]) = (0, 0xFFFF_FF40, 0);
        }
        if value.has(1) {
            self.fifo.clear();
        }
        if value.has(2) {
            self.drain_at = NEVER;
        }
        Ok(())
    }

    fn start(&mut self, word: u32, context: &mut Context) -> Checked {
        let now = context.now;
        require!(now >= self.resetting.1, "a command starts while a reset bit of GCTRL is still set");
        require!(self.step.is_none(), "a command starts before the last one has ended");
        let hz = context.ccu.rate(&Module::SMHC0, now)? / 2;
        if word.has(command::CLOCK_UPDATE) {
            self.registers[CMDR] = word;
            self.step = Some((now + ticks(2, hz), Step::ClockUpdate));
            return Ok(());
        }
        self.registers[CMDR] = word & !(1 << command::START);
        let bus = self.require_bus(hz, context)?;
        let index = word.field(5, 0);
        if index == STOP_TRANSMISSION || word.has(command::ABORT) {
            self.transfer = None;
        }
        require!(self.transfer.is_none(), "a command starts in the middle of a transfer");
        if word.has(command::DATA) {
            self.prepare_data(word, context)?;
        }
        let argument = self.registers[CARG];
        let reply = match &mut self.card {
            Some(card) => card.command(
                index,
                argument,
                Bus { start_up_clocks: word.has(command::START_UP_CLOCKS), ..bus },
            )?,
            None => None,
        };
        let bits = if word.has(command::LONG) { 48 + 8 + 136 } else { 48 + 8 + 48 };
        self.step = Some((now + ticks(bits, hz).max(COMMAND_TIME), Step::Response(reply)));
        Ok(())
    }

    fn bus(&self, now: Cycles) -> Bus {
        let lanes = if self.registers[WIDTH] == 0 { 1 } else { 4 };
        Bus { now, hz: self.clock.map_or(1, |clock| clock.hz), lanes, start_up_clocks: false }
    }

    fn require_bus(&self, hz: u64, context: &Context) -> Checked<Bus> {
        require!(!self.out_of_step, "a command follows a failed one with no controller reset between them");
        let Some(clock) = self.clock else { violation!("the card clock is off, or has had no clock update") };
        require!(clock.hz == hz, "the module clock was changed while the card clock was on");
        for number in 0..6 {
            let pin = Pin::new('F', number);
            context.pio.require_function(pin, 2)?;
            require!(number == CLOCK_PIN || context.pio.pull(pin) == PULL_UP, "pin {pin} has no pull-up");
        }
        let fast = hz > 26_000_000;
        self.registers.expect(&[
            (GCTRL, 1 << 10, 0),
            (CLKCR, 0x8000_00FF, 0),
            (WIDTH, !1, 0),
            (DRV_DL, 3 << 16, if fast { 3 << 16 } else { 1 << 16 }),
            (NTSR, 0x8000_0330, if fast { 0x8000_0110 } else { 0x8000_0000 }),
        ])?;
        let first = self.registers[CMDR].has(command::START_UP_CLOCKS);
        require!(
            !first || context.now >= clock.since + MILLISECOND,
            "the card has had its clock for less than 1 ms"
        );
        Ok(self.bus(context.now))
    }

    pub fn next_event(&self) -> Cycles {
        let step = self.step.as_ref().map_or(NEVER, |(time, _)| *time);
        step.min(self.transfer.as_ref().map_or(NEVER, |transfer| transfer.next)).min(self.drain_at)
    }

    pub fn advance(&mut self, context: &mut Context) -> Checked {
        let now = context.now;
        match self.step.take_if(|(time, _)| *time <= now) {
            Some((_, Step::ClockUpdate)) => self.update_clock(context)?,
            Some((_, Step::Response(reply))) => self.take_response(reply, now),
            Some((_, Step::GiveUp)) => self.raise(raised::COMMAND_DONE),
            Some((_, Step::AutoStop)) => self.stop_automatically(now)?,
            None => {}
        }
        self.advance_data(context)
    }

    fn update_clock(&mut self, context: &Context) -> Checked {
        let hz = context.ccu.rate(&Module::SMHC0, context.now)? / 2;
        let running = self.clock.filter(|clock| clock.hz == hz);
        require!(
            running.is_some() == self.clock.is_some(),
            "the module clock was changed while the card clock was on"
        );
        let clock = running.unwrap_or(CardClock { hz, since: context.now });
        self.clock = self.registers[CLKCR].has(CARD_CLOCK_ON).then_some(clock);
        self.registers[CMDR] &= !(1 << command::START);
        self.raise(if context.choices.clock_update_interrupts { raised::COMMAND_DONE } else { 0 });
        Ok(())
    }

    fn take_response(&mut self, reply: Option<Reply>, now: Cycles) {
        let word = self.registers[CMDR];
        let errors = match reply {
            _ if !word.has(command::RESPONSE) => 0,
            None => {
                self.raise(raised::RESPONSE_TIMEOUT);
                self.step = Some((now + ticks(8, self.bus(now).hz), Step::GiveUp));
                return;
            }
            Some(Reply::Long(register)) => {
                (0..4).for_each(|index| self.registers[RESP + 4 * index] = (register >> (32 * index)) as u32);
                if word.has(command::LONG) { 0 } else { raised::BAD_RESPONSE }
            }
            Some(Reply::Short(_) | Reply::WithoutCrc(_)) if word.has(command::LONG) => raised::BAD_RESPONSE,
            Some(reply @ (Reply::Short(payload) | Reply::WithoutCrc(payload))) => {
                self.registers[RESP] = payload;
                if word.has(command::CHECK_CRC) && reply != Reply::Short(payload) {
                    raised::RESPONSE_CRC
                } else {
                    0
                }
            }
        };
        self.raise(raised::COMMAND_DONE | errors);
        if errors == 0 && word.has(command::DATA) {
            self.begin_data(word, now);
        }
    }

    fn stop_automatically(&mut self, now: Cycles) -> Checked {
        let bus = self.bus(now);
        match self.card.as_mut().map(|card| card.command(STOP_TRANSMISSION, 0, bus)).transpose()? {
            Some(Some(Reply::Short(status))) => {
                self.registers[RESP + 4] = status;
                self.raise(raised::AUTO_STOP_DONE);
            }
            _ => self.raise(raised::RESPONSE_TIMEOUT),
        }
        Ok(())
    }
}
