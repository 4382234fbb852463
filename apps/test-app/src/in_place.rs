//! The process that tests `boards/small`. Its first argument is its role.

#![no_std]
#![no_main]

extern crate alloc;

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::hint::black_box;

use libtock::audio::Speaker;
use libtock::display::{Display, Frame};
use libtock::files::{self, File};
use libtock::keys::Keyboard;
use libtock::time::{self, Duration};
use libtock::touch::Touchscreen;
use libtock::{Result, heap, println, process};

libtock::main!(main, stack = 4 << 10, heap = 200 << 10..=usize::MAX);

const STRIDE: usize = 352;
/// Where Doom's status bar starts on the panel.
const BAR_ROW: u32 = 645;

fn main() -> Result<()> {
    let arguments = process::arguments();
    let [role, argument] = [0, 1].map(|index| arguments.get(index).map_or("", String::as_str));
    match role {
        "memory" => memory(),
        "rom" => {
            let rom = libtock::rom();
            let sum = rom.iter().fold(0_u32, |sum, &byte| sum.wrapping_add(byte.into()));
            println!("rom: {} bytes at {} that add up to {sum}", rom.len(), rom.as_ptr().addr());
        }
        "write" => {
            let mut display = Display::take()?;
            display.present(Frame::with_stride(320, 200, STRIDE)?)?;
            // SAFETY: the tests give addresses at which it faults.
            let write = |address: usize| unsafe { core::arch::asm!("sw zero, 0({})", in(reg) address) };
            display.redraw(|pixels, _| {
                pixels.fill(1);
                write(argument.parse().unwrap());
            })?;
        }
        "save" => {
            let mut saves = Saves::default();
            play(Duration::from_millis(8), || saves.go_on().unwrap())?;
        }
        _ => play(Duration::from_millis(argument.parse().unwrap_or(3)), || {})?,
    }
    Ok(())
}

/// Grows one allocation until the heap is full.
fn memory() {
    let mut all = Vec::<u8>::new();
    while all.try_reserve_exact(all.capacity() + 16).is_ok() {}
    black_box([1_u8; 2048]);
    let (stack, statics) = (process::stack_peak(), process::static_bytes());
    println!("memory: {} {} {stack} {statics}", all.capacity(), heap::peak());
}

/// Writes one file over and over in the background. Save N is all N.
#[derive(Default)]
struct Saves {
    number: u8,
    writing: Option<File>,
}

impl Saves {
    const LEN: usize = 6000;

    fn go_on(&mut self) -> files::Result<()> {
        if self.writing.is_none() {
            let (file, mut content) = (File::create("save")?, vec![0; Self::LEN]);
            if file.read_at(0, &mut content)? == Self::LEN {
                self.number = content[0];
                assert!(content.iter().all(|&byte| byte == self.number));
                println!("found save {}", self.number);
            }
            content.fill(self.number.wrapping_add(1));
            self.writing.insert(file).write_in_background(0, content)?;
        } else if let Some(result) = files::background_result() {
            self.writing = None;
            result?;
        }
        Ok(())
    }
}

/// Uses every device. Picture N is all N, and takes `drawing` to draw.
fn play(drawing: Duration, mut between: impl FnMut()) -> Result<()> {
    let (mut display, speaker, touchscreen) = (Display::take()?, Speaker::open()?, Touchscreen::open()?);
    let keyboard = Keyboard::open()?;
    let refill = || while speaker.write(&[1000; 256]) == Ok(256) {};
    display.present(Frame::with_stride(320, 200, STRIDE)?)?;
    display.wait_for_flip();
    loop {
        time::serve_until(time::now() + display.time_to_row(BAR_ROW)?, refill);
        display.redraw(|pixels, number| {
            *number += 1;
            let end = time::now() + drawing;
            while time::now() < end {
                pixels.fill(*number as u16);
                refill();
            }
        })?;
        between();
        while let Some(key) = keyboard.next_event() {
            println!("{key:?}");
        }
        while let Some(fingers) = touchscreen.next_snapshot() {
            println!("{fingers:?}");
        }
    }
}
