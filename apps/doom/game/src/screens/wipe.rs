use alloc::vec::Vec;

use doom_render::{Canvas, HEIGHT, Resolution, WIDTH};
use doom_world::Random;

const STRIPS: usize = WIDTH as usize / 2;

/// The old screen, sliding down in strips.
pub struct Wipe {
    pixels: Vec<u16>,
    resolution: Resolution,
    /// How far each strip has fallen. Below 0, it still waits.
    drops: [i16; STRIPS],
}

impl Wipe {
    pub fn new(pixels: Vec<u16>, resolution: Resolution, mut random: Random) -> Self {
        let mut delay = random.draw() % 16;
        let drops = core::array::from_fn(|_| {
            delay = (delay + random.draw() % 3 - 1).clamp(0, 15);
            -delay as i16
        });
        Self { pixels, resolution, drops }
    }

    /// Says whether any of the old screen is left.
    pub fn advance(&mut self) -> bool {
        for drop in &mut self.drops {
            *drop += if *drop < 16 { (*drop + 1).max(1) } else { 8 };
        }
        self.drops.iter().any(|&drop| i32::from(drop) < HEIGHT)
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let (scale, stride) = (self.resolution.scale(), self.resolution.stride());
        for (y, row) in canvas.pixels().chunks_exact_mut(stride).enumerate() {
            for (strip, (pixels, &drop)) in row.chunks_exact_mut(2 * scale).zip(&self.drops).enumerate() {
                if let Some(source) = y.checked_sub(drop.max(0) as usize * scale) {
                    let old = &self.pixels[source * stride + strip * 2 * scale..];
                    pixels.iter_mut().zip(old).for_each(|(pixel, old)| *pixel = *old);
                }
            }
        }
    }
}
