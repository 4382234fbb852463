//! Paints a plane: a flat row by row, the sky column by column.

use alloc::vec::Vec;

use doom_world::{Fixed, OutOfMemory, Point, cosine, sine, table::push};

use super::Stage;
use super::brush::{Brush, by_strip};
use super::extents::{Extent, Extents, Run};
use crate::Flat;
use crate::texture::WallTexture;

/// The sky's row at the horizon.
const SKY_HORIZON: Fixed = Fixed::from_int(100);

#[derive(Clone, Copy)]
struct Span {
    row: u16,
    start: u16,
    end: u16,
}

/// One plane's runs of columns, turned into spans of rows.
#[derive(Default)]
pub struct Spans {
    spans: Vec<Span>,
    /// The column in which each row's span began.
    starts: Vec<u16>,
}

impl Spans {
    /// Sweeps the runs from left to right. A row's span starts where the extents take that row
    /// in, and ends where they let it go.
    #[inline]
    pub fn sweep(
        &mut self,
        runs: impl Iterator<Item = Run>,
        extents: &Extents,
        rows: usize,
    ) -> Result<(), OutOfMemory> {
        self.spans.clear();
        self.starts.resize(rows, 0);
        let (mut end, mut last) = (0, Extent::default());
        for run in runs {
            if run.start != end {
                self.follow(end, core::mem::take(&mut last), &[Extent::default()])?;
            }
            (end, last) = (run.end, self.follow(run.start, last, extents.of(run))?);
        }
        self.follow(end, last, &[Extent::default()]).map(drop)
    }

    /// Goes from one extent through those of the columns from `start` on, and gives the last.
    #[inline(never)]
    fn follow(&mut self, start: u16, mut current: Extent, extents: &[Extent]) -> Result<Extent, OutOfMemory> {
        let (spans, starts) = (&mut self.spans, &mut self.starts[..]);
        let mut rest = bytemuck::cast_slice::<_, u32>(extents).iter();
        while let Some(&next) = rest.find(|&&bits| bits != bytemuck::cast(current)) {
            let (column, next): (_, Extent) =
                (usize::from(start) + extents.len() - rest.len() - 1, bytemuck::cast(next));
            let (from, to) = (core::mem::replace(&mut current, next).rows(), next.rows());
            let mut end =
                |row: usize| push(spans, Span { row: row as u16, start: starts[row], end: column as u16 });
            (from.start..from.end.min(to.start)).try_for_each(&mut end)?;
            (from.start.max(to.end)..from.end).try_for_each(&mut end)?;
            (to.start..to.end.min(from.start)).for_each(|row| starts[row] = column as u16);
            (to.start.max(from.end)..to.end).for_each(|row| starts[row] = column as u16);
        }
        Ok(current)
    }

    #[inline(never)]
    pub fn paint<const STRIDE: usize>(
        &self,
        stage: &Stage,
        texels: &Flat,
        height: Fixed,
        light: i16,
        brush: &mut Brush<STRIDE>,
    ) {
        let (projection, eye, facing, across) =
            (stage.projection, stage.eye(), stage.angle().fine(), stage.across);
        let (height_from_eye, level) = ((height - stage.eye_z()).abs(), stage.lighting.of_sector(light));
        for span in &self.spans {
            let (row, columns) = (usize::from(span.row), usize::from(span.start)..span.end.into());
            let depth = height_from_eye * projection.row_depths[row];
            let ray = projection.rays[columns.start];
            let (distance, fine) = (depth * ray.secant, ray.fine(facing));
            let start = Point::new(eye.x + cosine(fine) * distance, -eye.y - sine(fine) * distance);
            brush.span(
                row,
                columns,
                texels,
                stage.lighting.at_depth(level, depth),
                pack(start),
                pack(across * depth),
            );
        }
    }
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
        brush.in_bands(run.start.into(), extents.of(run), |brush, start, extents| {
            let shade = &brush.shades_at(start).lit[0];
            brush.claim_columns(start, extents);
            for (column, &extent) in (start..).zip(extents) {
                let texels = sky.column((projection.rays[column].fine(stage.angle().fine()) >> 3) as i32);
                let first_texel = SKY_HORIZON + step * (i32::from(extent.top) - projection.horizon);
                brush.pen().column(column, extent, texels, shade, first_texel, step);
            }
        });
    }
}
