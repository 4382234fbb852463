//! What lies along a straight path, nearest first.

use alloc::vec::Vec;
use core::mem;

use crate::{table::push, *};

/// A path is given up after this many blocks.
const MAX_BLOCKS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Line(LineId),
    Thing(ThingId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Crossing {
    /// How far along the path, from 0 to 1.
    pub fraction: Fixed,
    pub obstacle: Obstacle,
}

impl World {
    /// A path that would start on the edge of a block starts one unit further in.
    pub(crate) fn path(&self, from: Point, to: Point) -> Ray {
        let within = from - self.map.blockmap.origin;
        let shift = |offset: Fixed| Fixed::from_int((offset.0.trailing_zeros() >= Blockmap::SHIFT).into());
        Ray::between(from + Point::new(shift(within.x), shift(within.y)), to)
    }

    /// Visits the lines on a path, and the things too if asked, until a visit gives a result.
    pub(crate) fn find_on_path<T>(
        &mut self,
        path: &Ray,
        with_things: bool,
        mut visit: impl FnMut(&mut Self, Crossing) -> Option<T>,
    ) -> Option<T> {
        let mut crossings = mem::take(&mut self.crossings);
        crossings.clear();
        let gathered = self.gather(path, with_things, &mut crossings);
        self.agenda.note(gathered);
        let found = crossings.iter().find_map(|&crossing| {
            if let Obstacle::Thing(id) = crossing.obstacle {
                self.agenda.note(self.things.embody(id))?;
            }
            visit(self, crossing)
        });
        self.crossings = crossings;
        found
    }

    fn gather(
        &self,
        path: &Ray,
        with_things: bool,
        crossings: &mut Vec<Crossing>,
    ) -> Result<(), OutOfMemory> {
        let is_long = path.delta.axis_distance(Point::ORIGIN) > Fixed::from_int(16);
        let separates = |ray: &Ray| path.path_hides(ray.origin) != path.path_hides(ray.end());
        let mut add =
            |obstacle, ray: &Ray| insert(crossings, Crossing { fraction: path.fraction_at(ray), obstacle });
        for block in blocks_along(&self.map.blockmap, path) {
            for id in self.map.blockmap.lines_in(block) {
                let Some(ray) = self.map.lines.get(id.index()).map(Line::ray) else { continue };
                if if is_long {
                    separates(&ray)
                } else {
                    ray.wall_hides(path.origin) != ray.wall_hides(path.end())
                } {
                    add(Obstacle::Line(id), &ray)?;
                }
            }
            let block = self.map.blockmap.index(block).filter(|_| with_things);
            for id in block.into_iter().flat_map(|block| self.things.in_block(block)) {
                let thing = self.things.glance(id);
                // A thing is hit on the diagonal of its box that lies across the path.
                let rises = (path.delta.x.0 ^ path.delta.y.0) > 0;
                let corner = Point::new(thing.radius, if rises { -thing.radius } else { thing.radius });
                let diagonal = Ray::between(thing.at - corner, thing.at + corner);
                if thing.is(Flags::SHOOTABLE) && separates(&diagonal) {
                    add(Obstacle::Thing(id), &diagonal)?;
                }
            }
        }
        Ok(())
    }
}

/// Keeps the list sorted, with ties in the order they were found, and with no entry twice.
fn insert(crossings: &mut Vec<Crossing>, new: Crossing) -> Result<(), OutOfMemory> {
    let place = crossings.partition_point(|old| old.fraction <= new.fraction);
    let mut ties = crossings[..place].iter().rev().take_while(|old| old.fraction == new.fraction);
    if (Fixed::ZERO..=Fixed::ONE).contains(&new.fraction) && !ties.any(|&old| old == new) {
        push(crossings, new)?;
        crossings[place..].rotate_right(1);
    }
    Ok(())
}

/// The blocks that a path passes. Where it goes through a corner, the walk loses it and ends.
fn blocks_along(blockmap: &Blockmap, path: &Ray) -> impl Iterator<Item = Block> + use<> {
    let (first, last) = (blockmap.block_at(path.origin), blockmap.block_at(path.end()));
    let Point { x, y } = path.origin - blockmap.origin;
    let (x, y) = (x >> (Blockmap::SHIFT - 16), y >> (Blockmap::SHIFT - 16));
    let mut east = Stride::new((last.x - first.x).signum(), x, y, path.delta.x, path.delta.y);
    let mut north = Stride::new((last.y - first.y).signum(), y, x, path.delta.y, path.delta.x);
    let next = move |&block: &Block| match block {
        _ if block == last => None,
        Block { x, y } if east.leaves_within(y) => Some(Block { x: x + east.step, y }),
        Block { x, y } if north.leaves_within(x) => Some(Block { x, y: y + north.step }),
        _ => None,
    };
    core::iter::successors(Some(first), next).take(MAX_BLOCKS)
}

/// A path's progress along one axis, in blocks.
struct Stride {
    step: i16,
    /// The other coordinate where the path meets the next edge, and its change from edge to edge.
    across: Fixed,
    slope: Fixed,
}

impl Stride {
    fn new(step: i16, along: Fixed, across: Fixed, run: Fixed, rise: Fixed) -> Self {
        let inside = Fixed(along.0 & 0xffff);
        let (to_edge, slope) = match step {
            0 => (Fixed::ONE, Fixed::from_int(256)),
            1 => (Fixed::ONE - inside, rise / run.abs()),
            _ => (inside, rise / run.abs()),
        };
        Self { step, across: across + to_edge * slope, slope }
    }

    /// Takes the step, if the next edge is met within this row or column of blocks.
    fn leaves_within(&mut self, row: i16) -> bool {
        let leaves = self.across.to_int() == row.into();
        if leaves {
            self.across += self.slope;
        }
        leaves
    }
}
