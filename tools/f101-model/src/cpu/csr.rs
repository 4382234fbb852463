//! Control and status registers, the vendor's among them.

use super::{Abort, Core, Exception, Mode};
use crate::bits::Bits;
use crate::choices::Choices;
use crate::memory::Upkeep;
use crate::stop::{Checked, require, violation};

// mstatus
pub const MIE: u32 = 3;
pub const MPIE: u32 = 7;
pub const MPP: u32 = 3 << 11;
/// FS and VS.
pub const COPROCESSORS: u32 = 3 << 13 | 3 << 9;
const MPRV: u32 = 17;
const MSTATUS_WRITABLE: u32 = 0x007E_7FAA;

// mxstatus
pub const MISALIGNED_ACCESS: u32 = 15;
pub const USER_CACHE_OPERATIONS: u32 = 16;
const XTHEAD: u32 = 22;

const MSTATUS: u32 = 0x300;
const MIP: u32 = 0x344;
const SATP: u32 = 0x180;
const MXSTATUS: u32 = 0x7C0;
const MHCR: u32 = 0x7C1;
const MCOR: u32 = 0x7C2;
const PMPCFG: u32 = 0x3A0;
const PMPADDR: u32 = 0x3B0;

const ROM_TRAP_HANDLER: u32 = 0x1DA0;
const LOADER_TRAP_HANDLER: u32 = 0x2_0400;

pub fn previous_mode(mode: Mode) -> u32 {
    if mode == Mode::Machine { MPP } else { 0 }
}

#[derive(Default)]
pub struct Csrs {
    pub mstatus: u32,
    pub medeleg: u32,
    pub mie: u32,
    pub mtvec: u32,
    pub mepc: u32,
    pub mcause: u32,
    pub mtval: u32,
    pub menvcfg: u32,
    pub senvcfg: u32,
    pub mxstatus: u32,
    mideleg: u32,
    mscratch: u32,
    mcounteren: u32,
    scounteren: u32,
    mcountinhibit: u32,
    menvcfgh: u32,
    mhcr: u32,
    mccr2: u32,
    mhint: u32,
    msmpr: u32,
    /// What writes to `mcycle` and `minstret` have added to the true counts.
    counter_offsets: [u64; 3],
}

impl Csrs {
    pub fn new(choices: &Choices) -> Self {
        let mut csrs = Self { mtvec: ROM_TRAP_HANDLER, mxstatus: 1 << XTHEAD, mhcr: 1, ..Self::default() };
        if choices.from_loader {
            (csrs.mtvec, csrs.mxstatus) = (LOADER_TRAP_HANDLER, 0x0063_8000);
            csrs.mhcr = if choices.loader_leaves_cache_on { 0x11FF } else { 0x11FD };
        } else if choices.interrupt_at_entry {
            (csrs.mstatus, csrs.mie) = (1 << MIE, 1 << 11);
        }
        if choices.csrs_left_dirty {
            (csrs.medeleg, csrs.mideleg, csrs.mscratch) = (0xB1F7, 0x222, 0xDEAD_BEEF);
            (csrs.menvcfg, csrs.senvcfg, csrs.mcountinhibit) = (0xF0, 0xF0, 5);
        }
        csrs
    }

    /// A register with no side effect, and which of its bits can be written.
    fn plain(&mut self, number: u32) -> Option<(&mut u32, u32)> {
        Some(match number {
            0x106 => (&mut self.scounteren, !0),
            0x10A => (&mut self.senvcfg, 0xF1),
            0x302 => (&mut self.medeleg, 0xB3FF),
            0x303 => (&mut self.mideleg, 0x2222),
            0x304 => (&mut self.mie, 0x2AAA),
            0x305 => (&mut self.mtvec, !2),
            0x306 => (&mut self.mcounteren, !0),
            0x30A => (&mut self.menvcfg, 0xF1),
            0x31A => (&mut self.menvcfgh, 1 << 30),
            0x320 => (&mut self.mcountinhibit, !2),
            0x340 => (&mut self.mscratch, !0),
            0x341 => (&mut self.mepc, !1),
            0x342 => (&mut self.mcause, !0),
            0x343 => (&mut self.mtval, !0),
            0x7C3 => (&mut self.mccr2, !0),
            0x7C5 => (&mut self.mhint, !0),
            0x7F3 => (&mut self.msmpr, 1),
            _ => return None,
        })
    }
}

fn is_counter(number: u32) -> bool {
    matches!(number & !0x80, 0xB00 | 0xB02..=0xB1F | 0xC00..=0xC1F)
}

impl Core {
    /// Carries out a CSR instruction, and returns the old value.
    pub(super) fn csr_instruction(&mut self, word: u32) -> Result<u32, Abort> {
        let (number, source) = (word.field(31, 20), word.field(19, 15));
        let illegal = || Abort::Trap(Exception::Illegal, word);
        let writes = word.field(13, 12) == 1 || source != 0;
        let shown_to_user = number.field(9, 8) == 0
            && (!is_counter(number) || (self.csrs.mcounteren & self.csrs.scounteren).has(number & 31));
        if self.mode == Mode::User && !shown_to_user || writes && number.field(11, 10) == 3 {
            return Err(illegal());
        }
        let old = self.read_csr(number)?.ok_or_else(illegal)?;
        let operand = if word.has(14) { source } else { self.get(source as u8) };
        if writes {
            let new = match word.field(13, 12) {
                1 => operand,
                2 => old | operand,
                _ => old & !operand,
            };
            self.write_csr(number, new).map_err(|cause| cause.within(format_args!("CSR {number:#05x}")))?;
        }
        Ok(old)
    }

    /// `None` if there is no such register.
    fn read_csr(&mut self, number: u32) -> Checked<Option<u32>> {
        if let Some((register, _)) = self.csrs.plain(number) {
            return Ok(Some(*register));
        }
        let absent = |entry: u32| self.choices.absent_pmp_traps && entry as usize >= self.pmp.entries;
        Ok(Some(match number {
            MSTATUS => self.csrs.mstatus,
            MXSTATUS => self.csrs.mxstatus | 3 << 30,
            MHCR => self.csrs.mhcr,
            MIP => {
                self.soc.advance(self.now, &mut self.memory)?;
                self.deadline = 0;
                self.soc.interrupts(self.now)
            }
            // misa and mvendorid; then mstatush and the other ids.
            0x301 => 0x40B4_112D,
            0xF11 => 0x5B7,
            SATP | MCOR | 0x310 | 0xF12..=0xF15 | 0xFC0 => 0,
            PMPCFG..PMPADDR if !absent(4 * (number - PMPCFG)) => {
                self.pmp.config_word((number - PMPCFG) as usize)
            }
            PMPADDR..0x3F0 if !absent(number - PMPADDR) => self.pmp.address((number - PMPADDR) as usize),
            _ if is_counter(number) => {
                (self.counter(number & 31) >> if number.has(7) { 32 } else { 0 }) as u32
            }
            0x001..=0x00F | 0xC20..=0xC22 if self.csrs.mstatus & COPROCESSORS != 0 => {
                violation!("CSR {number:#05x}: the floating-point and vector units are not modelled")
            }
            _ => return Ok(None),
        }))
    }

    fn counter(&self, index: u32) -> u64 {
        let count = match index {
            1 => return self.soc.mtime(self.now),
            0 | 2 if self.csrs.mcountinhibit.has(index) => 0,
            0 => self.counters().cycles,
            2 => self.counters().instructions - 1,
            _ => return 0,
        };
        count.wrapping_add(self.csrs.counter_offsets[index as usize])
    }

    fn write_csr(&mut self, number: u32, value: u32) -> Checked {
        self.deadline = 0;
        if let Some((register, writable)) = self.csrs.plain(number) {
            *register = value & writable;
            return Ok(());
        }
        match number {
            MSTATUS => {
                require!(!value.has(MPRV), "MPRV is not modelled");
                self.csrs.mstatus = value & MSTATUS_WRITABLE;
            }
            SATP => require!(!value.has(31), "paging is not modelled"),
            MXSTATUS => {
                require!(value.has(XTHEAD), "turning XThead off is not modelled");
                self.csrs.mxstatus = value & 0x3FFF_FFFF;
            }
            MHCR => {
                require!(
                    !value.has(1) || value.field(3, 2) == 3,
                    "only write-back with write-allocate is modelled"
                );
                self.memory.enable_icache(value.has(0));
                self.memory.enable_dcache(value.has(1))?;
                self.csrs.mhcr = value;
            }
            MCOR => self.operate_caches(value)?,
            PMPCFG..PMPADDR => self.pmp.set_config_word((number - PMPCFG) as usize, value),
            PMPADDR..0x3F0 => self.pmp.set_address((number - PMPADDR) as usize, value),
            0xB00 | 0xB02 | 0xB80 | 0xB82 => {
                let (old, shift) = (self.counter(number & 31), if number.has(7) { 32 } else { 0 });
                let new = old & !(0xFFFF_FFFF << shift) | u64::from(value) << shift;
                let offset = &mut self.csrs.counter_offsets[number as usize & 31];
                *offset = offset.wrapping_add(new.wrapping_sub(old));
            }
            _ => {}
        }
        if (PMPCFG..0x3F0).contains(&number) {
            self.memory.forget_permissions();
        }
        Ok(())
    }

    fn operate_caches(&mut self, mcor: u32) -> Checked {
        if mcor.has(0) && mcor.has(4) {
            self.memory.invalidate_code();
        }
        let upkeep = [None, Some(Upkeep::Invalidate), Some(Upkeep::Clean), Some(Upkeep::Flush)];
        if let Some(upkeep) = upkeep[mcor.field(5, 4) as usize].filter(|_| mcor.has(1)) {
            let stall = self.memory.maintain_all(upkeep)?;
            self.stall(stall);
        }
        Ok(())
    }
}
