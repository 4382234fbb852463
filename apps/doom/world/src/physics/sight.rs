//! Whether one thing can see another.

use super::Wedge;
use crate::*;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Front,
    Back,
    OnTheLine,
}

#[inline]
fn place(point: Point, ray: &Ray) -> Place {
    let hidden = match ray.axis_hides(point) {
        // For a ray along the x axis, the original compares the point's x with the ray's y.
        Some(_) if point.x == if ray.delta.x.is_zero() { ray.origin.x } else { ray.origin.y } => None,
        Some(hidden) => Some(hidden),
        None => {
            let offset = point - ray.origin;
            let left = ray.delta.y.to_int() * offset.x.to_int();
            let right = offset.y.to_int() * ray.delta.x.to_int();
            (left != right).then_some(right > left)
        }
    };
    hidden.map_or(Place::OnTheLine, |hidden| if hidden { Place::Back } else { Place::Front })
}

struct Gaze<'a> {
    world: &'a World,
    ray: Ray,
    wedge: Wedge,
}

impl World {
    pub(crate) fn sees(&self, looker: ThingId, target: ThingId) -> bool {
        let (looker, target) = (&self.things[looker], &self.things[target]);
        if self.map.rejects(looker.sector, target.sector) {
            return false;
        }
        let eye = looker.top() - (looker.height >> 2);
        let wedge = Wedge { eye, top: target.top() - eye, bottom: target.z - eye };
        Gaze { world: self, ray: Ray::between(looker.at, target.at), wedge }.crosses(self.map.root)
    }
}

impl Gaze<'_> {
    /// The answer does not depend on the order in which lines are met, nor on meeting one twice.
    /// So this starts at the target's end: that is nearly always the player, whose surroundings
    /// are in the cache, and most gazes from afar end at a wall there.
    fn crosses(&mut self, mut child: Child) -> bool {
        let map = &self.world.map;
        loop {
            let node = match child.get() {
                Branch::Node(id) => &map.nodes[id],
                Branch::Leaf(id) => {
                    return map.segs_of(&map.subsectors[id]).iter().all(|seg| self.passes(seg));
                }
            };
            let partition = node.partition();
            let (near, side) = match place(self.ray.origin, &partition) {
                Place::Back => (Place::Back, 1),
                _ => (Place::Front, 0),
            };
            if place(self.ray.end(), &partition) != near && !self.crosses(node.children[side ^ 1]) {
                return false;
            }
            child = node.children[side];
        }
    }

    #[inline]
    fn passes(&mut self, seg: &Seg) -> bool {
        let (start, end) = if seg.flags.contains(LineFlags::SEG_IS_LINE) {
            (seg.start, seg.end)
        } else if seg.flags.contains(LineFlags::SEG_IS_LINE_REVERSED) {
            (seg.end, seg.start)
        } else {
            let line = &self.world.map.lines[seg.line];
            (line.start, line.end)
        };
        let wall = Ray::between(start.point(), end.point());
        if place(start.point(), &self.ray) == place(end.point(), &self.ray)
            || place(self.ray.origin, &wall) == place(self.ray.end(), &wall)
        {
            return true;
        }
        let Some(opening) = seg.back().map(|back| self.world.opening(seg.front, back)) else { return false };
        let level = !opening.floors_differ && !opening.ceilings_differ;
        level || self.wedge.pass(&opening, self.ray.fraction_at(&wall))
    }
}
