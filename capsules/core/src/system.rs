//! What a process may know of itself: its arguments, the core's features, and whether it is in front.

use kernel::{CommandReturn, Driver, ErrorCode, Grant, ProcessId, SyscallDriver};

pub const DRIVER: Driver = Driver { number: 0xA0001, upcalls: 1, read_only: 0, read_write: 1 };

const COPY_ARGUMENTS: usize = 1;
const FEATURES: usize = 2;
const IN_FRONT: usize = 3;

const FRONT_CHANGED: u8 = 0;
const ARGUMENTS: u8 = 0;

#[derive(Default)]
pub struct App {
    /// What it was last told, once it has asked.
    in_front: Option<bool>,
}

pub struct System {
    apps: Grant<App>,
    cache_block_zero: bool,
}

impl System {
    pub fn new(apps: Grant<App>, cache_block_zero: bool) -> Self {
        Self { apps, cache_block_zero }
    }
}

impl SyscallDriver for System {
    fn command(&self, command: usize, _: usize, _: usize, process: ProcessId) -> CommandReturn {
        match command {
            0 => CommandReturn::success(),
            COPY_ARGUMENTS => {
                let copied = self.apps.enter(process, |_, kernel_data| {
                    process
                        .with_arguments(|text| kernel_data.read_write(ARGUMENTS).copy_from(text.as_bytes()))
                });
                copied.into()
            }
            FEATURES => u32::from(self.cache_block_zero).into(),
            IN_FRONT => self
                .apps
                .enter(process, |app, _| u32::from(*app.in_front.insert(process.is_in_front())))
                .into(),
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }

    fn front_changed(&self) {
        self.apps.each(|process, app, kernel_data| {
            let in_front = process.is_in_front();
            if app.in_front == Some(!in_front) {
                app.in_front = Some(in_front);
                kernel_data.update_upcall(FRONT_CHANGED, [in_front.into(), 0, 0]);
            }
        });
    }
}
