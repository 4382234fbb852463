//! The slots for saved games.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use doom_world::{Flaw, Life, LoadError, PlayerId, Random, Summary};
use wad::Library;

use super::stream::Stream;
use super::twin::{Format, TwinFile};
use super::{ON_CARD, is_in_flash};
use crate::{Error, Game, Host, Problem, Stage, host::File, screens::Route};

const FORMAT: Format = Format { mark: *b"HSV1", half_size: 128 << 10 };
/// The vendor's port lifts the original's limit of 176 KiB.
const MAX_ORIGINAL_SIZE: usize = 2 << 20;
/// Before the world's state come the next map and the generator for all but play.
const PREFIX_SIZE: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    /// From 0, like the next.
    Numbered(u8),
    /// A `.dsg` file of the vendor's port. It is never written.
    Original(u8),
    Quick,
    Automatic,
    /// The card's save that one in flash hides, by its place in [`Slot::own`]. It is never written.
    Hidden(u8),
}

impl Slot {
    pub const NUMBERED: u8 = 6;

    pub fn numbered() -> impl Iterator<Item = Self> {
        (0..Self::NUMBERED).map(Self::Numbered)
    }

    fn own() -> impl Iterator<Item = Self> {
        [Self::Quick, Self::Automatic].into_iter().chain(Self::numbered())
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let hidden = (0..).zip(Self::own()).map(|(place, _)| Self::Hidden(place));
        Self::own().chain(hidden).chain((0..Self::NUMBERED).map(Self::Original))
    }

    /// The slot whose file has the same name.
    fn namesake(self) -> Self {
        let Self::Hidden(place) = self else { return self };
        Self::own().nth(place.into()).unwrap_or(Self::Quick)
    }

    pub fn name(self) -> String {
        match self {
            Self::Numbered(number) => format!("{}", number + 1),
            Self::Original(number) => format!("old{}", number + 1),
            Self::Quick => "quick".into(),
            Self::Automatic => "auto".into(),
            Self::Hidden(_) => format!("card{:.1}", self.namesake().name()),
        }
    }
}

type Save = (Summary, Content);

enum Content {
    Own(Box<Stream>),
    Original(Vec<u8>),
}

pub enum Entry {
    Empty,
    Damaged,
    Saved(Summary),
}

/// Tells sets of WADs and patches apart, whatever their files are called.
fn set_id(library: &Library, patches_checksum: u32) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(patches_checksum);
    for id in library.ids() {
        hasher.update(&library.name(id).bytes());
        hasher.update(&(library.size(id) as u32).to_le_bytes());
    }
    hasher.finalize()
}

impl Game {
    fn save_file(&mut self, slot: Slot) -> TwinFile {
        let set = *self.set_id.get_or_insert_with(|| set_id(&self.art.library, self.patches_checksum));
        TwinFile { path: format!("{set:08x}-{}.sav", slot.namesake().name()), format: FORMAT }
    }

    /// The file's path, and the save in it with its summary. A `.dsg` of another game counts as none.
    fn read_save(&mut self, slot: Slot, host: &mut dyn Host) -> Result<(String, Option<Save>), Error> {
        self.run_outbox(host, true);
        if let Slot::Original(number) = slot {
            let path = format!("/.savegame/doomsav{number}.dsg");
            let Some(file) = File::find(host, &path)? else { return Ok((path, None)) };
            let bytes = file.whole(MAX_ORIGINAL_SIZE).map_err(|problem| Error::in_file(&path, problem))?;
            let summary = Summary::of_original(&self.art.library, self.world.edition, &bytes);
            let summary = summary.map_err(|flaw| Error::in_file(&path, flaw))?;
            return Ok((path, summary.map(|summary| (summary, Content::Original(bytes)))));
        }
        let mut file = self.save_file(slot);
        if matches!(slot, Slot::Hidden(_)) {
            let hides = is_in_flash(&file.path, host);
            file.path.insert_str(0, ON_CARD);
            if !hides || File::find(host, &file.path).is_err() {
                return Ok((file.path, None));
            }
        }
        let Some(mut stream) = file.read(host)? else { return Ok((file.path, None)) };
        let summary = Summary::of(&mut stream.by_ref().skip(PREFIX_SIZE));
        let summary = summary.map_err(|flaw| Error::in_file(&file.path, stream.explain(flaw)))?;
        stream.rewind();
        Ok((file.path, Some((summary, Content::Own(stream)))))
    }

    pub(crate) fn look_into(&mut self, slot: Slot, host: &mut dyn Host) -> Entry {
        match self.read_save(slot, host) {
            Ok((_, Some((summary, _)))) => Entry::Saved(summary),
            Ok((_, None)) => Entry::Empty,
            Err(_) => Entry::Damaged,
        }
    }

    /// The slot that `-loadgame` means. Where ours is empty, the vendor's of that number may serve.
    pub(crate) fn slot_numbered(&mut self, number: u8, host: &mut dyn Host) -> Slot {
        let mut is_saved = |slot| matches!(self.look_into(slot, host), Entry::Saved(_));
        match number {
            Slot::NUMBERED => Slot::Quick,
            7.. => Slot::Automatic,
            _ if !is_saved(Slot::Numbered(number)) && is_saved(Slot::Original(number)) => {
                Slot::Original(number)
            }
            _ => Slot::Numbered(number),
        }
    }

    pub(crate) fn can_save(&self) -> bool {
        self.stage() == Stage::Level
            && self.playback.is_none()
            && !self.is_linked()
            && self.order.is_none()
            && self.world.players[self.console].life == Life::Alive
    }

    pub(crate) fn save(&mut self, slot: Slot, host: &mut dyn Host) {
        match self.try_to_save(slot, host) {
            Err(error) if slot == Slot::Automatic => self.mention(&error, host),
            Err(error) => self.report(&error, host),
            // The next picture needs the memory that the save is in.
            Ok(()) if self.art.is_frugal() => self.run_outbox(host, true),
            Ok(()) => {}
        }
    }

    #[inline(never)]
    fn try_to_save(&mut self, slot: Slot, host: &mut dyn Host) -> Result<(), Error> {
        let (file, mut bytes) = (self.save_file(slot), Vec::from([self.route.next_map, self.whim.0]));
        self.world.save(&mut bytes, host).map_err(|flaw| Error::in_file(&file.path, flaw))?;
        self.outbox.is_urgent |= slot != Slot::Automatic;
        file.write(bytes, (slot != Slot::Automatic).then_some("GGSAVED"), &mut self.outbox)
    }

    /// If the file cannot even be read, the game that is being played goes on.
    #[inline(never)]
    pub(crate) fn load(&mut self, slot: Slot, host: &mut dyn Host) -> Result<(), Error> {
        let (path, found) = self.read_save(slot, host)?;
        let (summary, mut content) = found.ok_or_else(|| Error::in_file(&path, Problem::NoSave))?;
        if summary.setup.players().count() > 1
            || self.world.edition.has_episodes() == (summary.level.episode == 0)
        {
            return Err(Error::in_file(&path, Flaw::Damaged("this is a save of another sort of game")));
        }
        self.stop_demos();
        self.load_level(summary.level, host, |game, observer| {
            (game.console, game.route) = (PlayerId::Green, Route::default());
            let outcome = match &mut content {
                Content::Original(bytes) => game.world.import(&game.art.library, bytes, observer),
                Content::Own(stream) => {
                    let [next_map, whim] = core::array::from_fn(|_| stream.next().unwrap_or(0));
                    (game.route.next_map, game.whim) = (next_map.max(1), Random(whim));
                    game.world.restore(&game.art.library, stream, observer)
                }
            };
            outcome.map_err(|error| match (error, content) {
                (LoadError::Level(error), _) => error.into(),
                (LoadError::Save(flaw), Content::Own(stream)) => Error::in_file(&path, stream.explain(flaw)),
                (LoadError::Save(flaw), Content::Original(_)) => Error::in_file(&path, flaw),
            })
        })
    }
}
