//! What a card says about itself.

use super::CardKind;

const CID: u128 = 0x0500_0C61_7364_6667_2200_006E_7F01_A775;
/// The fields that do not depend on the size, for each version of the CSD.
const CSD_1: u128 = 0x0026_0032_5B50_8000_3FFC_7F80_0A40_0000;
const CSD_2: u128 = 0x400E_0032_5B59_0000_0000_7F80_0A40_4000;
const HIGH_SPEED: u32 = 1;

pub fn cid() -> u128 {
    CID
}

/// The CSD, and the capacity in sectors that it states: the least that it can, from `sectors` up.
pub fn csd(kind: CardKind, sectors: u64) -> (u128, u64) {
    if kind == CardKind::HighCapacity {
        let units = sectors.div_ceil(1024).clamp(1, 1 << 22);
        return (with_crc(CSD_2 | u128::from(units - 1) << 48), units * 1024);
    }
    // A unit is 2^shift sectors: up to 2^9 through C_SIZE_MULT, and then through READ_BL_LEN.
    let shift = (2..11).find(|shift| sectors <= 4096 << shift).unwrap_or(11);
    let units = sectors.div_ceil(1 << shift).clamp(1, 4096);
    let (multiplier, block_length) = (shift.min(9) - 2, shift.max(9));
    let size = u128::from(units - 1) << 62 | (multiplier as u128) << 47 | (block_length as u128) << 80;
    (with_crc(CSD_1 | size), units << shift)
}

fn with_crc(register: u128) -> u128 {
    let crc = (8..128).rev().fold(0, |crc: u128, bit| {
        let feedback = (crc >> 6 ^ register >> bit) & 1;
        (crc << 1 ^ (feedback * 0x09)) & 0x7F
    });
    register | crc << 1 | 1
}

pub fn scr(kind: CardKind) -> Vec<u8> {
    let version = if kind == CardKind::Version1 { 0 } else { 2 };
    vec![version, 0x35, 0, 0, 0, 0, 0, 0]
}

/// The answer to CMD6, and whether the speed that it asks for is high speed.
pub fn switch_status(argument: u32) -> (Vec<u8>, bool) {
    let mut status = vec![0; 64];
    (status[1], status[12], status[13]) = (100, 0x80, 0x03);
    status[16] = match argument & 0xF {
        0 | 0xF => 0,
        HIGH_SPEED => 1,
        _ => 0xF,
    };
    (status, argument & 0xF == HIGH_SPEED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_csd_is_that_of_a_real_card_of_the_same_size() {
        let real = 0x400E_0032_5B59_0000_3BFF_7F80_0A40_4023;
        assert_eq!(csd(CardKind::HighCapacity, 15_728_640), (real, 15_728_640));
        assert_eq!(with_crc(CID & !0xFF), CID);
    }

    #[test]
    fn a_standard_card_states_its_size() {
        for sectors in [8192, 1 << 17, 1 << 21, 1 << 22] {
            let (csd, stated) = csd(CardKind::StandardCapacity, sectors);
            let bytes = ((csd >> 62 & 0xFFF) + 1) << ((csd >> 47 & 7) + 2 + (csd >> 80 & 0xF));
            assert_eq!((bytes, stated), (u128::from(sectors) * 512, sectors));
        }
    }
}
