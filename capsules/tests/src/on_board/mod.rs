//! Tests that run `apps/test-app`, in its many roles, on the board's own kernel and devices.

use alloc::string::String;
use core::cell::Cell;

use capsules_core::test_runner::{Runner, until};
use kernel::cells::OptionalCell;
use kernel::platform::Supervisor;
use kernel::process::Ending;
use kernel::{CommandReturn, Driver, ErrorCode, Grant, Kernel, ProcessId, SyscallDriver, debug};

use crate::bench::leak;

suites!(runtime, devices, isolation, endurance);

const APP: &str = "test-app";

/// The test app's way to the test: command 1 posts two values, 2 takes 8 KiB of grant, and 3 counts calls.
const MAILBOX: Driver = Driver { number: 0xA00FF, upcalls: 0, read_only: 0, read_write: 0 };

pub struct Board {
    pub runner: Runner<'static>,
    kernel: &'static Kernel,
    mail: [OptionalCell<[usize; 2]>; u32::BITS as usize],
    counted: Cell<usize>,
    large_grant: Grant<[[u64; 32]; 32]>,
    all_memory: usize,
}

impl Board {
    pub fn new(kernel: &'static Kernel, runner: Runner<'static>) -> &'static Self {
        let (mail, counted) = Default::default();
        let (large_grant, all_memory) = (kernel.create_grant(MAILBOX), kernel.free_memory());
        let board = leak(Self { runner, kernel, mail, counted, large_grant, all_memory });
        kernel.add_driver(MAILBOX, board);
        kernel.set_supervisor(board);
        board
    }

    /// Closes every process, and waits until all memory is free, so a leak fails the test.
    pub async fn clean_up(&self) {
        self.kernel.processes().for_each(|process| self.kernel.close(process));
        self.counted.take();
        until(|| (self.kernel.free_memory() == self.all_memory).then_some(())).await;
    }

    fn start_behind(&self, role: &str) -> ProcessId {
        let process = self.kernel.start_with(APP, role).unwrap();
        self.mail[process.slot()].clear();
        process
    }

    fn start(&self, role: &str) -> ProcessId {
        let process = self.start_behind(role);
        self.kernel.bring_to_front(process);
        process
    }

    /// Starts a copy of the test app under another name, as if from the card.
    fn start_as(&self, name: &str, role: &str) -> Result<ProcessId, kernel::loader::LoadError> {
        let binary = self.kernel.image().app(APP).unwrap();
        let layout = kernel::tbf::Header::parse(binary)?.layout()?;
        let [len, entry, ram] = [binary.len(), layout.entry, layout.minimum_ram].map(|value| value as u32);
        let header = kernel::tbf::write_header(name, len, entry, ram, 0);
        let mut loading = self.kernel.load(&header)?;
        loading.append(&binary[header.len()..]);
        loading.start(role)
    }

    /// Runs a role in front, which must succeed.
    async fn succeeds(&self, role: &str) {
        assert_eq!(ending(self.start(role)).await, Ending::Exited(0), "{role}");
    }

    /// The next values that the process posts.
    async fn mail_from(&self, process: ProcessId) -> [usize; 2] {
        self.mail[process.slot()].clear();
        until(|| {
            assert!(process.is_alive(), "{process:?} has ended");
            self.mail[process.slot()].take()
        })
        .await
    }
}

async fn ending(process: ProcessId) -> Ending {
    until(|| process.ending()).await
}

fn with_address(role: &str, address: usize) -> String {
    alloc::format!("{role} {address}")
}

/// Restarts nothing and shows no notice, so that all memory comes back.
impl Supervisor for Board {
    fn should_restart(&self, process: ProcessId, ending: Ending) -> bool {
        debug!("{process:?} {ending}");
        false
    }
}

impl SyscallDriver for Board {
    fn command(&self, command: usize, arg1: usize, arg2: usize, process: ProcessId) -> CommandReturn {
        match command {
            1 => self.mail[process.slot()].set([arg1, arg2]),
            2 => return self.large_grant.enter(process, |_, _| ()).into(),
            3 => return self.counted.replace(self.counted.get() + 1).into(),
            _ => return ErrorCode::NOSUPPORT.into(),
        }
        CommandReturn::success()
    }
}
