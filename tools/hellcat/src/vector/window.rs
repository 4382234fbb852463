//! The wireframe in a window, which also takes the keys.

use std::sync::mpsc;

use anyhow::Result;
use doom_render::{HEIGHT, Sketch, Stroke, WIDTH};
use doom_stream::Key;
use minifb::WindowOptions;

use super::{Point, colour, nearness, point, sides};
use crate::run::keyboard::usage;
use crate::run::window::Keys;

const SCALE: usize = 3;
const COLUMNS: usize = WIDTH as usize * SCALE + 1;
const ROWS: usize = HEIGHT as usize * SCALE + 1;

pub struct Window {
    window: minifb::Window,
    keys: mpsc::Receiver<(minifb::Key, bool)>,
    pixels: Vec<u32>,
}

impl Window {
    /// `None` on a host with no display.
    pub fn open() -> Option<Self> {
        let mut window =
            minifb::Window::new("Hellcat vectors", COLUMNS, ROWS, WindowOptions::default()).ok()?;
        let (sender, keys) = mpsc::channel();
        window.set_input_callback(Box::new(Keys(sender)));
        window.set_target_fps(0);
        Some(Self { window, keys, pixels: vec![0; COLUMNS * ROWS] })
    }

    /// The keys since the last call, or `None` once the window is closed.
    pub fn keys(&mut self) -> Option<Vec<Key>> {
        self.window.update();
        let keys = self.keys.try_iter().filter_map(|(key, down)| Some(Key { usage: usage(key)?, down }));
        self.window.is_open().then(|| keys.collect())
    }

    pub fn show(&mut self, sketch: &Sketch) -> Result<()> {
        self.pixels.fill(0);
        for &Stroke { from, to } in &sketch.strokes {
            let level = 24 + (61.0 * nearness(from, to)) as u32;
            self.draw([point(from), point(to)], level * 0x01_03_01);
        }
        for figure in &sketch.figures {
            sides(figure).into_iter().for_each(|side| self.draw(side, colour(figure.class)));
        }
        Ok(self.window.update_with_buffer(&self.pixels, COLUMNS, ROWS)?)
    }

    fn draw(&mut self, ends: [Point; 2], colour: u32) {
        let [from, to] = ends.map(|end| end.map(|units| units * SCALE as f32));
        let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).max(1.0);
        for along in (0..=steps as usize).map(|step| step as f32 / steps) {
            let [x, y] = [0, 1].map(|axis| (from[axis] + (to[axis] - from[axis]) * along).round() as usize);
            self.pixels[y * COLUMNS + x] = colour;
        }
    }
}
