//! The audio driver: copies samples from the process in front into the ring that the speaker plays.
//!
//! A period is silenced as soon as it has been played, so a late refill plays silence and never old sound.

use core::cell::Cell;
use core::ops::Range;

use kernel::hil::audio::{AudioClient, AudioRing};
use kernel::processbuffer::ReadOnlyBuffer;
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

pub const DRIVER: Driver = Driver { number: 0xA0003, upcalls: 1, read_only: 1, read_write: 0 };

const DESCRIBE: usize = 1;
const WRITE: usize = 2;
const STATUS: usize = 3;
const VOLUME: usize = 4;
const STOP: usize = 5;

const PLAYED: u8 = 0;
const SAMPLES: u8 = 0;

const SAMPLE: usize = size_of::<i16>();

#[derive(Default)]
pub struct App {
    volume: Option<u8>,
}

#[derive(Clone, Copy)]
struct Stream {
    /// The period that the device was last seen at.
    playing: usize,
    /// Samples from the start of that period on. Zero when the sound has run out.
    queued: usize,
}

pub struct Audio<'a> {
    ring: &'a dyn AudioRing<'a>,
    period: usize,
    periods: usize,
    stream: Cell<Option<Stream>>,
    /// Since the process in front came there.
    underruns: Cell<u32>,
    usual_volume: u8,
    apps: Grant<App>,
}

impl<'a> Audio<'a> {
    /// Each process starts with `usual_volume`.
    ///
    /// # Panics
    /// If the ring has fewer than three periods.
    pub fn new(ring: &'a dyn AudioRing<'a>, usual_volume: u8, apps: Grant<App>) -> Self {
        let (period, periods) = (ring.period_len(), ring.periods());
        assert!(periods >= 3);
        Self { ring, period, periods, stream: Cell::new(None), underruns: Cell::new(0), usual_volume, apps }
    }

    fn capacity(&self) -> usize {
        self.period * self.periods
    }

    /// Catches up with the device.
    fn follow(&self) -> Option<Stream> {
        let mut stream = self.stream.get()?;
        let playing = self.ring.playing() % self.periods;
        while stream.playing != playing {
            if stream.queued > 0 {
                self.silence(stream.playing * self.period..(stream.playing + 1) * self.period);
            }
            stream.playing = (stream.playing + 1) % self.periods;
            if (self.period..2 * self.period).contains(&stream.queued) {
                self.underruns.update(|count| count.wrapping_add(1));
            }
            stream.queued = stream.queued.saturating_sub(self.period);
        }
        self.stream.set(Some(stream));
        Some(stream)
    }

    fn write(&self, samples: ReadOnlyBuffer, app: &App) -> usize {
        let running = self.follow();
        // The device starts on a period of silence, so that no write goes to the period that it is reading.
        let mut stream = running.unwrap_or(Stream { playing: 0, queued: self.period });
        if samples.len() < SAMPLE {
            return 0;
        }
        // After a gap, go on where the device cannot arrive in the middle of the copy.
        if stream.queued < self.period {
            stream.queued = 2 * self.period;
        }
        let len = (samples.len() / SAMPLE).min(self.capacity() - stream.queued);
        let start = (stream.playing * self.period + stream.queued) % self.capacity();
        let first = len.min(self.capacity() - start);
        for (range, from) in [(start..start + first, 0), (0..len - first, first)] {
            if !range.is_empty() {
                self.ring.fill(range, &mut |bytes| _ = samples.part(from * SAMPLE..).copy_to(bytes));
            }
        }
        stream.queued += len;
        self.stream.set(Some(stream));
        if running.is_none() {
            self.ring.set_volume(app.volume.unwrap_or(self.usual_volume));
            self.ring.start();
        }
        len
    }

    fn stop(&self) {
        if self.stream.take().is_some() {
            self.ring.stop();
            self.silence(0..self.capacity());
        }
    }

    fn silence(&self, samples: Range<usize>) {
        self.ring.fill(samples, &mut |bytes| bytes.fill(0));
    }
}

impl AudioClient for Audio<'_> {
    fn period_played(&self) {
        if let Some((stream, front)) = self.follow().zip(self.apps.front()) {
            self.apps.enter_existing(front, |_, kernel_data| {
                kernel_data.update_upcall(PLAYED, [stream.queued, 0, 0])
            });
        }
    }
}

impl SyscallDriver for Audio<'_> {
    fn command(&self, command: usize, argument: usize, _: usize, process: ProcessId) -> CommandReturn {
        let in_front = process.is_in_front();
        match command {
            0 => CommandReturn::success(),
            DESCRIBE => CommandReturn::success_u32_u32_u32(
                self.ring.sample_rate(),
                self.capacity() as u32,
                self.period as u32,
            ),
            WRITE => {
                let written = self.apps.enter(process, |app, kernel_data| {
                    if in_front { self.write(kernel_data.read_only(SAMPLES), app) } else { 0 }
                });
                written.into()
            }
            STATUS if in_front => {
                let queued = self.follow().map_or(0, |stream| stream.queued);
                CommandReturn::success_u32_u32(queued as u32, self.underruns.get())
            }
            STATUS => CommandReturn::success_u32_u32(self.capacity() as u32, 0),
            VOLUME => {
                let volume = u8::try_from(argument).unwrap_or(u8::MAX);
                if in_front {
                    self.ring.set_volume(volume);
                }
                self.apps.enter(process, |app, _| app.volume = Some(volume)).into()
            }
            STOP => {
                if in_front {
                    self.stop();
                }
                CommandReturn::success()
            }
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }

    fn front_changed(&self) {
        self.stop();
        self.underruns.set(0);
        // It may have been waiting for room.
        if let Some(front) = self.apps.front() {
            self.apps.enter_existing(front, |_, kernel_data| kernel_data.update_upcall(PLAYED, [0; 3]));
        }
    }
}
