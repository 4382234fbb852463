//! Projects things and the player's weapon onto the screen.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use doom_world::{
    Angle, Fixed, Flags, Id, Layer, OutOfMemory, Point, Power, SectorId, State, StateId, ThingId,
};
use wad::{LumpId, PictureHeader};

use super::arena::{Arena, Linked, Order, Ref, carve};
use super::light::Level;
use super::{Assets, Stage};
use crate::{Error, HEIGHT, WIDTH};

const NEAREST_DEPTH: Fixed = Fixed::from_int(4);

/// With 1, 2 or 3, the greens turn into the colour of that player.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Finish(pub u8);

impl Finish {
    pub const PLAIN: Self = Self(0);
    pub const FUZZ: Self = Self(4);
}

/// A picture that faces the eye.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Billboard {
    start: u16,
    end: u16,
    pub lump: LumpId,
    pub colormap: u8,
    pub finish: Finish,
    /// Pixels to a texel.
    pub scale: Fixed,
    /// The picture's column in the first column of the screen, and its change with each.
    pub first_texel: Fixed,
    pub texel_step: Fixed,
    /// The picture's row at the horizon.
    pub horizon_texel: Fixed,
    /// What it shows and where that stands. The weapon is nobody and nowhere.
    thing: u32,
    pub at: Point,
    pub feet: Fixed,
    earlier: Ref<Billboard>,
}

impl Billboard {
    #[inline]
    pub fn columns(&self) -> Range<usize> {
        self.start.into()..self.end.into()
    }

    pub fn thing(&self) -> ThingId {
        ThingId::from_index(self.thing as usize)
    }
}

impl Linked for Billboard {
    #[inline]
    fn next(&self) -> Ref<Self> {
        self.earlier
    }
}

/// A frame from one side, before it is placed.
struct Pose {
    lump: LumpId,
    mirrored: bool,
    header: PictureHeader,
    bright: bool,
}

pub struct Billboards<'a> {
    latest: Ref<Billboard>,
    /// From back to front.
    pub things: Order<Billboard>,
    pub weapon: [Ref<Billboard>; Layer::COUNT],
    pub has_fuzz: bool,
    /// A bit for each sector whose things are in.
    added_sectors: &'a mut [u32],
}

impl<'a> Billboards<'a> {
    #[inline]
    pub fn new(stage: &Stage, words: &mut &'a mut [u32]) -> Result<Self, OutOfMemory> {
        let added_sectors = carve(words, stage.world.sectors.len().div_ceil(32))?;
        added_sectors.fill(0);
        Ok(Self {
            latest: Ref::NONE,
            things: Order::EMPTY,
            weapon: [Ref::NONE; _],
            has_fuzz: false,
            added_sectors,
        })
    }

    #[inline]
    pub fn add_sector(
        &mut self,
        arena: &mut Arena,
        stage: &Stage,
        assets: &mut Assets,
        sector: SectorId,
    ) -> Result<(), Error> {
        let (word, bit) = (&mut self.added_sectors[sector.index() / 32], 1 << (sector.index() % 32));
        if *word & bit != 0 {
            return Ok(());
        }
        *word |= bit;
        let level = stage.lighting.of_sector(stage.sector(sector).light);
        stage
            .world
            .things
            .in_sector(sector)
            .try_for_each(|id| self.add_thing(arena, stage, assets, id, level))
    }

    /// Sorts the things and adds the weapon.
    #[inline(never)]
    pub fn finish(&mut self, arena: &mut Arena, stage: &Stage, assets: &mut Assets) -> Result<(), Error> {
        self.things = arena.order(self.latest, |thing| Some(thing.scale.0 as u32))?;

        let (world, player, projection) = (stage.world, stage.player, stage.projection);
        let level = stage.lighting.of_sector(stage.sector(world.things[player.body].sector).light);
        for (layer, (sprite, at)) in player.sprites.iter().zip(stage.moment.viewpoint.weapon).enumerate() {
            if sprite.state == StateId::NULL {
                continue;
            }
            let Some(pose) = pose(assets, world.definitions.state(sprite.state), || 0)? else { continue };
            let across = at.x - Fixed::from_int(WIDTH / 2);
            let Some(weapon) =
                place(stage, &pose, across, projection.screen_scale(), |_| projection.screen_step())
            else {
                continue;
            };
            let weapon = Billboard {
                colormap: pose.colormap(stage, level, Fixed::MAX),
                finish: if player.shows(Power::Invisibility) { Finish::FUZZ } else { Finish::PLAIN },
                horizon_texel: Fixed::from_int(HEIGHT / 2) + (Fixed::ONE >> 1) - at.y
                    + pose.header.top.into(),
                ..weapon
            };
            self.weapon[layer] = self.put(arena, weapon)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn add_thing(
        &mut self,
        arena: &mut Arena,
        stage: &Stage,
        assets: &mut Assets,
        id: ThingId,
        level: Level,
    ) -> Result<(), Error> {
        let here = stage.moment.place_of(stage.world, id);
        let (offset, facing) = (here.at - stage.eye(), stage.facing);
        let depth = offset.x * facing.x + offset.y * facing.y;
        let across = offset.x * facing.y - offset.y * facing.x;
        if depth < NEAREST_DEPTH || across.abs() > depth << 2 {
            return Ok(());
        }

        let thing = stage.world.things.glance(id);
        let side = || ((Angle::of(offset) - thing.angle + Angle(Angle::DEG_45.0 / 2 * 9)).0 >> 29) as usize;
        let Some(pose) = pose(assets, stage.world.look_of(id), side)? else { return Ok(()) };
        let scale = stage.projection.focal_length / depth;
        let Some(billboard) = place(stage, &pose, across, scale, |scale| Fixed::ONE / scale) else {
            return Ok(());
        };
        let billboard = Billboard {
            colormap: pose.colormap(stage, level, scale),
            finish: if thing.is(Flags::SHADOW) { Finish::FUZZ } else { Finish(thing.flags.colour() as u8) },
            horizon_texel: here.z + pose.header.top.into() - stage.eye_z(),
            thing: id.index() as u32,
            earlier: self.latest,
            at: here.at,
            feet: here.z,
            ..billboard
        };
        self.latest = self.put(arena, billboard)?;
        Ok(())
    }

    #[inline]
    fn put(&mut self, arena: &mut Arena, billboard: Billboard) -> Result<Ref<Billboard>, OutOfMemory> {
        self.has_fuzz |= billboard.finish == Finish::FUZZ;
        arena.put(billboard)
    }
}

impl Pose {
    #[inline]
    fn colormap(&self, stage: &Stage, level: Level, scale: Fixed) -> u8 {
        (if self.bright { stage.lighting.bright() } else { stage.lighting.by_scale(level).at(scale) }) as u8
    }
}

/// `None` if the WADs have no picture for it.
#[inline]
fn pose(
    assets: &mut Assets,
    state: &State,
    side: impl FnOnce() -> usize,
) -> Result<Option<Pose>, wad::Error> {
    let Some(rotations) = assets.sprites.rotations(state) else { return Ok(None) };
    let (lump, mirrored) = rotations.seen_from(if rotations.turns() { side() } else { 0 });
    let picture = assets.graphics.picture(assets.library, lump)?;
    Ok(picture.map(|picture| Pose {
        lump,
        mirrored,
        header: picture.header,
        bright: state.frame.is_bright(),
    }))
}

/// Finds the columns of a pose whose origin is `across` units right of the line of sight.
#[inline]
fn place(
    stage: &Stage,
    pose: &Pose,
    across: Fixed,
    scale: Fixed,
    invert: impl FnOnce(Fixed) -> Fixed,
) -> Option<Billboard> {
    let (left, width) = (across - pose.header.left.into(), Fixed::from_int(pose.header.width.into()));
    let column_of = |across: Fixed| (stage.projection.focal_length + across * scale).to_int();
    let first = column_of(left);
    let columns = first.max(0)..column_of(left + width).min(stage.projection.width as i32);
    if columns.is_empty() {
        return None;
    }
    let step = invert(scale);
    let (texel, texel_step) = if pose.mirrored { (width - Fixed(1), -step) } else { (Fixed::ZERO, step) };
    Some(Billboard {
        start: columns.start as u16,
        end: columns.end as u16,
        lump: pose.lump,
        scale,
        first_texel: texel + texel_step * (columns.start - first),
        texel_step,
        ..Billboard::zeroed()
    })
}
