//! A capsule's state for each process, kept in that process's memory and out of its reach.

use core::alloc::Layout;
use core::cell::{Cell, RefCell};
use core::marker::PhantomData;
use core::ptr::{self, NonNull};
use core::slice;

use crate::dma::DmaBuffer;
use crate::process::{Process, State, Upcall, UpcallId};
use crate::processbuffer::{ReadOnlyBuffer, ReadWriteBuffer};
use crate::{Driver, ErrorCode, Kernel, ProcessId};

/// What a process shares in one slot: a function and its data, or an address and a length.
pub(crate) type Share = Cell<[usize; 2]>;

/// Where one process keeps what belongs to one driver. Each part is allocated on first use.
#[derive(Default)]
pub(crate) struct GrantEntry {
    shares: Cell<Option<NonNull<Share>>>,
    data: Cell<Option<NonNull<u8>>>,
}

/// Drops a grant's data.
pub(crate) type DropData = unsafe fn(NonNull<u8>);

impl GrantEntry {
    /// # Safety
    /// `drop_data` must be that of this entry's grant, which must not be entered.
    pub unsafe fn clear(&self, drop_data: Option<DropData>) {
        self.shares.take();
        if let (Some(data), Some(drop_data)) = (self.data.take(), drop_data) {
            // SAFETY: the caller's promise; the pointer is forgotten, so this happens once.
            unsafe { drop_data(data) };
        }
    }
}

/// A driver's slots in one process.
#[derive(Default)]
pub(crate) struct Shares<'a> {
    pub upcalls: &'a [Share],
    pub read_only: &'a [Share],
    pub read_write: &'a [Share],
}

impl Process {
    /// Empty until [`allocate_shares`](Self::allocate_shares) has succeeded.
    pub(crate) fn shares(&self, index: usize, driver: Driver) -> Shares<'_> {
        let Some(start) = self.grants[index].shares.get() else { return Shares::default() };
        let part = |offset: u8, more: u8, len: u8| {
            // SAFETY: `allocate_shares` made room for the three kinds in this order, and initialised it.
            unsafe {
                slice::from_raw_parts(start.as_ptr().add(usize::from(offset) + usize::from(more)), len.into())
            }
        };
        Shares {
            upcalls: part(0, 0, driver.upcalls),
            read_only: part(driver.upcalls, 0, driver.read_only),
            read_write: part(driver.upcalls, driver.read_only, driver.read_write),
        }
    }

    pub(crate) fn allocate_shares(&self, index: usize, driver: Driver) -> Result<(), ErrorCode> {
        let shares = &self.grants[index].shares;
        if shares.get().is_none() {
            let len =
                usize::from(driver.upcalls) + usize::from(driver.read_only) + usize::from(driver.read_write);
            let layout = Layout::array::<Share>(len).map_err(|_| ErrorCode::NOMEM)?;
            let start = self.memory.allocate_grant(layout)?.cast::<Share>();
            // SAFETY: the room is fresh and has this layout. Zeros are null upcalls and empty buffers.
            unsafe { start.write_bytes(0, len) };
            shares.set(Some(start));
        }
        Ok(())
    }
}

/// A `T` for each process. It starts as `T::default()`, and is dropped when the process ends.
pub struct Grant<T> {
    kernel: &'static Kernel,
    index: u8,
    data: PhantomData<T>,
}

impl<T: Default + 'static> Grant<T> {
    pub(crate) fn new(kernel: &'static Kernel, index: usize) -> (Self, DropData) {
        // SAFETY: only `enter` stores a pointer for this index, and it points to a `RefCell<T>`.
        let drop_data: DropData = |data| unsafe { data.cast::<RefCell<T>>().drop_in_place() };
        (Self { kernel, index: index as u8, data: PhantomData }, drop_data)
    }

    /// Runs `f` on the process's `T` and on what it shares with this driver.
    ///
    /// Fails with `FAIL` if the process has ended, `NOMEM` if it has no room for a `T`, and `ALREADY` inside
    /// another `enter` of the same grant for the same process.
    pub fn enter<R>(
        &self,
        id: ProcessId,
        f: impl FnOnce(&mut T, &GrantKernelData) -> R,
    ) -> Result<R, ErrorCode> {
        let process = self.living(id)?;
        let entry = &process.grants[usize::from(self.index)].data;
        let data = match entry.get() {
            Some(data) => data,
            None => Self::allocate(process, entry)?,
        };
        // SAFETY: `allocate` put a `RefCell<T>` there. It is dropped only when no grant is entered.
        let data = unsafe { data.cast::<RefCell<T>>().as_ref() };
        let mut data = data.try_borrow_mut().map_err(|_| ErrorCode::ALREADY)?;
        self.kernel.entered.set(self.kernel.entered.get() + 1);
        let result = f(&mut data, &GrantKernelData { id, process, index: self.index });
        self.kernel.entered.set(self.kernel.entered.get() - 1);
        Ok(result)
    }

    /// Enters the grant of each process that has one.
    pub fn each(&self, mut f: impl FnMut(ProcessId, &mut T, &GrantKernelData)) {
        for id in self.kernel.processes() {
            self.enter_existing(id, |data, kernel_data| f(id, data, kernel_data));
        }
    }

    /// Like [`enter`](Self::enter), but skips a process that has no `T` yet.
    pub fn enter_existing<R>(
        &self,
        id: ProcessId,
        f: impl FnOnce(&mut T, &GrantKernelData) -> R,
    ) -> Option<R> {
        self.living(id).ok()?.grants[usize::from(self.index)].data.get()?;
        self.enter(id, f).ok()
    }

    /// The process that display, audio, touch and keys belong to.
    pub fn front(&self) -> Option<ProcessId> {
        self.kernel.front()
    }

    /// Takes zeroed memory that no process is using, until the buffer is dropped.
    pub fn borrow_free_memory(&self, len: usize) -> Result<DmaBuffer, ErrorCode> {
        self.kernel.borrow_free_memory(len)
    }

    fn living(&self, id: ProcessId) -> Result<&'static Process, ErrorCode> {
        if ptr::eq(id.kernel, self.kernel) { id.living() } else { Err(ErrorCode::FAIL) }
    }

    #[cold]
    fn allocate(process: &Process, entry: &Cell<Option<NonNull<u8>>>) -> Result<NonNull<u8>, ErrorCode> {
        let value = RefCell::new(T::default());
        let data = process.memory.allocate_grant(Layout::for_value(&value))?;
        // SAFETY: the room is fresh and has this layout.
        unsafe { data.cast().write(value) };
        entry.set(Some(data));
        Ok(data)
    }
}

/// The upcalls and buffers that one process shares with one driver.
pub struct GrantKernelData {
    id: ProcessId,
    process: &'static Process,
    index: u8,
}

impl GrantKernelData {
    /// Queues an upcall, which runs when the process next yields. Of one kind, only the latest 32 or so are kept.
    pub fn schedule_upcall(&self, number: u8, arguments: [usize; 3]) {
        let id = UpcallId { driver: self.index, number };
        let upcall = Upcall { id, arguments };
        match self.process.state.get() {
            State::Yielded => {
                if self.id.kernel.call(self.process, upcall) {
                    self.id.kernel.wake(self.id);
                }
            }
            State::YieldedFor(awaited) if awaited == Some(id) => {
                self.process.registers.set_arguments(arguments);
                self.id.kernel.wake(self.id);
            }
            _ => self.process.queue_upcall(upcall),
        }
    }

    /// For news that only its latest version matters of: replaces the same upcall if that is still waiting.
    pub fn update_upcall(&self, number: u8, arguments: [usize; 3]) {
        let id = UpcallId { driver: self.index, number };
        if let Some(waiting) = self.process.upcalls.borrow_mut().iter_mut().find(|upcall| upcall.id == id) {
            waiting.arguments = arguments;
            return;
        }
        self.schedule_upcall(number, arguments);
    }

    /// What the process has allowed in this slot, which may be nothing.
    pub fn read_only(&self, number: u8) -> ReadOnlyBuffer<'_> {
        buffer(self.shares().read_only, number)
    }

    /// What the process has allowed in this slot, which may be nothing.
    pub fn read_write(&self, number: u8) -> ReadWriteBuffer<'_> {
        ReadWriteBuffer(buffer(self.shares().read_write, number))
    }

    fn shares(&self) -> Shares<'_> {
        let index = usize::from(self.index);
        self.process.shares(index, self.id.kernel.drivers[index].driver.get())
    }
}

fn buffer(slots: &[Share], number: u8) -> ReadOnlyBuffer<'_> {
    match slots.get(usize::from(number)).map(Cell::get) {
        Some([start, len]) if len > 0 => {
            // SAFETY: `Memory::allow` checked the range, and it stays the process's while a grant is entered.
            ReadOnlyBuffer(unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(start), len) })
        }
        _ => ReadOnlyBuffer::default(),
    }
}
