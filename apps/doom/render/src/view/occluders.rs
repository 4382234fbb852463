//! What the walls leave for the masked pass: how they hide things, and their see-through middles.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use doom_world::{Fixed, LineFlags, Sector, Seg, TextureId};

use super::Stage;
use super::arena::{Linked, Ref, Run};
use super::mapping::Mapping;

/// Which things behind a wall its opening cuts: the feet of those that stand below `sill`, and
/// the heads of those that reach above `lintel`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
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

/// A stretch of wall that may stand before things. These make up the arena's stack.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Occluder {
    /// The rows that were open just behind it. Bare if it is solid.
    pub opening: Run,
    pub smallest_scale: Fixed,
    pub largest_scale: Fixed,
    pub silhouette: Silhouette,
    pub seg: u32,
}

impl Occluder {
    #[inline]
    pub fn solid(seg: u16, scales: [Fixed; 2], columns: Range<usize>) -> Self {
        Self::with_opening(seg, scales, Silhouette::CUTS_ALL, Run::bare(columns))
    }

    #[inline]
    pub fn with_opening(seg: u16, [one, other]: [Fixed; 2], silhouette: Silhouette, opening: Run) -> Self {
        let (smallest_scale, largest_scale) = (one.min(other), one.max(other));
        Self { opening, smallest_scale, largest_scale, silhouette, seg: seg.into() }
    }
}

/// The texture that hangs in an opening, such as a grate.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Curtain {
    /// The rows in which it shows. A column is emptied once it is painted.
    pub unpainted: Run,
    pub mapping: Mapping,
    pub texture: TextureId,
    pub padding: u16,
    pub wall: Ref<Occluder>,
    pub nearer: Ref<Curtain>,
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
        wall: Ref<Occluder>,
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
        let horizon_texel = top - stage.eye_z() + side.y_offset.into();
        Self { unpainted, mapping, texture, padding: 0, wall, nearer: Ref::NONE, horizon_texel }
    }
}

impl Linked for Curtain {
    #[inline]
    fn next(&self) -> Ref<Self> {
        self.nearer
    }
}
