//! Picks colormaps: from 0, the brightest, to 31.

use doom_world::{Fixed, Player, Seg};

use super::Projection;
use crate::WIDTH;
use crate::colors::COLORMAPS;

const DARKEST: i32 = 31;
const LEVELS: i32 = 16;
const SCALE_STEPS: u32 = 48;
const DEPTH_STEPS: usize = 128;

/// How many colormaps brighter a flat is, for each 16 units of depth.
static DEPTH_GLOW: [u8; DEPTH_STEPS] = {
    let (mut glow, mut step) = ([0; DEPTH_STEPS], 0);
    while step < DEPTH_STEPS {
        glow[step] = (80 / (step + 1)) as u8;
        step += 1;
    }
    glow
};

/// The colormap that a surface tends to far away. Nearness brightens it.
#[derive(Clone, Copy)]
pub struct Gloom(u8);

#[derive(Clone, Copy)]
pub struct Lighting {
    muzzle_flash: i32,
    /// The range of colormaps in use. A power-up that lights everything alike narrows it to one.
    brightest: i32,
    darkest: i32,
    scale_shift: u32,
    /// In 16.16. A smaller window has smaller scales, and each step of them counts for more.
    glow_per_scale_step: u32,
}

impl Lighting {
    pub fn new(player: &Player, projection: &Projection) -> Self {
        let fixed = i32::from(player.fixed_colormap).min(COLORMAPS as i32 - 1);
        Self {
            muzzle_flash: player.extra_light.into(),
            brightest: fixed,
            darkest: if fixed == 0 { DARKEST } else { fixed },
            scale_shift: 12 + projection.resolution.scale().ilog2(),
            glow_per_scale_step: ((WIDTH as u32 / 2) << 16).div_ceil(projection.window.width as u32),
        }
    }

    #[inline]
    pub fn of_sector(&self, light: i16) -> Gloom {
        self.gloom(i32::from(light) >> 4)
    }

    /// Walls that run east are a level darker and those that run north a level brighter, for contrast.
    #[inline]
    pub fn of_wall(&self, light: i16, seg: &Seg) -> Gloom {
        let contrast = if seg.start.y == seg.end.y { -1 } else { i32::from(seg.start.x == seg.end.x) };
        self.gloom((i32::from(light) >> 4) + contrast)
    }

    /// For a wall or a thing that is drawn at this scale.
    #[inline]
    pub fn at_scale(&self, gloom: Gloom, scale: Fixed) -> usize {
        let step = (scale.0 as u32 >> self.scale_shift).min(SCALE_STEPS - 1);
        self.colormap(gloom, ((step * self.glow_per_scale_step) >> 16) as i32)
    }

    /// For a flat at this depth.
    #[inline]
    pub fn at_depth(&self, gloom: Gloom, depth: Fixed) -> usize {
        self.colormap(gloom, DEPTH_GLOW[(depth.0 as u32 as usize >> 20).min(DEPTH_STEPS - 1)].into())
    }

    /// For a frame that shines by itself.
    pub fn bright(&self) -> usize {
        self.brightest as usize
    }

    #[inline]
    fn gloom(&self, level: i32) -> Gloom {
        Gloom(4 * (LEVELS - 1 - (level + self.muzzle_flash).clamp(0, LEVELS - 1)) as u8)
    }

    #[inline]
    fn colormap(&self, gloom: Gloom, glow: i32) -> usize {
        (i32::from(gloom.0) - glow).max(self.brightest).min(self.darkest) as usize
    }
}
