//! Reads a level's graphics ahead of their first sight, a piece at a time.

use alloc::vec::Vec;

use doom_world::{Catalog, Id, Map, Side, Sprite, TextureId, ThingId, World};
use wad::{Library, LumpId};

use crate::sprites::SpriteIndex;
use crate::{Error, Graphics};

/// Any fight shows these, though no level starts with them.
const BATTLE_SPRITES: [Sprite; 9] = {
    use Sprite::*;
    [PISG, PISF, SHTG, SHTF, PUFF, BLUD, BAL1, BEXP, MISL]
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wanted {
    Sprite(LumpId),
    Texture(Showing),
    Flat(LumpId),
}

/// A texture in one of the two forms that are drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Showing {
    Wall(TextureId),
    WithHoles(TextureId),
}

/// What a map's walls can show as they are animated and switched, with some repeats.
pub fn textures_shown<'a>(
    map: &'a Map,
    sides: &'a [Side],
    catalog: &'a Catalog,
) -> impl Iterator<Item = Showing> + 'a {
    let numbers = map.segs.iter().flat_map(|seg| {
        let Side { upper, middle, lower, .. } = sides[seg.side.index()];
        [2 * upper.index(), 2 * lower.index(), 2 * middle.index() + usize::from(seg.back().is_some())]
    });
    distinct(numbers, 2 * catalog.textures.len()).flat_map(|number| {
        let (id, form) = (TextureId::from_index(number / 2), [Showing::Wall, Showing::WithHoles][number % 2]);
        let looks = [Some(id).filter(|&id| id != TextureId::NONE), catalog.flipped(id)];
        looks.into_iter().flatten().flat_map(|id| catalog.texture_gallery.frames(id)).map(form)
    })
}

pub struct Prefetch {
    /// The last is read first.
    wanted: Vec<Wanted>,
    loaded_bytes: usize,
}

impl Prefetch {
    pub fn new(world: &World, sprites: &SpriteIndex) -> Self {
        let catalog = &world.catalog;
        let textures = textures_shown(&world.map, world.sides.first(), catalog);
        let flats = world.sectors.iter().flat_map(|sector| [sector.floor_flat, sector.ceiling_flat]);
        let flats = distinct(flats.map(Id::index), catalog.flats.len()).map(Id::from_index);
        let looks =
            (0..world.things.slot_count()).map(|slot| world.look_of(ThingId::from_index(slot)).sprite);
        let looks = distinct(looks.chain(BATTLE_SPRITES).map(|sprite| sprite as usize), Sprite::COUNT);

        let mut wanted: Vec<_> = textures
            .map(Wanted::Texture)
            .chain(
                flats
                    .flat_map(|id| catalog.flat_gallery.frames(id))
                    .map(|id| Wanted::Flat(catalog.flats[id])),
            )
            .chain(looks.flat_map(|look| sprites.lumps_of(Sprite::ALL[look])).map(Wanted::Sprite))
            .collect();
        wanted.sort_unstable();
        wanted.dedup();
        Self { wanted, loaded_bytes: 0 }
    }

    /// Reads one more piece, and tells whether there was one. It stops short of filling the cache,
    /// where it would evict what it came to read.
    pub fn step(&mut self, graphics: &mut Graphics, library: &Library, world: &World) -> Result<bool, Error> {
        let before = graphics.loaded_bytes();
        while graphics.loaded_bytes() == before {
            match self.wanted.pop().filter(|_| self.loaded_bytes < graphics.budget_bytes() / 4 * 3) {
                Some(Wanted::Sprite(id)) => _ = graphics.picture(library, id)?,
                Some(Wanted::Texture(Showing::Wall(id))) => _ = graphics.wall(library, &world.catalog, id)?,
                Some(Wanted::Texture(Showing::WithHoles(id))) => {
                    _ = graphics.masked(library, &world.catalog, id)?
                }
                Some(Wanted::Flat(id)) => _ = graphics.flat(library, id)?,
                None => return Ok(false),
            }
        }
        self.loaded_bytes += graphics.loaded_bytes().wrapping_sub(before);
        Ok(true)
    }
}

/// Each of the numbers once, all of them below `limit`.
fn distinct(numbers: impl Iterator<Item = usize>, limit: usize) -> impl Iterator<Item = usize> {
    let mut seen = alloc::vec![false; limit];
    numbers.filter(move |&number| !core::mem::replace(&mut seen[number], true))
}
