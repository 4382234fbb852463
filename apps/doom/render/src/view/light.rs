//! Picks colormaps: from 0, the brightest, to 31.

use alloc::vec::Vec;
use core::array;

use doom_world::{Fixed, Player, Seg};

use crate::colors::COLORMAPS;
use crate::{Resolution, WIDTH};

const DARKEST: i32 = 31;
const LEVELS: u8 = 16;
const SCALE_STEPS: usize = 48;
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

/// A sector's light level with the muzzle flash added: from 0 to 15.
#[derive(Clone, Copy)]
pub struct Level(u8);

/// The colormap of a wall or a thing for each step of its scale.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Ramp {
    colormaps: [u8; SCALE_STEPS],
    scale_shift: u32,
}

impl Ramp {
    /// One for each light level, and then one for each colormap that a power-up can fix.
    #[cold]
    pub fn table(window_width: i32, resolution: Resolution) -> Vec<Self> {
        // A smaller window has smaller scales, and each step of them counts for more.
        let lit = (0..LEVELS).map(|level| {
            array::from_fn(|step| colormap(Level(level), step as i32 * WIDTH / window_width / 2))
        });
        let fixed = (1..COLORMAPS as u8).map(|colormap| [colormap; SCALE_STEPS]);
        let scale_shift = 12 + resolution.scale().ilog2();
        lit.chain(fixed).map(|colormaps| Self { colormaps, scale_shift }).collect()
    }

    /// Scales that agree in this have the same colormap on any ramp.
    #[inline]
    pub fn finest_step(scale: Fixed) -> u32 {
        scale.0 as u32 >> 12
    }

    #[inline]
    pub fn at(&self, scale: Fixed) -> usize {
        self.colormaps[((scale.0 as u32 >> self.scale_shift) as usize).min(SCALE_STEPS - 1)].into()
    }
}

#[derive(Clone, Copy)]
pub struct Lighting<'a> {
    ramps: &'a [Ramp],
    muzzle_flash: i32,
    /// The colormap with which a power-up lights everything alike, or 0.
    fixed: u8,
}

impl<'a> Lighting<'a> {
    pub fn new(player: &Player, ramps: &'a [Ramp]) -> Self {
        Self {
            ramps,
            muzzle_flash: player.extra_light.into(),
            fixed: player.fixed_colormap.min(COLORMAPS as u8 - 1),
        }
    }

    #[inline]
    pub fn of_sector(&self, light: i16) -> Level {
        self.level(i32::from(light) >> 4)
    }

    /// Walls that run east are a level darker and those that run north a level brighter, for contrast.
    #[inline]
    pub fn of_wall(&self, light: i16, seg: &Seg) -> Level {
        let contrast = if seg.start.y == seg.end.y { -1 } else { i32::from(seg.start.x == seg.end.x) };
        self.level((i32::from(light) >> 4) + contrast)
    }

    #[inline]
    pub fn ramp(&self, level: Level) -> &'a Ramp {
        &self.ramps[usize::from(if self.fixed == 0 { level.0 } else { LEVELS - 1 + self.fixed })]
    }

    /// For a flat at this depth.
    #[inline]
    pub fn at_depth(&self, level: Level, depth: Fixed) -> usize {
        let glow = DEPTH_GLOW[(depth.0 as u32 as usize >> 20).min(DEPTH_STEPS - 1)];
        (if self.fixed == 0 { colormap(level, glow.into()) } else { self.fixed }).into()
    }

    /// For a frame that shines by itself.
    pub fn bright(&self) -> usize {
        self.fixed.into()
    }

    #[inline]
    fn level(&self, sector_level: i32) -> Level {
        Level((sector_level + self.muzzle_flash).clamp(0, i32::from(LEVELS) - 1) as u8)
    }
}

/// Far away a level tends to four colormaps darker than the one above it. Nearness adds `glow`.
#[inline]
fn colormap(level: Level, glow: i32) -> u8 {
    (4 * i32::from(LEVELS - 1 - level.0) - glow).clamp(0, DARKEST) as u8
}
