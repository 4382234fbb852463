//! Makes a pack. The same files always give the same bytes.

mod plan;

use alloc::{string::String, vec::Vec};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::codec::Method;
use crate::format::{self, BlockEntry, FileEntry, Header, MAGIC, MAX_BLOCKS, MAX_FILES, MAX_NAME, VERSION};

/// Over all files. Freedoom has 28 MiB.
const MAX_BYTES: usize = 1 << 30;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WriteError {
    #[error("a pack holds from 1 to {MAX_FILES} files")]
    FileCount,
    #[error("a pack holds at most {} MiB in {MAX_BLOCKS} blocks", MAX_BYTES >> 20)]
    TooLarge,
    #[error("{0}: a name in a pack has at most {MAX_NAME} bytes, and no slash, colon or double quote")]
    BadName(String),
    #[error("two files are called {0}")]
    SameName(String),
}

/// Packs named files, on every core. `progress` is told how many blocks are begun, and of how many.
pub fn write(files: &[(&str, &[u8])], progress: impl Fn(usize, usize) + Sync) -> Result<Vec<u8>, WriteError> {
    if !(1..=MAX_FILES).contains(&files.len()) {
        return Err(WriteError::FileCount);
    }
    let (mut entries, mut ends, mut pieces) = (Vec::new(), Vec::new(), Vec::new());
    for (index, &(name, bytes)) in files.iter().enumerate() {
        if !format::is_name(name) {
            return Err(WriteError::BadName(name.into()));
        }
        if files[..index].iter().any(|(earlier, _)| earlier.eq_ignore_ascii_case(name)) {
            return Err(WriteError::SameName(name.into()));
        }
        let plan = plan::blocks(bytes);
        let mut entry =
            FileEntry { name: [0; _], blocks: plan.len() as u32, checksum: format::checksum(bytes) };
        entry.name[..name.len()].copy_from_slice(name.as_bytes());
        entries.push(entry);
        ends.extend(plan.iter().map(|(span, _)| span.end as u32));
        pieces.extend(plan.into_iter().map(|(span, method)| (&bytes[span], method)));
    }
    if pieces.len() > MAX_BLOCKS || files.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() > MAX_BYTES {
        return Err(WriteError::TooLarge);
    }

    let (mut blocks, mut data) = (Vec::new(), Vec::new());
    for ((packed, &(_, method)), end) in pack_all(&pieces, progress).zip(&pieces).zip(ends) {
        data.extend_from_slice(&packed);
        blocks.push(BlockEntry {
            end,
            packed_end: data.len() as u32,
            checksum: format::checksum(&packed),
            method,
        });
    }
    let header = Header {
        magic: MAGIC,
        version: VERSION,
        files: entries.len() as u32,
        blocks: blocks.len() as u32,
        checksum: format::checksum_of_tables(&entries, &blocks),
    };
    Ok([bytemuck::bytes_of(&header), bytemuck::cast_slice(&entries), bytemuck::cast_slice(&blocks), &data]
        .concat())
}

fn pack_all(
    pieces: &[(&[u8], Method)],
    progress: impl Fn(usize, usize) + Sync,
) -> impl Iterator<Item = Vec<u8>> {
    let packed = Vec::from_iter(pieces.iter().map(|_| OnceLock::new()));
    let next = AtomicUsize::new(0);
    let work = || {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && let Some(&(bytes, method)) = pieces.get(index)
        {
            progress(index, pieces.len());
            packed[index].get_or_init(|| method.pack(bytes));
        }
    };
    thread::scope(|scope| {
        (0..thread::available_parallelism().map_or(1, usize::from)).for_each(|_| _ = scope.spawn(work));
    });
    packed.into_iter().filter_map(OnceLock::into_inner)
}
