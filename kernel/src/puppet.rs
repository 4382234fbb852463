//! A process whose system calls a test makes, on the host or on a board.
//!
//! It is a real process of a kernel whose main loop is not running, with real memory, grants and loans.

use core::cell::Cell;

use crate::deferred_call::DeferredCall;
use crate::dispatch::class;
use crate::dma::LINE;
use crate::platform::Registers;
use crate::process::{Cause, Ending, Process, State};
use crate::tbf::{HEADER_ROOM, write_header};
use crate::{CommandReturn, Driver, Kernel, ProcessId};

pub struct Puppet {
    id: ProcessId,
}

/// Its methods panic where a test is set up wrongly.
impl Puppet {
    /// Starts one in front, with at least `ram` bytes.
    pub fn new(kernel: &'static Kernel, name: &str, ram: u32) -> Self {
        let loading = kernel.load(&Self::binary(name, ram)).expect("the puppet does not fit");
        Self::adopt(loading.start("").expect("the puppet does not start"))
    }

    /// A TBF that does nothing.
    pub fn binary(name: &str, ram: u32) -> [u8; HEADER_ROOM + 4] {
        let mut binary = [0; HEADER_ROOM + 4];
        let header = write_header(name, binary.len() as u32, HEADER_ROOM as u32, ram, 0);
        binary[..HEADER_ROOM].copy_from_slice(&header);
        binary
    }

    /// Takes over a process that has been started, and brings it to the front.
    pub fn adopt(id: ProcessId) -> Self {
        id.kernel.bring_to_front(id);
        Self::settle(id.kernel);
        Self { id }
    }

    /// Does what the main loop would: runs deferred calls and clears away ended processes.
    pub fn settle(kernel: &'static Kernel) {
        while DeferredCall::has_tasks() || kernel.is_untidy() {
            DeferredCall::service_pending();
            kernel.tidy();
        }
    }

    pub fn id(&self) -> ProcessId {
        self.id
    }

    /// Makes a system call of any class, and returns `a0` to `a3`. A yield that would wait returns at once.
    pub fn raw(&self, class: usize, [a0, a1, a2, a3]: [usize; 4]) -> [usize; 4] {
        let process = self.process();
        process.registers.set_arguments([a0, a1, a2, a3, class]);
        self.id.kernel.dispatch(self.id, process);
        if matches!(process.state.get(), State::Yielded | State::YieldedFor(_)) {
            self.id.kernel.wake(self.id);
        }
        let registers = process.registers.arguments();
        Self::settle(self.id.kernel);
        registers
    }

    /// The same, with zeros for the registers that are no part of the result.
    pub fn syscall(&self, class: usize, arguments: [usize; 4]) -> CommandReturn {
        let result = Registers::default();
        CommandReturn(self.raw(class, arguments)).store(&result);
        CommandReturn(result.arguments())
    }

    pub fn command(&self, driver: Driver, command: usize, arg1: usize, arg2: usize) -> CommandReturn {
        self.syscall(class::COMMAND, [driver.number as usize, command, arg1, arg2])
    }

    pub fn memop(&self, operation: usize, argument: usize) -> CommandReturn {
        self.syscall(class::MEMOP, [operation, argument, 0, 0])
    }

    pub fn exit(&self, code: u32) {
        self.syscall(class::EXIT, [0, code as usize, 0, 0]);
    }

    /// Ends it as a read of this address would.
    pub fn fault(&self, address: usize) {
        self.id.kernel.end(self.id, Ending::Faulted(self.process().fault(Cause::Read, address)));
        Self::settle(self.id.kernel);
    }

    /// Moves the break up by whole cache lines, and returns their address.
    pub fn allocate(&self, len: usize) -> usize {
        let result = self.memop(1, len.next_multiple_of(LINE));
        assert!(result.is_success(), "the puppet is out of memory");
        result.values()[0]
    }

    pub fn memory(&self, address: usize, len: usize) -> &[Cell<u8>] {
        let process = self.process();
        process.memory.bytes(address, len).expect("not the puppet's memory")
    }

    /// Allows a new buffer with this content.
    pub fn allow_read_only(&self, driver: Driver, number: usize, content: &[u8]) {
        let buffer = self.allow(class::ALLOW_READ_ONLY, driver, number, content.len());
        buffer.iter().zip(content).for_each(|(cell, &byte)| cell.set(byte));
    }

    /// Allows a new buffer of zeros.
    pub fn allow_read_write(&self, driver: Driver, number: usize, len: usize) -> &[Cell<u8>] {
        self.allow(class::ALLOW_READ_WRITE, driver, number, len)
    }

    /// Takes the arguments of the oldest such upcall that is waiting. No subscription is needed.
    pub fn upcall(&self, driver: Driver, number: usize) -> Option<[usize; 3]> {
        let request = [2, driver.number as usize, number, usize::MAX];
        let process = self.process();
        let waiting = process.upcalls.borrow().len();
        let [a0, a1, a2, _] = self.raw(class::YIELD, request);
        (process.upcalls.borrow().len() < waiting).then_some([a0, a1, a2])
    }

    fn process(&self) -> &'static Process {
        self.id.living().expect("the puppet has ended")
    }

    fn allow(&self, class: usize, driver: Driver, number: usize, len: usize) -> &[Cell<u8>] {
        let address = self.allocate(len);
        assert!(
            self.syscall(class, [driver.number as usize, number, address, len]).is_success(),
            "allow failed"
        );
        self.memory(address, len)
    }
}
