//! Help for the first person with a board: a report of each step, and a driver for the `selftest` app alone.
//!
//! | Command | Does |
//! |---|---|
//! | 1 | returns `misa`, the number of PMP entries, and whether the panel is lit |
//! | 2 | inverts the backlight's polarity |
//! | 3 | shows the TCON's colour bars (1), or the picture (0) |

use f101::Failure;
use f101::display::Display;
use kernel::{CommandReturn, Driver, ErrorCode, ProcessId, SyscallDriver, debug};
use rv32::Features;

pub const DRIVER: Driver = Driver { number: 0xA0010, upcalls: 0, read_only: 0, read_write: 0 };

const SELFTEST: &str = "selftest";

#[derive(Clone, Copy)]
pub struct Steps {
    is_selftest: bool,
}

impl Steps {
    pub fn new(command_line: &str) -> Self {
        Self { is_selftest: command_line.split(' ').next() == Some(SELFTEST) }
    }

    /// The line is out before the step starts, so the last one names a step that hangs.
    pub fn announce(self, step: &str) {
        if self.is_selftest {
            debug!("starting: {step}");
            debug::flush();
        }
    }
}

/// Names a device that failed to start, and tells whether it runs.
pub fn check(device: &str, started: Result<(), Failure>) -> bool {
    started.inspect_err(|failure| debug!("{device}: failed to start: {failure}")).is_ok()
}

pub struct BringUp {
    pub display: &'static Display,
    pub features: Features,
}

impl SyscallDriver for BringUp {
    fn command(&self, command: usize, on: usize, _: usize, process: ProcessId) -> CommandReturn {
        match command {
            0 => CommandReturn::success(),
            _ if !process.is_built_in() || process.name() != SELFTEST => ErrorCode::RESERVE.into(),
            1 => CommandReturn::success_u32_u32_u32(
                misa(),
                self.features.pmp_entries as u32,
                self.display.is_lit().into(),
            ),
            2 => {
                self.display.invert_backlight();
                CommandReturn::success()
            }
            3 => {
                self.display.show_colour_bars(on != 0);
                CommandReturn::success()
            }
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }
}

fn misa() -> u32 {
    let misa;
    // SAFETY: every core has this register, and reading it has no effect.
    unsafe { core::arch::asm!("csrr {}, misa", out(reg) misa, options(nomem, nostack)) }
    misa
}
