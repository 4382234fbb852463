//! Where on a card its file system lies.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use anyhow::{Result, bail};

pub const SECTOR: u64 = 512;
const TABLE: usize = 446;
const SIGNATURE: [u8; 2] = [0x55, 0xAA];
const FAT32_LBA: u8 = 0x0C;
const PROTECTIVE: u8 = 0xEE;
const BASIC_DATA: [u8; 16] = *b"\xA2\xA0\xD0\xEB\xE5\xB9\x33\x44\x87\xC0\x68\xB6\xB7\x26\x99\xC7";
const GPT_ENTRIES: usize = 128;

/// A master boot record with one FAT32 partition over these sectors.
pub fn master_boot_record(sectors: &Range<u32>) -> Vec<u8> {
    const USE_LBA: [u8; 3] = [0xFE, 0xFF, 0xFF];
    let (start, length) = (sectors.start.to_le_bytes(), (sectors.end - sectors.start).to_le_bytes());
    [&[0; TABLE + 1][..], &USE_LBA, &[FAT32_LBA], &USE_LBA, &start, &length, &[0; 48], &SIGNATURE].concat()
}

fn read<const N: usize>(card: &mut (impl Read + Seek), sector: u64) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    card.seek(SeekFrom::Start(sector.saturating_mul(SECTOR)))?;
    card.read_exact(&mut bytes).map(|()| bytes)
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// The byte at which the card's FAT volume starts.
pub fn find_volume(card: &mut (impl Read + Seek)) -> Result<u64> {
    let first: [u8; SECTOR as usize] = read(card, 0)?;
    let mut starts = vec![0];
    for entry in first[TABLE..].chunks_exact(16).filter(|entry| entry[4] != 0 && first.ends_with(&SIGNATURE))
    {
        if entry[4] == PROTECTIVE {
            let header: [u8; 80] = read(card, 1)?;
            let entries: [u8; 128 * GPT_ENTRIES] = read(card, number(&header[72..]))?;
            let data = entries.chunks(128).filter(|entry| entry.starts_with(&BASIC_DATA));
            starts.extend(data.map(|entry| number(&entry[32..40])));
        } else {
            starts.push(number(&entry[8..12]));
        }
    }
    for start in starts {
        let Ok(boot) = read::<{ SECTOR as usize }>(card, start) else { continue };
        if boot[3..].starts_with(b"EXFAT") {
            bail!("it is exFAT, which the board reads but this tool does not: mount it, and give its folder");
        }
        if boot[54..].starts_with(b"FAT") || boot[82..].starts_with(b"FAT32") {
            return Ok(start * SECTOR);
        }
    }
    bail!("it has no FAT file system")
}
