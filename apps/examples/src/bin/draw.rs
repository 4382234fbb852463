//! Draws with `embedded-graphics`: a ball that bounces over some text.

#![no_std]
#![no_main]

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_10X20;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, PrimitiveStyle};
use embedded_graphics::text::{Alignment, Text};
use libtock::display::Display;
use libtock::println;

libtock::main!(main);

/// The hardware scales the picture to the panel.
const WIDTH: u16 = 320;
const HEIGHT: u16 = 240;
const BALL: u16 = 40;

fn main() -> libtock::Result<()> {
    println!("Hello from Hellcat");
    let mut display = Display::take()?;
    let mut step = 0_u32;
    loop {
        let mut frame = display.next_picture(WIDTH, HEIGHT)?;
        let Ok(()) = frame.clear(Rgb565::CSS_MIDNIGHT_BLUE);
        let style = MonoTextStyle::new(&FONT_10X20, Rgb565::WHITE);
        let Ok(_) = Text::with_alignment(
            "Hello from Hellcat",
            frame.bounding_box().center(),
            style,
            Alignment::Center,
        )
        .draw(&mut frame);
        let ball =
            Circle::new(Point::new(bounce(step, WIDTH - BALL), bounce(step, HEIGHT - BALL)), BALL.into());
        let Ok(()) = ball.into_styled(PrimitiveStyle::with_fill(Rgb565::CSS_ORANGE)).draw(&mut frame);
        // The frame is the display's until the next one replaces it.
        display.present(frame)?;
        step = step.wrapping_add(2);
    }
}

/// Goes from `limit` to zero and back.
fn bounce(step: u32, limit: u16) -> i32 {
    (step % (2 * u32::from(limit))).abs_diff(limit.into()) as i32
}
