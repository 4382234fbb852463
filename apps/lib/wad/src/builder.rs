use alloc::vec::Vec;

use crate::LumpName;

const HEADER_SIZE: usize = 12;

/// Writes a PWAD that holds these lumps in order.
pub fn build<'a>(lumps: impl IntoIterator<Item = (impl Into<LumpName>, &'a [u8])>) -> Vec<u8> {
    let word = |value: usize| (value as u32).to_le_bytes();
    let (mut data, mut directory, mut count) = (Vec::new(), Vec::new(), 0);
    for (name, bytes) in lumps {
        directory.extend(word(HEADER_SIZE + data.len()));
        directory.extend(word(bytes.len()));
        directory.extend(name.into().bytes());
        data.extend_from_slice(bytes);
        count += 1;
    }
    [b"PWAD", &word(count)[..], &word(HEADER_SIZE + data.len()), &data, &directory].concat()
}
