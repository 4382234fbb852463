//! The speaker: signed 16-bit mono samples, for the app in front.

use crate::Result;
use crate::event::{Signal, wait_for};
use crate::syscall::Driver;

const AUDIO: Driver = Driver(0xA0003);
const DESCRIBE: usize = 1;
const WRITE: usize = 2;
const STATUS: usize = 3;
const VOLUME: usize = 4;
const STOP: usize = 5;

static PLAYED: Signal = Signal::new(AUDIO, 0);

/// Play starts with the first write. From then on each period that has been played ends a `wait`.
#[derive(Clone, Copy)]
pub struct Speaker {
    /// Samples a second.
    pub sample_rate: usize,
    /// The most samples that can be queued.
    pub capacity: usize,
    /// The step, in samples, by which the queue shrinks.
    pub period: usize,
}

impl Speaker {
    pub fn open() -> Result<Self> {
        let [sample_rate, capacity, period] = AUDIO.command(DESCRIBE, 0, 0)?;
        PLAYED.listen()?;
        Ok(Self { sample_rate, capacity, period })
    }

    /// Queues as many samples as fit, and returns how many. In the background none fit.
    pub fn write(&self, samples: &[i16]) -> Result<usize> {
        let written = AUDIO.with_read_only(0, bytemuck::cast_slice(samples), || AUDIO.command(WRITE, 0, 0));
        written.map(|[len, ..]| len)
    }

    /// Sleeps until all the samples are queued.
    pub fn write_all(&self, mut samples: &[i16]) -> Result<()> {
        wait_for(|| match self.write(samples) {
            Ok(len) => {
                samples = &samples[len..];
                samples.is_empty().then_some(Ok(()))
            }
            Err(error) => Some(Err(error)),
        })
    }

    /// The samples that wait, counting the whole period that is playing. With under two periods, a gap is near.
    /// In the background it is the capacity.
    pub fn queued(&self) -> usize {
        status()[0]
    }

    /// How often this app's sound has run out, so that silence was played.
    pub fn underruns(&self) -> usize {
        status()[1]
    }

    /// From 0, which is silent, to 255.
    pub fn set_volume(&self, volume: u8) -> Result<()> {
        AUDIO.command(VOLUME, volume.into(), 0).map(drop)
    }

    /// Drops what is queued, and stops until the next write.
    pub fn stop(&self) {
        _ = AUDIO.command(STOP, 0, 0);
    }
}

fn status() -> [usize; 3] {
    AUDIO.command(STATUS, 0, 0).unwrap_or_default()
}
