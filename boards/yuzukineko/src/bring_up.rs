//! Help for the first person with a board: a driver for the `selftest` app alone.
//!
//! | Command | Does |
//! |---|---|
//! | 1 | returns `misa`, the number of PMP entries, and whether the panel is lit |
//! | 2 | inverts the backlight's polarity |
//! | 3 | shows the TCON's colour bars (1), or the picture (0) |

use f101::display::Display;
use kernel::{CommandReturn, Driver, ErrorCode, ProcessId, SyscallDriver};
use rv32::Features;

pub const DRIVER: Driver = Driver { number: 0xA0010, upcalls: 0, read_only: 0, read_write: 0 };

const SELFTEST: &str = "selftest";

pub fn is_selftest(command_line: &str) -> bool {
    command_line.split(' ').next() == Some(SELFTEST)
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
