//! MIPI DSI packets. The host leaves their check bits to software.

use crc::{CRC_16_MCRF4XX, Crc, NoTable};

pub(super) const CHECKSUM: Crc<u16, NoTable> = Crc::<u16, NoTable>::new(&CRC_16_MCRF4XX);

/// The header bits that each bit of the error-correcting code covers.
const ECC_MASKS: [u32; 6] = [0xF1_2CB7, 0xF2_555B, 0x74_9A6D, 0xB8_E38E, 0xDF_03F0, 0xEF_FC00];

#[derive(Clone, Copy)]
pub(super) enum Kind {
    VerticalSyncStart = 0x01,
    Command = 0x05,
    VerticalSyncEnd = 0x11,
    CommandWithParameter = 0x15,
    Blanking = 0x19,
    HorizontalSyncStart = 0x21,
    HorizontalSyncEnd = 0x31,
    LongCommand = 0x39,
    Rgb888 = 0x3E,
}

/// A packet's first four bytes. `field` is a short packet's data, or a long one's length.
pub(super) fn header(kind: Kind, field: u32) -> u32 {
    let bits = kind as u32 | field << 8;
    (24..)
        .zip(ECC_MASKS)
        .fold(bits, |header, (place, mask)| header | ((bits & mask).count_ones() & 1) << place)
}

/// The checksum of a payload of `len` zeros.
pub(super) fn blank_checksum(len: u32) -> u16 {
    let mut digest = CHECKSUM.digest();
    (0..len).for_each(|_| digest.update(&[0]));
    digest.finalize()
}

/// The packet that carries a display command and its parameters, if the host has room for it.
pub(super) fn command(bytes: &[u8]) -> Option<heapless::Vec<u8, 256>> {
    let short = |kind, field| heapless::Vec::from_slice(&header(kind, field).to_le_bytes()).ok();
    match *bytes {
        [] => None,
        [command] => short(Kind::Command, command.into()),
        [command, parameter] => {
            short(Kind::CommandWithParameter, u16::from_le_bytes([command, parameter]).into())
        }
        _ => {
            let mut packet = short(Kind::LongCommand, bytes.len() as u32)?;
            packet.extend_from_slice(bytes).ok()?;
            packet.extend_from_slice(&CHECKSUM.checksum(bytes).to_le_bytes()).ok()?;
            Some(packet)
        }
    }
}
