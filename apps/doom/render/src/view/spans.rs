//! Paints a plane: a flat row by row, the sky column by column.

use core::mem;
use core::ops::Range;

use doom_world::{FINE_ANGLES, Fixed, OutOfMemory, Point};

use super::Stage;
use super::arena::{Arena, Run, carve};
use super::brush::{Brush, by_strip};
use super::grid::{Extent, Grid};
use super::planes::Plane;
use super::trig::{Factor, direction};
use crate::Flat;
use crate::texture::WallTexture;

/// The sky's row at the horizon.
const SKY_HORIZON: Fixed = Fixed::from_int(100);
/// Spans are found and painted so many at a time, since each of the two loops needs all the registers.
const BATCH: usize = 42;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Span {
    row: u16,
    start: u16,
    end: u16,
}

/// Turns a plane's runs of columns into spans of rows.
pub struct Spans<'a> {
    batch: &'a mut [Span],
    /// The column in which each row's span began.
    starts: &'a mut [u16],
}

impl<'a> Spans<'a> {
    #[inline]
    pub fn new(stage: &Stage, words: &mut &'a mut [u32]) -> Result<Self, OutOfMemory> {
        Ok(Self { batch: carve(words, BATCH)?, starts: carve(words, stage.projection.height)? })
    }

    /// Sweeps the runs from left to right. A row's span starts where the extents take that row
    /// in, and ends where they let it go.
    #[inline(never)]
    pub fn paint<G: Grid>(
        &mut self,
        stage: &Stage,
        arena: &Arena,
        plane: &Plane,
        texels: &Flat,
        brush: &mut Brush<G>,
    ) {
        let (batch, starts, mut found) = (&mut self.batch[..BATCH], &mut *self.starts, 0);
        let mut end = |starts: &[u16], rows: Range<i32>, column: usize| {
            for row in rows {
                if found >= BATCH {
                    core::hint::cold_path();
                    paint_spans(stage, plane, texels, batch, brush);
                    found = 0;
                }
                batch[found] = Span { row: row as u16, start: starts[row as usize], end: column as u16 };
                found += 1;
            }
        };
        let begin = |starts: &mut [u16], rows: Range<i32>, column: usize| {
            rows.for_each(|row| starts[row as usize] = column as u16)
        };
        let (mut column, mut current) = (0, G::Extent::default());
        for run in plane.runs(arena) {
            if run.columns().start != column {
                end(starts, current.top()..current.bottom(), column);
                current = G::Extent::default();
            }
            column = run.columns().end;
            let mut rest = arena.extents::<G::Extent>(run).iter();
            while let Some(&to) = rest.find(|&next| *next != current) {
                let (from, column) = (mem::replace(&mut current, to), column - rest.len() - 1);
                if from.top() < to.top() {
                    end(starts, from.top()..from.bottom().min(to.top()), column);
                } else {
                    begin(starts, to.top()..to.bottom().min(from.top()), column);
                }
                if to.bottom() < from.bottom() {
                    end(starts, from.top().max(to.bottom())..from.bottom(), column);
                } else {
                    begin(starts, to.top().max(from.bottom())..to.bottom(), column);
                }
            }
        }
        end(starts, current.top()..current.bottom(), column);
        paint_spans(stage, plane, texels, &batch[..found], brush);
    }
}

#[inline(never)]
fn paint_spans<G: Grid>(stage: &Stage, plane: &Plane, texels: &Flat, spans: &[Span], brush: &mut Brush<G>) {
    let (projection, eye, facing) = (stage.projection, stage.eye(), stage.angle().fine());
    let (row_depths, rays) = (&*projection.row_depths, &*projection.rays);
    let height_from_eye = Factor::new((plane.height - stage.eye_z()).abs());
    let ramp = stage.lighting.by_depth(stage.lighting.of_sector(plane.light));
    let across = [stage.across.x, stage.across.y].map(|it| i64::from(it.0 << 16));
    for span in spans {
        let (row, columns) = (usize::from(span.row), usize::from(span.start)..span.end.into());
        let (depth, ray) = (height_from_eye.times(row_depths[row]), rays[columns.start]);
        let distance = ray.secant().times(depth);
        let [x, y] = direction(ray.fine(facing)).map(|it| it.times(distance));
        let position = pack(Point::new(eye.x + x, -eye.y - y));
        let [x, y] = across.map(|it| Fixed(((it * i64::from(depth.0)) >> 32) as i32));
        brush.span(row, columns, texels, ramp.at(depth), position, pack(Point::new(x, y)));
    }
}

/// Both coordinates as 6.10 in one word, as the DOS game had them. A carry out of y runs into x.
#[inline]
fn pack(point: Point) -> u32 {
    (point.x.0 as u32) << 10 & 0xffff_0000 | (point.y.0 as u32) >> 6 & 0xffff
}

/// The sky ignores light and power-ups, and goes round four times in a turn.
#[inline(never)]
pub fn paint_sky<G: Grid>(stage: &Stage, sky: WallTexture, run: Run, arena: &Arena, brush: &mut Brush<G>) {
    let projection = stage.projection;
    let (step, facing, horizon) = (projection.screen_step(), stage.angle().fine() as i32, projection.horizon);
    for run in by_strip(run.columns()).map(|columns| run.within(columns)) {
        brush.in_bands(run.start.into(), arena.extents(run), |brush, start, extents| {
            let shade = &brush.shades_at(start).lit[0];
            brush.claim_columns(start, extents);
            let bearings = &projection.bearings[start..];
            brush.for_each_column(start, extents.iter().zip(bearings), |(extent, &bearing), column| {
                let texels = sky.column((facing + i32::from(bearing)).rem_euclid(FINE_ANGLES as i32) >> 3);
                let first_texel = SKY_HORIZON + step * (extent.top() - horizon);
                column.paint(extent.rows(), texels, shade, first_texel, step);
            });
        });
    }
}
