//! The queue of floors and ceilings.
//!
//! A flat is stepped in rounded increments from the start of each span, so its pixels depend on
//! which runs share a plane. That follows vanilla: a run joins the first plane that looks the same,
//! unless that plane already has some column of the wall that bounds the run.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use doom_world::{Fixed, FlatId, Id, OutOfMemory};

use super::arena::{Arena, Linked, Order, Ref, Run};
use super::brush::Brush;
use super::grid::Grid;
use super::spans::{Spans, paint_sky};
use super::surfaces::Surface;
use super::{Assets, Stage};
use crate::Error;

const BUCKETS: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Plane {
    pub height: Fixed,
    flat: FlatId,
    pub light: i16,
    next_in_bucket: Ref<Plane>,
    earlier: Ref<Plane>,
    leftmost: Ref<Link>,
}

impl Plane {
    /// From left to right.
    #[inline]
    pub fn runs(&self, arena: &Arena) -> impl Iterator<Item = Run> {
        arena.list(self.leftmost).map(|(_, link)| link.run)
    }
}

impl Linked for Plane {
    #[inline]
    fn next(&self) -> Ref<Self> {
        self.earlier
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Link {
    run: Run,
    to_the_right: Ref<Link>,
}

impl Linked for Link {
    #[inline]
    fn next(&self) -> Ref<Self> {
        self.to_the_right
    }
}

pub struct Planes {
    latest: Ref<Plane>,
    buckets: [Ref<Plane>; BUCKETS],
    /// That of painting.
    order: Order<Plane>,
    /// Set where a ceiling lies below its floor. The order of painting then shows.
    pub may_overlap: bool,
}

impl Planes {
    pub const EMPTY: Self =
        Self { latest: Ref::NONE, buckets: [Ref::NONE; _], order: Order::EMPTY, may_overlap: false };

    #[inline(never)]
    pub fn find(
        &mut self,
        arena: &mut Arena,
        height: Fixed,
        flat: FlatId,
        light: i16,
    ) -> Result<Ref<Plane>, OutOfMemory> {
        let bucket = (height.0 >> 19 ^ i32::from(light) >> 3) as usize ^ flat.index();
        let bucket = &mut self.buckets[bucket % BUCKETS];
        let mut at = *bucket;
        while let Some(plane) = arena.get(at) {
            if (plane.height, plane.flat, plane.light) == (height, flat, light) {
                return Ok(at);
            }
            at = plane.next_in_bucket;
        }
        let plane =
            Plane { height, flat, light, next_in_bucket: *bucket, earlier: self.latest, leftmost: Ref::NONE };
        self.latest = arena.put(plane)?;
        *bucket = self.latest;
        Ok(self.latest)
    }

    /// The plane itself if it has none of these columns yet, or else a new one like it.
    #[inline(never)]
    pub fn with_room_for(
        &mut self,
        arena: &mut Arena,
        at: Ref<Plane>,
        columns: Range<usize>,
    ) -> Result<Ref<Plane>, OutOfMemory> {
        let plane = &arena[at];
        let beside = plane.runs(arena).find(|run| run.columns().end > columns.start);
        if beside.is_none_or(|run| run.columns().start >= columns.end) {
            return Ok(at);
        }
        self.latest = arena.put(Plane { earlier: self.latest, leftmost: Ref::NONE, ..*plane })?;
        Ok(self.latest)
    }

    /// Puts the sky first, since it is painted in columns like the walls before it, and the planes
    /// of one flat together, so that it is fetched once.
    #[inline]
    pub fn sort(&mut self, arena: &mut Arena, sky: FlatId) -> Result<(), OutOfMemory> {
        let rank = |flat: FlatId| if self.may_overlap || flat == sky { 0 } else { 1 + flat.index() as u32 };
        self.order =
            arena.order(self.latest, |plane| (!plane.leftmost.is_none()).then(|| rank(plane.flat)))?;
        Ok(())
    }

    pub fn surfaces(&self, arena: &Arena, stage: &Stage) -> impl Iterator<Item = (Run, Surface)> {
        arena.list(self.latest).flat_map(move |(_, plane)| {
            let flat = Surface::Flat { height_from_eye: plane.height - stage.eye_z() };
            let surface = if plane.flat == stage.world.catalog.sky_flat { Surface::Sky } else { flat };
            plane.runs(arena).map(move |run| (run, surface))
        })
    }

    #[inline(never)]
    pub fn paint<G: Grid>(
        &self,
        arena: &Arena,
        spans: &mut Spans,
        stage: &Stage,
        assets: &mut Assets,
        brush: &mut Brush<G>,
    ) -> Result<(), Error> {
        let catalog = &stage.world.catalog;
        if self.may_overlap {
            brush.claim_all();
        }
        for plane in self.order.entries().map(|entry| &arena[arena[entry]]) {
            if plane.flat == catalog.sky_flat {
                let sky = assets.graphics.wall(assets.library, catalog, stage.world.sky)?;
                plane.runs(arena).for_each(|run| paint_sky(stage, sky, run, arena, brush));
            } else {
                let lump = catalog.flats[catalog.flat_gallery.shown(plane.flat)];
                spans.paint(stage, arena, plane, assets.graphics.flat(assets.library, lump)?, brush);
            }
        }
        Ok(())
    }
}

#[inline(never)]
pub fn add_run(arena: &mut Arena, plane: Ref<Plane>, run: Run) -> Result<(), OutOfMemory> {
    let leftmost = arena[plane].leftmost;
    let before = arena.list(leftmost).take_while(|(_, link)| link.run.start < run.start).last();
    let (before, to_the_right) = before.map_or((Ref::NONE, leftmost), |(at, link)| (at, link.to_the_right));
    let added = arena.put(Link { run, to_the_right })?;
    match arena.get_mut(before) {
        Some(link) => link.to_the_right = added,
        None => arena[plane].leftmost = added,
    }
    Ok(())
}
