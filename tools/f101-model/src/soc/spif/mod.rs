//! The flash controller. Four words describe a command: in its registers for one without data and for the
//! window, and in a DMA descriptor for any other.

mod bus;
mod window;

pub use window::WINDOW;

use super::Context;
use super::registers::{Registers, registers};
use crate::bits::{Bits, flag};
use crate::choices::Choices;
use crate::parts::nor::{Command, Data, Nor};
use crate::stop::{Checked, require};
use crate::time::{Cycles, MICROSECOND, MILLISECOND, NEVER, ticks};

registers! {
    VER = 0x00 => 0x0001_0003,
    GC = 0x04,
    GCA = 0x08,
    TC = 0x0C,
    INT_EN = 0x14,
    INT_STA = 0x18,
    CSD = 0x1C,
    PHC = 0x20,
    TCF = 0x24,
    TCS = 0x28,
    TNM = 0x2C,
    PSA = 0x34,
    PEA = 0x38,
    PMA = 0x3C,
    DMA_CTL = 0x40,
    DSC = 0x44,
}

// GC
const BY_DMA: u32 = 0;
const MAPPED: u32 = 1;
const RUN: u32 = 2;
const WINDOW_ON: u32 = 3;
const DOUBLE_RATE: u32 = 16;
// GCA
const FIFO_RESETS: u32 = 0b11;
const SOFT_RESET: u32 = 1 << 3;
const DMA_RESET: u32 = 1 << 4;
// INT_STA
const DMA_DONE: u32 = 1 << 24;

/// The first chip select, active low; SPI mode 0; high bit first; WP and HOLD left alone.
const SETTINGS: [(u32, u32, u32); 2] = [(GC, 0x0006_A1F0, 0x100), (CSD, 0x00FF_FFFF, 0x0005_0606)];
const RESET_TIME: Cycles = MICROSECOND / 2;

/// A command that is on the wires.
struct Transfer {
    command: Command,
    ends: Cycles,
    descriptor: Option<Descriptor>,
}

#[derive(Clone, Copy)]
struct Descriptor {
    buffer: u32,
    following: Option<u32>,
}

pub struct Spif {
    pub nor: Nor,
    registers: Registers,
    transfer: Option<Transfer>,
    /// The bits of `GCA` that have to be pulsed before the next command.
    resets_owed: u32,
    resets_end: Cycles,
    sampling_settled: Cycles,
    /// Where a read of the window goes on without a new command.
    window_cursor: Option<u32>,
    noise: fastrand::Rng,
}

impl Spif {
    pub fn at_entry(choices: &Choices) -> Self {
        let mut spif = Self {
            nor: Nor::erased(choices),
            registers: Registers::new(MAP),
            transfer: None,
            resets_owed: 0,
            resets_end: 0,
            sampling_settled: 0,
            window_cursor: None,
            noise: fastrand::Rng::with_seed(choices.seed),
        };
        spif.reset(choices);
        if choices.from_loader {
            // As after its last read: by DMA, at double rate, with the sample point that it found.
            spif.registers[GC] = 0x100 | 1 << BY_DMA | 1 << DOUBLE_RATE;
            spif.registers[TC] = bus::loaders_sampling(choices);
            spif.registers[CSD] = SETTINGS[1].2;
        }
        spif
    }

    pub fn reset(&mut self, choices: &Choices) {
        self.registers = Registers::new(MAP).spoiled(&SETTINGS, choices);
        (self.transfer, self.resets_owed) = (None, FIFO_RESETS | SOFT_RESET);
    }

    pub fn next_event(&self) -> Cycles {
        self.transfer.as_ref().map_or(NEVER, |transfer| transfer.ends)
    }

    pub fn read(&self, offset: u32, now: Cycles) -> u32 {
        let running = self.transfer.as_ref().is_some_and(|transfer| transfer.descriptor.is_none());
        match offset {
            GC => self.registers[GC] | flag(RUN, running),
            GCA if now >= self.resets_end => 0,
            _ => self.registers[offset],
        }
    }

    pub fn write(&mut self, offset: u32, value: u32, context: &mut Context) -> Checked {
        let changed = self.registers[offset] ^ value;
        require!(self.transfer.is_none() || matches!(offset, GCA | INT_STA), "a command is still running");
        self.window_cursor = None;
        match offset {
            VER => {}
            INT_STA => self.registers[INT_STA] &= !value,
            INT_EN => require!(value == 0, "the controller has no known interrupt line, and must be polled"),
            GCA => self.pulse_resets(value, context.now)?,
            GC => {
                self.registers[GC] = value & !(1 << RUN);
                self.resets_owed |= if changed.has(DOUBLE_RATE) { SOFT_RESET } else { 0 };
                if value.has(RUN) {
                    self.start_from_registers(context)?;
                }
            }
            DMA_CTL => {
                self.registers[DMA_CTL] = value & !1;
                if value.has(0) {
                    self.start_dma(context)?;
                }
            }
            _ => self.registers[offset] = value,
        }
        if offset == TC && changed & bus::SAMPLING != 0 {
            self.sampling_settled = context.now + MILLISECOND;
        }
        Ok(())
    }

    fn pulse_resets(&mut self, resets: u32, now: Cycles) -> Checked {
        let aborts = resets & (SOFT_RESET | DMA_RESET) != 0;
        require!(aborts || self.transfer.is_none(), "the FIFOs are reset while a command is running");
        self.transfer = None;
        self.resets_owed &= !resets;
        (self.registers[GCA], self.resets_end) = (resets, now + RESET_TIME);
        Ok(())
    }

    fn require_reset(&self, now: Cycles) -> Checked {
        require!(self.resets_owed == 0, "GCA's reset bits {:#x} have to be pulsed first", self.resets_owed);
        require!(now >= self.resets_end, "a reset in GCA has not finished");
        Ok(())
    }

    fn words_in_registers(&self) -> [u32; 4] {
        [PHC, TCF, TCS, TNM].map(|offset| self.registers[offset])
    }

    fn start_from_registers(&mut self, context: &Context) -> Checked {
        self.registers.expect(&[(GC, 1 << BY_DMA, 0)])?;
        self.require_reset(context.now)?;
        let command = self.command(self.words_in_registers(), context)?;
        require!(command.phases.data == Data::None, "a command with data has to go by DMA");
        self.start(command, None, self.registers[TNM], context.now)
    }

    fn start_dma(&mut self, context: &Context) -> Checked {
        self.registers.expect(&[(GC, 1 << BY_DMA, 1), (DMA_CTL, 0xFF0, 32 << 4), (INT_STA, DMA_DONE, 0)])?;
        self.require_reset(context.now)?;
        self.resets_owed = FIFO_RESETS;
        self.start_descriptor(self.registers[DSC] << 2, context)
    }

    fn start_descriptor(&mut self, address: u32, context: &Context) -> Checked {
        let [flags, size, buffer, following, words @ ..] = context.memory.dma_read_words::<8>(address)?;
        let command = self.command(words, context)?;
        let descriptor =
            Descriptor { buffer: buffer << 2, following: (!flags.has(0)).then_some(following << 2) };
        let place = || format!("the descriptor at {address:#010x}");
        require!(
            flags.field(6, 4) == 7 && size.field(31, 24) == 3,
            "{} does not ask for bursts of 16 words and blocks of 64 bytes",
            place()
        );
        require!(
            command.length > 0 && size.field(23, 0) as usize == command.length,
            "{} moves {} bytes, and its command {}",
            place(),
            size.field(23, 0),
            command.length
        );
        require!(
            matches!((command.phases.data, flags.has(1)), (Data::In(_), true) | (Data::Out(_), false)),
            "{} does not move data the way that its command does",
            place()
        );
        require!(descriptor.buffer.is_multiple_of(64), "{} has a buffer that starts no line", place());
        self.start(command, Some(descriptor), words[3], context.now)
    }

    fn start(
        &mut self,
        command: Command,
        descriptor: Option<Descriptor>,
        counts: u32,
        now: Cycles,
    ) -> Checked {
        require!(!self.registers[GC].has(WINDOW_ON), "a command is started while the window is on");
        require!(counts.has(28), "the command's counts lack bit 28, which marks it as no read of the window");
        self.nor.admit(&command, now)?;
        // The vendor's long reads reach 94% of the wires' rate.
        let clocks = command.lead_clocks() + command.data_clocks(command.length) * 17 / 16;
        self.transfer =
            Some(Transfer { command, ends: now + MICROSECOND + ticks(clocks, command.hz), descriptor });
        Ok(())
    }

    pub fn advance(&mut self, context: &mut Context) -> Checked {
        let Some(Transfer { command, descriptor, .. }) =
            self.transfer.take_if(|transfer| transfer.ends <= context.now)
        else {
            return Ok(());
        };
        require!(self.wire_hz(context)? == command.hz, "its clock was changed while a command was running");
        let Some(Descriptor { buffer, following }) = descriptor else {
            return self.nor.execute(&command, &mut [], context.now);
        };
        if let Data::Out(_) = command.phases.data {
            let mut data = context.memory.dma_read(buffer, command.length)?.to_vec();
            self.nor.execute(&command, &mut data, context.now)?;
        } else {
            let mut data = vec![0; command.length];
            self.receive(&command, &mut data, context)?;
            context.memory.dma_write(buffer, &data)?;
        }
        match following {
            Some(address) => self.start_descriptor(address, context)?,
            None => self.registers[INT_STA] |= DMA_DONE,
        }
        Ok(())
    }
}
