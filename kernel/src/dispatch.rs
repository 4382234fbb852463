//! Serves the system call that is in a process's registers.

use core::slice;

use crate::memory::Span;
use crate::process::{Ending, Process, State, Upcall, UpcallId};
use crate::syscall::variant;
use crate::tbf::Header;
use crate::{CommandReturn, ErrorCode, Kernel, ProcessId};

/// The values of `a4`.
pub(crate) mod class {
    pub const YIELD: usize = 0;
    pub const SUBSCRIBE: usize = 1;
    pub const COMMAND: usize = 2;
    pub const ALLOW_READ_WRITE: usize = 3;
    pub const ALLOW_READ_ONLY: usize = 4;
    pub const MEMOP: usize = 5;
    pub const EXIT: usize = 6;
    pub const ALLOW_READABLE: usize = 7;
}

const YIELD_NO_WAIT: usize = 0;
const YIELD_WAIT: usize = 1;
const YIELD_WAIT_FOR: usize = 2;

const EXIT_TERMINATE: usize = 0;
const EXIT_RESTART: usize = 1;

impl Kernel {
    #[inline(always)]
    pub(crate) fn dispatch(&self, id: ProcessId, process: &Process) {
        let [a0, a1, a2, a3, class] = process.registers.arguments();
        let result = match class {
            class::COMMAND => match self.driver(a0) {
                Some((_, capsule)) => capsule.command(a1, a2, a3, id),
                None => ErrorCode::NODEVICE.into(),
            },
            class::YIELD => return self.yield_(id, process, a0, a1, a2),
            class::SUBSCRIBE | class::ALLOW_READ_WRITE | class::ALLOW_READ_ONLY | class::ALLOW_READABLE => {
                CommandReturn(match self.share(process, class, a0, a1, [a2, a3]) {
                    Ok([first, second]) => [variant::SUCCESS_U32_U32, first, second, 0],
                    Err(error) => [variant::FAILURE_U32_U32, error as usize, a2, a3],
                })
            }
            class::MEMOP => self.memop(process, a0, a1),
            class::EXIT if a0 == EXIT_TERMINATE => return self.end(id, Ending::Exited(a1 as u32)),
            class::EXIT if a0 == EXIT_RESTART => return self.end(id, Ending::Restarting),
            _ => ErrorCode::NOSUPPORT.into(),
        };
        result.store(&process.registers);
    }

    /// Subscribe and the allows: checks what is offered, and swaps it with what the slot held.
    #[inline(never)]
    fn share(
        &self,
        process: &Process,
        class: usize,
        driver: usize,
        number: usize,
        offer: [usize; 2],
    ) -> Result<[usize; 2], ErrorCode> {
        let (index, _) = self.driver(driver).ok_or(ErrorCode::NODEVICE)?;
        let driver = self.drivers[index].driver.get();
        process.allocate_shares(index, driver)?;
        let shares = process.shares(index, driver);
        let slots = match class {
            class::SUBSCRIBE => shares.upcalls,
            class::ALLOW_READ_ONLY => shares.read_only,
            _ => shares.read_write,
        };
        let slot = slots.get(number).ok_or(ErrorCode::NOSUPPORT)?;
        let [address, len] = offer;
        if class == class::SUBSCRIBE {
            let code = process.memory.code.get();
            if address != 0 && !(code.start..code.end).contains(&address) {
                return Err(ErrorCode::INVAL);
            }
            let id = UpcallId { driver: index as u8, number: number as u8 };
            while process.take_upcall(id).is_some() {}
        } else {
            process.memory.allow(address, len, class != class::ALLOW_READ_ONLY)?;
        }
        Ok(slot.replace(offer))
    }

    #[inline(never)]
    fn yield_(&self, id: ProcessId, process: &Process, kind: usize, first: usize, second: usize) {
        match kind {
            YIELD_NO_WAIT => {
                let called = self.call_next(process);
                if let Some([flag]) = process.memory.bytes(first, 1) {
                    flag.set(called.into());
                }
            }
            YIELD_WAIT if !self.call_next(process) => self.suspend(id, process, State::Yielded),
            YIELD_WAIT_FOR => {
                let known = self.driver(first).zip(u8::try_from(second).ok());
                let awaited = known.map(|((index, _), number)| UpcallId { driver: index as u8, number });
                match awaited.and_then(|awaited| process.take_upcall(awaited)) {
                    Some(upcall) => process.registers.set_arguments(upcall.arguments),
                    None => self.suspend(id, process, State::YieldedFor(awaited)),
                }
            }
            _ => {}
        }
    }

    /// Calls the oldest waiting upcall that has a function, and drops those before it.
    fn call_next(&self, process: &Process) -> bool {
        let mut upcalls = process.upcalls.borrow_mut();
        while let Some(upcall) = upcalls.pop_front() {
            if self.call(process, upcall) {
                return true;
            }
        }
        false
    }

    /// Makes a yield continue in the upcall's function, which returns to after the yield. False if it is null.
    pub(crate) fn call(&self, process: &Process, Upcall { id, arguments: [a0, a1, a2] }: Upcall) -> bool {
        let index = usize::from(id.driver);
        let slot =
            process.shares(index, self.drivers[index].driver.get()).upcalls.get(usize::from(id.number));
        let Some([function @ (1..), data]) = slot.map(|slot| slot.get()) else { return false };
        let registers = &process.registers;
        registers.set_arguments([a0, a1, a2, data]);
        registers.ra().set(registers.pc().replace(function));
        true
    }

    #[inline(never)]
    fn memop(&self, process: &Process, operation: usize, argument: usize) -> CommandReturn {
        let memory = &process.memory;
        let (code, ram, brk) = (memory.code.get(), memory.ram.get(), memory.writable().end);
        let set_break = |brk| {
            self.protected.set(None);
            memory.set_break(brk, self.cache)
        };
        let region = |index| writeable_flash_regions(code).nth(index).ok_or(ErrorCode::FAIL);
        match operation {
            0 => set_break(argument).into(),
            1 => set_break(brk.wrapping_add(argument)).map(|()| brk).into(),
            2 => ram.start.into(),
            3 => ram.end.into(),
            4 => code.start.into(),
            5 => code.end.into(),
            6 => memory.break_limit().into(),
            7 => writeable_flash_regions(code).count().into(),
            8 => region(argument).map(|region| region.start).into(),
            9 => region(argument).map(|region| region.end).into(),
            10 => {
                process.stack_top.set(argument);
                CommandReturn::success()
            }
            // The heap's start, which only Tock's own fault report shows.
            11 => CommandReturn::success(),
            _ => ErrorCode::NOSUPPORT.into(),
        }
    }
}

fn writeable_flash_regions(code: Span) -> impl Iterator<Item = Span> {
    // SAFETY: a process's code is loaded and never written again, and outlives its system call.
    let header = Header::parse(unsafe { slice::from_raw_parts(code.pointer(), code.len()) });
    let regions = header.into_iter().flat_map(Header::writeable_flash_regions);
    regions.filter_map(move |(offset, len)| Span::at(code.start.checked_add(offset)?, len))
}
