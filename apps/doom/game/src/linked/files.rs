//! Whether all boards have the same WADs and patches. Their names do not count, nor whether they are packed.

use alloc::{format, string::String, vec, vec::Vec};

use crc32fast::Hasher;
use wad::Library;

use crate::Error;

/// The checksums on a card. The last stands for all further files too.
const MAX_LISTED: usize = 10;
const PIECE: usize = 32 << 10;

#[derive(Clone)]
pub struct Digest {
    pub name: String,
    pub checksum: u32,
}

/// The checksums of this board's files, as far as they have been read.
pub struct Files {
    digests: Vec<Digest>,
    /// The next lump, and the place in it.
    cursor: (usize, usize),
    piece: Vec<u8>,
}

/// What a board shows of its files: their checksums, and the name of one that some other board lacks.
struct Card<'a> {
    checksums: &'a [[u8; 4]],
    odd_name: &'a [u8],
}

impl<'a> Card<'a> {
    /// `None` from a board that is still reading.
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let (&count, rest) = bytes.split_first()?;
        let (checksums, odd_name) = rest.split_at_checked(4 * usize::from(count))?;
        Some(Self { checksums: checksums.as_chunks().0, odd_name })
    }
}

impl Files {
    pub fn new(library: &Library, patches: &[Digest]) -> Self {
        let wads = library.file_names().map(|name| Digest { name: name.into(), checksum: 0 });
        let checksum = crc32fast::hash(env!("CARGO_PKG_VERSION").as_bytes());
        let engine = Digest { name: "version of Doom".into(), checksum };
        let digests = wads.chain(patches.iter().cloned()).chain([engine]).collect();
        Self { digests, cursor: (0, 0), piece: vec![0; PIECE] }
    }

    pub fn is_read(&self) -> bool {
        self.piece.is_empty()
    }

    pub fn percent_read(&self, library: &Library) -> usize {
        100 * self.cursor.0 / library.ids().len()
    }

    /// Reads one more piece.
    pub fn read_on(&mut self, library: &Library) -> Result<(), Error> {
        let (index, offset) = self.cursor;
        let Some(lump) = library.id(index) else {
            self.piece = Vec::new();
            self.fold_surplus();
            return Ok(());
        };
        // A lump that lies outside its file does no harm until it is used.
        let size = library.check(lump).map_or(0, |()| library.size(lump));
        let piece = &mut self.piece[..(size - offset).min(PIECE)];
        if !piece.is_empty() {
            library.read_at(lump, offset, piece)?;
        }
        let checksum = &mut self.digests[library.file_index(lump)].checksum;
        let mut hasher = Hasher::new_with_initial(*checksum);
        hasher.update(&library.name(lump).bytes());
        hasher.update(piece);
        *checksum = hasher.finalize();
        self.cursor = if offset + PIECE < size { (index, offset + PIECE) } else { (index + 1, 0) };
        Ok(())
    }

    fn fold_surplus(&mut self) {
        if self.digests.len() > MAX_LISTED {
            let rest = self.digests.split_off(MAX_LISTED - 1);
            let bytes = Vec::from_iter(rest.iter().flat_map(|digest| digest.checksum.to_le_bytes()));
            let name = format!("{} or a later file", rest[0].name);
            self.digests.push(Digest { name, checksum: crc32fast::hash(&bytes) });
        }
    }

    fn checksums(&self) -> impl Iterator<Item = [u8; 4]> {
        self.digests.iter().map(|digest| digest.checksum.to_le_bytes())
    }

    fn lacking_on(&self, card: &Card) -> Option<&str> {
        let digest = self.digests.iter().find(|it| !card.checksums.contains(&it.checksum.to_le_bytes()))?;
        Some(digest.name.trim_start_matches('/'))
    }

    /// This board's card, given those of the others.
    pub fn card<'a>(&self, others: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
        if !self.is_read() {
            return Vec::new();
        }
        let odd_name = others.filter_map(Card::read).find_map(|card| self.lacking_on(&card)).unwrap_or("");
        [self.digests.len() as u8]
            .into_iter()
            .chain(self.checksums().flatten())
            .chain(odd_name.bytes())
            .collect()
    }

    /// How the files of the player `who` differ from these, once that can be told.
    pub fn difference(&self, who: &str, card: &[u8]) -> Option<String> {
        let card = Card::read(card).filter(|_| self.is_read())?;
        let has_more = card.checksums.iter().any(|theirs| self.checksums().all(|mine| mine != *theirs));
        let theirs = String::from_utf8_lossy(card.odd_name);
        Some(match self.lacking_on(&card) {
            _ if self.checksums().eq(card.checksums.iter().copied()) => return None,
            Some(mine) if has_more => format!("{who} has a different {mine}"),
            Some(mine) => format!("{who} lacks {mine}"),
            None if has_more && theirs.is_empty() => return None,
            None if has_more => format!("{who} has {theirs}, which you lack"),
            None => format!("{who} has the same files in another order"),
        })
    }

    pub fn matches(&self, card: &[u8]) -> bool {
        self.is_read() && Card::read(card).is_some_and(|it| self.checksums().eq(it.checksums.iter().copied()))
    }
}
