//! What a run leaves behind: pictures, sound and figures.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use anyhow::{Context, Result};
use f101_model::{HEIGHT, SOUND_HZ, Screenshot, Stats, WIDTH};
use serde_json::{Value, json};

pub type Recording = hound::WavWriter<BufWriter<File>>;

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

pub fn save_screenshot(screenshot: &Screenshot, path: &Path) -> Result<()> {
    let save = || -> Result<()> {
        let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), WIDTH as u32, HEIGHT as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&screenshot.to_rgb())?;
        Ok(writer.finish()?)
    };
    save().with_context(|| cannot_write(path))
}

pub fn start_recording(path: &Path) -> Result<Recording> {
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: SOUND_HZ,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    Recording::create(path, format).with_context(|| cannot_write(path))
}

pub fn stats_json(stats: &Stats) -> Value {
    json!({
        "version": 1,
        "frames": stats.frames,
        "first_picture_ms": stats.first_picture.map(|time| time.as_micros() as f64 / 1e3),
        "card_bytes_to_first_picture": stats.card_bytes_to_first_picture,
        "card_bytes_read": stats.card_bytes_read,
        "audio_underruns": stats.audio_underruns,
        "busy_cycles": stats.busy_cycles,
        "process_faults": stats.process_faults,
        "ram_bytes": stats.ram_bytes,
    })
}
