//! Tells whether vanilla defines every pixel of a view. Where it reads past a lump or leaves a
//! pixel undrawn, it shows whatever lay in memory, and no other program can be held to that.

use alloc::{vec, vec::Vec};

use doom_world::{Fixed, PlayerId, World};
use wad::Library;

use crate::graphics::TEXELS;
use crate::{Canvas, Colors, Error, Graphics, Rect, Renderer, Resolution};

/// Palette indices that pictures seldom use.
static FILLERS: [[u8; TEXELS]; 2] = [[255; _], [254; _]];

/// Draws the view unlit with each of two values in place of all that is undefined, and compares.
pub struct Audit {
    renderer: Renderer,
    unlit: Colors,
    trials: [Trial; 2],
}

struct Trial {
    graphics: Graphics,
    pixels: Vec<u16>,
}

impl Audit {
    pub fn new(budget_bytes: usize) -> Result<Self, Error> {
        let trial = |filler| Trial {
            graphics: Graphics::for_audit(budget_bytes, filler),
            pixels: vec![0; Resolution::Original.frame_len()],
        };
        Ok(Self {
            renderer: Renderer::default(),
            unlit: Colors::unlit()?,
            trials: FILLERS.each_ref().map(trial),
        })
    }

    /// Call it for every view that is drawn, since fuzz depends on all before.
    pub fn is_defined(&mut self, library: &Library, world: &World, player: PlayerId) -> Result<bool, Error> {
        let (phase, window) = (*self.renderer.fuzz_phase(), self.renderer.window());
        for Trial { graphics, pixels } in &mut self.trials {
            let filler = graphics.filler();
            *self.renderer.fuzz_phase() = phase;
            pixels.fill(filler.into());
            let mut canvas = Canvas::new(pixels, Resolution::Original, self.unlit.paints(0)?);
            self.renderer.draw(&mut canvas, graphics, library, world, player, Fixed::ONE)?;
            if !view(pixels, window).any(|row| row.contains(&filler.into())) {
                return Ok(true);
            }
        }
        Ok(view(&self.trials[0].pixels, window).eq(view(&self.trials[1].pixels, window)))
    }
}

fn view(pixels: &[u16], window: Rect) -> impl Iterator<Item = &[u16]> {
    let rows =
        pixels.chunks(Resolution::Original.stride()).skip(window.y as usize).take(window.height as usize);
    rows.map(move |row| &row[window.x as usize..][..window.width as usize])
}
