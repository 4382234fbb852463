//! A speaker that plays a ring of signed 16-bit mono samples, round and round, without ever waiting.

use core::ops::Range;

pub trait AudioRing<'a> {
    fn set_client(&self, client: &'a dyn AudioClient);

    /// Samples a second.
    fn sample_rate(&self) -> u32;

    /// Samples in a period, which is the step in which the device reports progress.
    fn period_len(&self) -> usize;

    /// Periods in the ring.
    fn periods(&self) -> usize;

    /// Lets `write` change a range of the ring, counted in samples, and then cleans the cache over it.
    /// The bytes are little-endian samples. The ring starts as silence.
    fn fill(&self, samples: Range<usize>, write: &mut dyn FnMut(&mut [u8]));

    /// Plays from the first period on. If the hardware is still starting, play begins when it is ready.
    fn start(&self);

    fn stop(&self);

    /// The period that the device is reading, or will read first.
    fn playing(&self) -> usize;

    /// From 0, which is silent, to 255.
    fn set_volume(&self, volume: u8);
}

pub trait AudioClient {
    /// The device has moved on by one period or more.
    fn period_played(&self);
}
