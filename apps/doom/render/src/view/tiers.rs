//! The queue of solid walls, painted one strip of the frame at a time.

use alloc::vec::Vec;

use doom_world::{Fixed, LineId, OutOfMemory, TextureId};

use super::brush::{Brush, MAX_STRIPS};
use super::extents::{Extent, Extents, Run};
use super::light::Ramp;
use super::list::{NONE, append};
use super::mapping::{Mapping, texel_step};
use super::surfaces::Surface;
use super::{Assets, Stage};
use crate::Error;
use crate::canvas::LINE_PIXELS;
use crate::texture::WallTexture;

/// The upper, lower or only part of a wall.
#[derive(Clone, Copy)]
struct Tier {
    run: Run,
    mapping: Mapping,
    /// The texture's row at the horizon.
    horizon_texel: Fixed,
    texture: TextureId,
    next_in_strip: u16,
    line: LineId,
}

#[derive(Default)]
pub struct Tiers {
    tiers: Vec<Tier>,
    /// A tier waits in the list of the first strip in which it has not been painted.
    first_in_strip: [u16; MAX_STRIPS],
}

impl Tiers {
    pub fn clear(&mut self) {
        self.tiers.clear();
        self.first_in_strip = [NONE; MAX_STRIPS];
    }

    #[inline(never)]
    pub fn add(
        &mut self,
        run: Run,
        texture: TextureId,
        horizon_texel: Fixed,
        mapping: Mapping,
        line: LineId,
    ) -> Result<(), OutOfMemory> {
        let first = &mut self.first_in_strip[usize::from(run.start) / LINE_PIXELS];
        *first = append(
            &mut self.tiers,
            Tier { run, mapping, horizon_texel, texture, next_in_strip: *first, line },
        )?;
        Ok(())
    }

    pub fn surfaces(&self) -> impl Iterator<Item = (Run, Surface)> {
        self.tiers.iter().map(|tier| (tier.run, Surface::Wall(tier.mapping, tier.line)))
    }

    #[inline(never)]
    pub fn paint<const STRIDE: usize>(
        &mut self,
        stage: &Stage,
        assets: &mut Assets,
        extents: &Extents,
        brush: &mut Brush<STRIDE>,
    ) -> Result<(), Error> {
        for strip in 0..stage.projection.width / LINE_PIXELS {
            let columns = strip * LINE_PIXELS..(strip + 1) * LINE_PIXELS;
            let mut index = self.first_in_strip[strip];
            while let Some(tier) = self.tiers.get_mut(usize::from(index)) {
                let next = tier.next_in_strip;
                let texture = assets.graphics.wall(assets.library, &stage.world.catalog, tier.texture)?;
                let run = tier.run.within(columns.clone());
                brush.in_bands(run.start.into(), extents.of(run), |brush, start, extents| {
                    tier.paint(start, texture, stage, extents, brush)
                });
                if tier.run.columns().end > columns.end {
                    tier.next_in_strip = core::mem::replace(&mut self.first_in_strip[strip + 1], index);
                }
                index = next;
            }
        }
        Ok(())
    }
}

impl Tier {
    /// A leaf of its own, so that the loop keeps all that it needs in registers.
    #[inline(never)]
    fn paint<const STRIDE: usize>(
        &self,
        start: usize,
        texture: WallTexture,
        stage: &Stage,
        extents: &[Extent],
        brush: &mut Brush<STRIDE>,
    ) {
        let Self { mapping, horizon_texel, .. } = *self;
        let projection = stage.projection;
        brush.claim_columns(start, extents);
        let (ramp, shades, horizon) =
            (stage.lighting.ramp(mapping.level), brush.shades_at(start), projection.horizon);
        let mut scale = mapping.scale_at(start);
        let bearings = &projection.bearings[start..][..extents.len()];
        let mut pen = brush.pen();
        // The light changes only every so many columns.
        let (mut light_step, mut shade) = (u32::MAX, &shades.palette);
        for ((&extent, &bearing), column) in extents.iter().zip(bearings).zip(start..) {
            let step = texel_step(scale);
            let first_texel = horizon_texel + step * (i32::from(extent.top) - horizon);
            let texels = mapping.texel_at(bearing).map_or(texture.undefined, |texel| texture.column(texel));
            if core::mem::replace(&mut light_step, Ramp::finest_step(scale)) != light_step {
                core::hint::cold_path();
                shade = &shades.lit[ramp.at(scale)];
            }
            pen.column(column, extent, texels, shade, first_texel, step);
            scale += mapping.scale_step;
        }
    }
}
