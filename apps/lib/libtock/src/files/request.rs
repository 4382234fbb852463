//! The one request that a process may have with the files driver, and the read that may overtake it.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::Cell;

use super::{Error, Result};
use crate::ErrorCode;
use crate::event::{self, ProcessLocal, Signal};
use crate::syscall::Driver;

pub(super) const FILES: Driver = Driver(0xA0005);
const LEND: usize = 10;
const OVERTAKING_READ: usize = 12;

type Work = Box<dyn FnMut()>;

/// A write that runs on after its call: the data, and where its file wants its new length.
struct Background {
    _data: Vec<u8>,
    file_len: Rc<Cell<u32>>,
}

static DONE: Signal = Signal::new(FILES, 0);
static OVERTAKING_DONE: Signal = Signal::new(FILES, 2);
static WORK: ProcessLocal<Cell<Option<Work>>> = ProcessLocal(Cell::new(None));
static IS_WAITING: ProcessLocal<Cell<bool>> = ProcessLocal(Cell::new(false));
static BACKGROUND: ProcessLocal<Cell<Option<Background>>> = ProcessLocal(Cell::new(None));
static BACKGROUND_RESULT: ProcessLocal<Cell<Option<Result<()>>>> = ProcessLocal(Cell::new(None));

/// What a request shares with the driver.
pub(super) enum Buffer<'a> {
    None,
    Out(&'a [u8]),
    In(&'a mut [u8]),
    /// Whole cache lines.
    Lent(&'a mut [u8]),
}

/// Has `work` called whenever the app waits for the card: at first, and after each event. It cannot use files itself.
pub fn while_waiting(work: Box<dyn FnMut()>) {
    WORK.set(Some(work));
}

/// Makes a request, and waits for its two results.
pub(super) fn call(command: usize, arg1: usize, arg2: usize, buffer: Buffer) -> Result<[usize; 2]> {
    become_idle()?;
    let run = || FILES.command(command, arg1, arg2).map(|_| wait(&DONE));
    let [status, results @ ..] = match buffer {
        Buffer::None => run(),
        Buffer::Out(bytes) => FILES.with_read_only(0, bytes, run),
        Buffer::In(bytes) => FILES.with_read_write(0, bytes, run),
        // The loan ends with the request, and so within this borrow.
        Buffer::Lent(lines) => {
            FILES.command(LEND, lines.as_mut_ptr().expose_provenance(), lines.len()).and_then(|_| run())
        }
    }?;
    Error::check(status).map(|()| results)
}

/// Reads without waiting for the work in the background, if there is any.
pub(super) fn overtake(file: usize, offset: u32, buffer: &mut [u8]) -> Option<Result<usize>> {
    if IS_WAITING.get() || end_background(|| DONE.take()) {
        return None;
    }
    let run = || FILES.command(OVERTAKING_READ, file, offset as usize).map(|_| wait(&OVERTAKING_DONE));
    let upcall = OVERTAKING_DONE.listen().and_then(|()| FILES.with_read_write(0, buffer, run));
    Some(upcall.map_err(Error::from).and_then(|[status, len, _]| Error::check(status).map(|()| len)))
}

pub(super) fn start_in_background(
    command: usize,
    arg1: usize,
    arg2: usize,
    data: Vec<u8>,
    file_len: Rc<Cell<u32>>,
) -> Result<()> {
    become_idle()?;
    // SAFETY: the data is kept, here or in `BACKGROUND`, until it has been taken back.
    unsafe { FILES.allow_read_only(0, data.as_slice()) }?;
    FILES.command(command, arg1, arg2).inspect_err(|_| take_data_back())?;
    BACKGROUND.set(Some(Background { _data: data, file_len }));
    Ok(())
}

/// How the writes in the background have ended, once, when none is left. Their end also ends a `wait`.
pub fn background_result() -> Option<Result<()>> {
    if IS_WAITING.get() || !end_background(|| DONE.take()) {
        return None;
    }
    BACKGROUND_RESULT.take()
}

/// Waits for the writes in the background, and tells how they ended. All other writes are on the card when
/// they return.
pub fn sync() -> Result<()> {
    become_idle()?;
    BACKGROUND_RESULT.take().unwrap_or(Ok(()))
}

fn become_idle() -> Result<()> {
    if IS_WAITING.get() {
        return Err(ErrorCode::Busy.into());
    }
    DONE.listen()?;
    end_background(|| Some(wait(&DONE)));
    Ok(())
}

/// Clears away a write in the background, if `upcall` gives its end. Tells whether none is left.
fn end_background(upcall: impl FnOnce() -> Option<[usize; 3]>) -> bool {
    let Some(background) = BACKGROUND.take() else { return true };
    let Some([status, len, _]) = upcall() else {
        BACKGROUND.set(Some(background));
        return false;
    };
    take_data_back();
    let result = Error::check(status).map(|()| background.file_len.set(len as u32));
    BACKGROUND_RESULT.set(Some(BACKGROUND_RESULT.take().unwrap_or(Ok(())).and(result)));
    true
}

fn take_data_back() {
    // SAFETY: an empty buffer lasts for good.
    _ = unsafe { FILES.allow_read_only(0, &[]) };
}

fn wait(signal: &Signal) -> [usize; 3] {
    IS_WAITING.set(true);
    let mut work = WORK.take();
    let arguments = event::wait_for(|| {
        if let Some(work) = &mut work {
            work();
        }
        signal.take()
    });
    WORK.set(WORK.take().or(work));
    IS_WAITING.set(false);
    arguments
}
