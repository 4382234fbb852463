//! The part of a level that never changes, compiled into small flat records.
//!
//! Loading checks every id, so indexing with one never fails, and the BSP is a tree.

mod blockmap;
mod load;
mod topology;

pub use blockmap::{Block, BlockRange, Blockmap};
pub use load::lumps_of_level;
pub(crate) use load::{outline, words};
pub(crate) use topology::SEARCH_MARGIN;
pub use topology::{Neighbour, SectorShape};

use bytemuck::{Pod, Zeroable};
use wad::{Array, InPlace, Parts};

use crate::{
    Angle, Fixed, Frozen, Id, Point, Ray, Vertex,
    table::{ids, optional_ids},
    things::Prop,
};

ids!(NodeId, SubsectorId, LineId, SideId, SectorId);
optional_ids!(SpotId);

/// No path from the root of the BSP passes more nodes than this.
pub const MAX_BSP_DEPTH: usize = 256;
/// Stands for no side or no sector.
const ABSENT: u16 = u16::MAX;

#[derive(Default)]
pub struct Map {
    pub root: Child,
    pub nodes: Frozen<NodeId, Node>,
    /// The bounds of each node's two children. Only the renderer reads them.
    pub node_bounds: Frozen<NodeId, [Bounds; 2]>,
    pub subsectors: Frozen<SubsectorId, Subsector>,
    pub segs: Array<Seg>,
    pub lines: Frozen<LineId, Line>,
    pub line_details: Frozen<LineId, LineDetails>,
    /// As the level starts.
    pub sectors: Frozen<SectorId, Sector>,
    pub shapes: Frozen<SectorId, SectorShape>,
    pub tags: Frozen<SectorId, u16>,
    pub spots: Frozen<SpotId, Spot>,
    pub blockmap: Blockmap,
    sector_lines: Array<LineId>,
    neighbours: Array<Neighbour>,
    /// A bit for each pair of sectors that cannot see each other. Empty if there is no such pair.
    reject: Array<u8>,
}

/// All of a level that can be worked out before it is played.
#[derive(Default)]
pub struct CompiledLevel {
    pub map: Map,
    /// As the level starts.
    pub sides: Frozen<SideId, Side>,
    pub(crate) props: Frozen<SpotId, Prop>,
}

impl InPlace for CompiledLevel {
    fn parts(&mut self, parts: &mut impl Parts) {
        let map = &mut self.map;
        parts.value(&mut map.root);
        parts.array(&mut map.nodes.0);
        parts.array(&mut map.node_bounds.0);
        parts.array(&mut map.subsectors.0);
        parts.array(&mut map.segs);
        parts.array(&mut map.lines.0);
        parts.array(&mut map.line_details.0);
        parts.array(&mut map.sectors.0);
        parts.array(&mut map.shapes.0);
        parts.array(&mut map.tags.0);
        parts.array(&mut map.spots.0);
        map.blockmap.parts(parts);
        parts.array(&mut map.sector_lines);
        parts.array(&mut map.neighbours);
        parts.array(&mut map.reject);
        parts.array(&mut self.sides.0);
        parts.array(&mut self.props.0);
    }
}

impl Map {
    #[inline]
    pub fn segs_of(&self, subsector: &Subsector) -> &[Seg] {
        &self.segs[subsector.first_seg.into()..][..subsector.seg_count.into()]
    }

    pub fn sector_at(&self, point: Point) -> SectorId {
        let mut child = self.root;
        loop {
            match child.get() {
                Branch::Node(id) => {
                    let node = &self.nodes[id];
                    child = node.children[node.side_of(point)];
                }
                Branch::Leaf(id) => return self.subsectors[id].sector,
            }
        }
    }

    #[inline]
    pub(crate) fn rejects(&self, looker: SectorId, target: SectorId) -> bool {
        let bit = looker.index() * self.tags.len() + target.index();
        self.reject.get(bit / 8).is_some_and(|bits| bits >> (bit % 8) & 1 != 0)
    }
}

/// A node or a subsector, in 16 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Child(u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    Node(NodeId),
    Leaf(SubsectorId),
}

impl Child {
    const LEAF: u16 = 1 << 15;

    #[inline]
    pub fn get(self) -> Branch {
        match self.0 & Self::LEAF {
            0 => Branch::Node(NodeId(self.0)),
            _ => Branch::Leaf(SubsectorId(self.0 & !Self::LEAF)),
        }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    pub origin: Vertex,
    pub delta: Vertex,
    /// The front, then the back.
    pub children: [Child; 2],
}

impl Node {
    #[inline]
    pub fn partition(&self) -> Ray {
        Ray { origin: self.origin.point(), delta: self.delta.point() }
    }

    /// The index of the child that holds a point.
    #[inline]
    pub fn side_of(&self, point: Point) -> usize {
        self.partition().partition_hides(point).into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    pub top: i16,
    pub bottom: i16,
    pub left: i16,
    pub right: i16,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Subsector {
    pub first_seg: u16,
    pub seg_count: u16,
    pub sector: SectorId,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct LineFlags: u16 {
        const BLOCKS_ALL = 1 << 0;
        const BLOCKS_MONSTERS = 1 << 1;
        /// Only on a line that does have a back side.
        const TWO_SIDED = 1 << 2;
        const UPPER_UNPEGGED = 1 << 3;
        const LOWER_UNPEGGED = 1 << 4;
        const SECRET = 1 << 5;
        const MUFFLES_SOUND = 1 << 6;
        const NEVER_ON_MAP = 1 << 7;
        const ALWAYS_ON_MAP = 1 << 8;
        /// On a seg only: it runs from one end of its line to the other, in the line's direction.
        const SEG_IS_LINE = 1 << 14;
        /// On a seg only: likewise, but against the line's direction.
        const SEG_IS_LINE_REVERSED = 1 << 15;
    }
}

/// A stretch of one side of a line, with all that drawing it needs but the [`crate::Side`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Seg {
    pub start: Vertex,
    pub end: Vertex,
    angle: u16,
    /// How far along its side the seg starts.
    pub offset: i16,
    /// Those of its line.
    pub flags: LineFlags,
    pub side: SideId,
    pub line: LineId,
    /// The sector of its side, which in trick maps is not that of its subsector.
    pub front: SectorId,
    back: SectorId,
}

impl Seg {
    #[inline]
    pub fn angle(&self) -> Angle {
        Angle(u32::from(self.angle) << 16)
    }

    /// The sector beyond, if the line is two-sided.
    #[inline]
    pub fn back(&self) -> Option<SectorId> {
        self.flags.contains(LineFlags::TWO_SIDED).then_some(self.back)
    }

    #[inline]
    pub fn ray(&self) -> Ray {
        Ray::between(self.start.point(), self.end.point())
    }
}

/// What moves and shots need to know of a line. Four share a cache line.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Line {
    pub start: Vertex,
    pub end: Vertex,
    pub flags: LineFlags,
    pub front: SectorId,
    back: SectorId,
    /// As the map starts. [`crate::World::line_special`] knows whether it is used up.
    pub special: u16,
}

impl Line {
    /// The sector of the back side, even if the line is not marked as two-sided.
    #[inline]
    pub fn back(&self) -> Option<SectorId> {
        (self.back.0 != ABSENT).then_some(self.back)
    }

    /// The back sector of a two-sided line.
    #[inline]
    pub fn open_back(&self) -> Option<SectorId> {
        self.flags.contains(LineFlags::TWO_SIDED).then_some(self.back)
    }

    /// The sector across a two-sided line from `sector`.
    pub fn across_from(&self, sector: SectorId) -> Option<SectorId> {
        self.open_back().map(|back| if self.front == sector { back } else { self.front })
    }

    #[inline]
    pub fn ray(&self) -> Ray {
        Ray::between(self.start.point(), self.end.point())
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LineDetails {
    pub tag: u16,
    pub front_side: SideId,
    back_side: SideId,
}

impl LineDetails {
    pub fn back_side(&self) -> Option<SideId> {
        (self.back_side.0 != ABSENT).then_some(self.back_side)
    }
}

/// An entry of the THINGS lump: where something starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Spot {
    pub at: Vertex,
    pub degrees: i16,
    pub editor_number: i16,
    pub options: u16,
}

impl Spot {
    pub const AMBUSH: u16 = 1 << 3;
    pub const NETWORK_ONLY: u16 = 1 << 4;

    /// Things face one of eight directions at first.
    pub fn angle(&self) -> Angle {
        Angle(Angle::DEG_45.0.wrapping_mul((self.degrees / 45) as u32))
    }
}

/// The part of a sector that the renderer reads. Four share a cache line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Sector {
    pub floor: Fixed,
    pub ceiling: Fixed,
    pub floor_flat: crate::FlatId,
    pub ceiling_flat: crate::FlatId,
    pub light: i16,
    pub special: i16,
}

/// The look of one side of a line. Switches change its textures, and scrolling its offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Side {
    pub x_offset: i16,
    pub y_offset: i16,
    pub upper: crate::TextureId,
    pub middle: crate::TextureId,
    pub lower: crate::TextureId,
}
