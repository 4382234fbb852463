//! The file that the vendor's `F101BOOT` USB drive takes.

const PAYLOAD: usize = 256;
const HAS_FAMILY: usize = 0x2000;
/// This family may write only from the application area up.
const FAMILY: usize = 0x3130_3146;

/// Each part comes after its offset in the flash. Sectors that none touches stay as they are.
pub fn encode(parts: &[(usize, Vec<u8>)]) -> Vec<u8> {
    let payloads =
        parts.iter().flat_map(|(offset, bytes)| (*offset..).step_by(PAYLOAD).zip(bytes.chunks(PAYLOAD)));
    let count = payloads.clone().count();
    let mut file = Vec::new();
    for (index, (offset, payload)) in payloads.enumerate() {
        let header = [0x0A32_4655, 0x9E5D_5157, HAS_FAMILY, offset, payload.len(), index, count, FAMILY];
        file.extend(header.into_iter().flat_map(|word| (word as u32).to_le_bytes()));
        file.extend(payload);
        file.resize(512 * index + 508, 0);
        file.extend(0x0AB1_6F30_u32.to_le_bytes());
    }
    file
}
