//! Whether one thing can see another.

use core::cell::Cell;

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

/// The turns from the root of the BSP to a subsector, the first in the lowest bit, with a 1 above
/// the last. 0 is no route.
type Route = u32;

/// Where some lookers' gazes were last stopped. They are most often stopped there again.
#[derive(Default)]
pub(crate) struct Obstructions([[Cell<Route>; 32]; 4]);

struct Gaze<'a> {
    world: &'a World,
    ray: Ray,
    wedge: Wedge,
}

impl World {
    pub(crate) fn sees(&self, looker: ThingId, target: ThingId) -> bool {
        let routes = self.obstructions.0.as_flattened();
        let obstruction = &routes[looker.index() % routes.len()];
        let (looker, target) = (&self.things[looker], &self.things[target]);
        if self.map.rejects(looker.sector, target.sector) {
            return false;
        }
        let eye = looker.top() - (looker.height >> 2);
        let wedge = Wedge { eye, top: target.top() - eye, bottom: target.z - eye };
        let mut gaze = Gaze { world: self, ray: Ray::between(looker.at, target.at), wedge };
        if obstruction.get() != 0 && gaze.is_stopped_at(obstruction.get()) {
            return false;
        }
        let found = gaze.find_obstruction(self.map.root, 1, 0);
        obstruction.set(found.unwrap_or(0));
        found.is_none()
    }
}

/// Whether a gaze is stopped depends neither on the order in which it meets lines, nor on meeting
/// one twice, but only on which subsectors the original would look at.
impl Gaze<'_> {
    /// The child that holds the start of the gaze.
    #[inline]
    fn near_side(&self, partition: &Ray) -> usize {
        (place(self.ray.origin, partition) == Place::Back).into()
    }

    #[inline]
    fn reaches_far_side(&self, partition: &Ray, near_side: usize) -> bool {
        place(self.ray.end(), partition) != [Place::Front, Place::Back][near_side]
    }

    fn is_stopped_at(&mut self, mut route: Route) -> bool {
        let mut child = self.world.map.root;
        loop {
            let node = match child.get() {
                Branch::Node(id) => &self.world.map.nodes[id],
                Branch::Leaf(id) => return self.is_stopped_in(id),
            };
            let (partition, side) = (node.partition(), route as usize & 1);
            let near_side = self.near_side(&partition);
            if side != near_side && !self.reaches_far_side(&partition, near_side) {
                return false;
            }
            (child, route) = (node.children[side], route >> 1);
        }
    }

    /// `turn` is the bit for the next turn of `route`. This starts at the target's end: that is
    /// nearly always the player, whose surroundings are in the cache.
    fn find_obstruction(&mut self, mut child: Child, mut turn: Route, mut route: Route) -> Option<Route> {
        loop {
            let node = match child.get() {
                Branch::Node(id) => &self.world.map.nodes[id],
                Branch::Leaf(id) => return self.is_stopped_in(id).then_some(route | turn),
            };
            let partition = node.partition();
            let side = self.near_side(&partition);
            let towards = |side: usize| route | (turn * side as Route);
            if self.reaches_far_side(&partition, side)
                && let Some(found) =
                    self.find_obstruction(node.children[side ^ 1], turn << 1, towards(side ^ 1))
            {
                return Some(found);
            }
            (child, route, turn) = (node.children[side], towards(side), turn << 1);
        }
    }

    #[inline(never)]
    fn is_stopped_in(&mut self, subsector: SubsectorId) -> bool {
        let map = &self.world.map;
        !map.segs_of(&map.subsectors[subsector]).iter().all(|seg| self.passes(seg))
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
