//! A file of two halves that are overwritten in turn, so that a power cut spoils one at most.
//!
//! A half ends with its content and a trailer: the content's length, a sequence number, a CRC-32 of those three,
//! and a mark that includes the format's version. Numbers are 32 bits, low byte first.
//!
//! The second half is written first. That gives the file its final length at once, so a card never has to grow
//! a file that holds something. In flash, the unused parts take no room.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use doom_world::{Flaw, OutOfMemory};
use wad::Source;

use super::{IN_FLASH, Outbox, Place, Write, stream::Stream};
use crate::{Error, Host, Problem, host::File};

const TRAILER_SIZE: usize = 16;
/// How much of a half is held while it is checked.
const PIECE_SIZE: usize = 512;

#[derive(Clone, Copy)]
pub struct Format {
    pub mark: [u8; 4],
    pub half_size: u32,
}

pub struct TwinFile {
    pub path: String,
    pub format: Format,
}

/// In the order in which they are preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Half {
    Blank,
    Damaged,
    OtherVersion,
    Good { sequence: u32, start: u32, length: u32 },
}

impl TwinFile {
    /// The content that was last written whole, if any ever was.
    pub fn read(&self, host: &mut dyn Host) -> Result<Option<Box<Stream>>, Error> {
        let Some(file) = File::find(host, &self.path)? else { return Ok(None) };
        let in_file = |problem| Error::in_file(&self.path, problem);
        let halves = self.format.halves(&file).map_err(in_file)?;
        match halves[0].max(halves[1]) {
            Half::Good { start, length, .. } => {
                if halves.contains(&Half::Damaged) {
                    let path = &self.path;
                    host.warn(format_args!("{path}: one of its two copies is damaged, so the other is used"));
                }
                Ok(Some(Stream::new(file, start..start + length).into()))
            }
            Half::Blank => Ok(None),
            Half::OtherVersion => Err(Problem::OtherVersion),
            Half::Damaged => Err(Flaw::Damaged("its checksum is wrong").into()),
        }
        .map_err(in_file)
    }

    /// Queues the overwriting of the older half.
    pub fn write(
        &self,
        mut content: Vec<u8>,
        receipt: Option<&'static str>,
        outbox: &mut Outbox,
    ) -> Result<(), Error> {
        if TRAILER_SIZE + content.len() > self.format.half_size as usize {
            return Err(Error::in_file(&self.path, Problem::TooLarge(self.format.half_size as usize >> 10)));
        }
        content.try_reserve_exact(TRAILER_SIZE).map_err(|_| OutOfMemory)?;
        let path = if outbox.goes_to_flash { format!("{IN_FLASH}{}", self.path) } else { self.path.clone() };
        outbox.writes.push_back(Write {
            path,
            place: Place::OlderHalf(self.format),
            bytes: content,
            receipt,
        });
        Ok(())
    }
}

impl Format {
    /// Adds the trailer, and tells where in the file all of it belongs. The file may be on a card that has just
    /// come or gone, so this is left until the write starts.
    pub fn finish(self, path: &str, bytes: &mut Vec<u8>, host: &mut dyn Host) -> Result<u32, Error> {
        let halves = match File::find(host, path)? {
            Some(file) => self.halves(&file).map_err(|problem| Error::in_file(path, problem))?,
            None => [Half::Blank; 2],
        };
        let (sequence, end) = match halves {
            [first, second @ Half::Good { sequence, .. }] if second > first => (sequence.wrapping_add(1), 1),
            [Half::Good { sequence, .. }, _] => (sequence.wrapping_add(1), 2),
            _ => (0, 2),
        };
        bytes.extend([bytes.len() as u32, sequence].map(u32::to_le_bytes).as_flattened());
        bytes.extend([crc32fast::hash(bytes).to_le_bytes(), self.mark].as_flattened());
        Ok(end * self.half_size - bytes.len() as u32)
    }

    fn halves(self, file: &File) -> Result<[Half; 2], Problem> {
        Ok([self.half(file, self.half_size)?, self.half(file, 2 * self.half_size)?])
    }

    fn half(self, file: &File, end: u32) -> Result<Half, Problem> {
        let content_end = end - TRAILER_SIZE as u32;
        // A first write that was cut short has left a file that starts with zeros.
        let is_short = file.size() < end.into();
        let trailer = file.part(if is_short { 0 } else { content_end }, TRAILER_SIZE)?;
        if trailer.iter().all(|&byte| byte == 0) {
            return Ok(Half::Blank);
        }
        let (false, &[length, sequence, checksum, mark]) = (is_short, trailer.as_chunks().0) else {
            return Ok(Half::Damaged);
        };
        if mark != self.mark {
            return Ok(if mark[..3] == self.mark[..3] { Half::OtherVersion } else { Half::Damaged });
        }
        let content_size = u32::from_le_bytes(length).min(self.half_size - TRAILER_SIZE as u32);
        let (start, mut hasher, mut piece) =
            (content_end - content_size, crc32fast::Hasher::new(), [0; PIECE_SIZE]);
        for offset in (start..content_end).step_by(PIECE_SIZE) {
            let piece = &mut piece[..PIECE_SIZE.min((content_end - offset) as usize)];
            file.read_at(offset, piece)?;
            hasher.update(piece);
        }
        hasher.update([length, sequence].as_flattened());
        Ok(match hasher.finalize() == u32::from_le_bytes(checksum) {
            true => Half::Good { sequence: u32::from_le_bytes(sequence), start, length: content_size },
            false => Half::Damaged,
        })
    }
}
