//! Reads a level's graphics ahead of their first sight, a piece at a time.

use alloc::vec::Vec;

use doom_world::{Id, Sprite, TextureId, ThingId, World};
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
    Wall(TextureId),
    Flat(LumpId),
}

pub struct Prefetch {
    /// The last is read first.
    wanted: Vec<Wanted>,
    loaded_bytes: usize,
}

impl Prefetch {
    pub fn new(world: &World, sprites: &SpriteIndex) -> Self {
        let catalog = &world.catalog;
        let textures = world.sides.iter().flat_map(|side| [side.upper, side.middle, side.lower]);
        let textures = distinct(textures.map(Id::index), catalog.textures.len()).map(TextureId::from_index);
        let flats = world.sectors.iter().flat_map(|sector| [sector.floor_flat, sector.ceiling_flat]);
        let flats = distinct(flats.map(Id::index), catalog.flats.len()).map(Id::from_index);
        let looks =
            (0..world.things.slot_count()).map(|slot| world.look_of(ThingId::from_index(slot)).sprite);
        let looks = distinct(looks.chain(BATTLE_SPRITES).map(|sprite| sprite as usize), Sprite::COUNT);

        let mut wanted: Vec<_> = (textures
            .flat_map(|id| catalog.texture_gallery.frames(id))
            .map(Wanted::Wall))
        .chain(flats.flat_map(|id| catalog.flat_gallery.frames(id)).map(|id| Wanted::Flat(catalog.flats[id])))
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
                Some(Wanted::Wall(id)) => _ = graphics.wall(library, &world.catalog, id)?,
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
