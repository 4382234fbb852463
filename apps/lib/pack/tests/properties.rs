//! Seeded tests: what is packed comes back the same, and damage is found and never a panic.

use std::cell::Cell;
use std::rc::Rc;

use fastrand::Rng;
use pack::{MAX_BLOCK, Member, Pack, WriteError};
use twox_hash::XxHash32;
use wad::{ReadError, Source};

const NAMES: [&str; 6] = ["LINEDEFS", "BLOCKMAP", "SEGS", "DSPISTOL", "TROOA1", "D_E1M1"];
const HEADER: usize = 24;

fn any_bytes(rng: &mut Rng, longest: usize) -> Vec<u8> {
    let (length, spread) = (rng.usize(..=longest) >> rng.u8(..12), u8::MAX >> rng.u8(..8));
    (0..length).map(|_| rng.u8(..=spread)).collect()
}

/// Mostly a WAD, whose directory may be nonsense.
fn any_file(rng: &mut Rng, longest_lump: usize) -> Vec<u8> {
    if rng.u8(..5) == 0 {
        return any_bytes(rng, longest_lump);
    }
    let lumps =
        Vec::from_iter((0..rng.u8(..12)).map(|_| (NAMES[rng.usize(..6)], any_bytes(rng, longest_lump))));
    let mut file = wad::build(lumps.iter().map(|(name, bytes)| (*name, &bytes[..])));
    for _ in 0..rng.u8(..3) * 3 {
        let at = file.len() - 1 - rng.usize(..12.max(16 * lumps.len()));
        file[at] = rng.u8(..);
    }
    file
}

fn packed(files: &[Vec<u8>]) -> Vec<u8> {
    let named = NAMES.into_iter().zip(files.iter().map(Vec::as_slice));
    pack::write(&Vec::from_iter(named), |_, _| {}).unwrap()
}

fn whole(member: &Member) -> Result<Vec<u8>, ReadError> {
    let mut bytes = vec![0; member.size() as usize];
    member.read_at(0, &mut bytes).map(|()| bytes)
}

fn unpacked(pack: Vec<u8>) -> Result<Vec<Vec<u8>>, ReadError> {
    Pack::open(pack, || {})?.members().iter().map(whole).collect()
}

#[test]
fn any_read_gives_the_bytes_that_were_packed() {
    for seed in 0..30 {
        let mut rng = Rng::with_seed(seed);
        let files = Vec::from_iter((0..rng.u8(1..4)).map(|_| any_file(&mut rng, 3 * MAX_BLOCK)));
        let members = Pack::open(packed(&files), || {}).unwrap().members();
        for (index, (member, file)) in members.iter().zip(&files).enumerate() {
            assert!(whole(member).unwrap() == *file, "seed {seed}");
            assert_eq!((member.name(), member.checksum()), (NAMES[index], pack::checksum(file)));
            assert!(member.read_at(file.len() as u32, &mut [0]).is_err());
        }
        for _ in 0..20 {
            let index = rng.usize(..files.len());
            let start = rng.usize(..=files[index].len());
            let mut part = vec![0; rng.usize(..=files[index].len() - start) >> rng.u8(..10)];
            members[index].read_at(start as u32, &mut part).unwrap();
            assert!(files[index][start..].starts_with(&part), "seed {seed}");
        }
    }
}

#[test]
fn every_changed_bit_and_every_cut_is_found() {
    let mut rng = Rng::with_seed(1);
    let good = packed(&[any_file(&mut rng, 4000), any_file(&mut rng, 4000)]);
    let verified = |bytes: Vec<u8>| Pack::open(bytes, || {}).and_then(|mut pack| pack.verify());
    assert_eq!(verified(good.clone()), Ok(()));
    for at in 0..good.len() {
        let mut changed = good.clone();
        changed[at] ^= 1 << rng.u8(..8);
        for error in [verified(changed.clone()), unpacked(changed).map(drop), verified(good[..at].to_vec())] {
            assert!(error.is_err_and(|error| error.0.contains("damaged")), "at {at}: {error:?}");
        }
    }
}

#[test]
fn nonsense_with_the_right_checksums_is_an_error_at_worst() {
    let mut rng = Rng::with_seed(2);
    let good = packed(&[any_file(&mut rng, 9000), any_file(&mut rng, 9000)]);
    let word = |bytes: &[u8], at: usize| u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize;
    let blocks = HEADER + 128 * word(&good, 12);
    let data = blocks + 16 * word(&good, 16);
    let mut refused = 0;
    for _ in 0..3000 {
        let mut bytes = good.clone();
        bytes[rng.usize(data..good.len())] = rng.u8(..);
        let mut start = data;
        for entry in (blocks..data).step_by(16) {
            let end = data + word(&bytes, entry + 4);
            let checksum = pack::checksum(&bytes[std::mem::replace(&mut start, end)..end]);
            bytes[entry + 8..][..4].copy_from_slice(&checksum.to_le_bytes());
        }
        bytes[rng.usize(HEADER..data)] = rng.u8(..);
        let checksum = XxHash32::oneshot(pack::checksum(&bytes[HEADER..blocks]), &bytes[blocks..data]);
        bytes[20..HEADER].copy_from_slice(&checksum.to_le_bytes());
        refused += usize::from(unpacked(bytes).is_err());
    }
    assert!(refused > 1500, "{refused}");
}

#[test]
fn unpacking_pauses_every_few_kilobytes_and_the_cache_spares_it() {
    let pauses = Rc::new(Cell::new(0));
    let counter = pauses.clone();
    let pack = Pack::open(packed(&[vec![7; MAX_BLOCK]]), move || counter.set(counter.get() + 1)).unwrap();
    let member = pack.members().remove(0);
    member.read_at(65_000, &mut [0; 8]).unwrap();
    assert!(pauses.take() >= MAX_BLOCK / 4096);
    member.read_at(60_000, &mut [0; 8]).unwrap();
    assert_eq!(pauses.get(), 0);
}

#[test]
fn names_are_checked() {
    let error = |names: &[&str]| {
        pack::write(&Vec::from_iter(names.iter().map(|&name| (name, &[][..]))), |_, _| {}).err()
    };
    assert_eq!(error(&["Höllenschlund 2.wad"]), None);
    assert_eq!(error(&[]), Some(WriteError::FileCount));
    assert_eq!(error(&["a:b.wad"]), Some(WriteError::BadName("a:b.wad".into())));
    assert_eq!(error(&["a.wad", "A.WAD"]), Some(WriteError::SameName("A.WAD".into())));
}
