//! Paints a plane: a flat row by row, the sky column by column.

use core::ops::Range;

use doom_world::{Angle, Fixed, Point, cosine, sine};

use super::Stage;
use super::brush::{Brush, by_strip};
use super::extents::{Extent, Extents, Run};
use super::light::Level;
use crate::Flat;
use crate::texture::WallTexture;

/// The sky's row at the horizon.
const SKY_HORIZON: Fixed = Fixed::from_int(100);

pub struct Spans<'a> {
    stage: &'a Stage<'a>,
    texels: &'a Flat,
    height_from_eye: Fixed,
    level: Level,
    /// The way across the flat from one column to the next, for each unit of depth.
    across: Point,
}

impl<'a> Spans<'a> {
    #[inline]
    pub fn new(stage: &'a Stage, texels: &'a Flat, height: Fixed, light: i16) -> Self {
        let (right, half_width) = (stage.angle() - Angle::DEG_90, stage.projection.focal_length.to_int());
        Self {
            stage,
            texels,
            height_from_eye: (height - stage.eye_z()).abs(),
            level: stage.lighting.of_sector(light),
            across: Point::new(right.cos() / half_width, -(right.sin() / half_width)),
        }
    }

    /// Sweeps the runs from left to right. A row's span starts where the extents take that row
    /// in, and is painted where they let it go.
    #[inline]
    pub fn paint<const STRIDE: usize>(
        &self,
        runs: impl Iterator<Item = Run>,
        extents: &Extents,
        starts: &mut [u16],
        brush: &mut Brush<STRIDE>,
    ) {
        let mut step = |column: usize, from: Extent, to: Extent| {
            for row in outside(from, to).into_iter().flatten() {
                self.paint_span(row, starts[row].into()..column, brush);
            }
            outside(to, from).into_iter().flatten().for_each(|row| starts[row] = column as u16);
        };
        let (mut column, mut current) = (0, Extent::default());
        for run in runs {
            if usize::from(run.start) != column {
                step(column, core::mem::take(&mut current), Extent::default());
            }
            for (column, &extent) in run.columns().zip(extents.of(run)) {
                if extent != current {
                    step(column, core::mem::replace(&mut current, extent), extent);
                }
            }
            column = run.end.into();
        }
        step(column, current, Extent::default());
    }

    #[inline(never)]
    fn paint_span<const STRIDE: usize>(&self, row: usize, columns: Range<usize>, brush: &mut Brush<STRIDE>) {
        let (stage, projection) = (self.stage, self.stage.projection);
        let depth = self.height_from_eye * projection.row_depths[row];
        let distance = depth * projection.secants[columns.start];
        let ray = projection.ray(stage.angle().fine(), columns.start);
        let start = Point::new(stage.eye().x + cosine(ray) * distance, -stage.eye().y - sine(ray) * distance);
        let colormap = stage.lighting.at_depth(self.level, depth);
        brush.span(row, columns, self.texels, colormap, pack(start), pack(self.across * depth));
    }
}

/// The rows of `extent` above `other`, and those below it.
#[inline]
fn outside(extent: Extent, other: Extent) -> [Range<usize>; 2] {
    let (extent, other) = (extent.rows(), other.rows());
    [extent.start..extent.end.min(other.start), extent.start.max(other.end)..extent.end]
}

/// Both coordinates as 6.10 in one word, as the DOS game had them. A carry out of y runs into x.
#[inline]
fn pack(point: Point) -> u32 {
    (point.x.0 as u32) << 10 & 0xffff_0000 | (point.y.0 as u32) >> 6 & 0xffff
}

/// The sky ignores light and power-ups, and goes round four times in a turn.
#[inline(never)]
pub fn paint_sky<const STRIDE: usize>(
    stage: &Stage,
    sky: WallTexture,
    run: Run,
    extents: &Extents,
    brush: &mut Brush<STRIDE>,
) {
    let projection = stage.projection;
    let step = projection.screen_step();
    for run in by_strip(run.columns()).map(|columns| run.within(columns)) {
        let shade = &brush.shades_at(run.start.into()).lit[0];
        brush.claim_columns(run.start.into(), extents.of(run));
        for (column, extent) in run.columns().zip(extents.of(run)) {
            let texels = sky.column((projection.ray(stage.angle().fine(), column) >> 3) as i32);
            let first_texel = SKY_HORIZON + step * (i32::from(extent.top) - projection.horizon);
            brush.pen().column(column, extent.rows(), texels, shade, first_texel, step);
        }
    }
}
