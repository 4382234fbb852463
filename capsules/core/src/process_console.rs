//! Commands typed on the console, to look at processes and to start and stop them. It is silent until then.

use core::cell::{Cell, RefCell};

use heapless::Vec;
use kernel::{Kernel, debug};

use crate::console::CONTROL_C;
use crate::supervisor::Supervisor;
use crate::terminal::{Terminal, TextClient};

const BACKSPACE: u8 = 8;
const DELETE: u8 = 0x7F;
const MAX_LINE: usize = 256;

const HELP: &str = "\
list              the running apps, with their memory and stack peaks
apps              the built-in apps
start NAME [ARGS] start a built-in app in front
stop [NAME]       close an app, or the one in front (also Ctrl-C)
fault             the last fault";

pub struct ProcessConsole<'a> {
    kernel: &'static Kernel,
    supervisor: &'a Supervisor<'a>,
    terminal: &'a Terminal<'a>,
    line: RefCell<Vec<u8, MAX_LINE>>,
    overflowed: Cell<bool>,
}

impl<'a> ProcessConsole<'a> {
    pub fn new(kernel: &'static Kernel, supervisor: &'a Supervisor<'a>, terminal: &'a Terminal<'a>) -> Self {
        Self { kernel, supervisor, terminal, line: RefCell::default(), overflowed: Cell::new(false) }
    }

    fn run(&self, line: &str) {
        let (command, rest) = line.split_once(' ').unwrap_or((line, ""));
        match (command, rest.trim()) {
            ("", _) => {}
            ("list", "") => self.list(),
            ("apps", "") => self.kernel.image().apps().for_each(|(name, _)| debug!("{name}")),
            ("start", command_line) => self.supervisor.start(command_line),
            ("stop", name) => self.stop(name),
            ("fault", "") => match self.supervisor.last_fault() {
                Some((name, fault)) => debug!("{name}: {fault}"),
                None => debug!("no app has faulted"),
            },
            _ => debug!("{HELP}"),
        }
    }

    fn list(&self) {
        debug!(
            "name             place  restarts  code KiB  RAM peak/size KiB  stack peak/size  grants  loans"
        );
        for process in self.kernel.processes() {
            let Ok(usage) = process.usage() else { continue };
            debug!(
                "{:16} {:5} {:9} {:9} {:9}/{:<8} {:8}/{:<7} {:7} {:6}",
                process.name().as_str(),
                if process.is_in_front() { "front" } else { "back" },
                process.restarts(),
                usage.code.div_ceil(1024),
                usage.ram_peak / 1024,
                usage.ram / 1024,
                usage.stack_peak,
                usage.stack,
                usage.grants,
                usage.loans,
            );
        }
        debug!("{} KiB free", self.kernel.free_memory() / 1024);
    }

    fn stop(&self, name: &str) {
        let named = || self.kernel.processes().find(|process| process.name().eq_ignore_ascii_case(name));
        match if name.is_empty() { self.kernel.front() } else { named() } {
            Some(process) => self.kernel.close(process),
            None => debug!("no such app is running"),
        }
    }

    fn echo(&self, bytes: &[u8]) {
        self.terminal.print(bytes.iter().copied());
    }
}

impl TextClient for ProcessConsole<'_> {
    fn typed(&self, byte: u8) {
        match byte {
            CONTROL_C => {
                self.line.take();
                self.overflowed.take();
                self.stop("");
            }
            b'\r' | b'\n' if !self.line.borrow().is_empty() => {
                self.echo(b"\n");
                match str::from_utf8(&self.line.take()) {
                    _ if self.overflowed.take() => debug!("the line is longer than {MAX_LINE} bytes"),
                    Ok(line) => self.run(line.trim()),
                    Err(_) => debug!("the line is not UTF-8"),
                }
            }
            BACKSPACE | DELETE => _ = self.line.borrow_mut().pop().map(|_| self.echo(b"\x08 \x08")),
            b' '.. => match self.line.borrow_mut().push(byte) {
                Ok(()) => self.echo(&[byte]),
                Err(_) => self.overflowed.set(true),
            },
            _ => {}
        }
    }
}
