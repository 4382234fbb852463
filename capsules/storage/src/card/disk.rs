//! The block device as the files task sees it: bytes at an offset, through a small write-through cache.
//!
//! A command costs as much as reading 6 KiB, so each read fills a *window* of at least 4 KiB. A few small
//! windows hold FAT sectors, folders and short files; one large window takes what is longer.

use core::cell::{Cell, RefCell};
use core::future::poll_fn;
use core::ops::Range;
use core::task::{Poll, ready};

use capsules_files::Files;
use kernel::ErrorCode;
use kernel::cells::OptionalCell;
use kernel::dma::DmaBuffer;
use kernel::hil::block::{BLOCK, BlockClient, BlockDevice, Started};
use kernel::hil::time::{Alarm, AlarmClient};
use kernel::task::until;

use super::Error;
use super::shortcut::Shortcut;
use crate::{Slot, lines};

const SMALL_BYTES: usize = 4 * 1024;
const LARGE_BYTES: usize = 32 * 1024;
/// The index of the large window, which follows the small ones.
const LARGE: usize = 4;

pub(super) const fn bytes(blocks: u64) -> u64 {
    blocks * BLOCK as u64
}

struct Window {
    /// Absent while the device has it.
    buffer: Option<DmaBuffer>,
    /// The card's bytes that it holds.
    span: Range<u64>,
    last_use: u32,
}

impl Window {
    /// The bytes held from `offset` on.
    fn from(&mut self, offset: u64) -> Option<&mut [u8]> {
        let skip = self.span.contains(&offset).then(|| (offset - self.span.start) as usize)?;
        self.buffer.as_mut()?.bytes()?.get_mut(skip..)
    }
}

pub(super) struct Disk {
    device: &'static dyn BlockDevice<'static>,
    alarm: &'static dyn Alarm<'static>,
    files: &'static Files,
    /// The size of the card that the task knows of. All transfers fail between a change and [`Self::attach`].
    attached: Cell<Option<u64>>,
    windows: RefCell<[Window; LARGE + 1]>,
    uses: Cell<u32>,
    /// The window that is with the device, and the bytes that it will hold.
    away: OptionalCell<(usize, Range<u64>)>,
    done: OptionalCell<(DmaBuffer, Result<(), ErrorCode>)>,
    is_writing: Cell<bool>,
    /// Has a turn before each write.
    pub shortcut: RefCell<Option<Shortcut>>,
}

impl Disk {
    pub fn new(files: &'static Files, Slot { device, alarm }: Slot) -> Self {
        let window = |index| {
            let buffer = lines(if index == LARGE { LARGE_BYTES } else { SMALL_BYTES });
            Window { buffer: Some(buffer), span: 0..0, last_use: 0 }
        };
        Self {
            device,
            alarm,
            files,
            attached: Cell::new(None),
            windows: RefCell::new(core::array::from_fn(window)),
            uses: Cell::new(0),
            away: OptionalCell::empty(),
            done: OptionalCell::empty(),
            is_writing: Cell::new(false),
            shortcut: RefCell::new(None),
        }
    }

    /// Has the card mounted anew.
    fn detach(&self) {
        self.attached.set(None);
    }

    pub fn is_attached(&self) -> bool {
        self.attached.get().is_some()
    }

    /// Waits until the device knows what is in the slot, and returns its size in blocks.
    pub async fn attach(&self) -> Result<u64, Error> {
        let blocks =
            until(|| Some(self.device.blocks()).filter(|&blocks| blocks != Err(ErrorCode::BUSY))).await?;
        self.windows.borrow_mut().iter_mut().for_each(|window| window.span = 0..0);
        self.attached.set(Some(bytes(blocks)));
        Ok(blocks)
    }

    /// Shows `take` the first of `wanted` bytes at `offset`, at least one, and returns their number.
    pub fn poll_read(
        &self,
        offset: u64,
        wanted: usize,
        take: impl FnOnce(&[u8]),
    ) -> Poll<Result<usize, Error>> {
        loop {
            ready!(self.poll_window())?;
            let size = self.attached.get().ok_or(Error::NoCard)?;
            let mut windows = self.windows.borrow_mut();
            if let Some(window) = windows.iter_mut().find(|window| window.span.contains(&offset)) {
                window.last_use = self.uses.replace(self.uses.get().wrapping_add(1));
                let held = window.from(offset).ok_or(Error::CardFailed)?;
                let len = held.len().min(wanted);
                take(&held[..len]);
                return Poll::Ready(Ok(len));
            }
            if offset >= size {
                return Poll::Ready(Err(Error::Damaged));
            }
            let skip = offset as usize % BLOCK;
            let len =
                (skip + wanted.min(LARGE_BYTES)).next_multiple_of(BLOCK).clamp(SMALL_BYTES, LARGE_BYTES);
            let oldest =
                (0..LARGE).max_by_key(|&index| self.uses.get().wrapping_sub(windows[index].last_use));
            let index = oldest.filter(|_| len == SMALL_BYTES).unwrap_or(LARGE);
            let start = offset - skip as u64;
            let buffer = self.send_away(&mut *windows, index, start..size.min(start + len as u64))?;
            self.begin(self.device.read(start / BLOCK as u64, buffer));
        }
    }

    /// Writes the first of `source`'s whole blocks at `offset`, and returns the number of bytes.
    pub fn poll_write(&self, offset: u64, source: &[u8]) -> Poll<Result<usize, Error>> {
        let source = &source[..source.len().min(LARGE_BYTES)];
        if !self.is_writing.get() {
            if let Some(shortcut) = self.shortcut.borrow_mut().as_mut() {
                ready!(shortcut.poll(self, self.files, self.alarm));
            }
            ready!(self.poll_window())?;
            self.attached.get().ok_or(Error::NoCard)?;
            let span = offset..offset + source.len() as u64;
            let mut windows = self.windows.borrow_mut();
            let mut buffer = self.send_away(&mut *windows, LARGE, span.clone())?;
            buffer.write(0, source)?;
            for window in &mut windows[..LARGE] {
                let shared = window.span.start.max(span.start)..window.span.end.min(span.end);
                if let Some(held) = window.from(shared.start).filter(|_| !shared.is_empty()) {
                    let part = &source[(shared.start - offset) as usize..(shared.end - offset) as usize];
                    held[..part.len()].copy_from_slice(part);
                }
            }
            self.begin(self.device.write(offset / BLOCK as u64, buffer));
        }
        let written = self.poll_window();
        self.is_writing.set(written.is_pending());
        written.map_ok(|()| source.len())
    }

    /// Passes the bytes at `offset` to `take`, piece by piece, each with its place among the `len`.
    pub async fn read(
        &self,
        offset: u64,
        len: usize,
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<(), Error> {
        let mut done = 0;
        while done < len {
            done += poll_fn(|_| self.poll_read(offset + done as u64, len - done, |piece| take(done, piece)))
                .await?;
        }
        Ok(())
    }

    pub async fn read_array<const N: usize>(&self, offset: u64) -> Result<[u8; N], Error> {
        let mut array = [0; N];
        self.read(offset, N, |at, piece| array[at..][..piece.len()].copy_from_slice(piece)).await?;
        Ok(array)
    }

    /// Has the device write whole blocks straight into the start of `part` of the buffer. Returns how many bytes.
    pub async fn read_direct(
        &self,
        offset: u64,
        target: &mut Option<DmaBuffer>,
        part: Range<usize>,
    ) -> Result<usize, Error> {
        self.attached.get().ok_or(Error::NoCard)?;
        let len = (part.len() / BLOCK * BLOCK).min(self.device.max_transfer());
        let mut buffer = target.take().ok_or(Error::BadRequest)?;
        buffer.slice(part.start..part.start + len)?;
        self.begin(self.device.read(offset / BLOCK as u64, buffer));
        let (buffer, result) = until(|| self.done.take()).await;
        target.insert(buffer).reset();
        Ok(result.map(|()| len)?)
    }

    fn send_away(&self, windows: &mut [Window], index: usize, span: Range<u64>) -> Result<DmaBuffer, Error> {
        let window = &mut windows[index];
        window.span = 0..0;
        let mut buffer = window.buffer.take().ok_or(Error::CardFailed)?;
        buffer.reset();
        buffer.slice(0..(span.end - span.start) as usize)?;
        self.away.set((index, span));
        Ok(buffer)
    }

    fn begin(&self, started: Started) {
        if let Err((error, buffer)) = started {
            self.done.set((buffer, Err(error)));
        }
    }

    /// Waits for the window that is away, if one is.
    fn poll_window(&self) -> Poll<Result<(), Error>> {
        let Some((index, span)) = self.away.take() else { return Poll::Ready(Ok(())) };
        let Some((buffer, result)) = self.done.take() else {
            self.away.set((index, span));
            return Poll::Pending;
        };
        let window = &mut self.windows.borrow_mut()[index];
        window.buffer = Some(buffer);
        match result {
            Ok(()) => window.span = span,
            // Nothing that is held in memory can be trusted to match the card now.
            Err(_) => self.detach(),
        }
        Poll::Ready(result.map_err(Error::from))
    }
}

impl BlockClient for Disk {
    fn transfer_done(&self, buffer: DmaBuffer, result: Result<(), ErrorCode>) {
        self.done.set((buffer, result));
        self.files.task.wake();
    }

    fn medium_changed(&self) {
        self.detach();
        if self.device.blocks() != Err(ErrorCode::BUSY) {
            self.files.card_changed();
        }
        self.files.task.wake();
    }
}

impl AlarmClient for Disk {
    fn alarm(&self) {
        self.files.task.wake();
    }
}
