use alloc::{borrow::ToOwned, string::String, vec::Vec};

use doom_render::{Canvas, Dot, Rect, Surface};
use doom_world::{TICS_PER_SECOND, table::push};

use crate::paint::{Art, Painter, SCREEN};

/// The line at the top of the view.
#[derive(Default)]
pub struct Message {
    text: String,
    /// The text's pixels, once it has been drawn.
    dots: Option<Dots>,
    tics_left: u32,
}

impl Message {
    pub fn show(&mut self, text: &str) {
        if text != self.text {
            text.clone_into(&mut self.text);
            self.dots = None;
        }
        self.tics_left = 4 * TICS_PER_SECOND;
    }

    pub fn tick(&mut self) {
        self.tics_left = self.tics_left.saturating_sub(1);
    }

    /// Says whether there was anything to draw.
    pub fn draw(&mut self, canvas: &mut Canvas, art: &mut Art) -> bool {
        if self.tics_left > 0 && art.is_frugal() {
            Painter { surface: canvas, art }.text(0, 0, &self.text);
        } else if self.tics_left > 0 {
            let dots = self.dots.get_or_insert_with(|| {
                let mut dots = Dots(Vec::new());
                Painter { surface: &mut dots, art }.text(0, 0, &self.text);
                dots
            });
            canvas.put_dots(&dots.0);
        }
        self.tics_left > 0
    }
}

struct Dots(Vec<Dot>);

impl Surface for Dots {
    fn bounds(&self) -> Rect {
        SCREEN
    }

    fn put_column(&mut self, x: usize, y: usize, indices: &[u8]) {
        (y..).zip(indices).for_each(|(y, &index)| _ = push(&mut self.0, Dot::new(x, y, index)));
    }

    fn put_row(&mut self, x: usize, y: usize, indices: &[u8]) {
        (x..).zip(indices).for_each(|(x, &index)| self.put_column(x, y, &[index]));
    }
}
