//! Lists, for each column of a surveyed scene, the surfaces that show in it from top to bottom.

use alloc::vec::Vec;

use doom_world::{
    Fixed, Line, LineId, Map, OutOfMemory, Vertex,
    table::{filled, push},
};

use super::arena::Run;
use super::grid::{Extent, Original, ShortExtent};
use super::mapping::Mapping;
use super::{Projection, Scene, Stage};

/// Only shape counts: what lies in one plane is one surface, whatever its texture or light.
#[derive(Clone, Copy)]
pub enum Surface {
    Wall(Mapping, LineId),
    Flat { height_from_eye: Fixed },
    Sky,
}

/// Where a surface shows in a column.
#[derive(Clone, Copy, Default)]
pub struct Patch {
    pub extent: ShortExtent,
    pub surface: u16,
}

pub struct Surfaces<'a> {
    projection: &'a Projection,
    map: &'a Map,
    surfaces: Vec<Surface>,
    patches: Vec<Patch>,
    /// Where each column's patches start, and where the last one's end.
    starts: Vec<usize>,
}

impl<'a> Surfaces<'a> {
    pub fn new(scene: &Scene<Original>, stage: &'a Stage) -> Result<Self, OutOfMemory> {
        let runs = || scene.tiers.surfaces(&scene.arena).chain(scene.planes.surfaces(&scene.arena, stage));
        let mut starts = filled(0, stage.projection.width + 1)?;
        runs().for_each(|(run, _): (Run, _)| starts[run.columns()].iter_mut().for_each(|count| *count += 1));
        let mut total = 0;
        for end in &mut starts {
            total += *end;
            *end = total;
        }

        // Filling each column from its end leaves `starts` as its name says.
        let (mut surfaces, mut patches) = (Vec::new(), filled(Patch::default(), total)?);
        for (run, surface) in runs() {
            let index = u16::try_from(surfaces.len()).map_err(|_| OutOfMemory)?;
            push(&mut surfaces, surface)?;
            for (start, &extent) in starts[run.columns()].iter_mut().zip(scene.arena.extents(run)) {
                *start -= 1;
                patches[*start] = Patch { extent, surface: index };
            }
        }
        for column in starts.windows(2) {
            let column = &mut patches[column[0]..column[1]];
            column.sort_unstable_by_key(|patch| patch.extent.top);
            for lower in 1..column.len() {
                if column[lower - 1].extent.bottom > column[lower].extent.top {
                    separate(&mut column[lower - 1..=lower], &surfaces);
                }
            }
        }
        Ok(Self { projection: stage.projection, map: &stage.world.map, surfaces, patches, starts })
    }

    pub fn in_column(&self, column: usize) -> &[Patch] {
        &self.patches[self.starts[column]..self.starts[column + 1]]
    }

    #[inline]
    pub fn are_one(&self, one: u16, other: u16) -> bool {
        one == other
            || match (&self.surfaces[usize::from(one)], &self.surfaces[usize::from(other)]) {
                (Surface::Wall(_, one), Surface::Wall(_, other)) => {
                    are_in_line(&self.map.lines[*one], &self.map.lines[*other])
                }
                (Surface::Flat { height_from_eye: one }, Surface::Flat { height_from_eye: other }) => {
                    one == other
                }
                (Surface::Sky, Surface::Sky) => true,
                _ => false,
            }
    }

    /// The depth, in map units, of the nearer of two surfaces at a pixel.
    pub fn depth(&self, surfaces: [u16; 2], column: usize, row: usize) -> u16 {
        let depths = surfaces.map(|surface| match &self.surfaces[usize::from(surface)] {
            Surface::Wall(mapping, _) => self.projection.focal_length / mapping.scale_at(column),
            Surface::Flat { height_from_eye } => height_from_eye.abs() * self.projection.row_depths[row],
            Surface::Sky => Fixed::MAX,
        });
        depths.into_iter().fold(u32::MAX, |nearest, depth| nearest.min(depth.0 as u32 >> 16)) as u16
    }
}

/// Gives the rows that two patches share to the flat, which is painted last. A patch that loses all its rows
/// goes on as part of the other.
#[cold]
fn separate(pair: &mut [Patch], surfaces: &[Surface]) {
    let [upper, lower] = pair else { return };
    if matches!(surfaces[usize::from(upper.surface)], Surface::Wall(..)) {
        upper.extent.bottom = lower.extent.top;
    } else {
        lower.extent.top = upper.extent.bottom;
        lower.extent.bottom = lower.extent.bottom.max(lower.extent.top);
    }
    if upper.extent.is_empty() {
        upper.surface = lower.surface;
    } else if lower.extent.is_empty() {
        lower.surface = upper.surface;
    }
}

fn are_in_line(one: &Line, other: &Line) -> bool {
    let from_start = |to: Vertex| {
        [(to.x, one.start.x), (to.y, one.start.y)].map(|(to, start)| i64::from(to) - i64::from(start))
    };
    let [across, up] = from_start(one.end);
    [other.start, other.end].map(from_start).iter().all(|[x, y]| x * up == y * across)
}
