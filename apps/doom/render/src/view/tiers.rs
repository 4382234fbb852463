//! The queue of solid walls, painted one strip of the frame at a time.

use core::mem;

use doom_world::{Fixed, LineId, OutOfMemory, TextureId};

use super::arena::{Arena, Linked, Ref, Run};
use super::brush::{Brush, MAX_STRIPS};
use super::grid::{Extent, Grid};
use super::light::Ramp;
use super::mapping::{Mapping, texel_step};
use super::surfaces::Surface;
use super::{Assets, Stage};
use crate::Error;
use crate::canvas::LINE_PIXELS;
use crate::texture::WallTexture;

/// The upper, lower or only part of a wall.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Tier {
    run: Run,
    mapping: Mapping,
    /// The texture's row at the horizon.
    horizon_texel: Fixed,
    next_in_strip: Ref<Tier>,
    texture: TextureId,
    line: LineId,
}

impl Linked for Tier {
    #[inline]
    fn next(&self) -> Ref<Self> {
        self.next_in_strip
    }
}

pub struct Tiers {
    /// A tier waits in the list of the first strip in which it has not been painted.
    first_in_strip: [Ref<Tier>; MAX_STRIPS],
}

impl Tiers {
    pub const EMPTY: Self = Self { first_in_strip: [Ref::NONE; _] };

    #[inline(never)]
    pub fn add(
        &mut self,
        arena: &mut Arena,
        run: Run,
        texture: TextureId,
        horizon_texel: Fixed,
        mapping: Mapping,
        line: LineId,
    ) -> Result<(), OutOfMemory> {
        let first = &mut self.first_in_strip[usize::from(run.start) / LINE_PIXELS];
        *first = arena.put(Tier { run, mapping, horizon_texel, next_in_strip: *first, texture, line })?;
        Ok(())
    }

    pub fn surfaces(&self, arena: &Arena) -> impl Iterator<Item = (Run, Surface)> {
        let tiers = self.first_in_strip.iter().flat_map(|&first| arena.list(first));
        tiers.map(|(_, tier)| (tier.run, Surface::Wall(tier.mapping, tier.line)))
    }

    #[inline(never)]
    pub fn paint<G: Grid>(
        &mut self,
        arena: &mut Arena,
        stage: &Stage,
        assets: &mut Assets,
        brush: &mut Brush<G>,
    ) -> Result<(), Error> {
        for strip in 0..stage.projection.width / LINE_PIXELS {
            let columns = strip * LINE_PIXELS..(strip + 1) * LINE_PIXELS;
            let mut next = self.first_in_strip[strip];
            while let Some(tier) = arena.get(next) {
                let here = mem::replace(&mut next, tier.next_in_strip);
                let texture = assets.graphics.wall(assets.library, &stage.world.catalog, tier.texture)?;
                let run = tier.run.within(columns.clone());
                brush.in_bands(run.start.into(), arena.extents(run), |brush, start, extents| {
                    brush.claim_columns(start, extents);
                    tier.paint(start, texture, stage, extents, brush)
                });
                if tier.run.columns().end > columns.end {
                    arena[here].next_in_strip = mem::replace(&mut self.first_in_strip[strip + 1], here);
                }
            }
        }
        Ok(())
    }
}

impl Tier {
    /// A leaf of its own, so that the loop keeps all that it needs in registers.
    #[inline(never)]
    fn paint<G: Grid>(
        &self,
        start: usize,
        texture: WallTexture,
        stage: &Stage,
        extents: &[G::Extent],
        brush: &mut Brush<G>,
    ) {
        let Self { mapping, horizon_texel, .. } = *self;
        let projection = stage.projection;
        let (ramp, shades) = (stage.lighting.by_scale(mapping.level), brush.shades_at(start));
        let (mut scale, horizon) = (mapping.scale_at(start), projection.horizon);
        let bearings = &projection.bearings[start..];
        let undefined = texture.undefined();
        // The light changes only every so many columns.
        let (mut light_step, mut shade) = (u32::MAX, &shades.palette);
        brush.for_each_column(start, extents.iter().zip(bearings), |(extent, &bearing), column| {
            let step = texel_step(scale);
            let first_texel = horizon_texel + step * (extent.top() - horizon);
            let texels = mapping.texel_at(bearing).map_or(undefined, |it| texture.column(it));
            if Ramp::finest_step(scale) != light_step {
                core::hint::cold_path();
                (light_step, shade) = (Ramp::finest_step(scale), &shades.lit[ramp.at(scale)]);
            }
            column.paint(extent.rows(), texels, shade, first_texel, step);
            scale += mapping.scale_step;
        });
    }
}
