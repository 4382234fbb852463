//! The 3D view, in two passes that each fit a 16 KiB cache.
//!
//! The *survey* walks the BSP from front to back and queues what is visible, touching the map but
//! no pixel. *Painting* then runs the queues, touching pixels but not the map: walls strip by
//! strip, floors and ceilings flat by flat, and last whatever has holes.

mod arena;
mod bits;
mod brush;
mod cover;
mod edges;
mod grid;
mod light;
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
mod trig;
mod wall;
mod workspace;

use doom_world::{Angle, Fixed, Id, OutOfMemory, Player, Point, Sector, SectorId, World};
use wad::Library;

use crate::sprites::SpriteIndex;
use crate::tween::Moment;
use crate::{Error, Graphics};
use arena::{Arena, COPY_BLOCK, Ref, carve};
use brush::Brush;
use grid::{Extent, Grid};
use light::Lighting;
use occluders::Curtain;
use planes::Planes;
pub use projection::Projection;
use solid::SolidColumns;
use spans::Spans;
use things::Billboards;
use tiers::Tiers;
pub use workspace::Workspace;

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
            lighting: Lighting::new(player, &projection.light, projection.resolution),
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

/// What can be surveyed and painted by itself, in the order of painting.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Walls,
    Planes,
    Masked,
}

/// The queues between the two passes.
struct Scene<'a, G: Grid> {
    /// The one part that it holds, if not all.
    only: Option<Part>,
    solid: SolidColumns,
    /// For each column, the rows that nearer walls, floors and ceilings have left open.
    open: &'a mut [G::Extent],
    arena: Arena<'a>,
    tiers: Tiers,
    planes: Planes,
    spans: Spans<'a>,
    /// From back to front.
    curtains: Ref<Curtain>,
    billboards: Billboards<'a>,
}

impl<'a, G: Grid> Scene<'a, G> {
    #[inline]
    fn new(stage: &Stage, only: Option<Part>, mut words: &'a mut [u32]) -> Result<Self, OutOfMemory> {
        Ok(Self {
            only,
            solid: SolidColumns::default(),
            open: carve(&mut words, stage.projection.width + COPY_BLOCK / size_of::<G::Extent>())?,
            tiers: Tiers::EMPTY,
            planes: Planes::EMPTY,
            spans: Spans::new(stage, &mut words)?,
            curtains: Ref::NONE,
            billboards: Billboards::new(stage, &mut words)?,
            arena: Arena::new(words),
        })
    }

    #[inline]
    fn holds(&self, part: Part) -> bool {
        self.only.is_none_or(|only| only == part)
    }

    /// Runs out of memory only if its block is too small.
    #[inline]
    fn survey(&mut self, stage: &Stage, assets: &mut Assets) -> Result<(), Error> {
        self.open.fill(Extent::new(stage.projection.all_rows()));
        self.traverse(stage, assets)?;
        self.planes.sort(&mut self.arena, stage.world.catalog.sky_flat)?;
        if self.holds(Part::Masked) {
            self.billboards.finish(&mut self.arena, stage, assets)?;
        }
        Ok(())
    }

    #[inline]
    fn paint(&mut self, stage: &Stage, assets: &mut Assets, brush: &mut Brush<G>) -> Result<(), Error> {
        self.tiers.paint(&mut self.arena, stage, assets, brush)?;
        self.planes.paint(&self.arena, &mut self.spans, stage, assets, brush)?;
        self.paint_masked(stage, assets, brush)
    }
}
