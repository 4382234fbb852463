//! A file of two halves that are overwritten in turn, so that a power cut spoils one at most.
//!
//! Each half starts with a mark that includes the format's version, a CRC-32 of all that follows it,
//! a sequence number and the length of the content. Numbers are 32 bits, low byte first.

use alloc::{string::String, vec::Vec};

use doom_world::{
    Flaw,
    table::{filled, reserved},
};
use wad::Source;

use super::{Outbox, Write};
use crate::{Error, Host, Problem, host::File};

const HEADER_SIZE: usize = 16;
const CHECKED_FROM: usize = 8;

pub struct TwinFile {
    pub path: String,
    pub mark: [u8; 4],
    pub half_size: u32,
}

enum Half {
    Blank,
    Damaged,
    OtherVersion,
    Good { sequence: u32, content: Vec<u8> },
}

impl Half {
    fn sequence(&self) -> Option<u32> {
        if let Self::Good { sequence, .. } = self { Some(*sequence) } else { None }
    }
}

impl TwinFile {
    /// The content that was last written whole, if any ever was.
    pub fn read(&self, host: &mut dyn Host) -> Result<Option<Vec<u8>>, Error> {
        let Some(file) = File::find(host, &self.path)? else { return Ok(None) };
        let mut halves = self.halves(&file)?;
        halves.sort_by_key(Half::sequence);
        match halves {
            [other, Half::Good { content, .. }] => {
                if matches!(other, Half::Damaged) {
                    host.warn(format_args!(
                        "{}: one of its two copies is damaged, so the other is used",
                        self.path
                    ));
                }
                Ok(Some(content))
            }
            [Half::Blank, Half::Blank] => Ok(None),
            [Half::OtherVersion, _] | [_, Half::OtherVersion] => {
                Err(Error::in_file(&self.path, Problem::OtherVersion))
            }
            _ => Err(Error::in_file(&self.path, Flaw::Damaged("its checksum is wrong"))),
        }
    }

    /// Queues the overwriting of the older half. No other write to this file may be waiting.
    pub fn write(
        &self,
        content: &[u8],
        receipt: Option<&'static str>,
        outbox: &mut Outbox,
        host: &mut dyn Host,
    ) -> Result<(), Error> {
        if HEADER_SIZE + content.len() > self.half_size as usize {
            return Err(Error::in_file(&self.path, Problem::TooLarge(self.half_size as usize >> 10)));
        }
        let (size, [first, second]) = match File::find(host, &self.path)? {
            Some(file) => (file.size(), self.halves(&file)?.each_ref().map(Half::sequence)),
            None => (0, [None; 2]),
        };
        let sequence = first.max(second).map_or(0, |newest| newest.wrapping_add(1));
        let mut bytes = reserved(HEADER_SIZE + content.len())?;
        bytes.extend(
            [self.mark, [0; 4], sequence.to_le_bytes(), (content.len() as u32).to_le_bytes()].as_flattened(),
        );
        bytes.extend(content);
        let checksum = crc32fast::hash(&bytes[CHECKED_FROM..]);
        bytes[self.mark.len()..CHECKED_FROM].copy_from_slice(&checksum.to_le_bytes());

        if let Some(missing @ 1..) = u64::from(2 * self.half_size).checked_sub(size) {
            let bytes = filled(0, missing as usize)?;
            outbox.writes.push_back(Write {
                path: self.path.clone(),
                offset: size as u32,
                bytes,
                receipt: None,
            });
        }
        let offset = if first > second { self.half_size } else { 0 };
        outbox.writes.push_back(Write { path: self.path.clone(), offset, bytes, receipt });
        Ok(())
    }

    fn halves(&self, file: &File) -> Result<[Half; 2], Error> {
        let half = |offset| self.half(file, offset).map_err(|problem| Error::in_file(&self.path, problem));
        Ok([half(0)?, half(self.half_size)?])
    }

    fn half(&self, file: &File, offset: u32) -> Result<Half, Problem> {
        let header = file.part(offset, HEADER_SIZE)?;
        if header.iter().all(|&byte| byte == 0) {
            return Ok(Half::Blank);
        }
        let &[mark, checksum, sequence, length] = header.as_chunks().0 else { return Ok(Half::Damaged) };
        if mark != self.mark {
            return Ok(if mark[..3] == self.mark[..3] { Half::OtherVersion } else { Half::Damaged });
        }
        let content =
            file.part(offset + HEADER_SIZE as u32, u32::from_le_bytes(length).min(self.half_size) as usize)?;
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&header[CHECKED_FROM..]);
        hasher.update(&content);
        Ok(match hasher.finalize() == u32::from_le_bytes(checksum) {
            true => Half::Good { sequence: u32::from_le_bytes(sequence), content },
            false => Half::Damaged,
        })
    }
}
