//! The kernel's own text on the panel, such as why an app has ended.

use core::convert::Infallible;
use core::fmt::{self, Write};

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_7X13;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::text::Text;
use heapless::String;
use kernel::hil::display::{self, Notice};

use crate::display::DisplayDriver;

/// Small, so that it fits beside an app that has taken all it can, and is enlarged to a readable size.
const SIZE: display::Size = display::Size { width: 256, height: 192 };
const MARGIN: Point = Point::new(12, 64);
const COLUMNS: usize = 33;
const LINE_HEIGHT: i32 = 16;

impl Notice for DisplayDriver<'_> {
    fn show(&self, arguments: fmt::Arguments) {
        let mut text = String::<200>::new();
        // What does not fit is still on the console.
        _ = text.write_fmt(arguments);
        let Ok(mut buffer) = self.allocate(SIZE) else { return };
        if let Some(bytes) = buffer.bytes() {
            draw(&text, &mut Canvas(bytes.as_chunks_mut().0));
        }
        if let Ok(surface) = self.fill_panel(buffer, SIZE) {
            self.show_notice(surface);
        }
    }
}

fn draw(text: &str, canvas: &mut Canvas) {
    let style = MonoTextStyle::new(&FONT_7X13, Rgb565::WHITE);
    let (mut row, mut column) = (0, 0);
    for word in text.split(' ') {
        if column > 0 && column + word.len() > COLUMNS {
            (row, column) = (row + 1, 0);
        }
        let offset = Point::new(column as i32 * FONT_7X13.character_size.width as i32, row * LINE_HEIGHT);
        let Ok(_) = Text::new(word, MARGIN + offset, style).draw(canvas);
        column += word.len() + 1;
    }
}

struct Canvas<'a>(&'a mut [[u8; 2]]);

impl OriginDimensions for Canvas<'_> {
    fn size(&self) -> Size {
        Size::new(SIZE.width.into(), SIZE.height.into())
    }
}

impl DrawTarget for Canvas<'_> {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let bounds = self.bounding_box();
        for Pixel(point, color) in pixels.into_iter().filter(|pixel| bounds.contains(pixel.0)) {
            self.0[(point.y * i32::from(SIZE.width) + point.x) as usize] = color.into_storage().to_le_bytes();
        }
        Ok(())
    }
}
