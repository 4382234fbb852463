//! The NOR flash, and power-on from it. The ROM and the two loaders are not run: their documented effects are applied.

use super::Machine;
use crate::choices::Choices;
use crate::memory::RAM_BASE;
use crate::parts::nor::{FLASH_SIZE, Nor};
use crate::stop::Cause;

const CHECKSUM_SEED: u32 = 0x5F0A_6C39;
const LARGEST_LOADER: usize = 64 << 10;
/// `flash-boot` is written three times over; `spinor-boot` has its device tree here.
const SECOND_SLOT: usize = 0x1_0000;

const TREE_MAGIC: u32 = 0xD00D_FEED;
const TREE_ADDRESS: u32 = 0x40F4_0000;
const TREE_SIZE: usize = 256 << 10;
const FIRMWARE_ADDRESS: u32 = 0x40F8_0000;
/// What `spinor-boot` copies: offset, size and address.
const REGIONS: [(usize, usize, u32); 3] = [
    (SECOND_SLOT, TREE_SIZE, TREE_ADDRESS),
    (0x5_0000, 512 << 10, FIRMWARE_ADDRESS),
    (0xD_0000, 6 << 20, RAM_BASE),
];

const HEADER_MAGIC: u32 = 0x4452_4146;
const HEADER_PAGE: usize = 4096;
/// What `flash-boot` tries in turn, the application and the system program: offset and largest size.
const PROGRAMS: [(usize, usize); 2] = [(0x20_0000, 0x9F_0000), (0x3_0000, 0x1C_F000)];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoBoot {
    #[error("it has {0} bytes, and the flash {FLASH_SIZE}")]
    TooLarge(usize),
    #[error("there is no valid eGON loader at offset 0, so the ROM enters FEL")]
    Fel,
    #[error("spinor-boot finds no valid device tree at 0x10000, and stops in its shell")]
    BadTree,
    #[error("flash-boot finds no valid header at 0x200000 and no system program, and stops")]
    NoProgram,
}

fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[index])
}

fn is_loader(bytes: &[u8]) -> bool {
    let (checksum, length) = (word(bytes, 3), word(bytes, 4) as usize);
    let sum = || (0..length / 4).fold(CHECKSUM_SEED, |sum, index| sum.wrapping_add(word(bytes, index)));
    bytes[4..].starts_with(b"eGON.BT0")
        && (512..=LARGEST_LOADER).contains(&length)
        && length.is_multiple_of(512)
        && sum().wrapping_sub(checksum) == checksum
}

impl Machine {
    /// The board as its loader leaves it after power-on with this in its flash. The rest is erased.
    pub fn power_on(content: &[u8], choices: Choices) -> Result<Self, NoBoot> {
        if content.len() > FLASH_SIZE {
            return Err(NoBoot::TooLarge(content.len()));
        }
        let mut flash = content.to_vec();
        flash.resize(FLASH_SIZE, 0xFF);
        if !is_loader(&flash) {
            return Err(NoBoot::Fel);
        }
        let mut machine = Self::blank(Choices { from_loader: true, ..choices });
        machine.core.pc = match is_loader(&flash[SECOND_SLOT..]) {
            true => PROGRAMS
                .into_iter()
                .find_map(|area| machine.load_program(&flash, area))
                .ok_or(NoBoot::NoProgram)?,
            false => machine.load_regions(&flash)?,
        };
        machine.nor().load(0, &flash);
        Ok(machine)
    }

    /// The flash. After `boot` it is erased.
    pub fn nor(&mut self) -> &mut Nor {
        &mut self.core.soc.spif.nor
    }

    /// The flash as the next boot finds it. Unless the chip has only been reset, the power goes now.
    pub fn take_nor(&mut self) -> Nor {
        let (now, reset, erased) =
            (self.core.now, self.core.stop == Some(Cause::Reset), Nor::erased(&self.choices));
        if !reset {
            self.nor().power_off(now);
        }
        std::mem::replace(self.nor(), erased)
    }

    /// Gives a board that has not yet run the flash of an earlier one.
    pub fn fit_nor(&mut self, mut nor: Nor) {
        nor.power_on(&self.choices);
        *self.nor() = nor;
    }

    /// `spinor-boot`. Returns the entry point.
    fn load_regions(&mut self, flash: &[u8]) -> Result<u32, NoBoot> {
        let header = |index: usize| word(&flash[SECOND_SLOT..], index).swap_bytes();
        let (size, version, compatible) = (header(1), header(5), header(6));
        let blocks_fit = [(header(2), header(9)), (header(3), header(8)), (header(4), 0)]
            .into_iter()
            .all(|(offset, length)| offset >= 40 && offset.saturating_add(length) <= size);
        if header(0) != TREE_MAGIC
            || size as usize > TREE_SIZE
            || version < 16
            || compatible > 17
            || !blocks_fit
        {
            return Err(NoBoot::BadTree);
        }
        for (offset, size, address) in REGIONS {
            self.core.memory.poke(address, &flash[offset..offset + size]);
        }
        (self.core.x[10], self.core.x[11]) = (0, TREE_ADDRESS);
        Ok(FIRMWARE_ADDRESS)
    }

    /// `flash-boot`. Returns the entry point, if the area's header is good.
    fn load_program(&mut self, flash: &[u8], (offset, largest): (usize, usize)) -> Option<u32> {
        let header = |index: usize| word(&flash[offset..], index);
        let (address, size) = (header(2), header(3) as usize);
        if header(0) != HEADER_MAGIC || header(1) != 2 || !(1..=largest).contains(&size) {
            return None;
        }
        self.poke(address, &flash[offset + HEADER_PAGE..][..size]).map(|()| address & !1)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// `li a5, 7`, `wfi`.
    const IMAGE: [u32; 2] = [0x0070_0793, 0x1050_0073];

    fn loader() -> Vec<u32> {
        let mut words = vec![
            0x0400_006F,
            u32::from_le_bytes(*b"eGON"),
            u32::from_le_bytes(*b".BT0"),
            CHECKSUM_SEED,
            8192,
        ];
        words.resize(2048, 0x13);
        words[3] = words.iter().fold(0, |sum, &word| word.wrapping_add(sum));
        words
    }

    /// What the image leaves in `a5`.
    fn boot(parts: &[(usize, &[u32])]) -> Result<u32, NoBoot> {
        let mut flash = vec![0xFF; 3 << 20];
        for (offset, words) in parts {
            flash.splice(
                offset..&(offset + 4 * words.len()),
                words.iter().flat_map(|word| word.to_le_bytes()),
            );
        }
        let mut machine = Machine::power_on(&flash, Choices::default())?;
        machine.run_for(Duration::from_millis(1)).unwrap();
        Ok(machine.registers()[15])
    }

    #[test]
    fn spinor_boot_needs_a_tree_and_enters_through_the_firmware_region() {
        let tree =
            [TREE_MAGIC, 72, 56, 72, 40, 17, 16, 0, 0, 16, 0, 0, 0, 0, 1, 0, 2, 9].map(u32::swap_bytes);
        let parts = [
            (0, &loader()[..]),
            (0x5_0000, &[0x4000_02B7, 0x0002_8067]),
            (0xD_0000, &IMAGE),
            (0x1_0000, &tree),
        ];
        assert_eq!(boot(&parts), Ok(7));
        assert_eq!(boot(&parts[..3]), Err(NoBoot::BadTree));
        assert_eq!(boot(&[&parts[..], &[(400, &[0])]].concat()), Err(NoBoot::Fel));
    }

    #[test]
    fn flash_boot_needs_a_header() {
        let (loader, header) = (loader(), [HEADER_MAGIC, 2, RAM_BASE, 8, 0, 0, 0, 0]);
        let parts = [(0, &loader[..]), (0x1_0000, &loader), (0x20_1000, &IMAGE), (0x20_0000, &header)];
        assert_eq!(boot(&parts), Ok(7));
        assert_eq!(boot(&parts[..3]), Err(NoBoot::NoProgram));
    }
}
