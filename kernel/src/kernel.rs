//! The tables of drivers and processes, and the life of a process after it has started.

use core::cell::Cell;

use crate::cells::OptionalCell;
use crate::dma::Cache;
use crate::grant::DropData;
use crate::image::Image;
use crate::memory::{Page, Span};
use crate::platform::Supervisor;
use crate::process::{Ending, Process, State};
use crate::{Driver, Grant, ProcessId, SyscallDriver};

pub(crate) const MAX_DRIVERS: usize = 24;

/// The size of the hash table of drivers, which is never full.
const BUCKETS: usize = 64;
const NO_DRIVER: u8 = u8::MAX;

/// Buffers that capsules may have from the free memory at one time.
const MAX_BORROWED: usize = 8;

#[derive(Default)]
pub(crate) struct DriverEntry {
    pub driver: Cell<Driver>,
    capsule: OptionalCell<&'static dyn SyscallDriver>,
}

/// A reference to the kernel is the right to start and end processes. Most capsules get only a [`Grant`].
#[repr(C)]
pub struct Kernel {
    pub(crate) processes: &'static [Process],
    /// A bit for each slot whose process can run.
    pub(crate) ready: Cell<u32>,
    /// A bit for each slot whose process has ended and is not yet cleared away.
    pub(crate) ended: Cell<u32>,
    /// The serial of the process that the chip's protection is set for.
    pub(crate) protected: Cell<Option<u32>>,
    /// How many grants are entered.
    pub(crate) entered: Cell<u32>,
    front: Cell<Option<u32>>,
    /// The process in front, as the drivers know it.
    announced: Cell<Option<u32>>,
    /// Places in `drivers`, so that finding the last costs no more than the first.
    buckets: [Cell<u8>; BUCKETS],
    pub(crate) drivers: [DriverEntry; MAX_DRIVERS],
    drop_data: [Cell<Option<DropData>>; MAX_DRIVERS],
    pub(crate) cache: &'static dyn Cache,
    pub(crate) memory: Span,
    pub(crate) borrowed: [Cell<Span>; MAX_BORROWED],
    image: Image,
    supervisor: OptionalCell<&'static dyn Supervisor>,
    /// Gives out serials and ranks.
    counter: Cell<u32>,
}

impl Kernel {
    /// A kernel that runs as many processes as there are slots, up to 32, and loads them into `memory`.
    pub fn new(
        processes: &'static mut [Process],
        memory: &'static mut [Page],
        image: Image,
        cache: &'static dyn Cache,
    ) -> Self {
        assert!(processes.len() <= ProcessId::SLOTS as usize);
        let memory = memory.as_mut_ptr_range();
        Self {
            processes,
            ready: Cell::new(0),
            ended: Cell::new(0),
            protected: Cell::new(None),
            entered: Cell::new(0),
            front: Cell::new(None),
            announced: Cell::new(None),
            buckets: [const { Cell::new(NO_DRIVER) }; BUCKETS],
            drivers: Default::default(),
            drop_data: Default::default(),
            cache,
            memory: Span { start: memory.start.expose_provenance(), end: memory.end.addr() },
            borrowed: Default::default(),
            image,
            supervisor: OptionalCell::empty(),
            counter: Cell::new(0),
        }
    }

    pub fn image(&self) -> Image {
        self.image
    }

    /// Without one, a process is restarted only when it asks to be.
    pub fn set_supervisor(&self, supervisor: &'static dyn Supervisor) {
        self.supervisor.set(supervisor);
    }

    /// # Panics
    /// If the driver has a grant already.
    pub fn create_grant<T: Default + 'static>(&'static self, driver: Driver) -> Grant<T> {
        let index = self.entry_for(driver);
        let (grant, drop_data) = Grant::new(self, index);
        assert!(self.drop_data[index].replace(Some(drop_data)).is_none(), "two grants for one driver");
        grant
    }

    /// Lets processes call the capsule.
    ///
    /// # Panics
    /// If the number is taken.
    pub fn add_driver(&self, driver: Driver, capsule: &'static dyn SyscallDriver) {
        let taken = self.drivers[self.entry_for(driver)].capsule.replace(capsule);
        assert!(taken.is_none(), "two capsules for one driver");
    }

    /// The living processes.
    pub fn processes(&'static self) -> impl Iterator<Item = ProcessId> {
        self.processes.iter().filter(|process| process.is_alive()).map(|process| self.id(process))
    }

    pub fn front(&'static self) -> Option<ProcessId> {
        self.front.get().map(|serial| ProcessId { kernel: self, serial })
    }

    /// When it ends, the one that was in front before it is in front again.
    pub fn bring_to_front(&self, id: ProcessId) {
        if let Ok(process) = id.living() {
            process.rank.set(self.count());
            self.choose_front();
        }
    }

    pub fn close(&self, id: ProcessId) {
        self.end(id, Ending::Closed);
    }

    pub(crate) fn id(&'static self, process: &Process) -> ProcessId {
        ProcessId { kernel: self, serial: process.serial.get() }
    }

    /// The driver's place in the table, and its capsule.
    #[inline(always)]
    pub(crate) fn driver(&self, number: usize) -> Option<(usize, &'static dyn SyscallDriver)> {
        let index = usize::from(self.bucket(number).get());
        Some((index, self.drivers.get(index)?.capsule.get()?))
    }

    /// The bucket that has this driver, or the empty one that would.
    #[inline(always)]
    fn bucket(&self, number: usize) -> &Cell<u8> {
        // Tock's numbers are a family from bit 16 on, and a small number within it.
        let mut hash = number.wrapping_add(number >> 14);
        loop {
            let bucket = &self.buckets[hash % BUCKETS];
            match self.drivers.get(usize::from(bucket.get())) {
                Some(entry) if entry.driver.get().number as usize != number => hash = hash.wrapping_add(1),
                _ => return bucket,
            }
        }
    }

    /// Runs the app that is loaded in `slot` from its start.
    pub(crate) fn begin(&'static self, slot: usize) -> ProcessId {
        let process = &self.processes[slot];
        process.serial.set(self.count().wrapping_mul(ProcessId::SLOTS) + slot as u32);
        process.ending.set(None);
        process.reset();
        self.ready.set(self.ready.get() | 1 << slot);
        self.choose_front();
        self.id(process)
    }

    pub(crate) fn suspend(&self, id: ProcessId, process: &Process, state: State) {
        process.state.set(state);
        self.ready.set(self.ready.get() & !(1 << id.slot()));
    }

    pub(crate) fn wake(&self, id: ProcessId) {
        let process = &self.processes[id.slot()];
        process.state.set(State::Running);
        self.ready.set(self.ready.get() | u32::from(!process.held.get()) << id.slot());
    }

    /// Stops the process at once. The rest waits for [`tidy`](Self::tidy), since a grant may be entered now.
    #[cold]
    pub(crate) fn end(&self, id: ProcessId, ending: Ending) {
        let Ok(process) = id.living() else { return };
        id.kernel.suspend(id, process, State::Ended);
        process.ending.set(Some(ending));
        id.kernel.ended.set(id.kernel.ended.get() | 1 << id.slot());
        id.kernel.choose_front();
    }

    /// Whether [`tidy`](Self::tidy) has something to do now.
    pub(crate) fn is_untidy(&self) -> bool {
        let can_go_on = |process: &Process| match process.state.get() {
            State::Ended => true,
            State::Draining { .. } => process.memory.loans().next().is_none(),
            _ => false,
        };
        self.front.get() != self.announced.get()
            || (self.ended.get() != 0 && self.processes.iter().any(can_go_on))
    }

    /// Clears away ended processes, and tells the drivers what has changed.
    #[cold]
    pub(crate) fn tidy(&'static self) {
        assert!(self.entered.get() == 0, "the main loop ran inside a grant");
        for (slot, process) in self.processes.iter().enumerate() {
            if let (State::Ended, Some(ending)) = (process.state.get(), process.ending.get()) {
                self.announce_end(process, ending);
            }
            if let State::Draining { restart } = process.state.get()
                && process.memory.loans().next().is_none()
            {
                self.ended.set(self.ended.get() & !(1 << slot));
                process.state.set(State::Free);
                if restart {
                    process.restarts.set(process.restarts.get().saturating_add(1));
                    self.begin(slot);
                } else {
                    self.supervisor.map(Supervisor::cleared_away);
                }
            }
        }
        if self.announced.replace(self.front.get()) != self.front.get() {
            self.capsules().for_each(SyscallDriver::front_changed);
        }
    }

    fn announce_end(&'static self, process: &Process, ending: Ending) {
        for (grant, drop_data) in process.grants.iter().zip(&self.drop_data) {
            // SAFETY: both are in the order of the drivers, and `tidy` checked that no grant is entered.
            unsafe { grant.clear(drop_data.get()) };
        }
        let id = self.id(process);
        let restart = ending == Ending::Restarting
            || self.supervisor.get().is_some_and(|supervisor| supervisor.should_restart(id, ending));
        for capsule in self.capsules() {
            capsule.process_ended(id, if restart { Ending::Restarting } else { ending });
        }
        process.state.set(State::Draining { restart });
    }

    fn choose_front(&self) {
        let candidates = self.processes.iter().filter(|process| process.is_alive() && process.rank.get() > 0);
        self.front
            .set(candidates.max_by_key(|process| process.rank.get()).map(|process| process.serial.get()));
    }

    fn capsules(&self) -> impl Iterator<Item = &'static dyn SyscallDriver> {
        self.drivers.iter().filter_map(|entry| entry.capsule.get())
    }

    fn entry_for(&self, driver: Driver) -> usize {
        let bucket = self.bucket(driver.number as usize);
        if bucket.get() == NO_DRIVER {
            let count = self.buckets.iter().filter(|bucket| bucket.get() != NO_DRIVER).count();
            self.drivers.get(count).expect("too many drivers").driver.set(driver);
            bucket.set(count as u8);
        }
        let index = usize::from(bucket.get());
        assert!(self.drivers[index].driver.get() == driver, "two drivers with one number");
        index
    }

    fn count(&self) -> u32 {
        self.counter.set(self.counter.get().wrapping_add(1));
        self.counter.get()
    }
}
