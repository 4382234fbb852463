//! Walks the BSP from front to back, and finds the columns in which each seg shows.

use core::ops::Range;

use doom_world::{Angle, Bounds, Branch, MAX_BSP_DEPTH, NodeId, Point, Seg, Subsector, TextureId, Vertex};

use super::grid::Grid;
use super::mapping::Sighting;
use super::wall::Room;
use super::{Assets, Part, Scene, Stage};
use crate::Error;

impl<G: Grid> Scene<'_, G> {
    #[inline(never)]
    pub(super) fn traverse(&mut self, stage: &Stage, assets: &mut Assets) -> Result<(), Error> {
        let map = &stage.world.map;
        // The nodes whose far child is still to come, and which child that is in the lowest bit.
        let mut pending = heapless::Vec::<u16, MAX_BSP_DEPTH>::new();
        let mut child = map.root;
        loop {
            match child.get() {
                Branch::Node(id) => {
                    let node = &map.nodes[id];
                    let near = node.side_of(stage.eye());
                    pending.push(id.0 << 1 | near as u16 ^ 1).ok();
                    child = node.children[near];
                }
                Branch::Leaf(id) => {
                    self.visit(stage, assets, &map.subsectors[id])?;
                    let mut far_children = core::iter::from_fn(|| pending.pop())
                        .map(|it| (NodeId(it >> 1), usize::from(it & 1)));
                    match far_children.find(|&(id, far)| self.may_show(stage, &map.node_bounds[id][far])) {
                        Some((id, far)) => child = map.nodes[id].children[far],
                        None => return Ok(()),
                    }
                }
            }
        }
    }

    fn may_show(&self, stage: &Stage, bounds: &Bounds) -> bool {
        let Some((left, right)) = outline(bounds, stage.eye()) else { return true };
        let (left, right) = (stage.bearing_of(left), stage.bearing_of(right));
        left - right >= Angle::DEG_180 || !self.solid.hide(stage.projection.columns_between(left, right))
    }

    fn visit(&mut self, stage: &Stage, assets: &mut Assets, subsector: &Subsector) -> Result<(), Error> {
        let mut room = self.enter(stage, stage.sector(subsector.sector))?;
        if self.holds(Part::Masked) {
            self.billboards.add_sector(&mut self.arena, stage, assets, subsector.sector)?;
        }
        for (index, seg) in (subsector.first_seg..).zip(stage.world.map.segs_of(subsector)) {
            if clearly_faces_away(seg, stage.eye()) {
                continue;
            }
            let (left, right) = (stage.bearing_of(seg.start), stage.bearing_of(seg.end));
            if left - right < Angle::DEG_180 {
                let sighting = Sighting { seg, index, to_start: left + stage.angle() };
                self.add_seg(stage, &mut room, &sighting, stage.projection.columns_between(left, right))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn add_seg(
        &mut self,
        stage: &Stage,
        room: &mut Room,
        sighting: &Sighting,
        columns: Range<usize>,
    ) -> Result<(), Error> {
        let mut gap = self.solid.first_gap(columns.clone());
        if gap.is_none() {
            return Ok(());
        }
        let (front, back) = (room.sector, sighting.seg.back().map(|id| stage.sector(id)));
        let closed = back.is_none_or(|back| back.ceiling <= front.floor || back.floor >= front.ceiling);
        let look = |it: &doom_world::Sector| (it.floor, it.ceiling, it.floor_flat, it.ceiling_flat, it.light);
        if !closed
            && back.map(look) == Some(look(front))
            && stage.world.sides[sighting.seg.side].middle == TextureId::NONE
        {
            return Ok(());
        }

        stage.world.seen_lines.insert(sighting.seg.line);
        while let Some(shown) = gap {
            gap = self.solid.first_gap(shown.end..columns.end);
            self.add_wall(stage, room, sighting, back, closed, shown)?;
        }
        if closed {
            self.solid.close(columns);
        }
        Ok(())
    }
}

impl Stage<'_> {
    /// The angle from the line of sight to a point.
    #[inline]
    fn bearing_of(&self, vertex: Vertex) -> Angle {
        self.eye().angle_to(vertex.point()) - self.angle()
    }
}

/// The leftmost and rightmost corner of a box as seen from a point, unless the point is inside.
#[inline]
fn outline(bounds: &Bounds, eye: Point) -> Option<(Vertex, Vertex)> {
    let &Bounds { top, bottom, left, right } = bounds;
    let (west, east) = (eye.x <= left.into(), eye.x >= right.into());
    let (north, south) = (eye.y >= top.into(), eye.y <= bottom.into());
    let corner = |x, y| Vertex { x, y };
    Some(match (north, south, west, east) {
        (true, _, true, _) => (corner(right, top), corner(left, bottom)),
        (true, _, _, false) => (corner(right, top), corner(left, top)),
        (true, _, _, true) => (corner(right, bottom), corner(left, top)),
        (_, false, true, _) => (corner(left, top), corner(left, bottom)),
        (_, false, _, false) => return None,
        (_, false, _, true) => (corner(right, bottom), corner(right, top)),
        (_, true, true, _) => (corner(left, top), corner(right, bottom)),
        (_, true, _, false) => (corner(left, bottom), corner(right, bottom)),
        (_, true, _, true) => (corner(left, bottom), corner(right, top)),
    })
}

/// Spares most back faces their two arctangents. Only angles can say what vanilla does with a
/// seg that is nearly edge on, very near or very far, so those pass.
#[inline]
fn clearly_faces_away(seg: &Seg, eye: Point) -> bool {
    /// The arctangent's slope overflows from here on.
    const FAR: i32 = 8000;
    let [[x1, y1], [x2, y2]] =
        [seg.start, seg.end].map(|it| [i32::from(it.x) - eye.x.to_int(), i32::from(it.y) - eye.y.to_int()]);
    let turn = x1.wrapping_mul(y2).wrapping_sub(x2.wrapping_mul(y1));
    turn > 0 && {
        let (reach1, reach2) = (x1.abs().max(y1.abs()), x2.abs().max(y2.abs()));
        // Twice the error from the eye's dropped fraction, and several times that of the angles.
        reach1.max(reach2) < FAR && turn > 4 * (reach1 + reach2) + ((reach1 * reach2) >> 7)
    }
}
