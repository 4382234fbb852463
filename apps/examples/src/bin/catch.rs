//! A small game: catch the falling stars. It uses the touch pad, the mixer, and a best score on the card.

#![no_std]
#![no_main]

extern crate alloc;

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;
use core::error::Error;
use core::str::FromStr;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_10X20;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::Text;
use libtock::audio::Speaker;
use libtock::display::{Display, Frame};
use libtock::files::{self, File};
use libtock::touch::Touchscreen;
use libtock::{println, time};
use mixer::{BLOCK, Clip, Mixer, Placement};
use pad::{Layout, Pad, Style};

libtock::main!(main, heap = 1 << 20..=1 << 20);

const CONTROLS: &str = "version 1
left  play  24 564 180 180 round 12 50 :left
right play 820 564 180 180 round 12 50 :right";

const FIELD: Size = Size::new(320, 240);
const BASKET: Size = Size::new(56, 8);
const STAR: Size = Size::new(8, 8);

const SCORE_FILE: &str = "best.bin";
const SCORE_VERSION: u8 = 1;

#[derive(Clone, Copy, PartialEq)]
struct Push(i32);

impl FromStr for Push {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        [("left", Self(-4)), ("right", Self(4))]
            .into_iter()
            .find(|push| push.0 == name)
            .map(|push| push.1)
            .ok_or(())
    }
}

struct Game {
    basket: Rectangle,
    star: Rectangle,
    score: u16,
    best: u16,
    random: fastrand::Rng,
}

impl Game {
    /// Returns whether the star was caught, once it has come down.
    fn step(&mut self, push: i32) -> Option<bool> {
        self.basket.top_left.x =
            (self.basket.top_left.x + push).clamp(0, (FIELD.width - BASKET.width) as i32);
        self.star.top_left.y += 2 + i32::from(self.score / 5);
        if self.star.top_left.y < self.basket.top_left.y {
            return None;
        }
        let caught = self.star.columns().any(|x| self.basket.columns().contains(&x));
        self.score = if caught { self.score + 1 } else { 0 };
        self.star.top_left = Point::new(self.random.u32(..FIELD.width - STAR.width) as i32, 0);
        Some(caught)
    }

    fn draw(&self, frame: &mut Frame) {
        let Ok(()) = frame.clear(Rgb565::CSS_MIDNIGHT_BLUE);
        let Ok(()) = frame.fill_solid(&self.star, Rgb565::YELLOW);
        let Ok(()) = frame.fill_solid(&self.basket, Rgb565::CSS_ORANGE);
        let text = format!("Score {}  Best {}", self.score, self.best);
        let Ok(_) =
            Text::new(&text, Point::new(8, 20), MonoTextStyle::new(&FONT_10X20, Rgb565::WHITE)).draw(frame);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut display, touchscreen, speaker) = (Display::take()?, Touchscreen::open()?, Speaker::open()?);
    let mut pad =
        Pad::new(Layout::parse(CONTROLS, display.bounds().size, &["play"])?, Style::default(), "play");
    let (mut mixer, mut fingers) = (Mixer::default(), Vec::new());
    let saved =
        File::create(SCORE_FILE).inspect_err(|error| println!("the score will not be saved: {error}")).ok();
    let mut game = Game {
        basket: Rectangle::new(Point::new(132, 224), BASKET),
        star: Rectangle::new(Point::new(156, 0), STAR),
        score: 0,
        best: saved.as_ref().and_then(load_best).unwrap_or(0),
        random: fastrand::Rng::with_seed(time::now().as_micros() as u64),
    };
    // After power-on the first flip takes the panel's whole start, which the sound would not outlast.
    display.present(Frame::new(FIELD.width as u16, FIELD.height as u16)?)?;
    display.wait_for_flip();
    println!("the best score is {}", game.best);
    loop {
        if let Some(snapshot) = touchscreen.next_snapshot() {
            let place = |x: u16, y: u16| Point::new(x.into(), y.into());
            fingers = snapshot
                .iter()
                .map(|finger| pad::Finger { id: finger.id, at: place(finger.x, finger.y) })
                .collect();
        }
        pad.touch(time::now().as_millis() as u32, &fingers);
        while pad.next_event().is_some() {}

        if let Some(caught) = game.step([-4, 4].into_iter().filter(|&push| pad.is_held(Push(push))).sum()) {
            mixer.play(0, beep(if caught { 8 } else { 40 }), Placement::FULL);
        }
        if game.score > game.best {
            game.best = game.score;
            let [low, high] = game.best.to_le_bytes();
            let started =
                saved.as_ref().map(|file| file.write_in_background(0, [SCORE_VERSION, low, high].into()));
            if let Some(Err(error)) = files::background_result().or(started) {
                println!("the score was not saved: {error}");
            }
        }
        // Enough sound for three pictures.
        for _ in 0..(speaker.sample_rate / 20).saturating_sub(speaker.queued()) / BLOCK {
            let mut block = [0; BLOCK];
            mixer.mix(&mut block);
            speaker.write(&block)?;
        }

        let mut frame = display.next_picture(FIELD.width as u16, FIELD.height as u16)?;
        game.draw(&mut frame);
        show_pad(&mut pad, &mut display)?;
        display.present(frame)?;
    }
}

fn show_pad(pad: &mut Pad<Push>, display: &mut Display) -> libtock::Result<()> {
    for (number, face) in pad.take_faces(display.overlays()).into_iter().flatten().enumerate() {
        // The window that came back is dropped: this game changes its pad too seldom to keep them.
        display.take_overlay(number);
        let mut window = Frame::new(face.area.size.width as u16, face.area.size.height as u16)?;
        let stride = window.stride();
        face.paint(window.pixels_mut(), stride);
        display.show_overlay(number, window, face.area.top_left)?;
    }
    Ok(())
}

/// A square wave that fades, with `period` samples to a wave.
fn beep(period: usize) -> Clip {
    let sample = |index: usize| {
        let level = (64 - index / 16) as u8;
        if index % period < period / 2 { 128 + level } else { 128 - level }
    };
    Clip::new(Vec::from_iter((0..1024).map(sample)), 8000)
}

fn load_best(file: &File) -> Option<u16> {
    let mut bytes = [0; 3];
    file.read_at(0, &mut bytes).ok()?;
    let [SCORE_VERSION, low, high] = bytes else { return None };
    Some(u16::from_le_bytes([low, high]))
}
