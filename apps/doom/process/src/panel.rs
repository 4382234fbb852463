//! The display, as a pool of frames to draw into and a place for notices.

use alloc::rc::Rc;
use core::cell::{RefCell, RefMut};

use doom_render::Resolution;
use embedded_graphics::mono_font::{MonoFont, MonoTextStyle, iso_8859_1};
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Alignment, Text};
use libtock::display::{Display, Frame, Rectangle, Rgb565};

const MARGIN: u32 = 12;

#[derive(Clone)]
pub struct Panel(Rc<RefCell<Display>>);

impl Panel {
    pub fn take() -> libtock::Result<Self> {
        Ok(Self(Rc::new(RefCell::new(Display::take()?))))
    }

    pub fn display(&self) -> RefMut<'_, Display> {
        self.0.borrow_mut()
    }

    /// Waits for the flip under way, and gives the frame that it freed, or else a new one.
    pub fn free_frame(&self, resolution: Resolution) -> libtock::Result<Frame> {
        let mut display = self.display();
        display.wait_for_flip();
        let fits = |frame: &Frame| frame.stride() == resolution.stride();
        let (width, height) = (resolution.width() as u16, resolution.height() as u16);
        let freed = core::iter::from_fn(|| display.take_picture()).find(fits);
        freed.map_or_else(|| Frame::with_stride(width, height, resolution.stride()), Ok)
    }

    /// Where the picture goes: on the whole panel, or with square pixels between two bars.
    pub fn picture_area(&self, letterbox: bool) -> Rectangle {
        let panel = self.display().bounds();
        let Size { width, height } = panel.size;
        let height = if letterbox { height.min(width * 10 / 16) } else { height };
        Rectangle::with_center(panel.center(), Size::new(width, height))
    }

    pub fn present(&self, frame: Frame, letterbox: bool) -> libtock::Result<()> {
        let area = self.picture_area(letterbox);
        let mut display = self.display();
        display.show(frame, area)?;
        display.flip()
    }

    /// Fills the panel with a problem and what to do about it.
    pub fn notice(&self, problem: &str, advice: &str) -> libtock::Result<()> {
        let mut frame = Frame::new(320, 240)?;
        let mut y = 56;
        let mut write = |text, font: &'static MonoFont, color| {
            let columns = (frame.size().width - 2 * MARGIN) / font.character_size.width;
            for line in wrap(text, columns as usize) {
                let at = Point::new(frame.bounding_box().center().x, y);
                let Ok(_) =
                    Text::with_alignment(line, at, MonoTextStyle::new(font, color), Alignment::Center)
                        .draw(&mut frame);
                y += font.character_size.height as i32 + 2;
            }
            y += MARGIN as i32;
        };
        write("Doom cannot go on", &iso_8859_1::FONT_10X20, Rgb565::CSS_ORANGE);
        write(problem, &iso_8859_1::FONT_8X13, Rgb565::WHITE);
        write(advice, &iso_8859_1::FONT_7X13, Rgb565::CSS_DARK_GRAY);
        self.present(frame, false)
    }
}

/// Breaks at spaces, and within a word only if it is longer than a line.
fn wrap(mut text: &str, columns: usize) -> impl Iterator<Item = &str> {
    core::iter::from_fn(move || {
        let end = match text.char_indices().nth(columns) {
            Some((overflow, _)) => text[..overflow].rfind(' ').unwrap_or(overflow),
            None => text.len(),
        };
        let (line, rest) = text.split_at(end);
        text = rest.trim_start();
        (!line.is_empty()).then_some(line)
    })
}
