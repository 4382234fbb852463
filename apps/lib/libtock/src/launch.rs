//! Starting other apps. The board lets only its launcher do this.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use crate::ErrorCode;
use crate::event::Signal;
use crate::syscall::Driver;

const LAUNCH: Driver = Driver(0xA0006);
const BUILT_IN_NAME: usize = 1;
const START_BUILT_IN: usize = 2;
const BEGIN: usize = 3;
const APPEND: usize = 4;
const START_LOADED: usize = 5;
const MESSAGE: usize = 6;

const MESSAGE_LEN: usize = 160;

static ENDED: Signal = Signal::new(LAUNCH, 0);

/// Why an app did not start, as the end of a sentence such as "it is not a TBF file".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for Refusal {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(u32),
    /// With a line that names the app, the cause and the address.
    Faulted(String),
    Closed,
}

/// The names of the apps in the kernel's image.
pub fn built_in_apps() -> Vec<String> {
    (0..).map_while(|index| text(BUILT_IN_NAME, index)).collect()
}

/// Starts a built-in app in front, from its name, a space and its arguments.
pub fn start(command_line: &str) -> Result<(), Refusal> {
    send(START_BUILT_IN, command_line.as_bytes())
}

/// How the app that was started last has ended, once. Its end also ends a `wait`.
pub fn ending() -> Option<Ending> {
    ENDED.take().map(|[kind, code, _]| match kind {
        0 => Ending::Exited(code as u32),
        1 => Ending::Faulted(text(MESSAGE, 0).unwrap_or_default()),
        _ => Ending::Closed,
    })
}

/// An app that is being copied in, piece by piece, from a TBF.
pub struct Loading(());

impl Loading {
    /// `front` is the start of the TBF, with at least the whole header. An unfinished load is dropped.
    pub fn begin(front: &[u8]) -> Result<Self, Refusal> {
        send(BEGIN, front).map(Self)
    }

    /// Whatever follows the TBF's end is skipped.
    pub fn append(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        send(APPEND, bytes)
    }

    /// Starts it in front.
    pub fn start(self, arguments: &str) -> Result<(), Refusal> {
        send(START_LOADED, arguments.as_bytes())
    }
}

fn send(command: usize, bytes: &[u8]) -> Result<(), Refusal> {
    let sent =
        ENDED.listen().and_then(|()| LAUNCH.with_read_only(0, bytes, || LAUNCH.command(command, 0, 0)));
    sent.map(drop).map_err(|error| match error {
        ErrorCode::Fail => Refusal(text(MESSAGE, 0).unwrap_or_default()),
        _ => Refusal(alloc::format!("{error}")),
    })
}

fn text(command: usize, argument: usize) -> Option<String> {
    let mut bytes = vec![0; MESSAGE_LEN];
    let [len, ..] = LAUNCH.with_read_write(0, &mut bytes, || LAUNCH.command(command, argument, 0)).ok()?;
    bytes.truncate(len);
    String::from_utf8(bytes).ok()
}
