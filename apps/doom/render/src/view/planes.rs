//! The queue of floors and ceilings.
//!
//! A flat is stepped in rounded increments from the start of each span, so its pixels depend on
//! which runs share a plane. That follows vanilla: a run joins the first plane that looks the same,
//! unless that plane already has some column of the wall that bounds the run.

use alloc::vec::Vec;
use core::{iter, ops::Range};

use doom_world::{Fixed, FlatId, Id, OutOfMemory, table::push};

use super::brush::Brush;
use super::extents::{Extents, Run};
use super::list::{NONE, append};
use super::spans::{Spans, paint_sky};
use super::surfaces::Surface;
use super::{Assets, Stage};
use crate::Error;

const BUCKETS: usize = 32;

#[derive(Clone, Copy)]
pub struct PlaneId(u16);

#[derive(Clone, Copy)]
struct Plane {
    height: Fixed,
    flat: FlatId,
    light: i16,
    next_in_bucket: u16,
    /// Its runs are listed from left to right.
    first_run: u16,
}

#[derive(Clone, Copy)]
struct Link {
    run: Run,
    next: u16,
}

#[derive(Default)]
pub struct Planes {
    planes: Vec<Plane>,
    links: Vec<Link>,
    buckets: [u16; BUCKETS],
    /// Flats and planes, in the order of painting.
    order: Vec<(FlatId, u16)>,
    spans: Spans,
    /// Set where a ceiling lies below its floor. The order of painting then shows.
    pub may_overlap: bool,
}

impl Planes {
    pub fn clear(&mut self) {
        self.planes.clear();
        self.links.clear();
        self.buckets = [NONE; BUCKETS];
        self.may_overlap = false;
    }

    #[inline(never)]
    pub fn find(&mut self, height: Fixed, flat: FlatId, light: i16) -> Result<PlaneId, OutOfMemory> {
        let bucket = (height.0 >> 19 ^ i32::from(light) >> 3) as usize ^ flat.index();
        let bucket = &mut self.buckets[bucket % BUCKETS];
        let mut index = *bucket;
        while let Some(plane) = self.planes.get(usize::from(index)) {
            if (plane.height, plane.flat, plane.light) == (height, flat, light) {
                return Ok(PlaneId(index));
            }
            index = plane.next_in_bucket;
        }
        *bucket = append(
            &mut self.planes,
            Plane { height, flat, light, next_in_bucket: *bucket, first_run: NONE },
        )?;
        Ok(PlaneId(*bucket))
    }

    /// The plane itself if it has none of these columns yet, or else a new one like it.
    #[inline(never)]
    pub fn with_room_for(&mut self, id: PlaneId, columns: Range<usize>) -> Result<PlaneId, OutOfMemory> {
        let plane = self.planes[usize::from(id.0)];
        if runs(&self.links, plane).any(|run| run.overlaps(columns.clone())) {
            return append(&mut self.planes, Plane { first_run: NONE, ..plane }).map(PlaneId);
        }
        Ok(id)
    }

    #[inline(never)]
    pub fn add_run(&mut self, id: PlaneId, run: Run) -> Result<(), OutOfMemory> {
        let first_run = &mut self.planes[usize::from(id.0)].first_run;
        let (mut previous, mut next) = (NONE, *first_run);
        while let Some(link) = self.links.get(usize::from(next)).filter(|link| link.run.start < run.start) {
            (previous, next) = (next, link.next);
        }
        let added = append(&mut self.links, Link { run, next })?;
        *self.links.get_mut(usize::from(previous)).map_or(first_run, |link| &mut link.next) = added;
        Ok(())
    }

    pub fn surfaces(&self, stage: &Stage) -> impl Iterator<Item = (Run, Surface)> {
        self.planes.iter().flat_map(move |&plane| {
            let flat = Surface::Flat { height_from_eye: plane.height - stage.eye_z() };
            let surface = if plane.flat == stage.world.catalog.sky_flat { Surface::Sky } else { flat };
            runs(&self.links, plane).map(move |run| (run, surface))
        })
    }

    #[inline(never)]
    pub fn paint<const STRIDE: usize>(
        &mut self,
        stage: &Stage,
        assets: &mut Assets,
        extents: &Extents,
        brush: &mut Brush<STRIDE>,
    ) -> Result<(), Error> {
        let catalog = &stage.world.catalog;
        self.sort(catalog.sky_flat)?;
        if self.may_overlap {
            brush.claim_all();
        }
        for &(flat, index) in &self.order {
            let plane = self.planes[usize::from(index)];
            if flat == catalog.sky_flat {
                let sky = assets.graphics.wall(assets.library, catalog, stage.world.sky)?;
                runs(&self.links, plane).for_each(|run| paint_sky(stage, sky, run, extents, brush));
            } else {
                let texels =
                    assets.graphics.flat(assets.library, catalog.flats[catalog.flat_gallery.shown(flat)])?;
                self.spans.sweep(runs(&self.links, plane), extents, stage.projection.height)?;
                self.spans.paint(stage, texels, plane.height, plane.light, brush);
            }
        }
        Ok(())
    }

    /// Puts the sky first, since it is painted in columns like the walls before it, and the planes
    /// of one flat together, so that it is fetched once.
    #[inline]
    fn sort(&mut self, sky: FlatId) -> Result<(), OutOfMemory> {
        self.order.clear();
        for (index, plane) in (0..).zip(&self.planes).filter(|(_, plane)| plane.first_run != NONE) {
            let mut place = self.order.len();
            if !self.may_overlap {
                let after_alike =
                    || self.order.iter().rposition(|&(flat, _)| flat == plane.flat).map(|last| last + 1);
                place = if plane.flat == sky { 0 } else { after_alike().unwrap_or(place) };
            }
            push(&mut self.order, (plane.flat, index))?;
            (place + 1..self.order.len()).rev().for_each(|at| self.order.swap(at - 1, at));
        }
        Ok(())
    }
}

#[inline]
fn runs(links: &[Link], plane: Plane) -> impl Iterator<Item = Run> {
    let link = |index: u16| links.get(usize::from(index));
    iter::successors(link(plane.first_run), move |previous| link(previous.next)).map(|link| link.run)
}
