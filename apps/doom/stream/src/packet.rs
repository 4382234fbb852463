//! The wrapping by which a reader finds frames among damaged bytes.

use alloc::vec::Vec;

use crate::{Frame, body};

pub const VERSION: u8 = 1;

const MAGIC: [u8; 2] = *b"HV";
/// The magic, the version, and the length twice, so that a damaged one keeps no reader waiting.
const HEADER: usize = 7;
const CHECKSUM: usize = 4;

impl Frame {
    /// Appends the frame's packet.
    pub fn encode(&self, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        bytes.extend([MAGIC[0], MAGIC[1], VERSION, 0, 0, 0, 0]);
        bytes.extend(self.tic.to_le_bytes());
        body::write(&self.sketch, bytes);
        let len = (bytes.len() - start - HEADER) as u16;
        bytes[start + 3..start + HEADER].copy_from_slice([len, !len].map(u16::to_le_bytes).as_flattened());
        bytes.extend(crc32fast::hash(&bytes[start..]).to_le_bytes());
    }

    fn decode(content: &[u8]) -> Option<Self> {
        let (tic, sketch) = content.split_first_chunk()?;
        Some(Self { tic: u32::from_le_bytes(*tic), sketch: body::read(sketch)? })
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the board sends version {0} of the vector stream, and this program reads version {VERSION}")]
pub struct OtherVersion(pub u8);

#[derive(Default)]
pub struct FrameReader {
    pending: Vec<u8>,
}

impl FrameReader {
    /// The frames that these bytes complete. What is damaged is passed over.
    pub fn take(&mut self, bytes: &[u8]) -> Result<Vec<Frame>, OtherVersion> {
        self.pending.extend_from_slice(bytes);
        let (mut frames, mut rest) = (Vec::new(), &self.pending[..]);
        while let Some(&[m0, m1, version, low, high, not_low, not_high]) = rest.first_chunk() {
            let mut used = 1;
            if [m0, m1, low, high] == [MAGIC[0], MAGIC[1], !not_low, !not_high] {
                let len = HEADER + usize::from(u16::from_le_bytes([low, high]));
                let Some(checksum) = rest.get(len..len + CHECKSUM) else { break };
                if checksum == crc32fast::hash(&rest[..len]).to_le_bytes() {
                    if version != VERSION {
                        return Err(OtherVersion(version));
                    }
                    frames.extend(Frame::decode(&rest[HEADER..len]));
                    used = len + CHECKSUM;
                }
            }
            rest = &rest[used..];
        }
        self.pending.drain(..self.pending.len() - rest.len());
        Ok(frames)
    }
}
