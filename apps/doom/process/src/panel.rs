//! The display, as a pool of frames to draw into, or just one, and a place for notices.

use alloc::rc::Rc;
use core::cell::{Cell, RefCell, RefMut};

use doom_render::{BAR_TOP, HEIGHT, Resolution};
use embedded_graphics::mono_font::{MonoFont, MonoTextStyle, iso_8859_1};
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Alignment, Text};
use libtock::display::{Display, Frame, Rectangle, Rgb565};
use libtock::time::{self, Duration};

use crate::Profile;

const MARGIN: u32 = 12;

#[derive(Clone)]
pub struct Panel(Rc<Shared>);

struct Shared {
    display: RefCell<Display>,
    profile: Profile,
    /// The small profile's one frame until it is shown, and from then on where it is shown.
    unshown: Cell<Option<Frame>>,
    shown_in: Cell<Option<Rectangle>>,
}

impl Panel {
    pub fn take(profile: Profile) -> libtock::Result<Self> {
        // The one frame comes first, before small things break the heap up.
        let unshown =
            (profile == Profile::Small).then(|| new_frame(Resolution::Original)).transpose()?.into();
        let display = Display::take()?.into();
        Ok(Self(Rc::new(Shared { display, profile, unshown, shown_in: Cell::default() })))
    }

    pub fn profile(&self) -> Profile {
        self.0.profile
    }

    pub fn display(&self) -> RefMut<'_, Display> {
        self.0.display.borrow_mut()
    }

    /// Has `draw` make the next picture from a frame's pixels and tag. It shows with the next [`flip`](Self::flip),
    /// or at once if there is only one frame.
    pub fn draw<T>(
        &self,
        resolution: Resolution,
        letterbox: bool,
        draw: impl FnOnce(&mut [u16], &mut u32) -> T,
    ) -> libtock::Result<T> {
        let area = self.picture_area(letterbox);
        if self.0.shown_in.get() == Some(area) {
            return self.display().redraw(draw);
        }
        let mut frame = self.free_frame(resolution)?;
        let mut tag = frame.tag;
        let drawn = draw(frame.pixels_mut(), &mut tag);
        frame.tag = tag;
        self.display().show(frame, area)?;
        if self.profile() == Profile::Small {
            self.0.shown_in.set(Some(area));
            self.display().flip()?;
        }
        Ok(drawn)
    }

    pub fn flip(&self) -> libtock::Result<()> {
        if self.profile() == Profile::Full { self.display().flip() } else { Ok(()) }
    }

    /// When a frame that is being shown is best drawn on: as the panel has just read the last of the view.
    pub fn time_to_draw(&self) -> libtock::Result<Duration> {
        let Some(area) = self.0.shown_in.get() else { return Ok(Duration::ZERO) };
        let row = area.top_left.y as u32 + area.size.height * BAR_TOP as u32 / HEIGHT as u32;
        Ok(time::now() + self.display().time_to_row(row)?)
    }

    /// Waits for the flip under way, and gives the frame that it freed, or else a new one.
    fn free_frame(&self, resolution: Resolution) -> libtock::Result<Frame> {
        let mut display = self.display();
        if self.0.shown_in.take().is_some() {
            display.hide()?;
            display.flip()?;
        }
        display.wait_for_flip();
        let fits = |frame: &Frame| frame.stride() == resolution.stride();
        let freed =
            self.0.unshown.take().or_else(|| core::iter::from_fn(|| display.take_picture()).find(fits));
        freed.map_or_else(|| new_frame(resolution), Ok)
    }

    /// Where the picture goes: on the whole panel, or with square pixels between two bars.
    pub fn picture_area(&self, letterbox: bool) -> Rectangle {
        let panel = self.display().bounds();
        let Size { width, height } = panel.size;
        let height = if letterbox { height.min(width * 10 / 16) } else { height };
        Rectangle::with_center(panel.center(), Size::new(width, height))
    }

    /// Fills the panel with a problem and what to do about it.
    #[inline(never)]
    pub fn notice(&self, heading: &str, problem: &str, advice: &str) -> libtock::Result<()> {
        let mut frame = match self.profile() {
            Profile::Full => Frame::new(320, 240)?,
            Profile::Small => self.free_frame(Resolution::Original)?,
        };
        frame.pixels_mut().fill(0);
        frame.tag = 0;
        let mut y = 56;
        let mut write = |text: &str, font: &'static MonoFont, color| {
            let columns = (frame.size().width - 2 * MARGIN) / font.character_size.width;
            for (line, _) in wrap::lines(text, columns as usize, |_| 1) {
                let at = Point::new(frame.bounding_box().center().x, y);
                let Ok(_) =
                    Text::with_alignment(line, at, MonoTextStyle::new(font, color), Alignment::Center)
                        .draw(&mut frame);
                y += font.character_size.height as i32 + 2;
            }
            y += MARGIN as i32;
        };
        write(heading, &iso_8859_1::FONT_10X20, Rgb565::CSS_ORANGE);
        write(problem, &iso_8859_1::FONT_8X13, Rgb565::WHITE);
        write(advice, &iso_8859_1::FONT_7X13, Rgb565::CSS_DARK_GRAY);
        self.display().present(frame)
    }
}

fn new_frame(resolution: Resolution) -> libtock::Result<Frame> {
    Frame::with_stride(resolution.width() as u16, resolution.height() as u16, resolution.stride())
}
