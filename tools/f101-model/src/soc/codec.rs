//! The audio codec's playback side, the amplifier and the speaker.

use std::collections::VecDeque;

use super::Context;
use super::ccu::{Gate, Module};
use super::dma::Dma;
use super::pio::{Pin, Pio};
use super::registers::{Registers, registers};
use crate::bits::{Bits, flag};
use crate::choices::Choices;
use crate::stop::{Checked, require};
use crate::time::{CPU_HZ, Cycles, MILLISECOND, NEVER};

registers! {
    DAC_DPC = 0x00,
    DAC_VOL = 0x04 => 0xA0A0,
    DAC_FIFO_CTL = 0x10 => 0x4000,
    DAC_FIFO_STA = 0x14,
    DAC_TXDATA = 0x20,
    DAC_CNT = 0x24,
    DAC_DEBUG = 0x28,
    ADC_FIFO_CTL = 0x30,
    ADC_VOL = 0x34,
    ADC_DIGITAL = 0x50,
    DAC_DAP_CTL = 0xF0,
    VERSION = 0x2C0,
    ADC_AN = 0x300,
    DAC_AN = 0x310,
    RAMP = 0x31C,
    BIAS = 0x320,
    HP2 = 0x340,
    POWER = 0x348,
}

/// The rate at which the speaker is recorded.
pub const SOUND_HZ: u32 = 48_000;
const AMPLIFIER: Pin = Pin::new('D', 4);
const AMPLIFIER_START: Cycles = 10 * MILLISECOND;
const FIFO_DEPTH: usize = 128;
const BURST: usize = 4;
/// How often the stream is brought up to date when nobody looks, and so how late its interrupt can be.
const UPDATE_PERIOD: Cycles = MILLISECOND / 4;

// DAC_FIFO_CTL
const FLUSH: u32 = 0;
const REQUEST_DMA: u32 = 4;
const WIDE: u32 = 5;
const MONO: u32 = 6;

/// The bits that hold the factory's trims, with the values that they have if they are not zero.
const TRIMS: [(u32, u32, u32); 5] = [
    (DAC_AN, 0xFF00_0000, 0x5A00_0000),
    (RAMP, 0x001F_0000, 0x0018_0000),
    (HP2, 0x0000_00FF, 0x0000_0064),
    (BIAS, !0, 0x0000_0080),
    (POWER, !0, 0x0001_3325),
];
const OUTPUT_ON: [(u32, u32, u32); 4] = [
    (DAC_DPC, 1 << 31, 1 << 31),
    (DAC_AN, 0x9000, 0x9000),
    (HP2, 0x802A_8000, 0x802A_8000),
    (RAMP, 0x0020_0002, 0x0020_0002),
];

pub struct Codec {
    /// What the speaker has played and nobody has taken yet.
    sound: Vec<i16>,
    /// Times that the FIFO ran dry in the middle of a stream.
    pub underruns: u64,
    recorded: u64,
    registers: Registers,
    fifo: VecDeque<i16>,
    starved: bool,
    amplifier_since: Option<Cycles>,
    /// When the next frame is played, in cycles and in 1/65536 of one.
    next_frame: u128,
    next_update: Cycles,
}

impl Codec {
    pub fn new(choices: &Choices) -> Self {
        let mut registers = Registers::new(MAP);
        if choices.reset_bits_set {
            TRIMS.into_iter().for_each(|(register, _, trim)| registers[register] = trim);
        }
        Self {
            sound: Vec::new(),
            underruns: 0,
            recorded: 0,
            registers,
            fifo: VecDeque::new(),
            starved: true,
            amplifier_since: None,
            next_frame: 0,
            next_update: NEVER,
        }
    }

    pub fn reset(&mut self, choices: &Choices) -> Checked {
        let sound = std::mem::take(&mut self.sound);
        let amplifier_since = self.amplifier_since;
        *self = Self {
            sound,
            underruns: self.underruns,
            recorded: self.recorded,
            amplifier_since,
            ..Self::new(choices)
        };
        self.require_no_pop()
    }

    pub fn read(&self, offset: u32) -> u32 {
        let free = (FIFO_DEPTH - self.fifo.len()) as u32;
        match offset {
            DAC_FIFO_STA => {
                self.registers[offset] | flag(23, free > 0) | free << 8 | flag(3, self.wants_samples())
            }
            _ => self.registers[offset],
        }
    }

    pub fn write(&mut self, offset: u32, value: u32, context: &Context) -> Checked {
        for (_, mask, _) in TRIMS.into_iter().filter(|&(register, ..)| register == offset) {
            require!(
                (self.registers[offset] ^ value) & mask == 0,
                "its trim bits ({mask:#010x}) are changed"
            );
        }
        match offset {
            DAC_FIFO_STA => self.registers[offset] &= !value,
            DAC_TXDATA => self.push(value),
            DAC_FIFO_CTL => {
                self.fifo.retain(|_| !value.has(FLUSH));
                self.starved |= value.has(FLUSH) || !value.has(REQUEST_DMA);
                self.registers[offset] = value & !(1 << FLUSH);
            }
            _ => self.registers[offset] = value,
        }
        if self.next_update == NEVER && self.is_playing() {
            (self.next_frame, self.next_update) = (u128::from(context.now) << 16, context.now);
        }
        self.require_no_pop()
    }

    pub fn watch_amplifier(&mut self, now: Cycles, pio: &Pio) -> Checked {
        self.amplifier_since =
            (pio.output(AMPLIFIER) == Some(true)).then(|| self.amplifier_since.unwrap_or(now));
        self.require_no_pop()
    }

    fn require_no_pop(&self) -> Checked {
        let output = if self.amplifier_since.is_some() { self.registers.expect(&OUTPUT_ON) } else { Ok(()) };
        output
            .map_err(|cause| cause.within("the amplifier (PD4) is on without the codec's output, which pops"))
    }

    fn is_playing(&self) -> bool {
        self.registers[DAC_FIFO_CTL].has(REQUEST_DMA) || !self.fifo.is_empty()
    }

    fn wants_samples(&self) -> bool {
        self.fifo.len() <= self.registers[DAC_FIFO_CTL].field(14, 8) as usize
    }

    fn push(&mut self, data: u32) {
        self.registers[DAC_CNT] = self.registers[DAC_CNT].wrapping_add(1);
        if self.fifo.len() == FIFO_DEPTH {
            self.registers[DAC_FIFO_STA] |= 1 << 1;
        } else {
            self.fifo
                .push_back(if self.registers[DAC_FIFO_CTL].has(WIDE) { data >> 16 } else { data } as i16);
        }
    }

    pub fn next_event(&self) -> Cycles {
        self.next_update
    }

    /// Plays up to now.
    pub fn advance(&mut self, dma: &mut Dma, context: &mut Context) -> Checked {
        if self.next_update != NEVER {
            let frame_time = self.frame_time(context).map_err(|cause| cause.within("CODEC"))?;
            let gains = self.gains(context.choices);
            while self.next_frame >> 16 <= u128::from(context.now) && self.is_playing() {
                self.refill(dma, context).map_err(|cause| cause.within("DMA to the codec"))?;
                let time = (self.next_frame >> 16) as Cycles;
                self.record(0, time);
                let level = self.play_frame(gains, time)?;
                self.next_frame += frame_time;
                self.record(level, (self.next_frame >> 16) as Cycles);
            }
            self.next_update = if self.is_playing() { context.now + UPDATE_PERIOD } else { NEVER };
        }
        Ok(())
    }

    /// Looking changes nothing, so while a stream plays, this ends at its last update.
    pub fn take_sound(&mut self, now: Cycles) -> Vec<i16> {
        if self.next_update == NEVER {
            self.record(0, now);
        }
        std::mem::take(&mut self.sound)
    }

    /// Holds the speaker at `level` until `time`.
    fn record(&mut self, level: i16, time: Cycles) {
        let due = time / (CPU_HZ / u64::from(SOUND_HZ));
        self.sound.extend(std::iter::repeat_n(level, due.saturating_sub(self.recorded) as usize));
        self.recorded = self.recorded.max(due);
    }

    /// In 1/65536 of a cycle.
    fn frame_time(&self, context: &Context) -> Checked<u128> {
        context.ccu.require_running(Gate::CODEC)?;
        let control = self.registers[DAC_FIFO_CTL];
        let position = if control.has(WIDE) { 0 } else { 3 << 24 };
        self.registers.expect(&[OUTPUT_ON[0], (DAC_FIFO_CTL, 3 << 24, position), (DAC_DEBUG, !0, 0)])?;
        let hz = context.ccu.rate(&Module::DAC, context.now)?;
        let in_tune = [24_576_000, 22_579_200].into_iter().any(|family: u64| hz.abs_diff(family) < 1000);
        require!(in_tune, "its clock is {hz} Hz, not 24.576 or 22.5792 MHz");
        let clocks: u128 = [512, 768, 1024, 1536, 2048, 3072, 128, 256][control.field(31, 29) as usize];
        Ok(((clocks * u128::from(CPU_HZ)) << 16) / u128::from(hz))
    }

    /// From each channel's sample to the speaker.
    fn gains(&self, choices: &Choices) -> [f32; 2] {
        let volume = self.registers[DAC_VOL];
        let common = -1.16 * self.registers[DAC_DPC].field(17, 12) as f32
            - 6.0 * self.registers[HP2].field(30, 28) as f32;
        let [left, right] =
            [volume.field(15, 8), volume.field(7, 0)].map(|step| match (volume.has(16), step) {
                (true, 0) => 0.0,
                (true, step) => 10f32.powf((common + 0.75 * (step as f32 - 160.0)) / 20.0),
                (false, _) => 10f32.powf(common / 20.0),
            });
        if choices.channels_summed { [left / 2.0, right / 2.0] } else { [left, 0.0] }
    }

    fn refill(&mut self, dma: &mut Dma, context: &mut Context) -> Checked {
        let control = self.registers[DAC_FIFO_CTL];
        while control.has(REQUEST_DMA) && self.wants_samples() {
            for _ in 0..BURST {
                let Some(sample) = dma.next_sample(if control.has(WIDE) { 4 } else { 2 }, context)? else {
                    return Ok(());
                };
                self.push(sample);
            }
        }
        Ok(())
    }

    fn play_frame(&mut self, gains: [f32; 2], time: Cycles) -> Checked<i16> {
        let control = self.registers[DAC_FIFO_CTL];
        let left = self.fifo.pop_front();
        let right = if control.has(MONO) { left } else { self.fifo.pop_front() };
        let (Some(left), Some(right)) = (left, right) else {
            self.underruns += u64::from(!self.starved && control.has(REQUEST_DMA));
            self.starved = true;
            self.registers[DAC_FIFO_STA] |= 1 << 2;
            return Ok(0);
        };
        self.starved = false;
        let Some(since) = self.amplifier_since.filter(|_| left != 0 || right != 0) else { return Ok(0) };
        require!(
            time >= since + AMPLIFIER_START,
            "sound is played less than 10 ms after the amplifier (PD4) came on"
        );
        Ok((f32::from(left) * gains[0] + f32::from(right) * gains[1]).round() as i16)
    }
}
