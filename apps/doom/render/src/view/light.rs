//! Picks colormaps: from 0, the brightest, to 31.

use doom_world::{Fixed, Player, Seg, tabulate};

use crate::colors::COLORMAPS;
use crate::{Resolution, WIDTH};

const DARKEST: i32 = 31;
pub const LEVELS: usize = 16;
const DEPTH_STEPS: usize = 128;

/// The colormap of a wall or a thing for each step of its scale.
pub type ByScale = [u8; 48];

/// For each level, the colormap of a flat for each 16 units of depth.
static BY_DEPTH: [[u8; DEPTH_STEPS]; LEVELS] =
    tabulate!(LEVELS, |level| tabulate!(DEPTH_STEPS, |step| colormap(level, 80 / (step as i32 + 1))));

/// A smaller window has smaller scales, and each step of them counts for more.
pub const fn by_scale(level: usize, window_width: i32) -> ByScale {
    tabulate!(size_of::<ByScale>(), |step| colormap(level, step as i32 * WIDTH / window_width / 2))
}

/// Far away a level tends to four colormaps darker than the one above it. Nearness adds `glow`.
const fn colormap(level: usize, glow: i32) -> u8 {
    match 4 * (LEVELS - 1 - level) as i32 - glow {
        ..0 => 0,
        DARKEST.. => DARKEST as u8,
        colormap => colormap as u8,
    }
}

/// A sector's light level with the muzzle flash added: from 0 to 15.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Level(u16);

/// A colormap for each step of a scale or a depth.
#[derive(Clone, Copy)]
pub struct Ramp<'a> {
    colormaps: &'a [u8],
    beyond: u8,
    step_bits: u32,
}

impl Ramp<'_> {
    /// Scales that agree in this have the same colormap on any ramp.
    #[inline]
    pub fn finest_step(scale: Fixed) -> u32 {
        scale.0 as u32 >> 12
    }

    #[inline]
    pub fn at(self, value: Fixed) -> usize {
        self.colormaps.get((value.0 as u32 >> self.step_bits) as usize).copied().unwrap_or(self.beyond).into()
    }
}

#[derive(Clone, Copy)]
pub struct Lighting<'a> {
    by_scale: &'a [ByScale],
    scale_step_bits: u32,
    muzzle_flash: i32,
    /// The colormap with which a power-up lights everything alike.
    fixed: Option<u8>,
}

impl<'a> Lighting<'a> {
    pub fn new(player: &Player, by_scale: &'a [ByScale], resolution: Resolution) -> Self {
        let fixed = player.fixed_colormap.min(COLORMAPS as u8 - 1);
        Self {
            by_scale,
            scale_step_bits: 12 + resolution.scale().ilog2(),
            muzzle_flash: player.extra_light.into(),
            fixed: (fixed != 0).then_some(fixed),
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

    /// For a wall or a thing.
    #[inline]
    pub fn by_scale(&self, level: Level) -> Ramp<'a> {
        self.ramp(&self.by_scale[usize::from(level.0)], self.scale_step_bits)
    }

    /// For a flat.
    #[inline]
    pub fn by_depth(&self, level: Level) -> Ramp<'a> {
        self.ramp(&BY_DEPTH[usize::from(level.0)], 20)
    }

    /// For a frame that shines by itself.
    pub fn bright(&self) -> usize {
        self.fixed.unwrap_or(0).into()
    }

    #[inline]
    fn ramp<const STEPS: usize>(&self, colormaps: &'a [u8; STEPS], step_bits: u32) -> Ramp<'a> {
        match self.fixed {
            Some(beyond) => Ramp { colormaps: &[], beyond, step_bits },
            None => Ramp { colormaps, beyond: colormaps[STEPS - 1], step_bits },
        }
    }

    #[inline]
    fn level(&self, sector_level: i32) -> Level {
        Level((sector_level + self.muzzle_flash).clamp(0, LEVELS as i32 - 1) as u16)
    }
}
