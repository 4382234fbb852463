//! What the launcher wants of a WAD, or of a pack of them: its kind of maps, and its title picture.

use alloc::vec::Vec;

use libtock::files::{Entry, File, Folder};
use libtock::heap;
use pack::{Member, Pack};
use wad::{Library, Picture, ReadError, Source};

use crate::catalog::{PACKS, has_ending};
use crate::sheet::{Palette, Sheet, rgb};

pub const TITLE_WIDTH: usize = 320;
pub const TITLE_HEIGHT: usize = 200;
/// Enough for the widest title pictures that are made for this engine's format.
const LARGEST_TITLE: usize = 256 * 1024;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Maps {
    None,
    /// `E1M1` and so on, up to this episode.
    Episodes(u8),
    /// `MAP01` and so on.
    Numbered,
}

impl Maps {
    /// Whether a game with these maps can play an add-on. The shareware game takes none.
    pub fn can_play(self, add_on: Self) -> bool {
        match (self, add_on) {
            (Self::Episodes(has), Self::Episodes(needs)) => has >= needs.clamp(2, 4),
            (_, Self::None) => self > Self::Episodes(1),
            _ => self == add_on,
        }
    }
}

struct CardFile(File);

impl Source for CardFile {
    fn size(&self) -> u64 {
        self.0.len().into()
    }

    fn read_at(&self, offset: u32, buffer: &mut [u8]) -> Result<(), ReadError> {
        (self.0.read_at(offset, buffer) == Ok(buffer.len())).then_some(()).ok_or(ReadError("unreadable"))
    }
}

fn members(pack: File) -> Option<Vec<Member>> {
    Pack::open(CardFile(pack), || {}).ok().map(Pack::members)
}

/// Whether a pack starts with something else than a game. One that is damaged is left for Doom to name.
pub fn packs_an_add_on(pack: File) -> bool {
    let (mut kind, first) = ([0; 4], members(pack).and_then(|members| members.into_iter().next()));
    first.is_some_and(|first| first.read_at(0, &mut kind).is_ok() && kind != *b"IWAD")
}

fn library_of_pack(path: &str, pack: File) -> Option<Library> {
    let mut wads = members(pack)?.into_iter().filter(|member| has_ending(member.name(), &["wad"]));
    let mut library = Library::open(path, wads.next()?).ok()?;
    wads.try_for_each(|wad| library.add(path, wad)).ok().map(|()| library)
}

/// One that is damaged just has nothing to show. Doom says what is wrong with it.
pub struct WadFile(Library);

impl WadFile {
    pub fn open(path: &str) -> Option<Self> {
        Self::read(path, File::open(path).ok()?)
    }

    /// A directory that leaves no room for the title picture is dropped again.
    fn read(path: &str, file: File) -> Option<Self> {
        let is_pack = has_ending(path, &PACKS);
        let library =
            if is_pack { library_of_pack(path, file) } else { Library::open(path, CardFile(file)).ok() };
        library.filter(|_| heap::available() > LARGEST_TITLE + 2 * TITLE_WIDTH * TITLE_HEIGHT).map(Self)
    }

    /// Spares the search through a folder of hundreds, unless the folder has changed.
    pub fn open_listed(path: &str, entry: &Entry) -> Option<Self> {
        let folder = Folder::open(path.strip_suffix(&entry.name)?).ok()?;
        match folder.open_entry(entry).ok().filter(|file| file.len() == entry.len) {
            Some(file) => Self::read(path, file),
            None => Self::open(path),
        }
    }

    pub fn maps(&self) -> Maps {
        let maps = self.0.ids().map(|id| match self.0.name(id).bytes() {
            [b'E', episode @ b'1'..=b'9', b'M', b'1'..=b'9', 0, ..] => Maps::Episodes(episode - b'0'),
            [b'M', b'A', b'P', b'0'..=b'9', b'0'..=b'9', 0, ..] => Maps::Numbered,
            _ => Maps::None,
        });
        maps.max().unwrap_or(Maps::None)
    }

    pub fn palette(&self) -> Option<Palette> {
        Some(self.0.palette()?.map(rgb))
    }

    /// Of a wide picture, the middle.
    pub fn title(&self) -> Option<Sheet> {
        let lump =
            self.0.read(self.0.find("TITLEPIC").filter(|&id| self.0.size(id) <= LARGEST_TITLE)?).ok()?;
        let picture = Picture::parse(&lump)?;
        let mut sheet = Sheet::new(TITLE_WIDTH, TITLE_HEIGHT);
        let margin = usize::from(picture.header.width).saturating_sub(TITLE_WIDTH) / 2;
        for x in 0..TITLE_WIDTH {
            for post in picture.column(margin + x) {
                sheet
                    .column_mut(x, post.top.into())
                    .zip(post.pixels)
                    .for_each(|(pixel, &index)| *pixel = index);
            }
        }
        Some(sheet)
    }
}
