//! Which lines and sectors border on each sector.

use super::{BlockRange, LineFlags, LineId, Map, SectorId};
use crate::{
    Fixed, Id, Observer, OutOfMemory, Point, Table,
    table::{filled, push, reserved},
};
use bytemuck::{Pod, Zeroable};

/// The widest thing that block searches allow for.
pub(crate) const SEARCH_MARGIN: Fixed = Fixed::from_int(32);

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SectorShape {
    /// Where its sounds come from.
    pub centre: Point,
    /// The blocks that hold every thing which may touch it.
    pub blocks: BlockRange,
    lines_end: u32,
    neighbours_end: u32,
}

/// A sector across a two-sided line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Neighbour(u16);

impl Neighbour {
    pub fn sector(self) -> SectorId {
        SectorId(self.0 >> 1)
    }

    /// Whether every line between the two sectors muffles sound.
    pub fn is_muffled(self) -> bool {
        self.0 & 1 != 0
    }
}

impl Map {
    /// The lines around a sector, in the map's order.
    pub fn lines_of(&self, sector: SectorId) -> &[LineId] {
        &self.sector_lines[self.span(sector, |shape| shape.lines_end)]
    }

    /// Each neighbour once. A sector with a two-sided line inside it is its own neighbour.
    pub fn neighbours_of(&self, sector: SectorId) -> &[Neighbour] {
        &self.neighbours[self.span(sector, |shape| shape.neighbours_end)]
    }

    fn span(&self, sector: SectorId, end: impl Fn(&SectorShape) -> u32) -> core::ops::Range<usize> {
        let start = sector.0.checked_sub(1).map_or(0, |before| end(&self.shapes[SectorId(before)]));
        start as usize..end(&self.shapes[sector]) as usize
    }

    pub(super) fn survey_sectors(&mut self, observer: &mut dyn Observer) -> Result<(), OutOfMemory> {
        self.group_lines()?;
        let mut found = reserved(0)?;
        for sector in self.shapes.ids() {
            found.clear();
            for line in self.lines_of(sector).iter().map(|&id| &self.lines[id]) {
                if let Some(other) = line.across_from(sector) {
                    let muffled = line.flags.contains(LineFlags::MUFFLES_SOUND);
                    push(&mut found, Neighbour(other.0 << 1 | u16::from(muffled)))?;
                }
            }
            found.sort_unstable();
            found.dedup_by_key(|neighbour| neighbour.sector());
            found.iter().try_for_each(|&neighbour| push(self.neighbours.to_mut(), neighbour))?;

            let (low, high) = self.bounds_of(sector);
            self.shapes.0.to_mut()[sector.index()] = SectorShape {
                centre: Point::new((low.x + high.x) / 2, (low.y + high.y) / 2),
                blocks: BlockRange {
                    low: self.blockmap.around(low, SEARCH_MARGIN).low,
                    high: self.blockmap.around(high, SEARCH_MARGIN).high,
                },
                neighbours_end: self.neighbours.len() as u32,
                ..self.shapes[sector]
            };
            observer.keep_alive();
        }
        Ok(())
    }

    /// A counting sort of the lines by the sectors on their two sides.
    fn group_lines(&mut self) -> Result<(), OutOfMemory> {
        let borders = || {
            self.lines.entries().flat_map(|(id, line)| {
                let back = line.back().filter(|&back| back != line.front);
                [Some(line.front), back].into_iter().flatten().map(move |sector| (sector, id))
            })
        };
        let mut shapes: Table<SectorId, _> = filled(SectorShape::default(), self.tags.len())?.into();
        borders().for_each(|(sector, _)| shapes[sector].lines_end += 1);
        let mut total = 0;
        for shape in shapes.iter_mut() {
            (shape.lines_end, total) = (total, total + shape.lines_end);
        }
        let mut lines = filled(LineId::from_index(0), total as usize)?;
        for (sector, line) in borders() {
            lines[shapes[sector].lines_end as usize] = line;
            shapes[sector].lines_end += 1;
        }
        (self.shapes, self.sector_lines) = (shapes.0.into(), lines.into());
        Ok(())
    }

    /// As in the original, a vertex that lowers the minimum is not considered for the maximum.
    fn bounds_of(&self, sector: SectorId) -> (Point, Point) {
        let (mut low, mut high) = (Point::new(Fixed::MAX, Fixed::MAX), Point::new(Fixed::MIN, Fixed::MIN));
        let widen = |value: Fixed, low: &mut Fixed, high: &mut Fixed| match value < *low {
            true => *low = value,
            false => *high = value.max(*high),
        };
        for line in self.lines_of(sector).iter().map(|&id| &self.lines[id]) {
            for point in [line.start.point(), line.end.point()] {
                widen(point.x, &mut low.x, &mut high.x);
                widen(point.y, &mut low.y, &mut high.y);
            }
        }
        (low, high)
    }
}
