//! Frames: a version, a kind, a body and a CRC-32, stuffed with COBS between two zeros.

use alloc::vec::Vec;

pub const VERSION: u8 = 1;

/// More than any frame takes on the wire.
const LONGEST: usize = 1024;

#[derive(Clone, Copy)]
pub enum Kind {
    Hello,
    Start,
    Turns,
}

pub enum Frame<'a> {
    Known(Kind, Body<'a>),
    OtherVersion,
}

/// What is left to read of a frame.
pub struct Body<'a>(pub &'a [u8]);

impl<'a> Body<'a> {
    pub fn slice(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.slice(N)?.try_into().ok()
    }

    pub fn word(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }
}

/// With a zero on each side, damage to one frame never costs its neighbour.
pub fn write(kind: Kind, out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>)) {
    let mut plain = Vec::with_capacity(128);
    plain.extend([VERSION, kind as u8]);
    fill(&mut plain);
    plain.extend(crc32fast::hash(&plain).to_le_bytes());

    let start = out.len() + 1;
    out.resize(start + cobs::max_encoding_length(plain.len()), 0);
    let length = cobs::encode(&plain, &mut out[start..]);
    out.truncate(start + length);
    out.push(0);
}

#[derive(Default)]
pub struct Deframer {
    bytes: Vec<u8>,
    is_spent: bool,
}

impl Deframer {
    /// Returns the frame that this byte ends, if it is whole.
    pub fn take(&mut self, byte: u8) -> Option<Frame<'_>> {
        if core::mem::replace(&mut self.is_spent, byte == 0) || self.bytes.len() == LONGEST {
            self.bytes.clear();
        }
        if byte != 0 {
            self.bytes.push(byte);
            return None;
        }
        let length = cobs::decode_in_place(&mut self.bytes).ok()?;
        let (plain, checksum) = self.bytes[..length].split_last_chunk()?;
        match plain {
            _ if crc32fast::hash(plain) != u32::from_le_bytes(*checksum) => None,
            [VERSION, kind, body @ ..] => {
                let kind = [Kind::Hello, Kind::Start, Kind::Turns].get(usize::from(*kind))?;
                Some(Frame::Known(*kind, Body(body)))
            }
            [_, _, ..] => Some(Frame::OtherVersion),
            _ => None,
        }
    }
}
