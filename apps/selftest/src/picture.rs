//! A test picture that uses the scaler and both overlay channels.

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_6X10;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::PrimitiveStyle;
use embedded_graphics::text::Text;
use libtock::Result;
use libtock::display::{Display, Frame, Rectangle, Rgb565};

/// The names show swapped colours and a mirrored picture.
const BARS: [(&str, Rgb565); 5] = [
    ("red", Rgb565::RED),
    ("green", Rgb565::GREEN),
    ("blue", Rgb565::BLUE),
    ("white", Rgb565::WHITE),
    ("black", Rgb565::BLACK),
];

/// An overlay's number, its half-clear colour and its left edge.
const SQUARES: [(usize, u16, i32); 2] = [(0, 0x8FFF, 128), (4, 0x8FB0, 736)];

pub fn show(display: &mut Display) -> Result<()> {
    let mut frame = Frame::<Rgb565>::new(320, 200)?;
    for ((name, colour), x) in BARS.into_iter().zip((0..).step_by(64)) {
        let Ok(()) = frame.fill_solid(&Rectangle::new(Point::new(x, 20), Size::new(64, 140)), colour);
        let Ok(_) = Text::new(name, Point::new(x + 16, 14), MonoTextStyle::new(&FONT_6X10, Rgb565::WHITE))
            .draw(&mut frame);
    }
    for level in 0..32 {
        let step = Rectangle::new(Point::new(10 * i32::from(level), 160), Size::new(10, 40));
        let Ok(()) = frame.fill_solid(&step, Rgb565::new(level, 2 * level, level));
    }
    let Ok(()) =
        frame.bounding_box().into_styled(PrimitiveStyle::with_stroke(Rgb565::WHITE, 1)).draw(&mut frame);

    for (number, colour, x) in SQUARES {
        let mut square = Frame::new(160, 160)?;
        square.pixels_mut().fill(colour);
        display.show_overlay(number, square, Point::new(x, 260))?;
    }
    display.present(frame)
}
