//! One block: raw LZMA with no header and no end marker, perhaps of the differences between its bytes.

use bytemuck::{Pod, Zeroable};
use lzma_rust2::{Error, LzmaReader, Read};
use wad::ReadError;

use crate::{DAMAGED, MAX_BLOCK, NO_MEMORY};

/// What is unpacked between two pauses. Noise, the slowest case, takes 2 ms for it at 600 MHz.
const STEP: usize = 3 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Method {
    /// LZMA's `lc`: the high bits of the byte before that predict a literal.
    pub context_bits: u8,
    /// LZMA's `lp` and `pb`: the low bits of the position that do.
    pub position_bits: u8,
    /// Each byte is stored as its difference from the one this far before it. 0 stores it as it is.
    pub stride: u16,
}

impl Method {
    /// More bits would only cost memory.
    pub fn is_valid(self) -> bool {
        self.context_bits.saturating_add(self.position_bits) <= 4
    }

    /// Fills `bytes` from the start of a block of `size`.
    pub fn unpack(
        self,
        packed: &[u8],
        size: usize,
        bytes: &mut [u8],
        pause: &dyn Fn(),
    ) -> Result<(), ReadError> {
        let in_words = |error| if matches!(error, Error::OutOfMemory(_)) { NO_MEMORY } else { DAMAGED };
        let (context, position) = (self.context_bits.into(), self.position_bits.into());
        let mut reader =
            LzmaReader::new(packed, size as u64, context, position, position, MAX_BLOCK as u32, None)
                .map_err(in_words)?;
        for step in bytes.chunks_mut(STEP) {
            reader.read_exact(step).map_err(in_words)?;
            pause();
        }
        let stride = usize::from(self.stride);
        if stride > 0 {
            (stride..bytes.len()).for_each(|at| bytes[at] = bytes[at].wrapping_add(bytes[at - stride]));
        }
        Ok(())
    }

    #[cfg(feature = "write")]
    pub fn pack(self, bytes: &[u8]) -> alloc::vec::Vec<u8> {
        use lzma_rust2::{LzmaOptions, LzmaWriter, Write};

        let mut differences = bytes.to_vec();
        if self.stride > 0 {
            let later = differences.iter_mut().skip(self.stride.into());
            later.zip(bytes).for_each(|(byte, earlier)| *byte = byte.wrapping_sub(*earlier));
        }
        let (lc, lp) = (self.context_bits.into(), self.position_bits.into());
        let options =
            LzmaOptions { dict_size: MAX_BLOCK as u32, lc, lp, pb: lp, ..LzmaOptions::with_preset(6) };
        LzmaWriter::new_no_header(alloc::vec::Vec::new(), &options, false)
            .and_then(|mut writer| writer.write_all(&differences).and_then(|()| writer.finish()))
            .expect("the options are valid, and a vector takes all that is written")
    }
}
