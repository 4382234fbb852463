//! GDB's remote protocol, on loopback. The board stands still while the debugger has it stopped.

use std::io::{ErrorKind, Read};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Error, Result};
use f101_model::Machine;
use gdbstub::common::Signal;
use gdbstub::stub::state_machine::GdbStubStateMachine as State;
use gdbstub::stub::{DisconnectReason, GdbStub, SingleThreadStopReason as StopReason};
use gdbstub::target::ext::base::BaseOps;
use gdbstub::target::ext::base::singlethread::{SingleThreadBase, SingleThreadResume, SingleThreadResumeOps};
use gdbstub::target::ext::breakpoints::{Breakpoints, BreakpointsOps, SwBreakpoint, SwBreakpointOps};
use gdbstub::target::ext::monitor_cmd::{ConsoleOutput, MonitorCmd, MonitorCmdOps, outputln};
use gdbstub::target::{Target, TargetError, TargetResult};
use gdbstub_arch::riscv::Riscv32;
use gdbstub_arch::riscv::reg::RiscvCoreRegs;

use crate::symbols::{Symbols, read_elf_files};

/// How long a stopped board waits for the debugger before the window gets its turn.
const PATIENCE: Duration = Duration::from_millis(10);
const PAGE: u32 = 4096;

/// The machine, as the debugger's target.
pub struct Board {
    pub machine: Machine,
    pub elf_folders: Vec<PathBuf>,
}

#[derive(PartialEq, Eq)]
pub enum Verdict {
    Run,
    Wait,
    Kill,
}

pub struct Debugger {
    /// `None` once the debugger has left.
    state: Option<State<'static, Board, TcpStream>>,
}

fn receive(stream: &mut TcpStream, wait: bool) -> Result<Option<u8>> {
    let mut byte = [0];
    stream.set_nonblocking(!wait)?;
    let outcome = stream.read_exact(&mut byte);
    stream.set_nonblocking(false)?;
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => Ok(None),
        other => other.map(|()| Some(byte[0])).context("the debugger's connection broke"),
    }
}

impl Debugger {
    pub fn wait_for(port: u16, board: &mut Board) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}"))?;
        eprintln!("Waiting for a debugger: target remote {}", listener.local_addr()?);
        let (stream, _) = listener.accept()?;
        stream.set_read_timeout(Some(PATIENCE))?;
        Ok(Self { state: Some(GdbStub::new(stream).run_state_machine(board).map_err(Error::msg)?) })
    }

    pub fn is_attached(&self) -> bool {
        self.state.is_some()
    }

    /// Serves what the debugger has sent, and says what the board is to do.
    pub fn serve(&mut self, board: &mut Board) -> Result<Verdict> {
        while let Some(state) = self.state.take() {
            let next = match state {
                State::Idle(mut idle) => match receive(idle.borrow_conn(), true)? {
                    Some(byte) => idle.incoming_data(board, byte),
                    None => return Ok(self.keep(idle.into(), Verdict::Wait)),
                },
                State::Running(mut running) => match receive(running.borrow_conn(), false)? {
                    Some(byte) => running.incoming_data(board, byte),
                    None => return Ok(self.keep(running.into(), Verdict::Run)),
                },
                State::CtrlCInterrupt(it) => {
                    it.interrupt_handled(board, Some(StopReason::Signal(Signal::SIGINT)))
                }
                State::Disconnected(it) if matches!(it.get_reason(), DisconnectReason::Kill) => {
                    return Ok(Verdict::Kill);
                }
                State::Disconnected(_) => break,
            };
            self.state = Some(next.map_err(Error::msg)?);
        }
        board.machine.breakpoints().clear();
        Ok(Verdict::Run)
    }

    fn keep(&mut self, state: State<'static, Board, TcpStream>, verdict: Verdict) -> Verdict {
        self.state = Some(state);
        verdict
    }

    /// Hands a board that has stopped to the debugger. Anything but a breakpoint shows as `SIGABRT`.
    pub fn report_stop(&mut self, board: &mut Board, breakpoint: bool) -> Result<()> {
        let reason = if breakpoint { StopReason::SwBreak(()) } else { StopReason::Signal(Signal::SIGABRT) };
        self.state = match self.state.take() {
            Some(State::Running(running)) => Some(running.report_stop(board, reason).map_err(Error::msg)?),
            other => other,
        };
        Ok(())
    }
}

impl Target for Board {
    type Arch = Riscv32;
    type Error = Error;

    fn base_ops(&mut self) -> BaseOps<'_, Riscv32, Error> {
        BaseOps::SingleThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }

    fn support_monitor_cmd(&mut self) -> Option<MonitorCmdOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadBase for Board {
    fn read_registers(&mut self, registers: &mut RiscvCoreRegs<u32>) -> TargetResult<(), Self> {
        *registers = RiscvCoreRegs { x: self.machine.registers(), pc: self.machine.pc() };
        Ok(())
    }

    fn write_registers(&mut self, registers: &RiscvCoreRegs<u32>) -> TargetResult<(), Self> {
        self.machine.set_registers(registers.x, registers.pc);
        Ok(())
    }

    fn read_addrs(&mut self, address: u32, bytes: &mut [u8]) -> TargetResult<usize, Self> {
        bytes.copy_from_slice(self.machine.peek(address, bytes.len()).ok_or(TargetError::NonFatal)?);
        Ok(bytes.len())
    }

    fn write_addrs(&mut self, address: u32, bytes: &[u8]) -> TargetResult<(), Self> {
        self.machine.poke(address, bytes).ok_or(TargetError::NonFatal)
    }

    fn support_resume(&mut self) -> Option<SingleThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

// GDB steps RISC-V with breakpoints of its own.
impl SingleThreadResume for Board {
    fn resume(&mut self, _: Option<Signal>) -> Result<()> {
        Ok(())
    }
}

impl Breakpoints for Board {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }
}

impl SwBreakpoint for Board {
    fn add_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.machine.breakpoints().insert(address);
        Ok(true)
    }

    fn remove_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        Ok(self.machine.breakpoints().remove(&address))
    }
}

impl MonitorCmd for Board {
    fn handle_monitor_cmd(&mut self, command: &[u8], mut output: ConsoleOutput<'_>) -> Result<()> {
        match command {
            b"symbols" => {
                let files = read_elf_files(&self.elf_folders)?;
                for module in Symbols::find(&files, &self.machine).modules {
                    // A copy that runs starts on a page; the one in the image need not.
                    if let Some(offset) = module.offsets.iter().rfind(|offset| offset.is_multiple_of(PAGE)) {
                        outputln!(output, "add-symbol-file {:?} -o {offset:#x}", module.file.path);
                    }
                }
            }
            b"time" => outputln!(output, "{:?}, {:?}", self.machine.time(), self.machine.counters()),
            _ => outputln!(
                output,
                "symbols: the commands that load each program's symbols\ntime: board time and counters"
            ),
        }
        Ok(())
    }
}
