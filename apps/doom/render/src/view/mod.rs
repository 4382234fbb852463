//! The 3D view, in two passes that each fit a 16 KiB cache.
//!
//! The *survey* walks the BSP from front to back and queues what is visible, touching the map but
//! no pixel. *Painting* then runs the queues, touching pixels but not the map: walls strip by
//! strip, floors and ceilings flat by flat, and last whatever has holes.

mod bits;
mod brush;
mod cover;
mod edges;
mod extents;
mod light;
mod list;
mod mapping;
mod masked;
mod occluders;
mod pixels;
mod planes;
mod projection;
mod solid;
mod spans;
mod surfaces;
mod things;
mod tiers;
mod traverse;
mod wall;

use alloc::vec::Vec;

use doom_world::{Angle, Fixed, Id, Player, Point, Sector, SectorId, World};
use wad::Library;

use crate::sprites::SpriteIndex;
use crate::tween::Moment;
use crate::{Canvas, Error, Graphics};
use brush::Brush;
use extents::{Extent, Extents};
use light::Lighting;
use occluders::Occluders;
use planes::Planes;
pub use projection::Projection;
use solid::SolidColumns;
use things::Billboards;
use tiers::Tiers;

/// What is drawn, and from where.
pub struct Stage<'a> {
    world: &'a World,
    player: &'a Player,
    moment: Moment<'a>,
    projection: &'a Projection,
    lighting: Lighting<'a>,
    /// The unit vector along the line of sight.
    facing: Point,
    /// The way across a flat from one column to the next, for each unit of depth.
    across: Point,
}

impl<'a> Stage<'a> {
    pub fn new(world: &'a World, player: &'a Player, moment: Moment<'a>, projection: &'a Projection) -> Self {
        let facing = Point::new(moment.viewpoint.angle.cos(), moment.viewpoint.angle.sin());
        let (right, half_width) = (moment.viewpoint.angle - Angle::DEG_90, projection.focal_length.to_int());
        let across = Point::new(right.cos() / half_width, -(right.sin() / half_width));
        Self {
            across,
            world,
            player,
            moment,
            projection,
            lighting: Lighting::new(player, &projection.ramps),
            facing,
        }
    }

    #[inline]
    fn sector(&self, id: SectorId) -> &Sector {
        &self.moment.sectors[id.index()]
    }

    #[inline]
    fn eye(&self) -> Point {
        self.moment.viewpoint.eye.at
    }

    #[inline]
    fn eye_z(&self) -> Fixed {
        self.moment.viewpoint.eye.z
    }

    #[inline]
    fn angle(&self) -> Angle {
        self.moment.viewpoint.angle
    }
}

/// Where pixels come from.
pub struct Assets<'a> {
    pub graphics: &'a mut Graphics,
    pub library: &'a Library,
    pub sprites: &'a SpriteIndex,
}

/// The queues between the two passes. They grow as a view needs and keep their memory.
#[derive(Default)]
pub struct Scene {
    solid: SolidColumns,
    /// For each column, the rows that nearer walls, floors and ceilings have left open.
    open: Vec<Extent>,
    extents: Extents,
    tiers: Tiers,
    planes: Planes,
    occluders: Occluders,
    billboards: Billboards,
    /// Vanilla never resets this, so each frame's fuzz depends on all before it.
    pub fuzz_phase: usize,
}

impl Scene {
    pub fn survey(&mut self, stage: &Stage, assets: &mut Assets) -> Result<(), Error> {
        let projection = stage.projection;
        self.solid.clear();
        self.open.clear();
        self.open.resize(projection.width, projection.all_rows());
        self.extents.clear();
        self.tiers.clear();
        self.planes.clear();
        self.occluders.clear();
        self.billboards.clear(stage.moment.sectors.len())?;

        self.traverse(stage, assets)?;
        self.billboards.finish(stage, assets)
    }

    pub fn paint<const STRIDE: usize>(
        &mut self,
        stage: &Stage,
        assets: &mut Assets,
        canvas: &mut Canvas,
    ) -> Result<(), Error> {
        let mut brush = Brush::<STRIDE>::new(canvas, stage.projection, self.strips_with_fuzz(stage));
        self.tiers.paint(stage, assets, &self.extents, &mut brush)?;
        self.planes.paint(stage, assets, &self.extents, &mut brush)?;
        self.paint_masked(stage, assets, &mut brush)?;
        brush.finish();
        Ok(())
    }
}
