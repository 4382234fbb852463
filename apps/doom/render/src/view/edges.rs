//! Traces the boundaries between a scene's surfaces as straight strokes.
//!
//! It reads the same queues as painting, so a stroke is hidden exactly where the picture hides it.

use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use doom_world::{Fixed, OutOfMemory, table::push};

use super::cover::Cover;
use super::grid::{Extent, Original, ShortExtent};
use super::surfaces::{Patch, Surfaces};
use super::{Assets, Scene, Stage};
use crate::{Class, Error, Figure, Mark, Sketch, Stroke};

/// How many rows a stroke may pass from a point of its boundary. With any less, the rounding of
/// its two ends would break up a straight edge.
const TOLERANCE: Fixed = Fixed::ONE;

impl Scene<'_, Original> {
    pub fn sketch(&mut self, stage: &Stage, assets: &mut Assets, sketch: &mut Sketch) -> Result<(), Error> {
        sketch.strokes.clear();
        sketch.figures.clear();
        let surfaces = &Surfaces::new(self, stage)?;
        let mut tracer =
            Tracer { stage, surfaces, strokes: &mut sketch.strokes, chains: Vec::new(), steps: Vec::new() };
        let mut spare = Vec::new();
        for column in 0..stage.projection.width {
            tracer.follow_level_edges(column, &mut spare)?;
            if column > 0 {
                tracer.find_upright_edges(column)?;
            }
        }
        core::mem::take(&mut tracer.chains).iter().try_for_each(|chain| tracer.finish(chain))?;

        let mut cover = Cover::new(stage.projection.width)?;
        for entry in self.billboards.things.entries().rev() {
            let billboard = self.arena[self.arena[entry]];
            if let Some([columns, rows]) = self.visible_box(stage, assets, &billboard, &mut cover)? {
                let kind = stage.world.things.get(billboard.thing()).kind;
                let depth = (stage.projection.focal_length / billboard.scale).to_int() as u16;
                let figure = Figure {
                    kind,
                    class: Class::of(stage.world.definitions.kind(kind)),
                    top_left: mark(stage, columns.start, rows.start, depth),
                    bottom_right: mark(stage, columns.end, rows.end, depth),
                };
                push(&mut sketch.figures, figure)?;
            }
        }
        sketch.figures.reverse();
        Ok(())
    }
}

fn mark(stage: &Stage, column: usize, row: usize, depth: u16) -> Mark {
    let window = stage.projection.window;
    Mark { x: (window.x as usize + column) as u16, y: (window.y as usize + row) as u8, depth }
}

/// The top of a pixel, where one surface lies above another.
#[derive(Clone, Copy)]
struct Joint {
    column: usize,
    row: usize,
    surfaces: [u16; 2],
}

/// Joints in neighbouring columns that one stroke can stand for.
struct Chain {
    first: Joint,
    last: Joint,
    /// The slopes from `first` that pass every joint so far.
    slopes: RangeInclusive<Fixed>,
}

impl Chain {
    fn extended_to(&self, joint: Joint) -> Option<Self> {
        let run = (joint.column - self.first.column) as i32;
        let (slope, slack) =
            (Fixed::from_int(joint.row as i32 - self.first.row as i32) / run, TOLERANCE / run);
        let slopes = (slope - slack).max(*self.slopes.start())..=(slope + slack).min(*self.slopes.end());
        self.slopes.contains(&slope).then_some(Self { first: self.first, last: joint, slopes })
    }
}

struct Tracer<'a> {
    stage: &'a Stage<'a>,
    surfaces: &'a Surfaces<'a>,
    strokes: &'a mut Vec<Stroke>,
    /// Those that reach the column before.
    chains: Vec<Chain>,
    /// The rows by which chains stepped into this column. Their strokes stand for that much of an upright edge.
    steps: Vec<Range<usize>>,
}

impl Tracer<'_> {
    fn follow_level_edges(&mut self, column: usize, earlier: &mut Vec<Chain>) -> Result<(), OutOfMemory> {
        core::mem::swap(earlier, &mut self.chains);
        self.chains.clear();
        self.steps.clear();
        let mut open = &earlier[..];
        for pair in self.surfaces.in_column(column).windows(2) {
            let joint = Joint {
                column,
                row: pair[1].extent.top.into(),
                surfaces: [pair[0].surface, pair[1].surface],
            };
            if self.surfaces.are_one(pair[0].surface, pair[1].surface) {
                continue;
            }
            let shared = |chain: &Chain, side: usize| {
                self.surfaces.are_one(chain.last.surfaces[side], joint.surfaces[side])
            };
            let continues = |(index, chain): (usize, &Chain)| {
                // Only an edge between the same two surfaces can be told to be steep.
                let near = chain.last.row.abs_diff(joint.row) <= 1;
                let related = if near {
                    shared(chain, 0) || shared(chain, 1)
                } else {
                    shared(chain, 0) && shared(chain, 1)
                };
                related.then(|| chain.extended_to(joint)).flatten().map(|chain| (index, chain))
            };
            // Edges do not cross, so the chains above the one that goes on have ended.
            let chain = match open.iter().enumerate().find_map(continues) {
                Some((index, chain)) => {
                    let row = open[index].last.row;
                    open[..index].iter().try_for_each(|chain| self.finish(chain))?;
                    open = &open[index + 1..];
                    if row != joint.row {
                        push(&mut self.steps, row.min(joint.row)..row.max(joint.row))?;
                    }
                    chain
                }
                None => {
                    // Starting where the stroke before ends leaves no gap at a corner.
                    let mut rows = open.iter().map(|chain| chain.last.row);
                    let row = rows.find(|row| row.abs_diff(joint.row) <= 1).unwrap_or(joint.row);
                    Chain { first: Joint { row, ..joint }, last: joint, slopes: Fixed::MIN..=Fixed::MAX }
                }
            };
            push(&mut self.chains, chain)?;
        }
        open.iter().try_for_each(|chain| self.finish(chain))
    }

    fn finish(&mut self, &Chain { first, last, .. }: &Chain) -> Result<(), OutOfMemory> {
        let end = |joint: Joint, column| {
            mark(self.stage, column, joint.row, self.surfaces.depth(joint.surfaces, joint.column, joint.row))
        };
        push(self.strokes, Stroke { from: end(first, first.column), to: end(last, last.column + 1) })
    }

    /// Finds the rows in which a column shows another surface than the one to its left.
    fn find_upright_edges(&mut self, column: usize) -> Result<(), OutOfMemory> {
        let mut finish = |edge: Option<[Joint; 2]>| {
            // An edge of one row is a corner's rounding, and lies within a pixel of its level strokes.
            let Some([top, bottom]) = edge.filter(|[top, bottom]| top.row < bottom.row) else {
                return Ok(());
            };
            let end = |joint: Joint, row| {
                mark(self.stage, column, row, self.surfaces.depth(joint.surfaces, column, joint.row))
            };
            push(self.strokes, Stroke { from: end(top, top.row), to: end(bottom, bottom.row + 1) })
        };
        let mut edge = None;
        for (rows, surfaces) in
            side_by_side(self.surfaces.in_column(column - 1), self.surfaces.in_column(column))
        {
            if self.surfaces.are_one(surfaces[0], surfaces[1]) {
                finish(edge.take())?;
            } else if !self.steps.iter().any(|step| step.contains(&rows.start)) {
                let at = |row| Joint { column, row, surfaces };
                edge = Some([edge.map_or(at(rows.start), |[top, _]| top), at(rows.end - 1)]);
            }
        }
        finish(edge)
    }
}

/// Each stretch of rows in which two columns keep their surfaces, and those two surfaces.
fn side_by_side<'a>(
    mut left: &'a [Patch],
    mut right: &'a [Patch],
) -> impl Iterator<Item = (Range<usize>, [u16; 2])> {
    let stretches = core::iter::from_fn(move || {
        let (one, other) = (*left.first()?, *right.first()?);
        let bottom = one.extent.bottom.min(other.extent.bottom);
        left = &left[usize::from(one.extent.bottom == bottom)..];
        right = &right[usize::from(other.extent.bottom == bottom)..];
        Some((
            ShortExtent { top: one.extent.top.max(other.extent.top), bottom }.rows(),
            [one.surface, other.surface],
        ))
    });
    stretches.filter(|(rows, _)| !rows.is_empty())
}
