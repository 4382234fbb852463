//! The usual policy for processes: what starts first, what is said when one ends, and what starts again.
//!
//! The board has one default app. It comes back when it is closed, or when the last app in front is, and after
//! a fault a limited number of times. Other apps stay ended.

use core::cell::{Cell, RefCell};
use core::fmt;

use kernel::cells::OptionalCell;
use kernel::hil::display::Notice;
use kernel::process::{Ending, Fault, Name};
use kernel::{Kernel, ProcessId, debug, platform};

/// How often the default app is restarted after faults.
pub const RESTART_LIMIT: u32 = 3;

pub struct Supervisor<'a> {
    kernel: &'static Kernel,
    default_app: &'a str,
    restarts_left: Cell<u32>,
    /// An app was closed, and the default may need its memory.
    default_is_due: Cell<bool>,
    notice: OptionalCell<&'a dyn Notice>,
    /// Its notice waits until the app's memory is free, since there may be no other.
    ended: RefCell<Option<(Name, Ending)>>,
    last_fault: RefCell<Option<(Name, Fault)>>,
}

impl<'a> Supervisor<'a> {
    pub fn new(kernel: &'static Kernel, default_app: &'a str) -> Self {
        Self {
            kernel,
            default_app,
            restarts_left: RESTART_LIMIT.into(),
            default_is_due: Cell::new(false),
            notice: OptionalCell::empty(),
            ended: RefCell::new(None),
            last_fault: RefCell::new(None),
        }
    }

    pub fn set_notice(&self, notice: &'a dyn Notice) {
        self.notice.set(notice);
    }

    /// Starts a built-in app in front, or says why not. A command line that is empty, or starts with a path on
    /// the card, is the default app's arguments.
    pub fn start(&self, command_line: &str) {
        let (name, arguments) = if command_line.is_empty() || command_line.starts_with(['/', '"']) {
            (self.default_app, command_line)
        } else {
            command_line.split_once(' ').unwrap_or((command_line, ""))
        };
        match self.kernel.start_with(name, arguments) {
            Ok(process) => self.kernel.bring_to_front(process),
            Err(error) => {
                debug!("error: cannot start {name}: {error}");
                self.show(format_args!("Cannot start {name}: {error}"));
            }
        }
    }

    pub fn last_fault(&self) -> Option<(Name, Fault)> {
        self.last_fault.borrow().clone()
    }

    fn show(&self, text: fmt::Arguments) {
        if self.kernel.front().is_none() {
            self.notice.map(|notice| notice.show(text));
        }
    }
}

impl platform::Supervisor for Supervisor<'_> {
    fn should_restart(&self, process: ProcessId, ending: Ending) -> bool {
        let name = process.name();
        debug!("kernel: {name} {ending}");
        if let Ending::Faulted(fault) = ending {
            self.last_fault.replace(Some((name.clone(), fault)));
        }
        let is_default = process.is_built_in() && name == self.default_app;
        match ending {
            Ending::Closed if is_default => return true,
            Ending::Closed => self.default_is_due.set(true),
            Ending::Faulted(_) if is_default && self.restarts_left.get() > 0 => {
                self.restarts_left.update(|left| left - 1);
                return true;
            }
            _ => _ = self.ended.replace(Some((name, ending))),
        }
        false
    }

    fn cleared_away(&self) {
        if let Some((name, ending)) = self.ended.take() {
            self.show(format_args!("{name} {ending}"));
        }
        if self.default_is_due.take() && self.kernel.front().is_none() {
            self.start("");
        }
    }
}
