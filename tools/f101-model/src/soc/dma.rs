//! The system DMA controller, as it feeds the codec.

use super::Context;
use super::ccu::Gate;
use super::registers::{Registers, registers};
use crate::bits::{Bits, flag};
use crate::memory::{Supply, line_start};
use crate::stop::{Checked, require, violation};

registers! {
    IRQ_EN = 0x00 [2],
    IRQ_PEND = 0x10 [2],
    SECURE = 0x20,
    AUTO_GATE = 0x28,
    STATUS = 0x30,
    CHANNELS = 0x100 [192],
}

const CHANNEL_COUNT: u32 = 12;
const CHANNEL_STRIDE: u32 = 0x40;
const ENABLE: u32 = 0x00;
const PAUSE: u32 = 0x04;
const DESCRIPTOR: u32 = 0x08;
const CONFIG: u32 = 0x0C;
const SOURCE: u32 = 0x10;
const DESTINATION: u32 = 0x14;
const LEFT: u32 = 0x18;
const PARAMETER: u32 = 0x1C;

const HALF_DONE: u32 = 0;
const DESCRIPTOR_DONE: u32 = 1;
const CHAIN_DONE: u32 = 2;
const END_OF_CHAIN: u32 = 0xFFFF_F800;
const CODEC_PORT: u32 = 7;
const CODEC_FIFO: u32 = 0x0203_0020;

pub struct Dma {
    /// Times that the ring's supply of sound broke off and came back, or that old sound was played again.
    pub underruns: u64,
    registers: Registers,
    /// The channel that serves the codec.
    stream: Option<Stream>,
}

struct Stream {
    channel: u32,
    /// Of the current descriptor.
    length: u32,
    line: u32,
    /// What the line before held, once there has been sound.
    supply: Option<Supply>,
}

fn base(channel: u32) -> u32 {
    CHANNELS + channel * CHANNEL_STRIDE
}

impl Dma {
    pub fn new() -> Self {
        Self { underruns: 0, registers: Registers::new(MAP), stream: None }
    }

    pub fn reset(&mut self) {
        *self = Self { underruns: self.underruns, ..Self::new() };
    }

    /// Only channels 0 to 7 reach the interrupt line.
    pub fn interrupt(&self) -> bool {
        self.registers[IRQ_EN] & self.registers[IRQ_PEND] != 0
    }

    pub fn read(&self, offset: u32) -> u32 {
        match offset {
            STATUS => {
                (0..CHANNEL_COUNT).map(|channel| flag(channel, self.registers[base(channel)].has(0))).sum()
            }
            _ => self.registers[offset],
        }
    }

    pub fn write(&mut self, offset: u32, value: u32, context: &mut Context) -> Checked {
        let old = std::mem::replace(&mut self.registers[offset], value);
        let channel = offset.saturating_sub(CHANNELS) / CHANNEL_STRIDE;
        match (offset, offset % CHANNEL_STRIDE) {
            (IRQ_PEND..SECURE, _) => self.registers[offset] = old & !value,
            (..CHANNELS, _) | (_, PAUSE) => {}
            (_, ENABLE) if !value.has(0) => drop(self.stream.take_if(|stream| stream.channel == channel)),
            (_, ENABLE) if old.has(0) => {}
            (_, ENABLE) => {
                self.registers.expect(&[(AUTO_GATE, 7, 7), (SECURE, 1 << channel, 1 << channel)])?;
                require!(self.stream.is_none(), "two channels at once are not modelled");
                let length = self.load_descriptor(channel, context)?;
                self.stream = Some(Stream { channel, length, line: 0, supply: None });
            }
            (_, DESCRIPTOR) => require!(!self.registers[base(channel)].has(0), "the channel is running"),
            _ => violation!("it is read-only or unknown"),
        }
        Ok(())
    }

    /// Returns the descriptor's byte count.
    fn load_descriptor(&mut self, channel: u32, context: &Context) -> Checked<u32> {
        context.ccu.require_running(Gate::DMA)?;
        context.ccu.require_dma_memory_gate()?;
        let base = base(channel);
        let address = self.registers[base + DESCRIPTOR];
        require!(address.is_multiple_of(32), "the descriptor at {address:#010x} is not aligned to 32 bytes");
        let [config, source, destination, length, parameter, next] =
            context.memory.dma_read_words(address)?;
        let (from, to) = (config.field(15, 0), config.field(31, 16));
        require!(
            from.field(5, 0) <= 1
                && !from.has(8)
                && to.field(5, 0) == CODEC_PORT
                && to.has(8)
                && destination == CODEC_FIFO,
            "the descriptor at {address:#010x} does not go from memory to the codec's FIFO, and only that is modelled"
        );
        require!(
            from.field(10, 9) == to.field(10, 9) && (1..=2).contains(&to.field(10, 9)) && to.field(7, 6) <= 1,
            "the descriptor at {address:#010x} needs equal widths of 2 or 4 bytes, in bursts of at most 4"
        );
        require!(
            (source | length).is_multiple_of(4)
                && (1..1 << 24).contains(&length)
                && parameter.field(19, 16) == 0,
            "the descriptor at {address:#010x} has a misaligned or impossible buffer"
        );
        let loaded = [
            (CONFIG, config),
            (SOURCE, source),
            (DESTINATION, destination),
            (LEFT, length),
            (PARAMETER, parameter),
            (DESCRIPTOR, next),
        ];
        loaded.into_iter().for_each(|(register, value)| self.registers[base + register] = value);
        Ok(length)
    }

    fn raise(&mut self, channel: u32, event: u32, context: &Context) {
        let (word, bit) = (channel / 8 * 4, channel % 8 * 4 + event);
        let latches = self.registers[IRQ_EN + word].has(bit) || !context.choices.flags_need_enable;
        self.registers[IRQ_PEND + word] |= flag(bit, latches);
    }

    /// Answers the codec's request for one sample of `width` bytes.
    pub fn next_sample(&mut self, width: u32, context: &mut Context) -> Checked<Option<u32>> {
        let Some(stream) = &mut self.stream else { return Ok(None) };
        let (channel, base) = (stream.channel, base(stream.channel));
        if self.registers[base + PAUSE].has(0) {
            return Ok(None);
        }
        let moved = 1 << self.registers[base + CONFIG].field(26, 25);
        require!(moved == width, "it moves {moved} bytes at a time, and the codec's samples have {width}");
        let source = self.registers[base + SOURCE];
        let mut sample = [0; 4];
        sample[..width as usize].copy_from_slice(context.memory.dma_read(source, width as usize)?);
        if std::mem::replace(&mut stream.line, line_start(source)) != stream.line {
            let supply = context.memory.play_line(source);
            let resumed = supply == Supply::Fresh && stream.supply == Some(Supply::Wiped);
            let repeated = supply == Supply::Old && stream.supply != Some(Supply::Old);
            self.underruns += u64::from(resumed || repeated);
            stream.supply = (supply != Supply::Wiped || stream.supply.is_some()).then_some(supply);
        }

        self.registers[base + SOURCE] += width;
        self.registers[base + LEFT] -= width;
        if self.registers[base + LEFT] == stream.length / 2 {
            self.raise(channel, HALF_DONE, context);
        } else if self.registers[base + LEFT] == 0 {
            self.finish_descriptor(channel, context)?;
        }
        Ok(Some(u32::from_le_bytes(sample)))
    }

    fn finish_descriptor(&mut self, channel: u32, context: &Context) -> Checked {
        self.raise(channel, DESCRIPTOR_DONE, context);
        if self.registers[base(channel) + DESCRIPTOR] == END_OF_CHAIN {
            self.raise(channel, CHAIN_DONE, context);
            (self.registers[base(channel) + ENABLE], self.stream) = (0, None);
        } else {
            let length = self.load_descriptor(channel, context)?;
            self.stream.iter_mut().for_each(|stream| stream.length = length);
        }
        Ok(())
    }
}
