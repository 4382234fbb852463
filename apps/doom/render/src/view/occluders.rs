//! What the walls leave for the masked pass: how they hide things, and their see-through middles.

use alloc::vec::Vec;
use core::ops::Range;

use doom_world::{Fixed, LineFlags, OutOfMemory, Sector, Seg, TextureId, table::push};

use super::Stage;
use super::extents::Run;
use super::list::append;
use super::mapping::Mapping;

/// Which things behind a wall its opening cuts: the feet of those that stand below `sill`, and
/// the heads of those that reach above `lintel`.
#[derive(Clone, Copy)]
pub struct Silhouette {
    pub sill: Fixed,
    pub lintel: Fixed,
}

impl Silhouette {
    const CUTS_ALL: Self = Self { sill: Fixed::MAX, lintel: Fixed::MIN };
    const CUTS_NONE: Self = Self { sill: Fixed::MIN, lintel: Fixed::MAX };

    /// `None` if the opening cuts nothing.
    #[inline]
    pub fn of_opening(front: &Sector, back: &Sector, eye_z: Fixed, masked: bool) -> Option<Self> {
        let always = |cuts: bool| if cuts || masked { Self::CUTS_ALL } else { Self::CUTS_NONE };
        let sill = if front.floor > back.floor { front.floor } else { always(back.floor > eye_z).sill };
        let lintel =
            if front.ceiling < back.ceiling { front.ceiling } else { always(back.ceiling < eye_z).lintel };
        (sill != Self::CUTS_NONE.sill || lintel != Self::CUTS_NONE.lintel).then_some(Self { sill, lintel })
    }
}

/// A stretch of wall that may stand before things.
#[derive(Clone, Copy)]
pub struct Occluder {
    /// Its columns, and unless it is solid, the rows that were open just behind it.
    pub opening: Run,
    pub smallest_scale: Fixed,
    pub largest_scale: Fixed,
    pub silhouette: Silhouette,
    pub seg: u16,
    pub solid: bool,
}

impl Occluder {
    #[inline]
    pub fn solid(seg: u16, scales: [Fixed; 2], columns: Range<usize>) -> Self {
        Self { solid: true, ..Self::with_opening(seg, scales, Silhouette::CUTS_ALL, Run::bare(columns)) }
    }

    #[inline]
    pub fn with_opening(seg: u16, [one, other]: [Fixed; 2], silhouette: Silhouette, opening: Run) -> Self {
        let (smallest_scale, largest_scale) = (one.min(other), one.max(other));
        Self { opening, smallest_scale, largest_scale, silhouette, seg, solid: false }
    }
}

/// The texture that hangs in an opening, such as a grate.
#[derive(Clone, Copy)]
pub struct Curtain {
    /// The rows in which it shows. A column is emptied once it is painted.
    pub unpainted: Run,
    pub mapping: Mapping,
    pub texture: TextureId,
    /// Its occluder.
    pub wall: u16,
    /// The texture's row at the horizon.
    pub horizon_texel: Fixed,
}

impl Curtain {
    #[inline(never)]
    pub fn new(
        stage: &Stage,
        seg: &Seg,
        back: &Sector,
        mut mapping: Mapping,
        wall: u16,
        unpainted: Run,
    ) -> Self {
        let (front, side, catalog) =
            (stage.sector(seg.front), &stage.world.sides[seg.side], &stage.world.catalog);
        let texture = catalog.texture_gallery.shown(side.middle);
        let top = match seg.flags.contains(LineFlags::LOWER_UNPEGGED) {
            true => front.floor.max(back.floor) + Fixed::from_int(catalog.textures[texture].height.into()),
            false => front.ceiling.min(back.ceiling),
        };
        mapping.level = stage.lighting.of_wall(front.light, seg);
        Self { unpainted, mapping, texture, wall, horizon_texel: top - stage.eye_z() + side.y_offset.into() }
    }
}

/// Both lists run from front to back.
#[derive(Default)]
pub struct Occluders {
    pub walls: Vec<Occluder>,
    pub curtains: Vec<Curtain>,
}

impl Occluders {
    pub fn clear(&mut self) {
        self.walls.clear();
        self.curtains.clear();
    }

    #[inline]
    pub fn add(&mut self, occluder: Occluder) -> Result<u16, OutOfMemory> {
        append(&mut self.walls, occluder)
    }

    pub fn hang(&mut self, curtain: Curtain) -> Result<(), OutOfMemory> {
        push(&mut self.curtains, curtain)
    }
}
