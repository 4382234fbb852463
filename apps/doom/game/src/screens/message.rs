use alloc::string::String;

use doom_world::TICS_PER_SECOND;

use crate::paint::Painter;

/// The line at the top of the view.
#[derive(Default)]
pub struct Message {
    text: String,
    tics_left: u32,
}

impl Message {
    pub fn show(&mut self, text: &str) {
        *self = Self { text: text.into(), tics_left: 4 * TICS_PER_SECOND };
    }

    pub fn tick(&mut self) {
        self.tics_left = self.tics_left.saturating_sub(1);
    }

    /// Says whether there was anything to draw.
    pub fn draw(&self, painter: &mut Painter) -> bool {
        if self.tics_left > 0 {
            painter.text(0, 0, &self.text);
        }
        self.tics_left > 0
    }
}
