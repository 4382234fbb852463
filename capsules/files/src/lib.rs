//! Files for processes. A [`Backend`] holds them: a card, a flash, or both.
//!
//! An app reads everything but other apps' folders, and writes only in its own, `/hellcat/NAME/`. A path that
//! does not start with `/` is taken from there. Names are UTF-8, in any letter case.
//!
//! A process has one request at a time (`BUSY`). Each ends with upcall 0: an [`Error`]'s number or zero, then
//! the results. Read-only buffer 0 holds a path or data to write, and read-write buffer 0 takes what is read.
//!
//! | Command | Arguments | Results |
//! |---|---|---|
//! | 1 mount | | |
//! | 2 open | 0 to read, 1 to write too and make if missing, 2 to list | handle, length |
//! | 3 open listed | folder, an entry's position | handle, length |
//! | 4 close | handle | |
//! | 5 read | file, offset | bytes read, fewer only at the file's end |
//! | 6 write | file, offset | the file's length. The data is stored for good |
//! | 7 list | folder, position (0 at first) | bytes of entries, the next position or 0 at the end |
//! | 8 make | 0 for a folder, 1 for a file | |
//! | 9 remove | | |
//!
//! An entry is its position and length (32 bits each), its name's length (16 bits), a byte that is 1 for a
//! folder, and the name. Numbers are little-endian.
//!
//! Two commands answer at once. 10 lends whole cache lines (address, length) for the next request: a read then
//! fills them in place of the buffer, by DMA where the address and the offset are equal modulo 4. 11 counts
//! the times that a card has come or gone, and upcall 1 brings each new count.
//!
//! Command 12 is a read like 5 that may be made beside another request, and may overtake it. It ends with upcall 2.

#![no_std]
#![forbid(unsafe_code)]

mod backend;
mod error;
mod path;

use core::cell::Cell;

use kernel::dma::DmaBuffer;
use kernel::grant::GrantKernelData;
use kernel::task::Task;
use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

pub use crate::backend::{Backend, Listed, Mode, Opened, free_handle};
pub use crate::error::Error;
pub use crate::path::{MAX_PATH, Path};

pub type Result<T, E = Error> = core::result::Result<T, E>;

pub const DRIVER: Driver = Driver { number: 0xA0005, upcalls: 3, read_only: 1, read_write: 1 };

const DONE: u8 = 0;
const CARD_CHANGED: u8 = 1;
const OVERTAKING_DONE: u8 = 2;

#[derive(Clone, Copy)]
enum Request {
    Mount,
    Open(Mode),
    OpenListed { folder: usize, position: u32 },
    Close { handle: usize },
    Read { file: usize, offset: u32 },
    Write { file: usize, offset: u32 },
    List { folder: usize, position: u32 },
    MakeFolder,
    MakeFile,
    Remove,
}

/// What the capsule keeps for each process.
#[derive(Default)]
pub struct App {
    /// Stays until its upcall.
    request: Option<Request>,
    loan: Option<DmaBuffer>,
    /// The file and the offset of a read beside the request.
    overtaking: Option<(usize, u32)>,
}

impl App {
    fn next(&self) -> Option<(Request, u8)> {
        let overtaking =
            self.overtaking.map(|(file, offset)| (Request::Read { file, offset }, OVERTAKING_DONE));
        self.request.map(|request| (request, DONE)).or(overtaking)
    }
}

/// A read that a backend may carry out in the middle of the same process's request. If not, its turn comes after.
pub struct OvertakingRead<'a> {
    files: &'a Files,
    process: ProcessId,
    pub file: usize,
    pub offset: u32,
    pub len: usize,
}

impl OvertakingRead<'_> {
    pub fn put(&self, at: usize, piece: &[u8]) {
        self.files.put(self.process, at, piece);
    }

    pub fn finish(self, read: Result<usize>) {
        self.files.finish(self.process, OVERTAKING_DONE, read.map(|len| [len, 0]));
    }
}

pub struct Files {
    apps: Grant<App>,
    /// Runs [`serve`](Self::serve). The backend's devices wake it.
    pub task: Task,
    /// `None` until the slot's first content is known.
    card_changes: Cell<Option<u32>>,
}

impl Files {
    pub fn new(apps: Grant<App>) -> Self {
        Self { apps, task: Task::default(), card_changes: Cell::new(None) }
    }

    /// Carries out requests for ever. Paths are of up to `PATH` bytes.
    pub async fn serve<const PATH: usize>(&self, backend: &mut impl Backend) {
        let (mut last_served, mut path) = (0, [0; PATH]);
        loop {
            let Some((process, (request, upcall))) = self.next_request(last_served) else {
                backend.idle(|| self.next_request(0).is_some()).await;
                continue;
            };
            last_served = process.slot();
            let outcome = self.carry_out(backend, process, request, &mut path).await;
            self.finish(process, upcall, outcome);
        }
    }

    pub fn overtaking_read(&self, process: ProcessId) -> Option<OvertakingRead<'_>> {
        let waiting =
            self.apps.enter_existing(process, |app, shared| (app.overtaking, shared.read_write(0).len()));
        let (Some((file, offset)), len) = waiting? else { return None };
        Some(OvertakingRead { files: self, process, file, offset, len })
    }

    fn finish(&self, process: ProcessId, upcall: u8, outcome: Result<[usize; 2]>) {
        self.apps.enter_existing(process, |app, shared| {
            match upcall {
                DONE => (app.request, app.loan) = (None, None),
                _ => app.overtaking = None,
            }
            let arguments =
                outcome.map_or_else(|error| [error as usize, 0, 0], |[first, second]| [0, first, second]);
            shared.schedule_upcall(upcall, arguments);
        });
    }

    /// Tells the apps that a card has come or gone. The first call is for what the slot holds at boot.
    pub fn card_changed(&self) {
        let count = self.card_changes.get().map_or(0, |count| count.wrapping_add(1));
        self.card_changes.set(Some(count));
        if count > 0 {
            self.apps.each(|_, _, shared| shared.update_upcall(CARD_CHANGED, [count as usize, 0, 0]));
        }
    }

    /// Processes take turns.
    fn next_request(&self, last_served: usize) -> Option<(ProcessId, (Request, u8))> {
        let mut next: Option<(ProcessId, (Request, u8))> = None;
        let turn = |process: ProcessId| process.slot().wrapping_sub(last_served + 1);
        self.apps.each(|process, app, _| {
            if app.next().is_some() && next.is_none_or(|(other, _)| turn(process) < turn(other)) {
                next = app.next().map(|request| (process, request));
            }
        });
        next
    }

    async fn carry_out(
        &self,
        backend: &mut impl Backend,
        process: ProcessId,
        request: Request,
        room: &mut [u8],
    ) -> Result<[usize; 2]> {
        let opened = |(handle, len): Opened| [handle, len as usize];
        let nothing = |()| [0, 0];
        match request {
            Request::Mount => backend.mount().await.map(nothing),
            Request::Open(mode) => {
                let path = self.path(process, room)?;
                backend.open(process, path, mode).await.map(opened)
            }
            Request::OpenListed { folder, position } => {
                backend.open_listed(process, folder, position).await.map(opened)
            }
            Request::Close { handle } => backend.close(process, handle).map(nothing),
            Request::Read { file, offset } => {
                if let Some(loan) = self.apps.enter_existing(process, |app, _| app.loan.take()).flatten() {
                    return backend.read_into(process, file, offset, loan).await.map(|len| [len, 0]);
                }
                let len = self.shared(process, |shared| shared.read_write(0).len())?;
                let take = |at, piece: &[u8]| _ = self.put(process, at, piece);
                backend.read(process, file, offset, len, take).await.map(|len| [len, 0])
            }
            Request::Write { file, offset } => {
                let len = self.shared(process, |shared| shared.read_only(0).len())?;
                let fetch = |at, piece: &mut [u8]| self.fetch(process, at, piece);
                backend.write(process, file, offset, len, fetch).await.map(|len| [len as usize, 0])
            }
            Request::List { folder, position } => {
                let mut filled = 0;
                let take = |entry: Listed| self.put_entry(process, &mut filled, &entry);
                match backend.list(process, folder, position, take).await? {
                    Some(_) if filled == 0 => Err(Error::BadRequest),
                    next => Ok([filled, next.unwrap_or(0) as usize]),
                }
            }
            Request::MakeFolder => {
                let path = self.path(process, room)?;
                backend.make_folder(process, path).await.map(nothing)
            }
            Request::MakeFile => {
                let path = self.path(process, room)?;
                let (handle, _) = backend.open(process, path, Mode::Write).await?;
                backend.close(process, handle).map(nothing)
            }
            Request::Remove => {
                let path = self.path(process, room)?;
                backend.remove(process, path).await.map(nothing)
            }
        }
    }

    fn fetch(&self, process: ProcessId, at: usize, piece: &mut [u8]) -> Result<()> {
        let copied = self.shared(process, |shared| shared.read_only(0).part(at..).copy_to(piece).len())?;
        if copied == piece.len() { Ok(()) } else { Err(Error::BadRequest) }
    }

    /// Adds to the `filled` bytes of a listing, if the entry fits.
    fn put_entry(&self, process: ProcessId, filled: &mut usize, entry: &Listed) -> bool {
        let (position, len) = (entry.position.to_le_bytes(), entry.len.to_le_bytes());
        let name_len = (entry.name.len() as u16).to_le_bytes();
        let parts: [&[u8]; _] =
            [&position, &len, &name_len, &[entry.is_folder.into()], entry.name.as_bytes()];
        let end =
            parts.iter().try_fold(*filled, |at, part| self.put(process, at, part).then(|| at + part.len()));
        end.inspect(|&end| *filled = end).is_some()
    }

    /// Copies to the process's buffer, and tells whether all of it fitted.
    fn put(&self, process: ProcessId, at: usize, bytes: &[u8]) -> bool {
        self.shared(process, |shared| shared.read_write(0).part(at..).copy_from(bytes)) == Ok(bytes.len())
    }

    fn path<'a>(&self, process: ProcessId, room: &'a mut [u8]) -> Result<&'a str> {
        self.shared(process, |shared| {
            let text = Some(shared.read_only(0)).filter(|text| text.len() <= room.len())?;
            str::from_utf8(text.copy_to(room)).ok()
        })?
        .ok_or(Error::BadName)
    }

    fn shared<R>(&self, process: ProcessId, f: impl FnOnce(&GrantKernelData) -> R) -> Result<R> {
        self.apps.enter_existing(process, |_, shared| f(shared)).ok_or(Error::BadRequest)
    }

    /// Changes the process's state, unless it has a request under way.
    fn when_idle(
        &self,
        process: ProcessId,
        change: impl FnOnce(&mut App) -> Result<(), ErrorCode>,
    ) -> CommandReturn {
        let result = self
            .apps
            .enter(process, |app, _| if app.request.is_some() { Err(ErrorCode::BUSY) } else { change(app) });
        result.flatten().into()
    }
}

impl SyscallDriver for Files {
    fn command(&self, command: usize, arg1: usize, arg2: usize, process: ProcessId) -> CommandReturn {
        let request = match (command, arg1) {
            (0, _) => return CommandReturn::success(),
            (1, _) => Request::Mount,
            (2, 0) => Request::Open(Mode::Read),
            (2, 1) => Request::Open(Mode::Write),
            (2, 2) => Request::Open(Mode::List),
            (2, _) | (8, 2..) => return ErrorCode::INVAL.into(),
            (3, folder) => Request::OpenListed { folder, position: arg2 as u32 },
            (4, handle) => Request::Close { handle },
            (5, file) => Request::Read { file, offset: arg2 as u32 },
            (6, file) => Request::Write { file, offset: arg2 as u32 },
            (7, folder) => Request::List { folder, position: arg2 as u32 },
            (8, 0) => Request::MakeFolder,
            (8, 1) => Request::MakeFile,
            (9, _) => Request::Remove,
            (10, address) => {
                return self
                    .when_idle(process, |app| process.lend(address, arg2).map(|loan| app.loan = Some(loan)));
            }
            // Entering the grant puts the process among those that hear of changes.
            (11, _) => return self.apps.enter(process, |_, _| self.card_changes.get().unwrap_or(0)).into(),
            (12, file) => {
                let accepted = self.apps.enter(process, |app, _| {
                    let was_free = app.overtaking.is_none();
                    app.overtaking.get_or_insert((file, arg2 as u32));
                    if was_free { Ok(()) } else { Err(ErrorCode::BUSY) }
                });
                self.task.wake();
                return accepted.flatten().into();
            }
            _ => return ErrorCode::NOSUPPORT.into(),
        };
        let accepted = self.when_idle(process, |app| {
            app.request = Some(request);
            Ok(())
        });
        self.task.wake();
        accepted
    }
}
