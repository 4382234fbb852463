//! The one read-only file that `hellcat flash` puts beside the image: a label in one sector, and then its bytes.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::nor::{Nor, SECTOR};
use crate::{Result, padded_text};

const MARK: [u8; 8] = *b"HCFLFILE";
const VERSION: u32 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Game {
    mark: [u8; 8],
    version: u32,
    pub len: u32,
    name: [u8; 48],
}

impl Game {
    /// From the label's address to that of the first byte.
    pub const CONTENT: u32 = SECTOR as u32;

    /// The game in these addresses, if there is one.
    pub async fn find(nor: &mut Nor, room: Range<u32>) -> Result<Option<Self>> {
        let game: Self = bytemuck::pod_read_unaligned(nor.read(room.start, size_of::<Self>()).await?);
        let fits = u64::from(Self::CONTENT) + u64::from(game.len) <= room.len() as u64;
        let is_named = !game.name().is_empty() && !game.name().contains('/');
        Ok(Some(game).filter(|game| game.mark == MARK && game.version == VERSION && fits && is_named))
    }

    pub fn name(&self) -> &str {
        padded_text(&self.name)
    }
}
