//! Whether a thing fits in a place, and what it runs into there.

use super::STEP;
use crate::{map::SEARCH_MARGIN, *};

const TELEFRAG_DAMAGE: i32 = 10_000;

/// The latest test of a position.
///
/// There is only one. A monster that is hit during a test wakes up and takes a step, and that
/// step's test replaces the first while it is still in use. Demos depend on it.
pub(crate) struct Probe {
    mover: ThingId,
    at: Point,
    pub floor: Fixed,
    pub ceiling: Fixed,
    lowest_floor: Fixed,
    /// Whether the mover would fit if it were at another height.
    pub has_room: bool,
    /// The line that gave `ceiling`.
    pub lintel: Option<LineId>,
    /// The special lines that the mover touches.
    pub specials: heapless::Vec<LineId, 24, u8>,
}

impl Default for Probe {
    fn default() -> Self {
        Self {
            mover: ThingId::NOBODY,
            at: Point::ORIGIN,
            floor: Fixed::ZERO,
            ceiling: Fixed::ZERO,
            lowest_floor: Fixed::ZERO,
            has_room: false,
            lintel: None,
            specials: heapless::Vec::new(),
        }
    }
}

/// The square that a mover covers.
struct Footprint {
    low: Point,
    high: Point,
    /// The same, widened to whole units, which is enough to rule out most lines.
    x: [i32; 2],
    y: [i32; 2],
}

impl Footprint {
    fn new(low: Point, high: Point) -> Self {
        let widened = |low: Fixed, high: Fixed| [low.to_int(), high.to_int() + i32::from(high.0 as u16 != 0)];
        Self { low, high, x: widened(low.x, high.x), y: widened(low.y, high.y) }
    }

    /// The original has room for eight special lines. The addresses of the next four land in these
    /// edges, and demos on maps with many small triggers depend on it.
    #[cold]
    fn overrun(&mut self, count: usize, line: LineId) {
        const FIRST_LINE: i32 = 0x01c0_9c98;
        const LINE_SIZE: i32 = 62;
        let Self { mut low, mut high, .. } = *self;
        if let Some(edge) =
            [&mut high.y, &mut low.y, &mut low.x, &mut high.x].into_iter().nth(count.wrapping_sub(9))
        {
            *edge = Fixed(FIRST_LINE + LINE_SIZE * i32::from(line.0));
        }
        *self = Self::new(low, high);
    }
}

impl Line {
    /// Whether the line passes through the inside of a footprint.
    #[inline]
    fn cuts(&self, &Footprint { low, high, x, y }: &Footprint) -> bool {
        let misses =
            |[low, high]: [i32; 2], a: i16, b: i16| high <= a.min(b).into() || low >= a.max(b).into();
        if misses(x, self.start.x, self.end.x) || misses(y, self.start.y, self.end.y) {
            return false;
        }
        let ray = self.ray();
        if ray.delta.x.is_zero() || ray.delta.y.is_zero() {
            return true;
        }
        let rises = (ray.delta.x.0 ^ ray.delta.y.0) >= 0;
        let (top_x, bottom_x) = if rises { (low.x, high.x) } else { (high.x, low.x) };
        ray.wall_hides(Point::new(top_x, high.y)) != ray.wall_hides(Point::new(bottom_x, low.y))
    }
}

impl World {
    /// Whether no wall or solid thing is in the way. Whatever is touched there is hit or picked up.
    pub(crate) fn fits(&mut self, id: ThingId, at: Point) -> bool {
        self.fits_in(id, at, self.map.sector_at(at))
    }

    fn begin_probe(&mut self, mover: ThingId, at: Point, sector: SectorId) {
        let (probe, Sector { floor, ceiling, .. }) = (&mut self.probe, self.sectors[sector]);
        (probe.mover, probe.at, probe.lintel) = (mover, at, None);
        (probe.floor, probe.lowest_floor, probe.ceiling) = (floor, floor, ceiling);
        probe.specials.clear();
    }

    fn fits_in(&mut self, id: ThingId, at: Point, sector: SectorId) -> bool {
        self.begin_probe(id, at, sector);
        let mover = &self.things[id];
        if mover.is(Flags::NO_CLIP) {
            return true;
        }
        let nearby = self.map.blockmap.around(at, mover.radius + SEARCH_MARGIN);
        self.all_things_in(nearby.by_columns(), Self::gets_past) && self.clears_lines()
    }

    /// Whether a thing that has any of these flags is where the mover would be.
    #[inline(always)]
    fn overlaps(&self, other: ThingId, flags: Flags) -> bool {
        let thing = self.things.glance(other);
        thing.is(flags)
            && other != self.probe.mover
            && thing.at.axis_distance(self.probe.at) < thing.radius + self.things[self.probe.mover].radius
    }

    #[inline]
    fn gets_past(&mut self, other: ThingId) -> bool {
        !self.overlaps(other, Flags::SOLID | Flags::ITEM | Flags::SHOOTABLE) || self.run_into(other)
    }

    /// Says whether the mover goes on.
    #[inline(never)]
    fn run_into(&mut self, other: ThingId) -> bool {
        let id = self.probe.mover;
        let (mover, thing) = (self.things[id], self.things.get(other));
        if mover.is(Flags::CHARGING) {
            self.ram(id, other, Some(id));
            self.end_charge(self.probe.mover);
            return false;
        }
        if mover.is(Flags::MISSILE) {
            if mover.z > thing.top() || mover.top() < thing.z || mover.target == Some(other) {
                return true;
            }
            let kin =
                mover.target.is_some_and(|shooter| species(self.things[shooter].kind) == species(thing.kind));
            if kin && thing.kind != Kind::Player && !self.definitions.infighting {
                return false;
            }
            if thing.is(Flags::SHOOTABLE) {
                self.ram(id, other, mover.target);
                return false;
            }
        } else if thing.is(Flags::ITEM) && mover.is(Flags::PICKS_UP) {
            self.touch_item(other, id);
        }
        !thing.is(Flags::SOLID)
    }

    fn ram(&mut self, id: ThingId, victim: ThingId, culprit: Option<ThingId>) {
        let damage = self.random.roll(8).wrapping_mul(self.info_of(id).damage);
        self.damage(victim, Some(id), culprit, damage);
    }

    pub(super) fn end_charge(&mut self, id: ThingId) {
        let soul = &mut self.things[id];
        soul.flags.remove(Flags::CHARGING);
        soul.stop();
        self.set_state(id, self.info_of(id).spawn);
    }

    /// A line that is listed in several blocks is tested once for each, to the same effect.
    fn clears_lines(&mut self) -> bool {
        let (mover, at) = (&self.things[self.probe.mover], self.probe.at);
        let barriers = match (mover.is(Flags::MISSILE), mover.player) {
            (true, _) => LineFlags::empty(),
            (false, Some(_)) => LineFlags::BLOCKS_ALL,
            (false, None) => LineFlags::BLOCKS_ALL | LineFlags::BLOCKS_MONSTERS,
        };
        let corner = Point::new(mover.radius, mover.radius);
        let mut footprint = Footprint::new(at - corner, at + corner);
        for block in self.map.blockmap.around(at, mover.radius).by_columns() {
            for id in self.map.blockmap.lines_in(block) {
                let Some(line) = self.map.lines.get(id.index()).filter(|line| line.cuts(&footprint)) else {
                    continue;
                };
                let Some(back) = line.back().filter(|_| !line.flags.intersects(barriers)) else {
                    return false;
                };
                let (opening, is_special) = (self.opening(line.front, back), self.line_special(id) != 0);
                let probe = &mut self.probe;
                if opening.top < probe.ceiling {
                    (probe.ceiling, probe.lintel) = (opening.top, Some(id));
                }
                probe.floor = probe.floor.max(opening.bottom);
                probe.lowest_floor = probe.lowest_floor.min(opening.lower_floor);
                if is_special && !probe.specials.contains(&id) {
                    _ = probe.specials.push(id);
                    footprint.overrun(probe.specials.len(), id);
                }
            }
        }
        true
    }

    /// Moves a thing if it can get there, and triggers the lines that it crosses.
    pub(crate) fn try_move(&mut self, id: ThingId, to: Point) -> bool {
        self.probe.has_room = false;
        let sector = self.map.sector_at(to);
        if !self.fits_in(id, to, sector) {
            return false;
        }
        let (thing, probe) = (&self.things[id], &mut self.probe);
        if !thing.is(Flags::NO_CLIP) {
            if probe.ceiling - probe.floor < thing.height {
                return false;
            }
            probe.has_room = true;
            let out_of_reach = probe.ceiling - thing.z < thing.height || probe.floor - thing.z > STEP;
            let over_a_drop = probe.floor - probe.lowest_floor > STEP;
            if out_of_reach && !thing.is(Flags::TELEPORTING)
                || over_a_drop && !thing.is(Flags::DROPS_OFF | Flags::FLIES)
            {
                return false;
            }
        }
        let (from, triggers) = (thing.at, !thing.is(Flags::TELEPORTING | Flags::NO_CLIP));
        self.arrive(id, to, sector);
        while triggers && let Some(line) = self.probe.specials.pop() {
            let ray = self.map.lines[line].ray();
            let from_behind = ray.wall_hides(from);
            if ray.wall_hides(self.things[id].at) != from_behind {
                self.cross_line(line, id, from_behind);
            }
        }
        true
    }

    fn arrive(&mut self, id: ThingId, at: Point, sector: SectorId) {
        let thing = &mut self.things[id];
        (thing.floor, thing.ceiling) = (self.probe.floor, self.probe.ceiling);
        self.relocate(id, at, sector);
    }

    /// Puts a thing somewhere, walls or not. Players, and anything on map 30, kill what stands there.
    pub(crate) fn telefrag_to(&mut self, id: ThingId, to: Point) -> bool {
        let sector = self.map.sector_at(to);
        self.begin_probe(id, to, sector);
        let nearby = self.map.blockmap.around(to, self.things[id].radius + SEARCH_MARGIN);
        let cleared = self.all_things_in(nearby.by_columns(), |world, other| {
            if !world.overlaps(other, Flags::SHOOTABLE) {
                return true;
            }
            let mover = world.probe.mover;
            let may_kill = world.things[mover].player.is_some() || world.level.map == 30;
            if may_kill {
                world.damage(other, Some(mover), Some(mover), TELEFRAG_DAMAGE);
            }
            may_kill
        });
        if cleared {
            self.arrive(id, to, sector);
        }
        cleared
    }

    /// Carries a thing along with a floor or ceiling that has moved. Says whether it still has room.
    pub(crate) fn refit(&mut self, id: ThingId) -> bool {
        let Thing { at, z, floor, .. } = self.things[id];
        self.fits(id, at);
        let thing = &mut self.things[id];
        (thing.floor, thing.ceiling) = (self.probe.floor, self.probe.ceiling);
        if z == floor {
            thing.z = thing.floor;
        } else if thing.top() > thing.ceiling {
            thing.z = thing.ceiling - thing.height;
        }
        thing.ceiling - thing.floor >= thing.height
    }
}

/// Barons and hell knights do not hurt each other.
fn species(kind: Kind) -> Kind {
    if kind == Kind::HellKnight { Kind::Baron } else { kind }
}
