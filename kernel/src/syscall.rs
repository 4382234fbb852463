//! What a capsule implements to serve processes. The binary interface is Tock 2's (TRD104).

use crate::platform::Registers;
use crate::process::Ending;
use crate::{ErrorCode, ProcessId};

/// A driver's number, and how many upcalls and buffers of each kind a process may share with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Driver {
    pub number: u32,
    pub upcalls: u8,
    pub read_only: u8,
    pub read_write: u8,
}

/// The kernel serves subscribe and allow by itself; a capsule finds what was shared in its grant.
pub trait SyscallDriver {
    /// Command 0 must succeed, since it tests for the driver.
    fn command(&self, command: usize, arg1: usize, arg2: usize, process: ProcessId) -> CommandReturn;

    /// A process has ended, and its grant is gone. Its loans must end as soon as the hardware is done.
    fn process_ended(&self, _process: ProcessId, _ending: Ending) {}

    /// Another process is in front, or none.
    fn front_changed(&self) {}
}

pub(crate) mod variant {
    pub const FAILURE: usize = 0;
    pub const FAILURE_U32: usize = 1;
    pub const FAILURE_U32_U32: usize = 2;
    pub const SUCCESS: usize = 128;
    pub const SUCCESS_U32: usize = 129;
    pub const SUCCESS_U32_U32: usize = 130;
    pub const SUCCESS_U64: usize = 131;
    pub const SUCCESS_U32_U32_U32: usize = 132;
}

/// What a system call returns. `into()` makes one from a value or a `Result`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommandReturn(pub(crate) [usize; 4]);

impl CommandReturn {
    pub const fn failure(error: ErrorCode) -> Self {
        Self([variant::FAILURE, error as usize, 0, 0])
    }

    pub const fn failure_u32(error: ErrorCode, value: u32) -> Self {
        Self([variant::FAILURE_U32, error as usize, value as usize, 0])
    }

    pub const fn success() -> Self {
        Self([variant::SUCCESS, 0, 0, 0])
    }

    pub const fn success_u32(value: u32) -> Self {
        Self([variant::SUCCESS_U32, value as usize, 0, 0])
    }

    pub const fn success_u32_u32(first: u32, second: u32) -> Self {
        Self([variant::SUCCESS_U32_U32, first as usize, second as usize, 0])
    }

    pub const fn success_u32_u32_u32(first: u32, second: u32, third: u32) -> Self {
        Self([variant::SUCCESS_U32_U32_U32, first as usize, second as usize, third as usize])
    }

    pub const fn success_u64(value: u64) -> Self {
        Self([variant::SUCCESS_U64, value as u32 as usize, (value >> 32) as usize, 0])
    }

    pub const fn is_success(self) -> bool {
        self.0[0] >= variant::SUCCESS
    }

    /// Sets `a0`, and only as many more as the variant has values. Apps rely on the rest being kept.
    #[inline(always)]
    pub(crate) fn store(self, registers: &Registers) {
        let [variant, first, second, third] = self.0;
        match variant {
            variant::SUCCESS => registers.set_arguments([variant]),
            variant::FAILURE | variant::SUCCESS_U32 => registers.set_arguments([variant, first]),
            variant::FAILURE_U32_U32 | variant::SUCCESS_U32_U32_U32 => {
                registers.set_arguments([variant, first, second, third])
            }
            _ => registers.set_arguments([variant, first, second]),
        }
    }

    /// The three registers after the variant.
    pub const fn values(self) -> [usize; 3] {
        [self.0[1], self.0[2], self.0[3]]
    }
}

impl From<()> for CommandReturn {
    fn from((): ()) -> Self {
        Self::success()
    }
}

impl From<u32> for CommandReturn {
    fn from(value: u32) -> Self {
        Self::success_u32(value)
    }
}

impl From<usize> for CommandReturn {
    fn from(value: usize) -> Self {
        Self([variant::SUCCESS_U32, value, 0, 0])
    }
}

impl From<ErrorCode> for CommandReturn {
    fn from(error: ErrorCode) -> Self {
        Self::failure(error)
    }
}

impl<T: Into<Self>> From<Result<T, ErrorCode>> for CommandReturn {
    fn from(result: Result<T, ErrorCode>) -> Self {
        result.map_or_else(Self::failure, Into::into)
    }
}
