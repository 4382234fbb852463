//! Lists, for each column of a surveyed scene, the surfaces that show in it from top to bottom.

use alloc::vec::Vec;

use doom_world::{Fixed, OutOfMemory, table::filled};

use super::extents::{Extent, Run};
use super::list::append;
use super::mapping::Mapping;
use super::{Projection, Scene, Stage};

/// Only shape counts: what lies in one plane is one surface, whatever its texture or light.
#[derive(Clone, Copy)]
pub enum Surface {
    Wall(Mapping),
    Flat { height_from_eye: Fixed },
    Sky,
}

/// Where a surface shows in a column.
#[derive(Clone, Copy, Default)]
pub struct Patch {
    pub extent: Extent,
    pub surface: u16,
}

pub struct Surfaces<'a> {
    projection: &'a Projection,
    surfaces: Vec<Surface>,
    patches: Vec<Patch>,
    /// Where each column's patches start, and where the last one's end.
    starts: Vec<usize>,
}

impl<'a> Surfaces<'a> {
    pub fn new(scene: &Scene, stage: &'a Stage) -> Result<Self, OutOfMemory> {
        let runs = || scene.tiers.surfaces().chain(scene.planes.surfaces(stage));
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
            let surface = append(&mut surfaces, surface)?;
            for (start, &extent) in starts[run.columns()].iter_mut().zip(scene.extents.of(run)) {
                *start -= 1;
                patches[*start] = Patch { extent, surface };
            }
        }
        for column in starts.windows(2) {
            patches[column[0]..column[1]].sort_unstable_by_key(|patch| patch.extent.top);
        }
        Ok(Self { projection: stage.projection, surfaces, patches, starts })
    }

    pub fn in_column(&self, column: usize) -> &[Patch] {
        &self.patches[self.starts[column]..self.starts[column + 1]]
    }

    #[inline]
    pub fn are_one(&self, one: u16, other: u16) -> bool {
        one == other
            || match (&self.surfaces[usize::from(one)], &self.surfaces[usize::from(other)]) {
                (Surface::Wall(one), Surface::Wall(other)) => one.is_in_line_with(other),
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
            Surface::Wall(mapping) => self.projection.focal_length / mapping.scale_at(column),
            Surface::Flat { height_from_eye } => height_from_eye.abs() * self.projection.row_depths[row],
            Surface::Sky => Fixed::MAX,
        });
        depths.into_iter().fold(u32::MAX, |nearest, depth| nearest.min(depth.0 as u32 >> 16)) as u16
    }
}
