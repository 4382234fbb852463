//! Plays a triangle wave for two seconds. Its argument is the frequency, 440 Hz if there is none.

#![no_std]
#![no_main]

use libtock::audio::Speaker;
use libtock::{ErrorCode, process};

libtock::main!(main);

const SECONDS: usize = 2;
const BLOCK: usize = 480;

fn main() -> libtock::Result<()> {
    let hertz: u16 =
        process::arguments().first().map_or(Ok(440), |text| text.parse()).map_err(|_| ErrorCode::Invalid)?;
    let speaker = Speaker::open()?;
    // One turn of the phase is 2^32.
    let step = ((u64::from(hertz) << 32) / speaker.sample_rate as u64) as i32;
    let mut phase = 1_i32 << 30;
    for _ in 0..SECONDS * speaker.sample_rate / BLOCK {
        let block: [i16; BLOCK] = core::array::from_fn(|_| {
            phase = phase.wrapping_add(step);
            (phase >> 17).abs() as i16 - (1 << 13)
        });
        speaker.write_all(&block)?;
    }
    libtock::wait_until(|| speaker.queued() == 0);
    Ok(())
}
