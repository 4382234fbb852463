//! The store in flash, through the files driver's system calls.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ops::Range;

use capsules_files::{DRIVER, Error, Files};
use capsules_flash::{MAX_FILE, PAGE, SECTOR, serve_alone};
use fastrand::Rng;
use kernel::puppet::Puppet;

use crate::bench::{Bench, bytes};
use crate::fake_flash::{Cells, FakeFlash};

tests!(
    files_outlast_the_power_and_gaps_take_no_room,
    folders_are_listed_and_other_apps_files_are_out_of_reach,
    a_cut_at_any_step_leaves_the_old_file_or_the_new,
    a_full_store_says_so_and_can_still_be_overwritten,
    wear_is_spread_over_the_free_sectors,
    neither_reads_nor_writes_wait_for_erases,
    noise_is_an_empty_store_and_damage_costs_only_its_file,
    worn_sectors_are_passed_over_and_a_dead_flash_is_named,
    another_versions_store_is_left_alone,
);

const SECTORS: u32 = 32;
const STORE: Range<u32> = 0x10_0000..0x10_0000 + SECTORS * SECTOR as u32;
const BUFFER: usize = 7000;
const TO_READ: usize = 0;
const TO_WRITE: usize = 1;
const TO_LIST: usize = 2;
/// In place of an error's number.
const POWER_CUT: usize = 99;

type Outcome<T> = Result<T, usize>;

fn failure<T>(error: Error) -> Outcome<T> {
    Err(error as usize)
}

fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

struct Rig {
    bench: Bench,
    files: &'static Files,
    flash: &'static FakeFlash,
    app: Puppet,
    buffer: usize,
}

impl Rig {
    fn new(cells: Cells) -> Self {
        let bench = Bench::with_pages(crate::bench::PUPPET_PAGES);
        let (files, app) = (bench.add(DRIVER, Files::new), bench.process("notes"));
        let mut rig = Self { bench, files, flash: FakeFlash::new(cells), buffer: app.allocate(BUFFER), app };
        rig.restart();
        rig
    }

    /// Only the flash's cells remain.
    fn restart(&mut self) {
        self.start_app("notes");
        self.flash = FakeFlash::new(self.flash.cells.take());
        let nor = self.flash.nor(&self.files.task);
        self.files.task.start(Box::leak(Box::new(serve_alone((self.files, nor, STORE)))));
    }

    fn start_app(&mut self, name: &str) {
        self.app.exit(0);
        self.app = self.bench.process(name);
        self.buffer = self.app.allocate(BUFFER);
    }

    fn rest(&self, ms: u64) {
        let end = self.flash.now() + 1000 * ms;
        while self.flash.now() < end && !self.flash.is_off.get() {
            self.flash.step();
        }
    }

    fn request(&self, command: usize, arg1: usize, arg2: usize) -> Outcome<usize> {
        assert!(self.app.command(DRIVER, command, arg1, arg2).is_success());
        while !self.flash.is_off.get() {
            match self.app.upcall(DRIVER, 0) {
                Some([0, result, _]) => return Ok(result),
                Some([error, ..]) => return Err(error),
                None => self.flash.step(),
            }
        }
        Err(POWER_CUT)
    }

    fn send(&self, data: &[u8], command: usize, arg1: usize, arg2: usize) -> Outcome<usize> {
        self.app.memory(self.buffer, data.len()).iter().zip(data).for_each(|(cell, &byte)| cell.set(byte));
        assert!(self.app.syscall(4, [DRIVER.number as usize, 0, self.buffer, data.len()]).is_success());
        self.request(command, arg1, arg2)
    }

    fn with<T>(&self, path: &str, mode: usize, work: impl FnOnce(usize) -> Outcome<T>) -> Outcome<T> {
        let handle = self.send(path.as_bytes(), 2, mode, 0)?;
        work(handle).and_then(|result| self.request(4, handle, 0).map(|_| result)).inspect_err(|&error| {
            if error != POWER_CUT {
                assert_eq!(self.request(4, handle, 0), Ok(0));
            }
        })
    }

    fn receive(&self, path: &str, mode: usize, command: usize, from: usize) -> Outcome<Vec<u8>> {
        assert!(self.app.syscall(3, [DRIVER.number as usize, 0, self.buffer, BUFFER]).is_success());
        self.with(path, mode, |handle| {
            self.request(command, handle, from).map(|len| bytes(self.app.memory(self.buffer, len)))
        })
    }

    fn read(&self, path: &str, offset: usize) -> Outcome<Vec<u8>> {
        self.receive(path, TO_READ, 5, offset)
    }

    fn write(&self, path: &str, offset: usize, data: &[u8]) -> Outcome<usize> {
        self.with(path, TO_WRITE, |file| self.send(data, 6, file, offset))
    }

    fn remove(&self, path: &str) -> Outcome<usize> {
        self.send(path.as_bytes(), 9, 0, 0)
    }

    /// Sorted, with a slash after each folder.
    fn list(&self, path: &str) -> Vec<String> {
        let (listing, mut names) = (self.receive(path, TO_LIST, 7, 0).unwrap(), Vec::new());
        let mut rest = &listing[..];
        while let Some(head) = rest.split_off(..11) {
            let name = str::from_utf8(rest.split_off(..head[8].into()).unwrap()).unwrap();
            names.push(format!("{name}{}", if head[10] == 1 { "/" } else { "" }));
        }
        names.sort();
        names
    }
}

fn files_outlast_the_power_and_gaps_take_no_room() {
    // Write-protected, and without four lines.
    let (mut rig, far) = (Rig::new(Cells { status: [0x1C, 0], ..Cells::default() }), MAX_FILE - 5000);
    assert_eq!(rig.read("save", 0), failure(Error::NotFound));
    assert_eq!(rig.write("Save", far, &noise(1, 5000)), Ok(MAX_FILE));
    assert_eq!(rig.write("save", far + 1, b"edit"), Ok(MAX_FILE));
    assert_eq!(rig.write("save", MAX_FILE, b"!"), failure(Error::FlashFull));
    rig.restart();
    let mut wanted = [vec![0; 1000], noise(1, 5000)].concat();
    wanted[1001..1005].copy_from_slice(b"edit");
    assert!(rig.read("/HELLCAT/notes/SAVE", far - 1000) == Ok(wanted));
    assert!(rig.read("save", 0) == Ok(vec![0; BUFFER]));
    assert!(rig.flash.cells.borrow().sectors.keys().all(|address| STORE.contains(address)));
    assert_eq!(rig.flash.cells.borrow().status, [0, 2]);
}

fn folders_are_listed_and_other_apps_files_are_out_of_reach() {
    let mut rig = Rig::new(Cells::default());
    ["top", "a/one", "a/two", "a/b/three", ".hidden"].iter().for_each(|path| _ = rig.write(path, 0, b"text"));
    assert_eq!([rig.list(""), rig.list("A")].concat(), ["a/", "top", "b/", "one", "two"]);
    assert_eq!(rig.remove("a/b"), failure(Error::NotEmpty));
    assert_eq!(rig.remove("a/b/three"), Ok(0));
    assert_eq!(rig.list("a"), ["one", "two"]);
    assert_eq!(rig.write(&"long".repeat(16), 0, b"text"), failure(Error::BadName));

    rig.start_app("spy");
    assert!(rig.list("").is_empty() && rig.list("/").is_empty());
    assert_eq!(rig.read("top", 0), failure(Error::NotFound));
    assert_eq!(rig.read("/hellcat/notes/top", 0), failure(Error::Forbidden));
    assert_eq!(rig.remove("/hellcat/notes/top"), failure(Error::Forbidden));
    assert_eq!(rig.write("/top", 0, b"text"), failure(Error::Forbidden));
}

fn a_cut_at_any_step_leaves_the_old_file_or_the_new() {
    let mut rig = Rig::new(Cells::default());
    rig.write("other", 0, &noise(9, 500)).unwrap();
    let changes: [(Option<Range<usize>>, _); 4] =
        [(Some(3000..4500), 1), (Some(3500..4000), 2), (Some(0..300), 3), (None, 4)];
    let mut old: Option<Vec<u8>> = None;
    for (part, seed) in changes {
        let (before, data) = (rig.flash.cells.borrow().clone(), noise(seed, part.clone().unwrap_or(0..0).len()));
        let new = part.clone().map(|part| {
            let mut new = old.clone().unwrap_or_default();
            new.resize(new.len().max(part.end), 0);
            new[part].copy_from_slice(&data);
            new
        });
        for cut in 0.. {
            rig.flash.cells.replace(before.clone());
            rig.restart();
            rig.flash.changes_left.set(cut);
            let is_done = part.as_ref().map_or_else(|| rig.remove("save"), |part| rig.write("save", part.start, &data)).is_ok();
            rig.rest(60);
            let was_cut = rig.flash.is_off.get();
            rig.restart();
            let found = rig.read("save", 0).ok();
            assert!(found == new || found == old && !is_done, "change {seed}, cut {cut}");
            assert!(rig.write("other", 0, &noise(9, 100)).is_ok() && rig.read("other", 0) == Ok(noise(9, 500)));
            assert!(rig.read("save", 0).ok() == found);
            if !was_cut {
                assert!(cut > 2);
                break;
            }
        }
        old = new;
    }
}

fn a_full_store_says_so_and_can_still_be_overwritten() {
    let rig = Rig::new(Cells::default());
    let write = |number: u64| rig.write(&format!("{number}"), 0, &noise(number, BUFFER));
    assert_eq!((0..).find(|&number| write(number).is_err()), Some(8));
    assert_eq!((write(8), rig.read("8", 0)), (failure(Error::FlashFull), failure(Error::NotFound)));
    assert_eq!((write(3), rig.remove("0"), write(8)), (Ok(BUFFER), Ok(0), Ok(BUFFER)));
    assert!((1..=8).all(|number| rig.read(&format!("{number}"), 0) == Ok(noise(number, BUFFER))));
}

fn wear_is_spread_over_the_free_sectors() {
    let mut rig = Rig::new(Cells::default());
    for round in 0..4 * SECTORS {
        rig.write("settings", 0, &round.to_le_bytes()).unwrap();
        if round % 5 == 0 {
            rig.restart();
        }
    }
    let erases = &rig.flash.cells.borrow().erases;
    assert!(erases.len() == SECTORS as usize && erases.values().all(|&count| count == 4), "{erases:?}");
}

fn neither_reads_nor_writes_wait_for_erases() {
    let rig = Rig::new(Cells::default());
    rig.write("first", 0, b"text").unwrap();
    rig.rest(20);
    assert!(rig.flash.is_erasing());
    let start = rig.flash.now();
    assert!(rig.read("first", 0).is_ok_and(|text| text == b"text") && rig.flash.now() < start + 1000);

    rig.rest(55 * u64::from(SECTORS));
    let start = rig.flash.now();
    assert!(rig.write("second", 0, &noise(1, BUFFER)).is_ok() && rig.flash.now() < start + 20_000);
}

fn noise_is_an_empty_store_and_damage_costs_only_its_file() {
    let sectors = STORE.step_by(SECTOR).map(|address| (address, noise(address.into(), SECTOR))).collect();
    let mut rig = Rig::new(Cells { sectors, ..Cells::default() });
    assert!(rig.list("").is_empty());
    let names = ["a", "b", "c"];
    (0..).zip(names).for_each(|(seed, name)| _ = rig.write(name, 0, &noise(seed, 4000)).unwrap());
    let (whole, mut random) = (rig.flash.cells.borrow().clone(), Rng::with_seed(1));
    for _ in 0..40 {
        let mut cells = whole.clone();
        let sector = STORE.start + random.u32(..8) * SECTOR as u32;
        *cells.byte(sector + random.u32(..PAGE as u32 / 2)) ^= random.u8(1..);
        rig.flash.cells.replace(cells);
        rig.restart();
        assert!(rig.write("new", 0, b"text").is_ok());
        let found = Vec::from_iter((0..).zip(names).filter_map(|(seed, name)| Some((seed, rig.read(name, 0).ok()?))));
        assert!(found.len() >= 2 && found.iter().all(|(seed, content)| *content == noise(*seed, 4000)));
    }
}

fn worn_sectors_are_passed_over_and_a_dead_flash_is_named() {
    let second = STORE.start + SECTOR as u32;
    let mut rig = Rig::new(Cells { worn: second + PAGE as u32..second + 2 * SECTOR as u32, ..Cells::default() });
    assert_eq!(rig.write("save", 0, &noise(1, 5000)), Ok(5000));
    rig.flash.cells.borrow_mut().worn = STORE;
    assert_eq!(rig.write("save", 0, b"text"), failure(Error::FlashFailed));
    assert!(rig.read("save", 0) == Ok(noise(1, 5000)));
    rig.restart();
    rig.flash.is_absent.set(true);
    assert_eq!(rig.read("save", 0), failure(Error::FlashFailed));
}

fn another_versions_store_is_left_alone() {
    let mut cells = Cells::default();
    b"HCFS\x02\xFD".iter().zip(STORE.start..).for_each(|(&byte, address)| *cells.byte(address) = byte);
    let rig = Rig::new(cells.clone());
    assert_eq!(rig.write("save", 0, b"text"), failure(Error::FlashVersion));
    rig.rest(100);
    assert!(rig.flash.cells.borrow().sectors == cells.sectors);
}
