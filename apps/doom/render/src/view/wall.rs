//! Turns the visible stretch of a seg into tiers of wall, borders of planes and an occluder.

use core::ops::Range;

use doom_world::{Fixed, LineFlags, OutOfMemory, Sector, TextureId};

use super::arena::{Arena, Ref};
use super::grid::{Extent, Grid};
use super::mapping::{Mapping, Sighting, project};
use super::occluders::{Curtain, Occluder, Silhouette};
use super::planes::{Plane, add_run};
use super::trig::Factor;
use super::{Part, Scene, Stage};

/// The subsector being visited.
pub struct Room<'a> {
    pub sector: &'a Sector,
    /// `None` if it is seen from the wrong side.
    ceiling: Option<Ref<Plane>>,
    floor: Option<Ref<Plane>>,
}

/// Where a level line on a wall crosses each column in turn, in rows with 12 bits of fraction.
#[derive(Clone, Copy)]
struct Edge {
    row: Fixed,
    step: Fixed,
}

impl Edge {
    /// Makes [`next`](Self::next) give the first row that lies wholly below the edge.
    #[inline]
    fn as_top(self) -> Self {
        Self { row: self.row + Fixed(0xfff), ..self }
    }

    /// Makes [`next`](Self::next) give the row after the one that the edge crosses.
    #[inline]
    fn as_bottom(self) -> Self {
        Self { row: self.row + Fixed(0x1000), ..self }
    }

    /// Whether [`next`](Self::next) gives only these rows in so many columns. Near walls are wide, and
    /// their edges are often off the screen, where they change nothing.
    #[inline]
    fn stays_within(self, rows: Range<i32>, columns: usize) -> bool {
        let last = i64::from(self.row.0) + i64::from(self.step.0) * i64::from(columns as i32 - 1);
        rows.contains(&(self.row.0 >> 12))
            && i32::try_from(last).is_ok_and(|last| rows.contains(&(last >> 12)))
    }

    #[inline]
    fn next(&mut self) -> i32 {
        let row = self.row.0 >> 12;
        self.row += self.step;
        row
    }
}

/// A stretch of wall as it is projected.
struct Wall {
    columns: Range<usize>,
    mapping: Mapping,
    horizon: Fixed,
    eye_z: Fixed,
}

impl Wall {
    #[inline]
    fn edge(&self, height: Fixed) -> Edge {
        let height = Factor::new((height - self.eye_z) >> 4);
        let row = self.horizon - height.times(self.mapping.scale_at(self.columns.start));
        Edge { row, step: -height.times(self.mapping.scale_step) }
    }
}

impl<G: Grid> Scene<'_, G> {
    #[inline]
    pub(super) fn enter<'a>(&mut self, stage: &Stage, sector: &'a Sector) -> Result<Room<'a>, OutOfMemory> {
        let (sky, wanted) = (stage.world.catalog.sky_flat, self.holds(Part::Planes));
        let mut plane = |shows: bool, height, flat| match (shows, wanted) {
            (true, true) => self.planes.find(&mut self.arena, height, flat, sector.light).map(Some),
            _ => Ok(shows.then_some(Ref::NONE)),
        };
        let floor = plane(sector.floor < stage.eye_z(), sector.floor, sector.floor_flat)?;
        let ceiling = plane(
            sector.ceiling > stage.eye_z() || sector.ceiling_flat == sky,
            sector.ceiling,
            sector.ceiling_flat,
        )?;
        Ok(Room { sector, ceiling, floor })
    }

    /// `closed` says that nothing shows through the wall.
    #[inline(never)]
    pub(super) fn add_wall(
        &mut self,
        stage: &Stage,
        room: &mut Room,
        sighting: &Sighting,
        back: Option<&Sector>,
        closed: bool,
        columns: Range<usize>,
    ) -> Result<(), OutOfMemory> {
        let (seg, front, catalog) = (sighting.seg, room.sector, &stage.world.catalog);
        let side = &stage.world.sides[seg.side];
        let (mapping, last_scale) = project(stage, sighting, side, front, columns.clone());
        let horizon = Fixed::from_int(stage.projection.horizon) >> 4;
        let wall = Wall { columns: columns.clone(), mapping, horizon, eye_z: stage.eye_z() };

        // Between two skies there is no upper wall, so that outdoor ceilings can differ in height.
        let under_sky = |sector: &Sector| sector.ceiling_flat == catalog.sky_flat;
        let ceiling = back.filter(|&back| under_sky(front) && under_sky(back)).unwrap_or(front).ceiling;
        let (mut top, mut bottom) = (wall.edge(ceiling).as_top(), wall.edge(front.floor).as_bottom());
        self.planes.may_overlap |= ceiling < front.floor;

        let beyond = back.filter(|back| !closed && back.light == front.light);
        let same_ceiling =
            beyond.is_some_and(|back| (back.ceiling, back.ceiling_flat) == (ceiling, front.ceiling_flat));
        let same_floor =
            beyond.is_some_and(|back| (back.floor, back.floor_flat) == (front.floor, front.floor_flat));
        let mut ceiling_plane = room.ceiling.as_mut().filter(|_| !same_ceiling);
        let mut floor_plane = room.floor.as_mut().filter(|_| !same_floor);
        let height = stage.projection.height as i32;
        let ends_ceiling = ceiling_plane.is_some() && !top.stays_within(i32::MIN..1, columns.len());
        let ends_floor = floor_plane.is_some() && !bottom.stays_within(height..i32::MAX, columns.len());
        if self.holds(Part::Planes) {
            for plane in [&mut ceiling_plane, &mut floor_plane].into_iter().flatten() {
                **plane = self.planes.with_room_for(&mut self.arena, **plane, columns.clone())?;
            }
            let ceiling = ceiling_plane.filter(|_| ends_ceiling).map(|plane| (*plane, top));
            let floor = floor_plane.filter(|_| ends_floor).map(|plane| (*plane, bottom));
            self.bound_planes(columns.clone(), ceiling, floor)?;
        }
        let [holds_walls, holds_masked] = [Part::Walls, Part::Masked].map(|part| self.holds(part));

        let (start, open) = (columns.start, &mut self.open[columns.clone()]);
        let (arena, tiers) = (&mut self.arena, &mut self.tiers);
        let height_of = |texture| Fixed::from_int(catalog.textures[texture].height.into());
        let mut tier = |arena: &mut Arena, run, texture, texture_top: Fixed| {
            if !holds_walls {
                arena.discard::<G::Extent>(run);
                return Ok(());
            }
            let top_texel = texture_top - wall.eye_z + side.y_offset.into();
            tiers.add(arena, run, catalog.texture_gallery.shown(texture), top_texel, mapping, seg.line)
        };
        let lower_unpegged = seg.flags.contains(LineFlags::LOWER_UNPEGGED);

        match back {
            None if side.middle != TextureId::NONE => {
                let texture_top = if lower_unpegged { front.floor + height_of(side.middle) } else { ceiling };
                let cut =
                    move |open: &mut G::Extent| top.next().max(open.top())..bottom.next().min(open.bottom());
                arena.cut(start, open, cut, |arena, run| tier(arena, run, side.middle, texture_top))?;
            }
            None => {}
            Some(back) => {
                if back.ceiling < ceiling && side.upper != TextureId::NONE {
                    let upper_unpegged = seg.flags.contains(LineFlags::UPPER_UNPEGGED);
                    let texture_top =
                        if upper_unpegged { ceiling } else { back.ceiling + height_of(side.upper) };
                    let mut lintel = wall.edge(back.ceiling).as_bottom();
                    let cut = move |open: &mut G::Extent| {
                        let rows = top.next().max(open.top())..lintel.next().min(open.bottom());
                        open.set_top(rows.start.max(rows.end).min(height));
                        rows
                    };
                    arena.cut(start, open, cut, |arena, run| tier(arena, run, side.upper, texture_top))?;
                } else if ends_ceiling {
                    open.iter_mut().for_each(|open| open.set_top(top.next().max(open.top()).min(height)));
                }

                if back.floor > front.floor && side.lower != TextureId::NONE {
                    let texture_top = if lower_unpegged { ceiling } else { back.floor };
                    let mut sill = wall.edge(back.floor).as_top();
                    let cut = move |open: &mut G::Extent| {
                        let rows = sill.next().max(open.top())..bottom.next().min(open.bottom());
                        open.set_bottom(rows.start.min(rows.end).max(0));
                        rows
                    };
                    arena.cut(start, open, cut, |arena, run| tier(arena, run, side.lower, texture_top))?;
                } else if ends_floor {
                    open.iter_mut().for_each(|open| open.set_bottom(bottom.next().min(open.bottom()).max(0)));
                }
            }
        }

        if !holds_masked {
            return Ok(());
        }
        let scales = [mapping.scale_at(start), last_scale];
        let Some(back) = back.filter(|_| !closed) else {
            return arena.push(Occluder::solid(sighting.index, scales, columns)).map(drop);
        };
        let masked = side.middle != TextureId::NONE;
        if let Some(silhouette) = Silhouette::of_opening(front, back, wall.eye_z, masked) {
            let opening = arena.copy(self.open, columns.clone())?;
            let occluder = arena.push(Occluder::with_opening(sighting.index, scales, silhouette, opening))?;
            if masked {
                let curtain = Curtain::new(
                    stage,
                    seg,
                    back,
                    mapping,
                    occluder,
                    arena.copy(self.open, columns.clone())?,
                );
                self.curtains = arena.put(Curtain { nearer: self.curtains, ..curtain })?;
            }
        }
        Ok(())
    }

    /// Gives the open rows above the wall to the ceiling, and those below it to the floor.
    #[inline]
    fn bound_planes(
        &mut self,
        columns: Range<usize>,
        ceiling: Option<(Ref<Plane>, Edge)>,
        floor: Option<(Ref<Plane>, Edge)>,
    ) -> Result<(), OutOfMemory> {
        let open = &mut self.open[columns.clone()];
        if let Some((plane, mut edge)) = ceiling {
            let cut = move |open: &mut G::Extent| open.top()..edge.next().min(open.bottom());
            self.arena.cut(columns.start, open, cut, |arena, run| add_run(arena, plane, run))?;
        }
        if let Some((plane, mut edge)) = floor {
            let cut = move |open: &mut G::Extent| edge.next().max(open.top())..open.bottom();
            self.arena.cut(columns.start, open, cut, |arena, run| add_run(arena, plane, run))?;
        }
        Ok(())
    }
}
