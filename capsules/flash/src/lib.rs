//! A serial NOR flash as files: a game that is only read, and a store for apps' own. None of it needs a heap.

#![no_std]
#![forbid(unsafe_code)]

mod files;
mod game;
mod nor;
mod store;

use core::ops::Range;

use capsules_files::{Error, Files, Result};

pub use crate::files::FlashFiles;
pub use crate::game::Game;
pub use crate::nor::{Nor, PAGE, Port, SECTOR};
pub use crate::store::{Content, MAX_FILE, MAX_PATH};

static CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// Doom has a save's file open while it looks at another.
const OPEN_WHEN_ALONE: usize = 2;

/// The task of a files driver that has nothing but a store at these addresses.
pub async fn serve_alone((files, nor, addresses): (&'static Files, Nor, Range<u32>)) {
    files.serve::<MAX_PATH>(&mut FlashFiles::<OPEN_WHEN_ALONE>::new(nor, addresses)).await;
}

/// The same for names that differ only in the case of ASCII letters.
pub fn name_hash(name: &str) -> u32 {
    let mut digest = CRC.digest();
    name.bytes().for_each(|byte| digest.update(&[byte.to_ascii_lowercase()]));
    digest.finalize()
}

/// Empty unless it is UTF-8.
fn padded_text(bytes: &[u8]) -> &str {
    let len = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    str::from_utf8(&bytes[..len]).unwrap_or_default()
}
