//! Where to cut a file into blocks, and how to pack each. Any plan is lossless; a good one is small and quick.

use alloc::vec::Vec;
use core::ops::Range;

use crate::MAX_BLOCK;
use crate::codec::{DEFLATE, LZMA, Method};

/// Neighbouring lumps share a block up to this size. Reading one of them unpacks all, and a frame may
/// need a dozen from as many blocks, so this trades the pack's size against the slowest frame.
const SHARED_BLOCK: usize = 16 << 10;
/// Less than this is not worth a block of its own.
const SMALLEST_BLOCK: usize = 256;
const DIRECTORY_ENTRY: usize = 16;

const PLAIN: Method = Method { codec: LZMA, context_bits: 3, position_bits: 0, stride: 0 };
/// A sound is read when it first plays, and a crowd that wakes needs several long ones within one frame.
const SAMPLES: Method = Method { codec: DEFLATE, context_bits: 0, position_bits: 0, stride: 1 };

/// For 16-bit fields. `stride` is a record's size, if the records tend to count upwards.
const fn words(stride: usize) -> Method {
    Method { codec: LZMA, context_bits: 0, position_bits: 1, stride: stride as u8 }
}

fn method_for(name: &[u8]) -> Method {
    match name.split(|&byte| byte == 0).next().unwrap_or_default() {
        b"LINEDEFS" => words(14),
        b"SSECTORS" | b"VERTEXES" => words(4),
        b"BLOCKMAP" => words(2),
        b"THINGS" | b"SIDEDEFS" | b"SEGS" | b"NODES" | b"SECTORS" | b"REJECT" => words(0),
        [b'D', b'S', ..] => SAMPLES,
        _ => PLAIN,
    }
}

/// Where each lump and the directory start, if the file is a WAD. They may overlap, or lie past its end.
fn starts(file: &[u8]) -> Option<Vec<(usize, Method)>> {
    let word = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let (count, offset) = (word(file, 4)?, word(file, 8)?);
    let directory = file.get(offset..).filter(|_| file[1..].starts_with(b"WAD"))?;
    let entries =
        directory.chunks_exact(DIRECTORY_ENTRY).take(count).filter(|entry| word(entry, 4) > Some(0));
    let lumps = entries.map(|entry| Some((word(entry, 0)?, method_for(&entry[8..]))));
    lumps.chain([Some((offset, words(DIRECTORY_ENTRY)))]).collect()
}

/// Blocks that cover the file from its first byte to its last.
pub fn blocks(file: &[u8]) -> Vec<(Range<usize>, Method)> {
    let mut starts = starts(file).unwrap_or_default();
    starts.retain(|&(start, _)| start < file.len());
    starts.extend([(0, PLAIN), (file.len(), PLAIN)]);
    starts.sort_by_key(|&(start, _)| start);

    let mut groups: Vec<(Range<usize>, Method)> = Vec::new();
    for &[(start, method), (end, _)] in starts.array_windows() {
        match groups.last_mut() {
            Some((group, its_method))
                if group.len() < SMALLEST_BLOCK
                    || *its_method == method && end - group.start <= SHARED_BLOCK =>
            {
                (group.end, *its_method) = (end, method);
            }
            _ => groups.push((start..end, method)),
        }
    }
    let cut = |(group, method): (Range<usize>, Method)| {
        group.clone().step_by(MAX_BLOCK).map(move |start| (start..group.end.min(start + MAX_BLOCK), method))
    };
    groups.into_iter().flat_map(cut).collect()
}
