//! The files capsule in a kernel on the host, with an image in its slot, a flash, and apps that a test drives.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;

use capsules_files::{DRIVER, Error, Files};
use capsules_storage::Layout;
use kernel::cells::OptionalCell;
use kernel::dma::{Coherent, DmaBuffer};
use kernel::hil::block::{BLOCK, BlockClient, BlockDevice, Started};
use kernel::image::Image;
use kernel::memory::{PAGE, Page};
use kernel::process::Process;
use kernel::puppet::Puppet;
use kernel::{ErrorCode, Kernel};
use kernel_tests::FakeAlarm;
use kernel_tests::fake_flash::{Cells, FakeFlash};

use crate::heap::{self, counted};

pub const TO_READ: usize = 0;
pub const TO_WRITE: usize = 1;
pub const TO_LIST: usize = 2;

pub const GAME: u32 = 0x10_0000;
const STORE: u32 = 0x20_0000;

const BUFFER_LEN: usize = 256 * 1024;
/// More transfers than this for one request count as a hang.
const MOST_TRANSFERS: usize = 100_000;

/// An error's number.
pub type Outcome<T> = Result<T, usize>;

pub fn failure<T>(error: Error) -> Outcome<T> {
    Err(error as usize)
}

#[derive(Default)]
pub struct Slot {
    image: RefCell<Option<File>>,
    /// If set, blocks that stand in for the image's, and where writes go.
    pub overlay: RefCell<Option<HashMap<u64, [u8; BLOCK]>>>,
    /// Blocks that may be written before the card is gone.
    pub writes_left: Cell<Option<usize>>,
    /// The first block and the length of each read.
    pub reads: RefCell<Vec<(u64, usize)>>,
    alarm: FakeAlarm,
    transfer: OptionalCell<(u64, DmaBuffer, bool)>,
    client: OptionalCell<&'static dyn BlockClient>,
}

impl Slot {
    pub fn change(&self, image: Option<&File>) {
        self.image.replace(image.map(|image| image.try_clone().unwrap()));
        counted(|| self.client.map(BlockClient::medium_changed));
    }

    fn begin(&self, first_block: u64, buffer: DmaBuffer, is_write: bool) -> Started {
        assert!(
            !buffer.is_empty() && buffer.len().is_multiple_of(BLOCK) && buffer.len() <= self.max_transfer()
        );
        assert!(buffer.start_device_read(&Coherent).is_multiple_of(4));
        match self.blocks() {
            Ok(blocks) => assert!(first_block + (buffer.len() / BLOCK) as u64 <= blocks || !is_write),
            Err(error) => return Err((error, buffer)),
        }
        assert!(self.transfer.replace((first_block, buffer, is_write)).is_none());
        Ok(())
    }

    /// Carries out the transfer that is under way.
    fn finish(&self) {
        let (first_block, mut buffer, is_write) =
            self.transfer.take().expect("the capsule waits for nothing");
        if !is_write {
            self.reads.borrow_mut().push((first_block, buffer.len()));
        }
        let mut blocks = (first_block..).zip((0..buffer.len()).step_by(BLOCK));
        let result = blocks.try_for_each(|(block, at)| {
            let mut bytes = [0; BLOCK];
            buffer.read(at, &mut bytes)?;
            if is_write { self.store(block, bytes) } else { buffer.write(at, &self.load(block)?) }
        });
        counted(|| self.client.map(|client| client.transfer_done(buffer, result)));
    }

    pub fn load(&self, block: u64) -> Result<[u8; BLOCK], ErrorCode> {
        let mut bytes = [0; BLOCK];
        let image = self.image.borrow();
        let read =
            image.as_ref().ok_or(ErrorCode::UNINSTALLED)?.read_exact_at(&mut bytes, block * BLOCK as u64);
        read.map_err(|_| ErrorCode::INVAL)?;
        Ok(self.overlay.borrow().as_ref().and_then(|overlay| overlay.get(&block).copied()).unwrap_or(bytes))
    }

    fn store(&self, block: u64, bytes: [u8; BLOCK]) -> Result<(), ErrorCode> {
        if self.writes_left.get() == Some(0) {
            self.image.take();
        }
        self.writes_left.update(|left| left.map(|left| left.saturating_sub(1)));
        match (self.image.borrow().as_ref(), self.overlay.borrow_mut().as_mut()) {
            (None, _) => return Err(ErrorCode::UNINSTALLED),
            (_, Some(overlay)) => _ = overlay.insert(block, bytes),
            (Some(image), None) => image.write_all_at(&bytes, block * BLOCK as u64).unwrap(),
        }
        Ok(())
    }
}

impl BlockDevice<'static> for Slot {
    fn set_client(&self, client: &'static dyn BlockClient) {
        self.client.set(client);
    }

    fn blocks(&self) -> Result<u64, ErrorCode> {
        let image = self.image.borrow();
        Ok(image.as_ref().ok_or(ErrorCode::UNINSTALLED)?.metadata().unwrap().len() / BLOCK as u64)
    }

    fn max_transfer(&self) -> usize {
        64 * 1024
    }

    fn read(&self, first_block: u64, buffer: DmaBuffer) -> Started {
        self.begin(first_block, buffer, false)
    }

    fn write(&self, first_block: u64, buffer: DmaBuffer) -> Started {
        self.begin(first_block, buffer, true)
    }
}

pub struct Rig {
    kernel: &'static Kernel,
    pub slot: &'static Slot,
    flash: &'static FakeFlash,
}

impl Rig {
    /// The flash is another system's, so that all files are the card's.
    pub fn new(image: Option<&File>) -> Self {
        let mut cells = Cells::default();
        *cells.byte(STORE) = 0;
        Self::with_flash(image, cells)
    }

    pub fn with_flash(image: Option<&File>, cells: Cells) -> Self {
        let flash = FakeFlash::new(cells);
        let processes = Vec::from_iter((0..3).map(|_| Process::default())).leak();
        let memory = Vec::from_iter((0..256).map(|_| Page([0; PAGE]))).leak();
        let kernel = Box::leak(Box::new(Kernel::new(processes, memory, Image::default(), &Coherent)));
        let slot: &Slot = Box::leak(Box::default());
        slot.change(image);
        heap::reset();
        counted(|| {
            let files = Box::leak(Box::new(Files::new(kernel.create_grant(DRIVER))));
            let layout = Layout { game: GAME..STORE, store: STORE..STORE + 0x2_0000 };
            let slot = capsules_storage::Slot { device: slot, alarm: &slot.alarm };
            capsules_storage::serve_card_and_flash(files, slot, flash.nor(&files.task), layout);
            kernel.add_driver(DRIVER, files);
        });
        Self { kernel, slot, flash }
    }

    pub fn app(&self, name: &str) -> App {
        let puppet = Puppet::new(self.kernel, name, BUFFER_LEN as u32 + 16 * 1024);
        App { buffer: puppet.allocate(BUFFER_LEN), puppet, slot: self.slot, flash: self.flash }
    }
}

#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub len: usize,
    pub is_folder: bool,
    pub position: usize,
}

pub struct App {
    pub puppet: Puppet,
    pub buffer: usize,
    slot: &'static Slot,
    flash: &'static FakeFlash,
}

impl App {
    pub fn request(&self, command: usize, arg1: usize, arg2: usize) -> Outcome<[usize; 2]> {
        assert!(counted(|| self.puppet.command(DRIVER, command, arg1, arg2)).is_success());
        self.outcome(0)
    }

    /// Runs the devices until this upcall comes.
    pub fn outcome(&self, upcall: usize) -> Outcome<[usize; 2]> {
        for _ in 0..MOST_TRANSFERS {
            match self.puppet.upcall(DRIVER, upcall) {
                Some([0, results @ ..]) => return Ok(results),
                Some([error, ..]) => return Err(error),
                None if self.slot.transfer.is_some() => self.slot.finish(),
                None => {
                    self.flash.step();
                    counted(|| self.slot.alarm.advance(1));
                }
            }
        }
        panic!("a request does not end");
    }

    fn send(&self, bytes: &[u8], command: usize, arg1: usize, arg2: usize) -> Outcome<[usize; 2]> {
        self.puppet
            .memory(self.buffer, bytes.len())
            .iter()
            .zip(bytes)
            .for_each(|(cell, &byte)| cell.set(byte));
        assert!(self.puppet.syscall(4, [DRIVER.number as usize, 0, self.buffer, bytes.len()]).is_success());
        self.request(command, arg1, arg2)
    }

    fn receive(&self, len: usize, command: usize, arg1: usize, arg2: usize) -> Outcome<(Vec<u8>, usize)> {
        assert!(self.puppet.syscall(3, [DRIVER.number as usize, 0, self.buffer, len]).is_success());
        let [len, second] = self.request(command, arg1, arg2)?;
        Ok((self.puppet.memory(self.buffer, len).iter().map(Cell::get).collect(), second))
    }

    pub fn mount(&self) -> Outcome<()> {
        self.request(1, 0, 0).map(drop)
    }

    pub fn open(&self, path: &str, mode: usize) -> Outcome<usize> {
        self.send(path.as_bytes(), 2, mode, 0).map(|[handle, _]| handle)
    }

    pub fn open_listed(&self, folder: usize, entry: &Entry) -> Outcome<usize> {
        self.request(3, folder, entry.position).map(|[handle, _]| handle)
    }

    pub fn close(&self, handle: usize) {
        self.request(4, handle, 0).unwrap();
    }

    pub fn read(&self, file: usize, offset: usize, len: usize) -> Outcome<Vec<u8>> {
        self.receive(len, 5, file, offset).map(|(bytes, _)| bytes)
    }

    pub fn read_lent(&self, file: usize, offset: usize, len: usize) -> Outcome<Vec<u8>> {
        assert!(self.puppet.command(DRIVER, 10, self.buffer, len).is_success());
        self.read(file, offset, 0)
    }

    pub fn write(&self, file: usize, offset: usize, bytes: &[u8]) -> Outcome<usize> {
        self.send(bytes, 6, file, offset).map(|[len, _]| len)
    }

    pub fn list(&self, folder: usize) -> Outcome<Vec<Entry>> {
        let (mut entries, mut position) = (Vec::new(), 0);
        loop {
            let listing;
            (listing, position) = self.receive(1024, 7, folder, position)?;
            let mut rest = &listing[..];
            let number =
                |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte));
            while let Some(head) = rest.split_off(..11) {
                let name = String::from_utf8(rest.split_off(..number(&head[8..10])).unwrap().into()).unwrap();
                entries.push(Entry {
                    name,
                    len: number(&head[4..8]),
                    is_folder: head[10] == 1,
                    position: number(&head[..4]),
                });
            }
            if position == 0 {
                return Ok(entries);
            }
        }
    }

    pub fn make_folder(&self, path: &str) -> Outcome<()> {
        self.send(path.as_bytes(), 8, 0, 0).map(drop)
    }

    pub fn remove(&self, path: &str) -> Outcome<()> {
        self.send(path.as_bytes(), 9, 0, 0).map(drop)
    }

    /// Opens, uses and closes a file.
    pub fn with<T>(&self, path: &str, mode: usize, work: impl FnOnce(usize) -> Outcome<T>) -> Outcome<T> {
        let handle = self.open(path, mode)?;
        let outcome = work(handle);
        self.close(handle);
        outcome
    }

    pub fn load(&self, path: &str) -> Outcome<Vec<u8>> {
        self.with(path, TO_READ, |file| self.read(file, 0, BUFFER_LEN))
    }

    pub fn save(&self, path: &str, bytes: &[u8]) -> Outcome<()> {
        self.with(path, TO_WRITE, |file| self.write(file, 0, bytes).map(drop))
    }
}
