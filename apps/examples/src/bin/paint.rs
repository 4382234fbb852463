//! Paints with up to five fingers, each in its own colour.

#![no_std]
#![no_main]

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, Line, PrimitiveStyle};
use libtock::display::{Display, Frame};
use libtock::touch::{Finger, Snapshot, Touchscreen};

libtock::main!(main, heap = 1200 << 10..=1200 << 10);

const COLORS: [Rgb565; 5] = [Rgb565::RED, Rgb565::GREEN, Rgb565::BLUE, Rgb565::YELLOW, Rgb565::MAGENTA];
/// Pixels of the panel for one of the picture.
const SCALE: u16 = 2;
const BRUSH: u32 = 9;

fn main() -> libtock::Result<()> {
    let (mut display, touchscreen) = (Display::take()?, Touchscreen::open()?);
    let Size { width, height } = display.bounds().size / SCALE.into();
    let mut canvas: Frame = Frame::new(width as u16, height as u16)?;
    let Ok(()) = canvas.clear(Rgb565::WHITE);
    let mut before = Snapshot::new();
    loop {
        let mut frame = display.next_picture(canvas.width(), canvas.height())?;
        frame.pixels_mut().copy_from_slice(canvas.pixels());
        display.present(frame)?;

        let first = libtock::event::wait_for(|| touchscreen.next_snapshot());
        for fingers in [first].into_iter().chain(core::iter::from_fn(|| touchscreen.next_snapshot())) {
            for finger in &fingers {
                stroke(&mut canvas, before.iter().find(|old| old.id == finger.id).unwrap_or(finger), finger);
            }
            before = fingers;
        }
    }
}

fn stroke(canvas: &mut Frame, from: &Finger, to: &Finger) {
    let color = COLORS[usize::from(to.id) % COLORS.len()];
    let [from, to] =
        [from, to].map(|finger| Point::new((finger.x / SCALE).into(), (finger.y / SCALE).into()));
    let Ok(()) = Line::new(from, to).into_styled(PrimitiveStyle::with_stroke(color, BRUSH)).draw(canvas);
    let Ok(()) = Circle::with_center(to, BRUSH).into_styled(PrimitiveStyle::with_fill(color)).draw(canvas);
}
