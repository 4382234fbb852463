//! The speaker, on virtio-sound. The device takes packets, so the ring's periods are copied to it in turn.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::ops::Range;

use heapless::Deque;
use kernel::cells::OptionalCell;
use kernel::hil::audio::{AudioClient, AudioRing};
use virtio_drivers::device::sound::{PcmFeatures, PcmFormat, PcmRate, VirtIOSound};

use crate::hal::Hal;
use crate::{Device, Transport};

const STREAM: u32 = 0;
const SAMPLE_RATE: u32 = 48_000;
const PERIOD: usize = 480;
const PERIODS: usize = 16;
/// Enough to cover the composing of a frame.
const PACKETS: usize = 4;

type Period = [[u8; 2]; PERIOD];

pub struct Sound<'a> {
    device: RefCell<VirtIOSound<Hal, Transport>>,
    /// The tokens of the packets that the device has.
    packets: RefCell<Deque<u16, PACKETS>>,
    ring: RefCell<Vec<Period>>,
    started: Cell<bool>,
    /// The period that was sent last.
    playing: Cell<Option<usize>>,
    volume: Cell<u8>,
    client: OptionalCell<&'a dyn AudioClient>,
}

impl Sound<'_> {
    /// # Panics
    /// If the device refuses.
    pub fn new(transport: Transport) -> Self {
        let start = || {
            let mut device = VirtIOSound::new(transport)?;
            let (packet, features) = (size_of::<Period>() as u32, PcmFeatures::empty());
            device.pcm_set_params(
                STREAM,
                packet * PACKETS as u32,
                packet,
                features,
                1,
                PcmFormat::S16,
                PcmRate::Rate48000,
            )?;
            device.pcm_prepare(STREAM).map(|()| device)
        };
        Self {
            device: RefCell::new(start().expect("virtio-sound")),
            packets: RefCell::default(),
            ring: RefCell::new(vec![[[0; 2]; PERIOD]; PERIODS]),
            started: Cell::new(false),
            playing: Cell::new(None),
            volume: Cell::new(u8::MAX),
            client: OptionalCell::empty(),
        }
    }

    fn send(&self, samples: &Period) {
        let volume = i32::from(self.volume.get());
        let scaled = samples
            .map(|sample| ((i32::from(i16::from_le_bytes(sample)) * volume / 255) as i16).to_le_bytes());
        let token = self.device.borrow_mut().pcm_xfer_nb(STREAM, scaled.as_flattened());
        _ = self.packets.borrow_mut().push_back(token.expect("room in virtio-sound's queue"));
    }

    /// Sends the next period, if the device has room for it.
    fn send_next(&self) {
        if !self.packets.borrow().is_full() {
            let next = self.playing.get().map_or(0, |period| (period + 1) % PERIODS);
            self.send(&self.ring.borrow()[next]);
            self.playing.set(Some(next));
        }
    }
}

impl Device for Sound<'_> {
    fn handle_interrupt(&self) {
        self.device.borrow_mut().ack_interrupt();
        let played = |token: &mut u16| self.device.borrow_mut().pcm_xfer_ok(*token).is_ok();
        while self.packets.borrow_mut().pop_front_if(played).is_some() {
            if self.started.get() {
                self.send_next();
                self.client.map(AudioClient::period_played);
            } else if self.packets.borrow().is_empty() {
                // A stream that ran on with nothing to play would rush to make up the time.
                self.device.borrow_mut().pcm_stop(STREAM).expect("virtio-sound stops");
            }
        }
    }
}

impl<'a> AudioRing<'a> for Sound<'a> {
    fn set_client(&self, client: &'a dyn AudioClient) {
        self.client.set(client);
    }

    fn sample_rate(&self) -> u32 {
        SAMPLE_RATE
    }

    fn period_len(&self) -> usize {
        PERIOD
    }

    fn periods(&self) -> usize {
        PERIODS
    }

    fn fill(&self, samples: Range<usize>, write: &mut dyn FnMut(&mut [u8])) {
        write(self.ring.borrow_mut().as_flattened_mut()[samples].as_flattened_mut());
    }

    fn start(&self) {
        if self.packets.borrow().is_empty() {
            self.device.borrow_mut().pcm_start(STREAM).expect("virtio-sound starts");
        }
        // Silence goes ahead, so that the ring is read one period at a time from the start.
        while self.packets.borrow().len() < PACKETS - 1 {
            self.send(&[[0; 2]; PERIOD]);
        }
        self.send_next();
        self.started.set(true);
    }

    fn stop(&self) {
        self.started.set(false);
        self.playing.set(None);
    }

    fn playing(&self) -> usize {
        self.playing.get().unwrap_or(0)
    }

    fn set_volume(&self, volume: u8) {
        self.volume.set(volume);
    }
}
