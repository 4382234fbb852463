//! Saved games: our own format, which is exact, and the original's, which is only read.

mod apply;
mod codec;
mod layout;
mod original;
mod record;
mod snapshot;

use alloc::vec::Vec;

use codec::{Codec, Reader, Writer};
use layout::Party;
use snapshot::{Roll, SavedThing, Snapshot};
use wad::Library;

use crate::*;

const DAMAGED: Flaw = Flaw::Damaged("this saved game makes no sense");

/// Why a saved game cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoadError {
    Level(Error),
    Save(Flaw),
}

impl From<Error> for LoadError {
    fn from(error: Error) -> Self {
        Self::Level(error)
    }
}

impl From<Flaw> for LoadError {
    fn from(flaw: Flaw) -> Self {
        Self::Save(flaw)
    }
}

/// What a menu shows of a saved game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    pub setup: Setup,
    pub level: Level,
    /// In tics.
    pub time: u32,
}

impl Summary {
    const BLANK: Self =
        Self { setup: Setup::solo(Skill::Medium), level: Level { episode: 0, map: 0 }, time: 0 };

    pub fn of(save: &mut dyn Iterator<Item = u8>) -> Result<Self, Flaw> {
        Self::read(&mut Reader::new(save))
    }

    fn read(reader: &mut Reader) -> Result<Self, Flaw> {
        let mut summary = Self::BLANK;
        reader.sync(&mut summary, Self::BLANK)?;
        summary.checked()
    }

    fn checked(self) -> Result<Self, Flaw> {
        if self.level.map > 0 && self.setup.present[PlayerId::Green] { Ok(self) } else { Err(DAMAGED) }
    }
}

impl World {
    /// Appends the state between two tics, as its differences from the start of the level.
    pub fn save(&self, bytes: &mut Vec<u8>, observer: &mut dyn Observer) -> Result<(), Flaw> {
        let mut writer = Writer::new(bytes, observer);
        let mut summary = Summary { setup: self.setup, level: self.level, time: self.progress.time };
        writer.sync(&mut summary, Summary::BLANK)?;
        writer.sync(&mut { self.progress.seeds }, Seeds::default())?;
        let roll = Roll::of(self)?;
        Snapshot::of(self, &roll)?.transfer(&mut Saving(self, roll), &mut writer)?;
        writer.finish()
    }

    /// Loads what [`Self::save`] wrote. After a failure the world has no level.
    pub fn restore(
        &mut self,
        library: &Library,
        save: &mut dyn Iterator<Item = u8>,
        observer: &mut dyn Observer,
    ) -> Result<(), LoadError> {
        let mut reader = Reader::new(save);
        let (Summary { setup, level, time }, mut seeds) = (Summary::read(&mut reader)?, Seeds::default());
        reader.sync(&mut seeds, Seeds::default())?;
        self.reset(library, setup, level, observer)?;
        self.open_level(library, level, observer)?;
        self.random = seeds.lights;
        self.start_sector_specials()?;
        (self.progress.time, self.progress.seeds) = (time, seeds);

        let mut snapshot = self.blank_for_save()?;
        snapshot.transfer(&mut Loading(self), &mut reader)?;
        observer.keep_alive();
        Ok(snapshot.apply(self, observer)?)
    }

    /// Takes the things out of a level that has just started, and gives a snapshot to fill in.
    fn blank_for_save(&mut self) -> Result<Snapshot, Flaw> {
        let snapshot = Snapshot::of(self, &Roll::of(self)?)?;
        self.clear_things().map(|()| snapshot)
    }
}

struct Saving<'a>(&'a World, Roll);

impl Party for Saving<'_> {
    fn world(&self) -> &World {
        self.0
    }

    fn thing_count(&self) -> usize {
        self.1.order.len()
    }

    fn thing(&self, index: usize) -> SavedThing {
        self.1.saved(&self.0.things, self.1.order[index])
    }

    fn take_sector(&mut self, _: SectorId, _: Sector) {}

    fn take_thing(&mut self, _: &SavedThing) -> Result<(), Flaw> {
        Ok(())
    }
}

struct Loading<'a>(&'a mut World);

impl Party for Loading<'_> {
    fn world(&self) -> &World {
        self.0
    }

    fn thing_count(&self) -> usize {
        0
    }

    fn thing(&self, _: usize) -> SavedThing {
        SavedThing::BLANK
    }

    fn take_sector(&mut self, id: SectorId, sector: Sector) {
        self.0.sectors[id] = sector;
    }

    fn take_thing(&mut self, thing: &SavedThing) -> Result<(), Flaw> {
        self.0.add_saved(thing).map(drop)
    }
}
