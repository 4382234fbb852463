//! A DesignWare 16550, sending and receiving at its baud rate.

use std::collections::VecDeque;

use super::Context;
use super::ccu::{Gate, Module};
use super::pio::Pin;
use super::registers::{Registers, registers};
use crate::bits::{Bits, flag};
use crate::choices::Choices;
use crate::machine::Event;
use crate::stop::{Checked, require, violation};
use crate::time::{CRYSTAL_HZ, Cycles, NEVER, ticks};

registers! {
    DATA = 0x00,
    IER = 0x04,
    IIR_FCR = 0x08,
    LCR = 0x0C,
    MCR = 0x10,
    LSR = 0x14,
    MSR = 0x18,
    SCR = 0x1C,
    USR = 0x7C,
    TFL = 0x80,
    RFL = 0x84,
}

pub const CONSOLE: usize = 1;
const CONSOLE_BAUD: u64 = 115_200;
const EIGHT_N_ONE: u32 = 3;
const DIVISOR_ACCESS: u32 = 7;
const LOOPBACK: u32 = 4;
const CLOCKS_PER_BYTE: u64 = 16 * 10;

mod cause {
    pub const NONE: u32 = 1;
    pub const TRANSMIT_EMPTY: u32 = 2;
    pub const DATA: u32 = 4;
    pub const LINE_STATUS: u32 = 6;
    pub const BUSY: u32 = 7;
    pub const TIMEOUT: u32 = 12;
}

pub struct Uart {
    /// Everything that has left the transmit pin.
    pub sent: Vec<u8>,
    /// What the other end has yet to send. It waits until the UART can receive.
    pub incoming: VecDeque<u8>,
    index: usize,
    depth: usize,
    line_start: usize,
    state: State,
}

/// What a reset clears.
struct State {
    registers: Registers,
    divisor: u32,
    byte_time: Cycles,
    transmit: VecDeque<u8>,
    /// The byte in the shift register, and when it is out.
    shifting: Option<(Option<u8>, Cycles)>,
    receive: VecDeque<u8>,
    /// When the first incoming byte is in.
    arrival: Cycles,
    last_receive_activity: Cycles,
    transmit_empty: bool,
    overrun: bool,
    busy_write: bool,
}

impl State {
    fn new() -> Self {
        Self {
            registers: Registers::new(MAP),
            divisor: 0,
            byte_time: 0,
            transmit: VecDeque::new(),
            shifting: None,
            receive: VecDeque::new(),
            arrival: NEVER,
            last_receive_activity: 0,
            transmit_empty: false,
            overrun: false,
            busy_write: false,
        }
    }

    fn busy(&self) -> bool {
        self.shifting.is_some() || !self.receive.is_empty() || self.arrival != NEVER
    }

    fn timeout(&self) -> Cycles {
        if self.receive.is_empty() { NEVER } else { self.last_receive_activity + 4 * self.byte_time }
    }
}

impl Uart {
    pub fn at_entry(index: usize, choices: &Choices) -> Self {
        let mut state = State::new();
        if index == if choices.from_loader { CONSOLE } else { 3 } {
            (state.divisor, state.registers[LCR], state.registers[IIR_FCR]) = (13, EIGHT_N_ONE, 1);
            state.byte_time = ticks(13 * CLOCKS_PER_BYTE, CRYSTAL_HZ);
            state.shifting = choices.from_loader.then_some((None, 8 * state.byte_time));
        }
        let depth = if choices.shallow_uart { 16 } else { 64 };
        Self { sent: Vec::new(), incoming: VecDeque::new(), index, depth, line_start: 0, state }
    }

    pub fn reset(&mut self) {
        self.state = State::new();
    }

    /// Whether a byte is on its way in.
    pub fn is_receiving(&self) -> bool {
        self.state.arrival != NEVER
    }

    /// The transmit and receive pins, and their function.
    fn pins(&self) -> Option<(Pin, Pin, u32)> {
        match self.index {
            CONSOLE => Some((Pin::new('B', 0), Pin::new('B', 1), 4)),
            3 => Some((Pin::new('E', 8), Pin::new('E', 9), 6)),
            4 => Some((Pin::new('D', 6), Pin::new('D', 7), 5)),
            _ => None,
        }
    }

    fn capacity(&self) -> usize {
        if self.state.registers[IIR_FCR].has(0) { self.depth } else { 1 }
    }

    fn cause(&self, now: Cycles) -> u32 {
        let (state, capacity) = (&self.state, self.capacity());
        let enables = state.registers[IER];
        let triggers = [1, capacity / 4, capacity / 2, capacity.saturating_sub(2)];
        let trigger = triggers[state.registers[IIR_FCR].field(7, 6) as usize].max(1);
        let causes = [
            (cause::LINE_STATUS, enables.has(2) && state.overrun),
            (cause::DATA, enables.has(0) && state.receive.len() >= trigger),
            (cause::TIMEOUT, enables.has(0) && now >= state.timeout()),
            (cause::TRANSMIT_EMPTY, enables.has(1) && state.transmit_empty),
            (cause::BUSY, state.busy_write),
        ];
        causes.into_iter().find(|&(_, raised)| raised).map_or(cause::NONE, |(cause, _)| cause)
    }

    pub fn interrupt(&self, now: Cycles) -> bool {
        (self.state.registers[IER] != 0 || self.state.busy_write) && self.cause(now) != cause::NONE
    }

    pub fn read(&mut self, offset: u32, now: Cycles) -> u32 {
        let (cause, capacity) = (self.cause(now), self.capacity());
        let state = &mut self.state;
        let (to_send, received) = (state.transmit.len(), state.receive.len());
        match (offset, state.registers[LCR].has(DIVISOR_ACCESS)) {
            (DATA, true) => state.divisor.field(7, 0),
            (IER, true) => state.divisor.field(15, 8),
            (DATA, false) => {
                state.last_receive_activity = now;
                state.receive.pop_front().map_or(0, u32::from)
            }
            (IIR_FCR, _) => {
                state.transmit_empty &= cause != cause::TRANSMIT_EMPTY;
                cause | if capacity > 1 { 0xC0 } else { 0 }
            }
            (LSR, _) => {
                let overrun = std::mem::take(&mut state.overrun);
                flag(0, received > 0)
                    | flag(1, overrun)
                    | flag(5, to_send == 0)
                    | flag(6, state.shifting.is_none())
            }
            (USR, _) => {
                state.busy_write = false;
                let transmit = flag(1, to_send < capacity) | flag(2, to_send == 0);
                flag(0, state.busy()) | transmit | flag(3, received > 0) | flag(4, received == capacity)
            }
            (TFL, _) => to_send as u32,
            (RFL, _) => received as u32,
            _ => state.registers[offset],
        }
    }

    pub fn write(&mut self, offset: u32, value: u32, context: &mut Context) -> Checked {
        let (value, capacity) = (value & 0xFF, self.capacity());
        let state = &mut self.state;
        match (offset, state.registers[LCR].has(DIVISOR_ACCESS)) {
            (DATA, true) => state.divisor = state.divisor & 0xFF00 | value,
            (IER, true) => state.divisor = state.divisor & 0xFF | value << 8,
            (DATA, false) => {
                require!(state.transmit.len() < capacity, "the transmit FIFO is full, and this byte is lost");
                state.transmit.push_back(value as u8);
                state.transmit_empty = false;
            }
            (IER, false) => {
                state.transmit_empty |=
                    value.has(1) && !state.registers[IER].has(1) && state.transmit.is_empty();
                state.registers[IER] = value;
            }
            (IIR_FCR, _) => {
                state.receive.retain(|_| !value.has(1));
                state.transmit.retain(|_| !value.has(2));
                state.registers[IIR_FCR] = value;
            }
            (LCR, _) if state.busy() => state.busy_write = true,
            (LCR | MCR | SCR, _) => state.registers[offset] = value,
            _ => violation!("it is read-only"),
        }
        self.advance(context)
    }

    pub fn next_event(&self, now: Cycles) -> Cycles {
        let state = &self.state;
        let timeout = if state.timeout() > now { state.timeout() } else { NEVER };
        state.shifting.map_or(NEVER, |(_, done)| done).min(state.arrival).min(timeout)
    }

    pub fn advance(&mut self, context: &mut Context) -> Checked {
        let now = context.now;
        if let Some((Some(byte), _)) = self.state.shifting.take_if(|&mut (_, done)| done <= now) {
            self.deliver(byte, context);
        }
        if self.state.shifting.is_none()
            && let Some(byte) = self.state.transmit.pop_front()
        {
            self.require_transmitter(context)?;
            self.state.shifting = Some((Some(byte), now + self.state.byte_time));
            self.state.transmit_empty = self.state.transmit.is_empty();
        }
        if self.state.arrival <= now {
            self.state.arrival = NEVER;
            if let Some(byte) = self.incoming.pop_front() {
                self.accept(byte, now);
            }
        }
        if self.state.arrival == NEVER && !self.incoming.is_empty() && self.can_receive(context) {
            self.state.arrival = now + self.state.byte_time;
        }
        Ok(())
    }

    /// Works out the time of a byte, and checks the line's settings.
    fn require_line(&mut self, context: &Context) -> Checked {
        context.ccu.require_running(Gate::uart(self.index))?;
        let (hz, divisor) = (context.ccu.rate(&Module::UART, context.now)?, u64::from(self.state.divisor));
        require!(divisor != 0, "the baud rate's divisor is zero");
        self.state.registers.expect(&[(LCR, 0xCF, EIGHT_N_ONE)])?;
        let baud = hz / (16 * divisor);
        let readable = self.index != CONSOLE || baud.abs_diff(CONSOLE_BAUD) < CONSOLE_BAUD / 40;
        require!(readable, "the console runs at {baud} baud, not {CONSOLE_BAUD}");
        self.state.byte_time = ticks(divisor * CLOCKS_PER_BYTE, hz);
        Ok(())
    }

    fn require_transmitter(&mut self, context: &Context) -> Checked {
        self.require_line(context)?;
        match self.pins() {
            _ if self.state.registers[MCR].has(LOOPBACK) => Ok(()),
            Some((transmit, _, function)) => context.pio.require_function(transmit, function),
            None => violation!("this board has no pins for it"),
        }
    }

    fn can_receive(&mut self, context: &Context) -> bool {
        self.pins().is_some_and(|(_, receive, function)| context.pio.function(receive) == function)
            && self.require_line(context).is_ok()
    }

    fn accept(&mut self, byte: u8, now: Cycles) {
        if self.state.receive.len() < self.capacity() {
            self.state.receive.push_back(byte);
        } else {
            self.state.overrun = true;
        }
        self.state.last_receive_activity = now;
    }

    fn deliver(&mut self, byte: u8, context: &mut Context) {
        if self.state.registers[MCR].has(LOOPBACK) {
            return self.accept(byte, context.now);
        }
        self.sent.push(byte);
        if byte == b'\n' && self.index == CONSOLE {
            let line = String::from_utf8_lossy(&self.sent[self.line_start..]);
            context.events.push_back(Event::Line(line.trim_matches(['\r', '\n']).into()));
            self.line_start = self.sent.len();
        }
    }
}
