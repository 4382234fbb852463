//! A kernel for one test, with puppets for processes.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::fmt::Debug;

use kernel::debug::{self, DebugWriter};
use kernel::dma::Coherent;
use kernel::image::Image;
use kernel::memory::{PAGE, Page};
use kernel::process::Process;
use kernel::puppet::Puppet;
use kernel::{CommandReturn, Driver, Grant, Kernel, SyscallDriver};

/// What a puppet can allocate.
pub const PUPPET_RAM: u32 = 8192;
/// Its code, its RAM and its grants.
pub const PUPPET_PAGES: usize = 4;
/// What an earlier process is taken to have left in memory.
pub const LEFTOVER: u8 = 0xA5;

pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub fn bytes(cells: &[Cell<u8>]) -> Vec<u8> {
    cells.iter().map(Cell::get).collect()
}

/// Checks a system call's result against a value, `()` or an `ErrorCode`.
#[track_caller]
pub fn expect(result: CommandReturn, wanted: impl Into<CommandReturn> + Debug + Copy) {
    assert_eq!(result, wanted.into(), "wanted {wanted:?}");
}

#[derive(Clone, Copy)]
pub struct Bench {
    pub kernel: &'static Kernel,
}

impl Bench {
    /// With room for three puppets, and the built-in apps `launcher` and `game`.
    pub fn new() -> Self {
        Self::with_pages(3 * PUPPET_PAGES)
    }

    pub fn with_pages(pages: usize) -> Self {
        let processes = (0..3).map(|_| Process::default()).collect::<Vec<_>>().leak();
        let memory = vec![Page([LEFTOVER; PAGE]); pages].leak();
        let apps = ["launcher", "game"].map(|name| Puppet::binary(name, PUPPET_RAM)).concat().leak();
        Self { kernel: leak(Kernel::new(processes, memory, Image::new(apps, ""), &Coherent)) }
    }

    /// Makes a capsule with its grant, and lets processes call it.
    pub fn add<T: Default + 'static, C: SyscallDriver>(
        self,
        driver: Driver,
        make: impl FnOnce(Grant<T>) -> C,
    ) -> &'static C {
        let capsule = leak(make(self.kernel.create_grant(driver)));
        self.kernel.add_driver(driver, capsule);
        capsule
    }

    /// Starts a process in front.
    pub fn process(self, name: &str) -> Puppet {
        Puppet::new(self.kernel, name, PUPPET_RAM)
    }

    pub fn settle(self) {
        Puppet::settle(self.kernel);
    }

    /// The name of the process in front, or nothing.
    pub fn front(self) -> String {
        self.settle();
        self.kernel.front().map(|front| front.name().as_str().into()).unwrap_or_default()
    }
}

/// Returns what the kernel prints while `action` runs. It still reaches the console.
pub fn printed_by(action: impl FnOnce()) -> String {
    struct Copier(RefCell<Vec<u8>>, Option<&'static dyn DebugWriter>);

    impl DebugWriter for Copier {
        fn write(&self, bytes: &[u8]) {
            self.0.borrow_mut().extend(bytes);
            self.1.inspect(|console| console.write(bytes));
        }

        fn flush(&self) {
            self.1.inspect(|console| console.flush());
        }
    }

    let copier = leak(Copier(RefCell::default(), debug::set_writer(None)));
    debug::set_writer(Some(copier));
    action();
    debug::set_writer(copier.1);
    String::from_utf8(copier.0.take()).unwrap()
}
