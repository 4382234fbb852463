//! Devices that do only what a test tells them to, and check that they are driven by the rules.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::ops::Range;

use kernel::cells::OptionalCell;
use kernel::hil::audio::{AudioClient, AudioRing};
use kernel::hil::display::{Display, DisplayClient, Geometry, Layer, PixelFormat, Size, Surface};
use kernel::hil::gpio::{self, FloatingState, InterruptEdge, InterruptPin, Pin};
use kernel::hil::i2c::{Error, I2CClient, I2CMaster, Started};
use kernel::hil::keys::KeyClient;
use kernel::hil::time::{Alarm, AlarmClient, Time};
use kernel::hil::uart::{Uart, UartClient};

use crate::bench::leak;

/// A new one of any of the fakes.
pub fn fake<T: Default>() -> &'static T {
    leak(T::default())
}

/// Ticks once a millisecond, unless it is given a frequency.
#[derive(Default)]
pub struct FakeAlarm {
    pub frequency: Cell<Option<u32>>,
    pub now: Cell<u64>,
    deadline: OptionalCell<u64>,
    client: OptionalCell<&'static dyn AlarmClient>,
}

impl FakeAlarm {
    pub fn advance(&self, ticks: u64) {
        let end = self.now.get() + ticks;
        while let Some(deadline) = self.deadline.get().filter(|&deadline| deadline <= end) {
            self.now.update(|now| now.max(deadline));
            self.deadline.clear();
            self.client.map(AlarmClient::alarm);
        }
        self.now.set(end);
    }
}

impl Time for FakeAlarm {
    fn frequency(&self) -> u32 {
        self.frequency.get().unwrap_or(1000)
    }

    fn now(&self) -> u64 {
        self.now.get()
    }
}

impl Alarm<'static> for FakeAlarm {
    fn set_alarm_client(&self, client: &'static dyn AlarmClient) {
        self.client.set(client);
    }

    fn set_alarm(&self, deadline: u64) {
        self.deadline.set(deadline);
    }

    fn disarm(&self) {
        self.deadline.clear();
    }

    fn is_armed(&self) -> bool {
        self.deadline.is_some()
    }
}

#[derive(Default)]
pub struct FakeUart {
    fifo: RefCell<Vec<u8>>,
    owes_callback: Cell<bool>,
    client: OptionalCell<&'static dyn UartClient>,
}

impl FakeUart {
    const FIFO: usize = 16;

    /// Sends until the client has nothing more.
    pub fn drain(&self) -> String {
        let mut sent = self.fifo.take();
        while self.owes_callback.take() {
            self.client.map(UartClient::ready_to_transmit);
            sent.extend(self.fifo.take());
        }
        String::from_utf8_lossy(&sent).into()
    }

    pub fn receive(&self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.client.get().unwrap().received(byte));
    }
}

impl Uart<'static> for FakeUart {
    fn set_client(&self, client: &'static dyn UartClient) {
        self.client.set(client);
    }

    fn transmit(&self, bytes: &[u8]) -> usize {
        let mut fifo = self.fifo.borrow_mut();
        let len = bytes.len().min(Self::FIFO - fifo.len());
        fifo.extend(&bytes[..len]);
        self.owes_callback.update(|owed| owed || len < bytes.len());
        len
    }
}

#[derive(Default)]
pub struct FakePin {
    pub level: Cell<bool>,
    pub is_output: Cell<bool>,
    pub pull: Cell<Option<FloatingState>>,
    edge: Cell<Option<InterruptEdge>>,
    client: OptionalCell<&'static dyn gpio::Client>,
}

impl FakePin {
    /// From outside.
    pub fn drive(&self, high: bool) {
        let this_edge = if high { InterruptEdge::RisingEdge } else { InterruptEdge::FallingEdge };
        let wanted =
            self.edge.get().is_some_and(|edge| edge == this_edge || edge == InterruptEdge::EitherEdge);
        if self.level.replace(high) != high && wanted {
            self.client.map(gpio::Client::fired);
        }
    }
}

impl Pin for FakePin {
    fn make_output(&self, high: bool) {
        self.is_output.set(true);
        self.level.set(high);
    }

    fn make_input(&self, state: FloatingState) {
        self.is_output.set(false);
        self.pull.set(Some(state));
        self.level.set(state == FloatingState::PullUp);
    }

    fn deactivate(&self) {
        self.is_output.set(false);
        self.pull.set(None);
    }

    fn write(&self, high: bool) {
        self.level.set(high);
    }

    fn read(&self) -> bool {
        self.level.get()
    }
}

impl InterruptPin<'static> for FakePin {
    fn set_client(&self, client: &'static dyn gpio::Client) {
        self.client.set(client);
    }

    fn enable_interrupts(&self, edge: InterruptEdge) {
        self.edge.set(Some(edge));
    }

    fn disable_interrupts(&self) {
        self.edge.set(None);
    }
}

#[derive(Default)]
pub struct FakeBus {
    /// The error with which the next transfer does not start.
    pub refusal: Cell<Option<Error>>,
    transfer: OptionalCell<(u8, &'static mut [u8], usize, usize)>,
    client: OptionalCell<&'static dyn I2CClient>,
}

impl FakeBus {
    /// Ends the transfer under way, if there is one. Returns its address, what it wrote and how much it read.
    pub fn answer(&self, answer: Result<&[u8], Error>) -> Option<(u8, Vec<u8>, usize)> {
        let (address, buffer, write_len, read_len) = self.transfer.take()?;
        let written = buffer[..write_len].to_vec();
        buffer[..read_len].iter_mut().zip(answer.unwrap_or_default()).for_each(|(to, &byte)| *to = byte);
        self.client.get().unwrap().command_complete(buffer, answer.map(drop));
        Some((address, written, read_len))
    }
}

impl I2CMaster<'static> for FakeBus {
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
        if let Some(error) = self.refusal.take() {
            return Err((error, buffer));
        }
        assert!(
            self.transfer.replace((address, buffer, write_len, read_len)).is_none(),
            "two transfers at once"
        );
        Ok(())
    }
}

/// A layer's place on the panel, and a copy of its bytes.
type Content = Option<(Geometry, Vec<u8>)>;

#[derive(Default)]
pub struct FakeDisplay {
    pub backlight: Cell<Option<u8>>,
    staged: RefCell<[Content; 3]>,
    shown: RefCell<[Content; 3]>,
    flipping: Cell<bool>,
    client: OptionalCell<&'static dyn DisplayClient>,
}

impl FakeDisplay {
    pub const SIZE: Size = Size { width: 40, height: 20 };

    /// A vertical blank. Returns whether a flip was waiting for it.
    pub fn blank(&self) -> bool {
        let flipping = self.flipping.take();
        if flipping {
            self.shown.replace(self.staged.borrow().clone());
            self.client.map(DisplayClient::flip_done);
        }
        flipping
    }

    pub fn settle(&self) {
        while self.blank() {}
    }

    /// Layer 0 is the picture.
    pub fn layer(&self, layer: usize) -> Content {
        self.shown.borrow()[layer].clone()
    }

    /// The first byte of each layer.
    pub fn marks(&self) -> [Option<u8>; 3] {
        self.shown.borrow().each_ref().map(|content| content.as_ref().map(|(_, bytes)| bytes[0]))
    }
}

impl Display<'static> for FakeDisplay {
    fn set_client(&self, client: &'static dyn DisplayClient) {
        self.client.set(client);
    }

    fn size(&self) -> Size {
        Self::SIZE
    }

    fn overlays(&self) -> usize {
        2
    }

    fn supports(&self, layer: Layer, geometry: &Geometry) -> bool {
        (layer == Layer::Picture) == (geometry.format == PixelFormat::Rgb565)
    }

    fn stage(&self, layer: Layer, surface: Option<&Surface>) {
        assert!(!self.flipping.get(), "staged during a flip");
        let index = if let Layer::Overlay(number) = layer { number + 1 } else { 0 };
        self.staged.borrow_mut()[index] = surface.map(|surface| {
            let mut bytes = vec![0; surface.buffer().len()];
            surface.buffer().read(0, &mut bytes).unwrap();
            (*surface.geometry(), bytes)
        });
    }

    fn flip(&self) {
        assert!(!self.flipping.replace(true), "two flips at once");
    }

    fn set_backlight(&self, level: u8) {
        self.backlight.set(Some(level));
    }
}

/// Four periods of four samples.
#[derive(Default)]
pub struct FakeSpeaker {
    pub volume: Cell<u8>,
    pub running: Cell<bool>,
    ring: RefCell<[[[u8; 2]; 4]; 4]>,
    playing: Cell<usize>,
    client: OptionalCell<&'static dyn AudioClient>,
}

impl FakeSpeaker {
    /// Plays some periods, with one interrupt at the end, and returns their samples.
    pub fn play(&self, periods: usize) -> Vec<i16> {
        assert!(self.running.get(), "the speaker is stopped");
        let next = |_| self.ring.borrow()[self.playing.replace((self.playing.get() + 1) % 4)];
        let samples = (0..periods).flat_map(next).map(i16::from_le_bytes).collect();
        self.client.map(AudioClient::period_played);
        samples
    }
}

impl AudioRing<'static> for FakeSpeaker {
    fn set_client(&self, client: &'static dyn AudioClient) {
        self.client.set(client);
    }

    fn sample_rate(&self) -> u32 {
        8000
    }

    fn period_len(&self) -> usize {
        4
    }

    fn periods(&self) -> usize {
        4
    }

    fn fill(&self, samples: Range<usize>, write: &mut dyn FnMut(&mut [u8])) {
        let playing = 4 * self.playing.get()..4 * self.playing.get() + 4;
        let apart = samples.end <= playing.start || playing.end <= samples.start;
        assert!(apart || !self.running.get(), "wrote into the period that is playing");
        write(self.ring.borrow_mut().as_flattened_mut()[samples].as_flattened_mut());
    }

    fn start(&self) {
        assert!(!self.running.replace(true), "started twice");
        self.playing.set(0);
    }

    fn stop(&self) {
        self.running.set(false);
    }

    fn playing(&self) -> usize {
        self.playing.get()
    }

    fn set_volume(&self, volume: u8) {
        self.volume.set(volume);
    }
}

/// Notes the keys that it gets.
#[derive(Default)]
pub struct KeyLog(pub RefCell<Vec<(u8, bool)>>);

impl KeyClient for KeyLog {
    fn key(&self, usage: u8, pressed: bool) {
        self.0.borrow_mut().push((usage, pressed));
    }
}
