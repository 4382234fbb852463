//! One block: raw LZMA or raw Deflate, of its bytes or of the differences between them.

use bytemuck::{Pod, Zeroable};
use lzma_rust2::{Error, LzmaReader, Read};
use miniz_oxide::inflate::{TINFLStatus, decompress_slice_iter_to_slice};
use wad::ReadError;

use crate::{DAMAGED, MAX_BLOCK, NO_MEMORY};

/// The bytes between two pauses. Noise in LZMA, the slowest case, takes under 3 ms for them at 600 MHz.
const STEP: usize = 3 << 10;

/// With no header and no end marker.
pub const LZMA: u8 = 0;
/// A sixth larger, and five times as fast.
pub const DEFLATE: u8 = 1;

#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Method {
    pub codec: u8,
    /// LZMA's `lc`: the high bits of the byte before that predict a literal.
    pub context_bits: u8,
    /// LZMA's `lp` and `pb`: the low bits of the position that do.
    pub position_bits: u8,
    /// Each byte is stored as its difference from the one this far before it. 0 stores it as it is.
    pub stride: u8,
}

impl Method {
    /// More bits would only cost memory.
    pub fn is_valid(self) -> bool {
        matches!(self.codec, LZMA | DEFLATE) && self.context_bits.saturating_add(self.position_bits) <= 4
    }

    /// Fills `bytes` from the start of a block of `size`.
    pub fn unpack(
        self,
        packed: &[u8],
        size: usize,
        bytes: &mut [u8],
        pause: &dyn Fn(),
    ) -> Result<(), ReadError> {
        match self.codec {
            DEFLATE => inflate(packed, bytes, pause)?,
            _ => self.unpack_lzma(packed, size, bytes, pause).map_err(|error| match error {
                Error::OutOfMemory(_) => NO_MEMORY,
                _ => DAMAGED,
            })?,
        }
        let stride = usize::from(self.stride);
        if stride > 0 {
            (stride..bytes.len()).for_each(|at| bytes[at] = bytes[at].wrapping_add(bytes[at - stride]));
        }
        Ok(())
    }

    fn unpack_lzma(
        self,
        packed: &[u8],
        size: usize,
        bytes: &mut [u8],
        pause: &dyn Fn(),
    ) -> Result<(), Error> {
        let (context, position) = (self.context_bits.into(), self.position_bits.into());
        let mut reader =
            LzmaReader::new(packed, size as u64, context, position, position, MAX_BLOCK as u32, None)?;
        bytes.chunks_mut(STEP).try_for_each(|step| reader.read_exact(step).map(|()| pause()))
    }

    #[cfg(feature = "write")]
    pub fn pack(self, bytes: &[u8]) -> alloc::vec::Vec<u8> {
        use lzma_rust2::{LzmaOptions, LzmaWriter, Write};

        let mut differences = bytes.to_vec();
        if self.stride > 0 {
            let later = differences.iter_mut().skip(self.stride.into());
            later.zip(bytes).for_each(|(byte, earlier)| *byte = byte.wrapping_sub(*earlier));
        }
        if self.codec == DEFLATE {
            return miniz_oxide::deflate::compress_to_vec(&differences, 9);
        }
        let (lc, lp) = (self.context_bits.into(), self.position_bits.into());
        let options =
            LzmaOptions { dict_size: MAX_BLOCK as u32, lc, lp, pb: lp, ..LzmaOptions::with_preset(6) };
        LzmaWriter::new_no_header(alloc::vec::Vec::new(), &options, false)
            .and_then(|mut writer| writer.write_all(&differences).and_then(|()| writer.finish()))
            .expect("the options are valid, and a vector takes all that is written")
    }
}

/// Its 11 KiB of tables are on the stack, so it keeps a frame of its own.
#[inline(never)]
fn inflate(packed: &[u8], bytes: &mut [u8], pause: &dyn Fn()) -> Result<(), ReadError> {
    match decompress_slice_iter_to_slice(bytes, packed.chunks(STEP).inspect(|_| pause()), false, true) {
        Ok(length) if length == bytes.len() => Ok(()),
        Err(TINFLStatus::HasMoreOutput) => Ok(()),
        _ => Err(DAMAGED),
    }
}
