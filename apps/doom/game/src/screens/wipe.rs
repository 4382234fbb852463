use alloc::vec::Vec;

use doom_render::{Canvas, HEIGHT, Resolution, WIDTH};
use doom_world::Random;

const STRIPS: usize = WIDTH as usize / 2;

/// The old screen, sliding down in strips.
pub struct Wipe {
    old: Old,
    /// How far each strip has fallen. Below 0, it still waits.
    drops: Vec<i16>,
}

enum Old {
    Copied(Vec<u16>, Resolution),
    /// It is what the one frame holds, with each strip this far down. It leaves black behind.
    InFrame(Vec<u8>),
}

impl Wipe {
    pub fn new(pixels: Vec<u16>, resolution: Resolution, random: Random) -> Self {
        Self::of(Old::Copied(pixels, resolution), random)
    }

    pub fn in_frame(random: Random) -> Self {
        Self::of(Old::InFrame(alloc::vec![0; STRIPS]), random)
    }

    fn of(old: Old, mut random: Random) -> Self {
        let mut delay = random.draw() % 16;
        let drops = (0..STRIPS).map(|_| {
            delay = (delay + random.draw() % 3 - 1).clamp(0, 15);
            -delay as i16
        });
        Self { old, drops: drops.collect() }
    }

    /// Says whether any of the old screen is left.
    pub fn advance(&mut self) -> bool {
        for drop in &mut self.drops {
            *drop += if *drop < 16 { (*drop + 1).max(1) } else { 8 };
        }
        self.drops.iter().any(|&drop| i32::from(drop) < HEIGHT)
    }

    /// Says whether this is a wipe within the frame, which leaves no room for the new screen.
    pub fn melt_frame(&mut self, canvas: &mut Canvas) -> bool {
        let Old::InFrame(fallen) = &mut self.old else { return false };
        let (rows, _) = canvas.pixels().as_chunks_mut::<{ Resolution::Original.stride() }>();
        for (strip, (fallen, &drop)) in fallen.iter_mut().zip(&self.drops).enumerate() {
            let drop = drop.clamp(0, HEIGHT as i16) as u8;
            let top = usize::from(core::mem::replace(fallen, drop));
            let step = usize::from(drop) - top;
            for y in (top..rows.len()).rev().take_while(|_| step > 0) {
                let pixels = y.checked_sub(step).map_or([0; 2], |above| rows[above].as_chunks().0[strip]);
                rows[y].as_chunks_mut().0[strip] = pixels;
            }
        }
        true
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let Old::Copied(copy, resolution) = &self.old else { return };
        let (scale, stride) = (resolution.scale(), resolution.stride());
        for (y, row) in canvas.pixels().chunks_exact_mut(stride).enumerate() {
            for (strip, (pixels, &drop)) in row.chunks_exact_mut(2 * scale).zip(&self.drops).enumerate() {
                if let Some(source) = y.checked_sub(drop.max(0) as usize * scale) {
                    let old = &copy[source * stride + strip * 2 * scale..];
                    pixels.iter_mut().zip(old).for_each(|(pixel, old)| *pixel = *old);
                }
            }
        }
    }
}
