//! A bad wire, for tests and models.

use alloc::vec::Vec;

pub struct Noise {
    rate: f64,
    random: fastrand::Rng,
    /// How many bytes it has changed, lost or added.
    pub damaged: u64,
}

impl Noise {
    /// `rate` is the share of the bytes that are damaged.
    pub fn new(rate: f64, seed: u64) -> Self {
        Self { rate, random: fastrand::Rng::with_seed(seed), damaged: 0 }
    }

    /// What arrives of these bytes. A damaged one is as likely changed as lost, or followed by a stray one.
    pub fn carry(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut arrived = Vec::with_capacity(bytes.len());
        for &byte in bytes {
            let damage = (self.random.f64() < self.rate).then(|| self.random.u8(..3));
            self.damaged += u64::from(damage.is_some());
            match damage {
                None => arrived.push(byte),
                Some(0) => arrived.push(byte ^ self.random.u8(1..)),
                Some(1) => arrived.extend([byte, self.random.u8(..)]),
                Some(_) => {}
            }
        }
        arrived
    }
}
