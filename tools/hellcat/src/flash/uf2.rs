//! The file that the vendor's `F101BOOT` USB drive takes.

use anyhow::Result;

use super::loader::{APPLICATION, application};

const PAYLOAD: usize = 256;
const HAS_FAMILY: usize = 0x2000;
/// This family may write only the application area.
const FAMILY: usize = 0x3130_3146;

pub fn encode(image: &[u8]) -> Result<Vec<u8>> {
    let data = application(image)?;
    let count = data.len().div_ceil(PAYLOAD);
    let mut file = Vec::new();
    for (index, payload) in data.chunks(PAYLOAD).enumerate() {
        let offset = APPLICATION + index * PAYLOAD;
        let header = [0x0A32_4655, 0x9E5D_5157, HAS_FAMILY, offset, payload.len(), index, count, FAMILY];
        file.extend(header.into_iter().flat_map(|word| (word as u32).to_le_bytes()));
        file.extend(payload);
        file.resize(512 * index + 508, 0);
        file.extend(0x0AB1_6F30_u32.to_le_bytes());
    }
    Ok(file)
}
