//! Tries each device and reports on the console, for someone whose panel may stay black. It needs no card
//! and no touch.

#![no_std]
#![no_main]

extern crate alloc;

mod measure;
mod picture;
mod typed;

use alloc::vec::Vec;
use core::fmt;

use libtock::audio::Speaker;
use libtock::display::Display;
use libtock::syscall::Driver;
use libtock::time::{self, Duration};
use libtock::touch::Touchscreen;
use libtock::{Result, print, println};

use crate::typed::Typed;

libtock::main!(main, stack = 16 << 10, heap = 4 << 20..=4 << 20);

/// The board's driver for this app.
const BRING_UP: Driver = Driver(0xA0010);
const DESCRIBE: usize = 1;
const INVERT_BACKLIGHT: usize = 2;
const COLOUR_BARS: usize = 3;

const HELP: &str = "type a letter and Enter: b backlight polarity, + and - brightness, p the TCON's colour bars, \
                    t tone, c card";

fn main() -> Result<()> {
    step("core", core);
    step("memory", measure::memory);
    let mut display = Display::take()?;
    step("picture", || show_picture(&mut display));
    step("tone", tone);
    step("flash", measure::flash);
    step("card", measure::card);
    println!("selftest: done. Touches are printed; {HELP}");

    let (touchscreen, typed) = (Touchscreen::open()?, Typed::open()?);
    let (mut bars, mut brightness) = (false, 96_u8);
    loop {
        while let Some(fingers) = touchscreen.next_snapshot() {
            print!("touch: {} down", fingers.len());
            fingers.iter().for_each(|finger| print!(", {} at {} {}", finger.id, finger.x, finger.y));
            println!();
        }
        match typed.next()?.map(|byte| byte.to_ascii_lowercase()) {
            Some(b'b') => step("backlight polarity", || BRING_UP.command(INVERT_BACKLIGHT, 0, 0).map(drop)),
            Some(sign @ (b'+' | b'-')) => {
                brightness = brightness.saturating_add_signed(if sign == b'+' { 32 } else { -32 });
                println!("brightness: {brightness} of 255");
                display.set_backlight(brightness)?;
            }
            Some(b'p') => {
                bars = !bars;
                step("colour bars", || BRING_UP.command(COLOUR_BARS, bars.into(), 0).map(drop));
            }
            Some(b't') => step("tone", tone),
            Some(b'c') => step("card", measure::card),
            Some(other) if !other.is_ascii_whitespace() => println!("{HELP}"),
            Some(_) => {}
            None => libtock::wait(),
        }
    }
}

fn step<E: fmt::Display>(name: &str, test: impl FnOnce() -> core::result::Result<(), E>) {
    println!("testing: {name}");
    if let Err(error) = test() {
        println!("{name}: failed: {error}");
    }
}

fn core() -> Result<()> {
    let [misa, pmp_entries, _] = BRING_UP.command(DESCRIBE, 0, 0)?;
    print!("core: misa {misa:#010x} (");
    ('A'..='Z').zip(0..).filter(|(_, bit)| misa >> bit & 1 != 0).for_each(|(letter, _)| print!("{letter}"));
    println!("), {pmp_entries} PMP entries, {} MHz", measure::megahertz());
    Ok(())
}

fn show_picture(display: &mut Display) -> Result<()> {
    picture::show(display)?;
    display.wait_for_flip();
    let [_, _, is_lit] = BRING_UP.command(DESCRIBE, 0, 0)?;
    match is_lit {
        0 => println!("picture: the display did not start"),
        _ => println!("picture: look for colour bars in a white frame, and two see-through squares"),
    }
    Ok(())
}

/// Half a second of a triangle wave. The time that it takes tests the audio PLL.
fn tone() -> Result<()> {
    const HERTZ: usize = 500;
    let speaker = Speaker::open()?;
    let wavelength = (speaker.sample_rate / HERTZ) as i32;
    let sample = |index: i32| ((index % wavelength * 32_000 / wavelength - 16_000).abs() - 8000) as i16;
    let samples = Vec::from_iter((0..speaker.sample_rate as i32 / 2).map(sample));
    let (start, mut rest) = (time::now(), &samples[..]);
    let mut played_in = None;
    time::serve_until(start + Duration::from_millis(700), || {
        rest = &rest[speaker.write(rest).unwrap_or(0)..];
        if rest.is_empty() && played_in.is_none() && speaker.queued() <= speaker.period {
            played_in = Some(time::now() - start);
            speaker.stop();
        }
    });
    match played_in {
        Some(time) => println!("tone: 500 ms at {HERTZ} Hz took {} ms", time.as_millis()),
        None => println!("tone: the codec does not take its samples"),
    }
    Ok(())
}
