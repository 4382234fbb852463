//! Turns the visible stretch of a seg into tiers of wall, borders of planes and an occluder.

use core::ops::Range;

use doom_world::{
    Angle, FINE_ANGLES, Fixed, LineFlags, OutOfMemory, Point, Sector, Seg, Side, TextureId, arctangent, sine,
    tangent,
};

use super::light::Level;
use super::occluders::{Curtain, Occluder, Silhouette};
use super::planes::{PlaneId, Planes};
use super::{Extent, Scene, Stage};

const MIN_SCALE: Fixed = Fixed(256);
const MAX_SCALE: Fixed = Fixed::from_int(64);

/// The subsector being visited.
pub struct Room<'a> {
    pub sector: &'a Sector,
    /// `None` if it is seen from the wrong side.
    ceiling: Option<PlaneId>,
    floor: Option<PlaneId>,
}

impl<'a> Room<'a> {
    #[inline]
    pub fn new(stage: &Stage, sector: &'a Sector, planes: &mut Planes) -> Result<Self, OutOfMemory> {
        let sky = stage.world.catalog.sky_flat;
        let mut plane =
            |shows: bool, height, flat| shows.then(|| planes.find(height, flat, sector.light)).transpose();
        let floor = plane(sector.floor < stage.eye_z(), sector.floor, sector.floor_flat)?;
        let ceiling = plane(
            sector.ceiling > stage.eye_z() || sector.ceiling_flat == sky,
            sector.ceiling,
            sector.ceiling_flat,
        )?;
        Ok(Self { sector, ceiling, floor })
    }
}

/// A seg that faces the eye.
pub struct Sighting<'a> {
    pub seg: &'a Seg,
    pub index: u16,
    pub to_start: Angle,
}

/// How a wall's texture falls on the columns of the screen.
#[derive(Clone, Copy)]
pub struct Mapping {
    /// Pixels to a texel, carried back to column 0, and its change with each column.
    scale: Fixed,
    pub scale_step: Fixed,
    /// How far the wall's line passes from the eye, and where in the texture it is nearest.
    distance: Fixed,
    nearest_texel: Fixed,
    /// The fine angle from along the wall to the line of sight.
    slant: u16,
    pub level: Level,
}

impl Mapping {
    #[inline]
    pub fn scale_at(&self, column: usize) -> Fixed {
        self.scale + self.scale_step * column as i32
    }

    /// Whether two walls lie along one line, as nearly as the tables that projected them can tell.
    pub fn is_in_line_with(&self, other: &Self) -> bool {
        let turn = usize::from(self.slant.abs_diff(other.slant));
        let leeway =
            Fixed::ONE + ((self.distance + self.nearest_texel.abs().max(other.nearest_texel.abs())) >> 9);
        turn.min(FINE_ANGLES - turn) <= 2 && (self.distance - other.distance).abs() <= leeway
    }

    /// The texture's column in a column of the screen that has this bearing. `None` where the
    /// wall is so nearly edge on that vanilla runs off the end of its table.
    #[inline]
    pub fn texel_at(&self, bearing: u16) -> Option<i32> {
        // Counted from the other end, so that columns read the table forward, as the prefetcher likes.
        let back = (HALF_TURN - 1).wrapping_sub(self.slant.into()).wrapping_sub(bearing.into()) % FINE_ANGLES;
        let slope = i64::from(*TANGENTS.get(back)?);
        // The whole part of `nearest_texel - (-slope) * distance`, with that product rounded down.
        let rounded_up = i64::from(self.nearest_texel.0) << 16 | 0xffff;
        Some((rounded_up.wrapping_add(slope * i64::from(self.distance.0)) >> 32) as i32)
    }
}

const HALF_TURN: usize = FINE_ANGLES / 2;

/// Not folded like the simulation's, since this is read for every column of every wall.
static TANGENTS: [i32; HALF_TURN] = {
    let (mut table, mut fine) = ([0; HALF_TURN], 0);
    while fine < HALF_TURN {
        table[fine] = tangent(fine).0;
        fine += 1;
    }
    table
};

/// Texels to a pixel.
#[inline]
pub fn texel_step(scale: Fixed) -> Fixed {
    Fixed(u32::MAX.checked_div(scale.0 as u32).unwrap_or(u32::MAX) as i32)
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
        let height = (height - self.eye_z) >> 4;
        let row = self.horizon - height * self.mapping.scale_at(self.columns.start);
        Edge { row, step: -(height * self.mapping.scale_step) }
    }
}

impl Scene {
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
        let ceiling_plane = room.ceiling.as_mut().filter(|_| !same_ceiling);
        let floor_plane = room.floor.as_mut().filter(|_| !same_floor);
        let (ends_ceiling, ends_floor) = (ceiling_plane.is_some(), floor_plane.is_some());
        self.bound_planes(columns.clone(), ceiling_plane.zip(Some(top)), floor_plane.zip(Some(bottom)))?;

        let (start, open) = (columns.start, &mut self.open[columns.clone()]);
        let (extents, tiers) = (&mut self.extents, &mut self.tiers);
        let height_of = |texture| Fixed::from_int(catalog.textures[texture].height.into());
        let mut tier = |run, texture, texture_top: Fixed| {
            let top_texel = texture_top - wall.eye_z + side.y_offset.into();
            tiers.add(run, catalog.texture_gallery.shown(texture), top_texel, mapping)
        };
        let lower_unpegged = seg.flags.contains(LineFlags::LOWER_UNPEGGED);
        let height = stage.projection.height as i32;

        match back {
            None if side.middle != TextureId::NONE => {
                let texture_top = if lower_unpegged { front.floor + height_of(side.middle) } else { ceiling };
                let cut = move |open: &mut Extent| {
                    top.next().max(open.top.into())..bottom.next().min(open.bottom.into())
                };
                extents.cut(start, open, cut, |run| tier(run, side.middle, texture_top))?;
            }
            None => {}
            Some(back) => {
                if back.ceiling < ceiling && side.upper != TextureId::NONE {
                    let upper_unpegged = seg.flags.contains(LineFlags::UPPER_UNPEGGED);
                    let texture_top =
                        if upper_unpegged { ceiling } else { back.ceiling + height_of(side.upper) };
                    let mut lintel = wall.edge(back.ceiling).as_bottom();
                    let cut = move |open: &mut Extent| {
                        let rows = top.next().max(open.top.into())..lintel.next().min(open.bottom.into());
                        open.top = rows.start.max(rows.end).min(height) as u16;
                        rows
                    };
                    extents.cut(start, open, cut, |run| tier(run, side.upper, texture_top))?;
                } else if ends_ceiling {
                    open.iter_mut()
                        .for_each(|open| open.top = top.next().max(open.top.into()).min(height) as u16);
                }

                if back.floor > front.floor && side.lower != TextureId::NONE {
                    let texture_top = if lower_unpegged { ceiling } else { back.floor };
                    let mut sill = wall.edge(back.floor).as_top();
                    let cut = move |open: &mut Extent| {
                        let rows = sill.next().max(open.top.into())..bottom.next().min(open.bottom.into());
                        open.bottom = rows.start.min(rows.end).max(0) as u16;
                        rows
                    };
                    extents.cut(start, open, cut, |run| tier(run, side.lower, texture_top))?;
                } else if ends_floor {
                    open.iter_mut()
                        .for_each(|open| open.bottom = bottom.next().min(open.bottom.into()).max(0) as u16);
                }
            }
        }

        let scales = [mapping.scale_at(start), last_scale];
        let Some(back) = back.filter(|_| !closed) else {
            return self.occluders.add(Occluder::solid(sighting.index, scales, columns)).map(drop);
        };
        let masked = side.middle != TextureId::NONE;
        if let Some(silhouette) = Silhouette::of_opening(front, back, wall.eye_z, masked) {
            let opening = extents.copy(start, open)?;
            let index =
                self.occluders.add(Occluder::with_opening(sighting.index, scales, silhouette, opening))?;
            if masked {
                self.occluders.hang(Curtain::new(
                    stage,
                    seg,
                    back,
                    mapping,
                    index,
                    extents.copy(start, open)?,
                ))?;
            }
        }
        Ok(())
    }

    /// Gives the open rows above the wall to the ceiling, and those below it to the floor.
    #[inline]
    fn bound_planes(
        &mut self,
        columns: Range<usize>,
        ceiling: Option<(&mut PlaneId, Edge)>,
        floor: Option<(&mut PlaneId, Edge)>,
    ) -> Result<(), OutOfMemory> {
        let (open, planes) = (&mut self.open[columns.clone()], &mut self.planes);
        if let Some((plane, mut edge)) = ceiling {
            *plane = planes.with_room_for(*plane, columns.clone())?;
            let cut = move |open: &mut Extent| open.top.into()..edge.next().min(open.bottom.into());
            self.extents.cut(columns.start, open, cut, |run| planes.add_run(*plane, run))?;
        }
        if let Some((plane, mut edge)) = floor {
            *plane = planes.with_room_for(*plane, columns.clone())?;
            let cut = move |open: &mut Extent| edge.next().max(open.top.into())..open.bottom.into();
            self.extents.cut(columns.start, open, cut, |run| planes.add_run(*plane, run))?;
        }
        Ok(())
    }
}

/// The wall's mapping, and its scale in the last column before that was rounded into a step.
#[inline]
fn project(
    stage: &Stage,
    sighting: &Sighting,
    side: &Side,
    front: &Sector,
    columns: Range<usize>,
) -> (Mapping, Fixed) {
    let seg = sighting.seg;
    let normal = seg.angle() + Angle::DEG_90;
    let from_normal = normal - sighting.to_start;
    let skew = from_normal.min(-from_normal).min(Angle::DEG_90);
    let to_start = length(seg.start.point() - stage.eye());
    let distance = to_start * (Angle::DEG_90 - skew).sin();
    let along = to_start * skew.sin();
    let nearest_texel = if from_normal < Angle::DEG_180 { -along } else { along };

    let slant = (Angle::DEG_90 + stage.angle() - normal).fine();
    let first_scale = scale(stage, slant, distance, columns.start);
    let (last_scale, scale_step) = match columns.len() - 1 {
        0 => (first_scale, Fixed::ZERO),
        steps => {
            let last_scale = scale(stage, slant, distance, columns.end - 1);
            (last_scale, (last_scale - first_scale) / steps as i32)
        }
    };
    let mapping = Mapping {
        scale: first_scale - scale_step * columns.start as i32,
        scale_step,
        distance,
        nearest_texel: nearest_texel + side.x_offset.into() + seg.offset.into(),
        slant: slant as u16,
        level: stage.lighting.of_wall(front.light, seg),
    };
    (mapping, last_scale)
}

/// Pixels to a texel where a column's ray meets a wall.
#[inline(never)]
fn scale(stage: &Stage, slant: usize, distance: Fixed, column: usize) -> Fixed {
    let projection = stage.projection;
    let numerator = projection.focal_length * sine(projection.ray(slant, column));
    let denominator = distance * sine(projection.ray(Angle::DEG_90.fine(), column));
    if denominator > numerator >> 16 {
        (numerator / denominator).clamp(MIN_SCALE, MAX_SCALE)
    } else {
        MAX_SCALE
    }
}

/// The length of a vector, by way of its angle.
#[inline]
fn length(vector: Point) -> Fixed {
    let (x, y) = (vector.x.abs(), vector.y.abs());
    let (long, short) = (x.max(y), x.min(y));
    let slope = if long.is_zero() { 0 } else { (short / long).0 as usize >> 5 };
    long / (arctangent(slope) + Angle::DEG_90).sin()
}
