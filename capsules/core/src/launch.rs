//! Lets the board's launcher start an app in front, and tells it how that app ended.
//!
//! An app from the card comes in pieces, so the launcher needs no room for it. A refusal is `FAIL`, and its
//! reason is then the message.

use core::fmt::{self, Write};

use heapless::String;
use kernel::grant::GrantKernelData;
use kernel::loader::{LoadError, Loading};
use kernel::process::{Ending, MAX_ARGUMENTS};
use kernel::tbf::MAX_NAME;
use kernel::{CommandReturn, Driver, ErrorCode, Grant, Kernel, ProcessId, SyscallDriver};

pub const DRIVER: Driver = Driver { number: 0xA0006, upcalls: 1, read_only: 1, read_write: 1 };

const BUILT_IN_NAME: usize = 1;
const START_BUILT_IN: usize = 2;
const BEGIN: usize = 3;
const APPEND: usize = 4;
const START_LOADED: usize = 5;
const MESSAGE: usize = 6;

const ENDED: u8 = 0;
const INPUT: u8 = 0;
const OUTPUT: u8 = 0;

/// Holds a command line, a header, or one step of a copy.
const SCRATCH: usize = MAX_NAME + 1 + MAX_ARGUMENTS;

#[derive(Default)]
pub struct App {
    loading: Option<Loading>,
    /// The slot of the app that it started last.
    child: Option<usize>,
    message: String<160>,
}

impl App {
    fn say(&mut self, text: fmt::Arguments) {
        self.message.clear();
        // The longest message fits.
        _ = self.message.write_fmt(text);
    }

    fn refuse(&mut self, error: LoadError) -> ErrorCode {
        self.say(format_args!("{error}"));
        ErrorCode::FAIL
    }
}

pub struct Launch {
    kernel: &'static Kernel,
    launcher: &'static str,
    apps: Grant<App>,
}

impl Launch {
    /// Only the built-in app named `launcher` is served.
    pub fn new(kernel: &'static Kernel, launcher: &'static str) -> Self {
        Self { kernel, launcher, apps: kernel.create_grant(DRIVER) }
    }

    fn serve(
        &self,
        command: usize,
        index: usize,
        app: &mut App,
        kernel_data: &GrantKernelData,
    ) -> Result<usize, ErrorCode> {
        let (input, output) = (kernel_data.read_only(INPUT), kernel_data.read_write(OUTPUT));
        let mut scratch = [0; SCRATCH];
        let started = match command {
            BUILT_IN_NAME => {
                let (name, _) = self.kernel.image().apps().nth(index).ok_or(ErrorCode::INVAL)?;
                return Ok(output.copy_from(name.as_bytes()));
            }
            MESSAGE => return Ok(output.copy_from(app.message.as_bytes())),
            BEGIN | APPEND => {
                let mut offset = 0;
                if command == BEGIN {
                    app.loading = None;
                    app.loading = Some(
                        self.kernel.load(input.copy_to(&mut scratch)).map_err(|error| app.refuse(error))?,
                    );
                    offset = SCRATCH;
                }
                let loading = app.loading.as_mut().ok_or(ErrorCode::OFF)?;
                for offset in (offset..input.len()).step_by(SCRATCH) {
                    loading.append(input.part(offset..).copy_to(&mut scratch));
                }
                return Ok(input.len());
            }
            START_BUILT_IN | START_LOADED if input.len() > SCRATCH => Err(LoadError::LongArguments),
            START_BUILT_IN | START_LOADED => {
                let text = str::from_utf8(input.copy_to(&mut scratch)).map_err(|_| ErrorCode::INVAL)?;
                match command {
                    START_BUILT_IN => self.kernel.start(text),
                    _ => app.loading.take().ok_or(ErrorCode::OFF)?.start(text),
                }
            }
            _ => return Err(ErrorCode::NOSUPPORT),
        };
        let child = started.map_err(|error| app.refuse(error))?;
        self.kernel.bring_to_front(child);
        Ok(*app.child.insert(child.slot()))
    }
}

impl SyscallDriver for Launch {
    fn command(&self, command: usize, index: usize, _: usize, process: ProcessId) -> CommandReturn {
        if command == 0 {
            CommandReturn::success()
        } else if process.is_built_in() && process.name() == self.launcher {
            self.apps.enter(process, |app, kernel_data| self.serve(command, index, app, kernel_data)).into()
        } else {
            ErrorCode::RESERVE.into()
        }
    }

    fn process_ended(&self, ended: ProcessId, ending: Ending) {
        let arguments = match ending {
            Ending::Exited(code) => [0, code as usize, 0],
            Ending::Faulted(fault) => [1, fault.address, fault.pc],
            Ending::Closed => [2, 0, 0],
            Ending::Restarting => return,
        };
        self.apps.each(|_, app, kernel_data| {
            if app.child.take_if(|slot| *slot == ended.slot()).is_some() {
                app.say(format_args!("{} {ending}", ended.name()));
                kernel_data.update_upcall(ENDED, arguments);
            }
        });
    }
}
