use wad::Library;

use crate::{map::Loaded, *};

/// Everything that is simulated: one level at a time, and the players who go from one to the next.
pub struct World {
    pub catalog: Catalog,
    pub definitions: Definitions,
    pub map: Map,
    pub sectors: Table<SectorId, Sector>,
    pub sides: Table<SideId, Side>,
    /// The lines that the automap shows. The renderer inserts those that it draws.
    pub seen_lines: IdSet<LineId>,
    pub things: Things,
    pub players: [Player; PlayerId::COUNT],
    pub sky: TextureId,
}

impl World {
    /// The picture that a thing shows.
    #[inline]
    pub fn look_of(&self, id: ThingId) -> &State {
        self.definitions.state(self.things.state(id))
    }

    pub fn load(library: &Library, map: &str) -> Result<Self, Error> {
        let (catalog, definitions) = (Catalog::load(library, &mut ())?, Definitions::default());
        let marker = Error::require(library, map)?;
        let flawed = |flaw| Error::flawed(library, marker, flaw);
        let Loaded { map, sectors, sides } =
            Loaded::read(library, marker, &catalog, &mut ()).map_err(flawed)?;
        Ok(Self {
            sky: catalog.texture_gallery.find("SKY1").unwrap_or_default(),
            seen_lines: IdSet::new(map.lines.len()).map_err(|error| flawed(error.into()))?,
            things: Things::new(1, sectors.len(), map.blockmap.block_count()).map_err(flawed)?,
            players: core::array::from_fn(|_| Player::new(&definitions)),
            catalog,
            definitions,
            map,
            sectors,
            sides,
        })
    }
}
