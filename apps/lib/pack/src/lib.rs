//! WADs compressed without loss, in blocks that can be read at random.
//!
//! A [`Pack`] holds one file or several: WADs, and any patches and demos that go with them. Each [`Member`]
//! is a [`wad::Source`] with the very bytes of the file that was packed. `docs/packs.md` has the format.
//!
//! ```
//! let wad = wad::build([("DEMO1", &b"a lump"[..])]);
//! let bytes = pack::write(&[("tiny.wad", &wad)], |_, _| {})?;
//!
//! let member = pack::Pack::open(bytes, || {})?.members().remove(0);
//! let library = wad::Library::open("tiny.wad", member)?;
//! assert_eq!(library.size(library.find("DEMO1").unwrap()), 6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "write")]
extern crate std;

mod cache;
mod codec;
mod format;
mod reader;
#[cfg(feature = "write")]
mod writer;

use alloc::vec::Vec;

pub use format::{MAX_BLOCK, checksum, is_pack};
pub use reader::{Member, Pack};
use wad::ReadError;
#[cfg(feature = "write")]
pub use writer::{WriteError, write};

const NOT_A_PACK: ReadError = ReadError("the pack is damaged, or not a pack at all");
const OTHER_VERSION: ReadError =
    ReadError("the pack is damaged or from another version: pack its WADs again");
const CUT_SHORT: ReadError = ReadError("the pack is damaged: it is cut short");
const DAMAGED: ReadError = ReadError("the pack is damaged: pack its WADs again");
const NO_MEMORY: ReadError = ReadError("there is not enough memory to unpack it");

fn zeroed<T: bytemuck::Pod>(count: usize) -> Result<Vec<T>, ReadError> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).map_err(|_| NO_MEMORY)?;
    items.resize(count, T::zeroed());
    Ok(items)
}
