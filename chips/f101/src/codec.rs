//! The audio codec's one DAC, which plays a ring of 48 kHz mono samples by DMA.

use core::cell::{Cell, RefCell};
use core::ops::Range;

use kernel::cells::OptionalCell;
use kernel::dma::DmaBuffer;
use kernel::dma_buffer;
use kernel::hil::audio::{AudioClient, AudioRing};
use kernel::hil::gpio::Pin;
use kernel::hil::time::AlarmClient;
use tock_registers::interfaces::{ReadWriteable, Writeable};
use tock_registers::registers::{ReadWrite, WriteOnly};
use tock_registers::{register_bitfields, register_structs};

use crate::StaticRef;
use crate::ccu::{self, Bus, Module};
use crate::dma::{self, Sink};
use crate::{Alarm, Cache, Failure};

register_structs! {
    /// The analogue registers hold factory trims, so they are only ever modified.
    Registers {
        (0x000 => digital: ReadWrite<u32, DIGITAL::Register>),
        (0x004 => volume: ReadWrite<u32, VOLUME::Register>),
        (0x008 => _reserved0),
        (0x010 => fifo: ReadWrite<u32, FIFO::Register>),
        (0x014 => fifo_status: ReadWrite<u32, FIFO_STATUS::Register>),
        (0x018 => _reserved1),
        (0x020 => samples: WriteOnly<u32>),
        (0x024 => count: ReadWrite<u32>),
        (0x028 => _reserved2),
        (0x030 => capture_fifo: ReadWrite<u32, CAPTURE::Register>),
        (0x034 => capture_volume: ReadWrite<u32, CAPTURE::Register>),
        (0x038 => _reserved3),
        (0x050 => capture_digital: ReadWrite<u32, CAPTURE::Register>),
        (0x054 => _reserved4),
        (0x300 => adc: ReadWrite<u32, ADC::Register>),
        (0x304 => _reserved5),
        (0x310 => dac: ReadWrite<u32, DAC::Register>),
        (0x314 => _reserved6),
        (0x31C => ramp: ReadWrite<u32, RAMP::Register>),
        (0x320 => _reserved7),
        (0x340 => output: ReadWrite<u32, OUTPUT::Register>),
        (0x344 => @END),
    }
}

register_bitfields![u32,
    DIGITAL [
        ENABLE OFFSET(31) NUMBITS(1) [],
        ATTENUATION OFFSET(12) NUMBITS(6) [],
    ],
    VOLUME [
        ENABLE OFFSET(16) NUMBITS(1) [],
        LEFT OFFSET(8) NUMBITS(8) [],
        RIGHT OFFSET(0) NUMBITS(8) [],
    ],
    FIFO [
        RATE OFFSET(29) NUMBITS(3) [Khz48 = 0],
        REPEAT_ON_UNDERRUN OFFSET(26) NUMBITS(1) [],
        SAMPLE_POSITION OFFSET(24) NUMBITS(2) [LowHalf = 3],
        MONO OFFSET(6) NUMBITS(1) [],
        WIDE_SAMPLES OFFSET(5) NUMBITS(1) [],
        DMA_REQUEST OFFSET(4) NUMBITS(1) [],
        FLUSH OFFSET(0) NUMBITS(1) [],
    ],
    FIFO_STATUS [FLAGS OFFSET(1) NUMBITS(3) []],
    CAPTURE [
        DELAY OFFSET(25) NUMBITS(3) [],
        VOLUME_ENABLE OFFSET(16) NUMBITS(1) [],
        VOLUME OFFSET(0) NUMBITS(8) [],
    ],
    ADC [
        ENABLE OFFSET(31) NUMBITS(1) [],
        MICROPHONE OFFSET(30) NUMBITS(1) [],
        OTHER_INPUT0 OFFSET(27) NUMBITS(1) [],
        OTHER_INPUT1 OFFSET(23) NUMBITS(1) [],
        GAIN0 OFFSET(16) NUMBITS(4) [],
        GAIN1 OFFSET(8) NUMBITS(4) [],
    ],
    DAC [LEFT 15, RIGHT 14, LEFT_UNMUTED 12, RIGHT_UNMUTED 10],
    RAMP [AGAINST_POPS 21, MANUAL 1],
    OUTPUT [
        FEEDBACK_BUFFER OFFSET(31) NUMBITS(1) [],
        GAIN OFFSET(28) NUMBITS(3) [Loudest = 0],
        DRIVER OFFSET(21) NUMBITS(1) [],
        RAMP_SWITCH OFFSET(19) NUMBITS(1) [],
        FEEDBACK_INPUT OFFSET(17) NUMBITS(1) [],
        RAMP_OUTPUT OFFSET(15) NUMBITS(1) [],
    ],
];

const BASE: usize = 0x0203_0000;
// SAFETY: the codec is at this address.
const CODEC: StaticRef<Registers> = unsafe { StaticRef::at(BASE) };
const SINK: Sink = Sink { port: 7, address: BASE + core::mem::offset_of!(Registers, samples) };

const SAMPLE_RATE: u32 = 48_000;
const PERIOD_SAMPLES: usize = 512;
pub const PERIOD_BYTES: usize = 2 * PERIOD_SAMPLES;
const MOST_PERIODS: usize = 6;

/// The volume code for 0 dB. A step is 0.75 dB, and higher codes clip.
const UNITY_GAIN: u32 = 0xA0;
const AMPLIFIER_WAKE_MS: u32 = 20;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Off,
    /// The amplifier is waking.
    Waking,
    Quiet,
    Playing,
}

pub struct Codec {
    state: Cell<State>,
    wanted: Cell<bool>,
    ring: RefCell<DmaBuffer>,
    ring_address: usize,
    periods: usize,
    table: RefCell<DmaBuffer>,
    channel: &'static dma::Channel,
    alarm: Alarm,
    client: OptionalCell<&'static dyn AudioClient>,
}

impl Codec {
    /// `ring` is zeroed, and has up to six periods of [`PERIOD_BYTES`].
    ///
    /// # Panics
    /// If called twice, or with a longer ring.
    pub fn new(channel: &'static dma::Channel, ring: DmaBuffer, alarm: Alarm) -> Self {
        let periods = ring.len() / PERIOD_BYTES;
        let mut table = dma_buffer!(MOST_PERIODS * dma::DESCRIPTOR_BYTES);
        table.slice(0..periods * dma::DESCRIPTOR_BYTES).expect("the ring is too long");
        Self {
            state: Cell::new(State::Off),
            wanted: Cell::new(false),
            ring_address: ring.start_device_read(&Cache),
            ring: RefCell::new(ring),
            periods,
            table: RefCell::new(table),
            channel,
            alarm,
            client: OptionalCell::empty(),
        }
    }

    /// Powers the output up in the vendor's order, which avoids a pop, and then raises `amplifier`.
    pub fn power_on(&'static self, amplifier: &dyn Pin) -> Result<(), Failure> {
        const AUDIO_DIV5: u32 = 1;
        self.alarm.set_alarm_client(self);
        self.channel.client.set(self);
        amplifier.make_output(false);
        Bus::CODEC.restart();
        CODEC.ramp.modify(RAMP::AGAINST_POPS::SET + RAMP::MANUAL::SET);
        self.set_volume(0);
        CODEC.digital.modify(DIGITAL::ATTENUATION::CLEAR);
        CODEC.output.modify(OUTPUT::GAIN::Loudest);
        prepare_capture();

        ccu::start_audio_pll()?;
        Module::Dac.run(AUDIO_DIV5, ccu::AUDIO_DIV5_HZ / (512 * SAMPLE_RATE));
        CODEC.fifo.modify(
            FIFO::RATE::Khz48
                + FIFO::REPEAT_ON_UNDERRUN::CLEAR
                + FIFO::SAMPLE_POSITION::LowHalf
                + FIFO::MONO::SET
                + FIFO::WIDE_SAMPLES::CLEAR,
        );

        CODEC.dac.modify(DAC::LEFT_UNMUTED::SET + DAC::RIGHT_UNMUTED::SET);
        CODEC.digital.modify(DIGITAL::ENABLE::SET);
        CODEC.dac.modify(DAC::LEFT::SET + DAC::RIGHT::SET);
        CODEC.output.modify(OUTPUT::FEEDBACK_BUFFER::SET + OUTPUT::FEEDBACK_INPUT::SET);
        CODEC.output.modify(OUTPUT::RAMP_SWITCH::SET + OUTPUT::RAMP_OUTPUT::SET);
        CODEC.output.modify(OUTPUT::DRIVER::SET);

        amplifier.write(true);
        self.state.set(State::Waking);
        self.alarm.set_alarm_in_ms(AMPLIFIER_WAKE_MS);
        Ok(())
    }

    /// Starts or stops the stream, if that is wanted and possible.
    fn follow(&self) {
        match (self.state.get(), self.wanted.get()) {
            (State::Quiet, true) => {
                self.channel.cycle(&mut self.table.borrow_mut(), self.ring_address, PERIOD_BYTES, &SINK);
                CODEC.fifo.modify(FIFO::FLUSH::SET);
                CODEC.fifo_status.write(FIFO_STATUS::FLAGS::SET);
                CODEC.count.set(0);
                CODEC.fifo.modify(FIFO::DMA_REQUEST::SET);
                self.state.set(State::Playing);
            }
            (State::Playing, false) => {
                CODEC.fifo.modify(FIFO::DMA_REQUEST::CLEAR);
                self.channel.stop();
                self.state.set(State::Quiet);
            }
            _ => {}
        }
    }
}

/// Nothing is recorded, but the DAC is only known to sound with the capture side set up like this.
fn prepare_capture() {
    CODEC.capture_digital.modify(CAPTURE::VOLUME_ENABLE::SET);
    CODEC.capture_fifo.modify(CAPTURE::DELAY.val(5));
    CODEC.capture_volume.modify(CAPTURE::VOLUME.val(UNITY_GAIN));
    CODEC.adc.modify(ADC::GAIN0::SET + ADC::GAIN1::SET);
    CODEC.adc.modify(
        ADC::ENABLE::SET + ADC::MICROPHONE::SET + ADC::OTHER_INPUT0::CLEAR + ADC::OTHER_INPUT1::CLEAR,
    );
}

impl AudioRing<'static> for Codec {
    fn set_client(&self, client: &'static dyn AudioClient) {
        self.client.set(client);
    }

    fn sample_rate(&self) -> u32 {
        SAMPLE_RATE
    }

    fn period_len(&self) -> usize {
        PERIOD_SAMPLES
    }

    fn periods(&self) -> usize {
        self.periods
    }

    fn fill(&self, samples: Range<usize>, write: &mut dyn FnMut(&mut [u8])) {
        let mut ring = self.ring.borrow_mut();
        if ring.slice(2 * samples.start..2 * samples.end).is_ok() {
            ring.bytes().map(write);
            ring.start_device_read(&Cache);
            ring.reset();
        }
    }

    fn start(&self) {
        self.wanted.set(true);
        self.follow();
    }

    fn stop(&self) {
        self.wanted.set(false);
        self.follow();
    }

    fn playing(&self) -> usize {
        if self.state.get() != State::Playing {
            return 0;
        }
        let period = self.channel.source_address().wrapping_sub(self.ring_address) / PERIOD_BYTES;
        if period < self.periods { period } else { 0 }
    }

    fn set_volume(&self, volume: u8) {
        let code = if volume == 0 { 0 } else { UNITY_GAIN - u32::from(u8::MAX - volume) / 4 };
        CODEC.volume.modify(VOLUME::ENABLE::SET + VOLUME::LEFT.val(code) + VOLUME::RIGHT.val(code));
    }
}

impl AlarmClient for Codec {
    fn alarm(&self) {
        self.state.set(State::Quiet);
        self.follow();
    }
}

impl dma::Client for Codec {
    fn descriptor_done(&self) {
        self.client.map(AudioClient::period_played);
    }
}
