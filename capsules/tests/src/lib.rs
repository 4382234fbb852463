//! Tests of the kernel and its capsules.
//!
//! Those in [`suites`] have a kernel of their own, fake devices and puppet processes, and run both under
//! `cargo test` and in a board's test kernel. Those in [`on_board`] are asynchronous, and run real processes
//! on the board's real kernel and devices.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod bench;
pub mod fake_flash;
mod fakes;

pub use fakes::FakeAlarm;

use alloc::boxed::Box;
use alloc::format;
use core::pin::{Pin, pin};
use core::task::{Context, Poll, Waker};

use capsules_core::test_runner::Runner;
use kernel::Kernel;
use kernel::hil::time::Alarm;
use kernel::platform::Chip;

use crate::on_board::Board;

enum Test {
    Plain(fn()),
    OnBoard(fn(&'static Board) -> Pin<Box<dyn Future<Output = ()>>>),
}

/// A module's name, and its tests with theirs.
type Suite = (&'static str, &'static [(&'static str, Test)]);

/// Lists a module's tests: `fn name()`, or with `on_board:` first, `async fn name(board: &Board)`.
macro_rules! tests {
    (on_board: $($test:ident),* $(,)?) => {
        pub const SUITE: $crate::Suite = (
            module_path!(),
            &[$((stringify!($test), $crate::Test::OnBoard(|board| alloc::boxed::Box::pin($test(board))))),*],
        );
    };
    ($($test:ident),* $(,)?) => {
        pub const SUITE: $crate::Suite = (module_path!(), &[$((stringify!($test), $crate::Test::Plain($test))),*]);

        #[cfg(test)]
        mod host {
            $(#[test]
            fn $test() {
                super::$test();
            })*
        }
    };
}

/// Declares and lists a folder's modules of tests.
macro_rules! suites {
    ($($module:ident),* $(,)?) => {
        $(mod $module;)*
        pub const SUITES: &[$crate::Suite] = &[$($module::SUITE),*];
    };
}

mod on_board;
mod suites;

/// Runs the tests that the image's command line chooses. The alarms are the scheduler's and two for the runner.
pub fn run(
    kernel: &'static Kernel,
    chip: &impl Chip,
    [timer, limit, sleep]: [&'static dyn Alarm<'static>; 3],
) {
    let board = Board::new(kernel, Runner::new(limit, sleep, kernel.image().command_line()));
    let mut all = pin!(run_all(board));
    kernel.run_until(chip, timer, || match all.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(()) => Some(()),
        Poll::Pending => None,
    });
}

async fn run_all(board: &'static Board) {
    for (path, tests) in suites::SUITES.iter().chain(on_board::SUITES) {
        let module = path.rsplit("::").next().unwrap_or(path);
        for (name, test) in *tests {
            if board.runner.begin(&format!("{module}::{name}")) {
                match test {
                    Test::Plain(test) => test(),
                    Test::OnBoard(test) => test(board).await,
                }
                board.clean_up().await;
                board.runner.pass();
            }
        }
    }
    board.runner.finish();
}
