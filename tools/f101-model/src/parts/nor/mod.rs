//! The Puya P25Q128H: 16 MiB of SPI NOR flash.

mod command;

use command::Action;
pub use command::{Command, Data, Phases};
use fastrand::Rng;

use crate::choices::Choices;
use crate::stop::{Cause, Checked, require, violation};
use crate::time::{Cycles, MICROSECOND, MILLISECOND};

pub const FLASH_SIZE: usize = 16 << 20;
const SECTOR: usize = 4096;
const PAGE: usize = 256;
const JEDEC_ID: [u8; 3] = [0x85, 0x20, 0x18];

// The first status register
const BUSY: u8 = 1 << 0;
const WRITES_ENABLED: u8 = 1 << 1;
const PROTECT_ALL: u8 = 7 << 2;
// The second
const QUAD_ENABLED: u8 = 1 << 1;
const PROTECT_THE_REST: u8 = 1 << 6;
const SUSPENDED: u8 = 1 << 7;
/// In each register, the bits that lock something, some of them for good.
const LOCKS: [u8; 2] = [0x80, 0x39];
const WRITABLE: [u8; 2] = [0x7C, QUAD_ENABLED | PROTECT_THE_REST];

const SUSPEND_TIME: Cycles = 30 * MICROSECOND;
/// An erase gains nothing from this much of each stretch that it runs for.
const RESUME_TIME: Cycles = 200 * MICROSECOND;

#[derive(Clone)]
pub struct Nor {
    /// The power fails in the middle of the program or erase that finds `operations` at this count.
    pub cut_power_at: Option<u64>,
    /// Programs and erases so far.
    pub operations: u64,
    pub bytes_read: u64,
    content: Vec<u8>,
    erases: Vec<u32>,
    status: [u8; 2],
    writes_enabled: bool,
    busy_until: Cycles,
    /// The time that a suspended erase has left.
    suspended: Option<Cycles>,
    /// What the erase had left when it was last resumed.
    left_at_resume: Cycles,
    /// Where the latest program or erase began, and what it found there.
    replaced: (usize, Vec<u8>),
    slowdown: u64,
    noise: Rng,
}

impl Nor {
    pub(crate) fn erased(choices: &Choices) -> Self {
        let protection = if choices.flash_protected { PROTECT_ALL } else { 0 };
        let mut nor = Self {
            cut_power_at: None,
            operations: 0,
            bytes_read: 0,
            content: vec![0xFF; FLASH_SIZE],
            erases: vec![0; FLASH_SIZE / SECTOR],
            status: [protection, if choices.flash_quad_enabled { QUAD_ENABLED } else { 0 }],
            writes_enabled: false,
            busy_until: 0,
            suspended: None,
            left_at_resume: 0,
            replaced: (0, Vec::new()),
            slowdown: 1,
            noise: Rng::with_seed(choices.seed),
        };
        nor.power_on(choices);
        nor
    }

    pub fn content(&self) -> &[u8] {
        &self.content
    }

    /// Replaces content, as a programmer would. Panics past the flash's end.
    pub fn load(&mut self, offset: usize, bytes: &[u8]) {
        self.content[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    /// How often the board has erased this sector of 4 KiB.
    pub fn erases(&self, sector: usize) -> u32 {
        self.erases[sector]
    }

    pub(crate) fn power_on(&mut self, choices: &Choices) {
        // An erase that a reset has left suspended never ends.
        self.power_off(self.busy_until);
        self.writes_enabled = false;
        self.slowdown = if choices.slow_flash { 3 } else { 1 };
        if choices.from_loader {
            self.status[1] |= QUAD_ENABLED;
        }
    }

    /// Leaves a program or erase that is under way partly done: some of its bytes, or some bits of each.
    pub(crate) fn power_off(&mut self, now: Cycles) {
        if now >= std::mem::take(&mut self.busy_until) && self.suspended.take().is_none() {
            return;
        }
        self.suspended = None;
        let (start, old) = std::mem::take(&mut self.replaced);
        let mut rng = Rng::with_seed(self.noise.u64(..) ^ self.operations);
        let (reached, unfinished) = match rng.bool() {
            true => (rng.usize(..=old.len()), 0.0),
            false => (old.len(), [0.002, 0.5, 0.998][rng.usize(..3)]),
        };
        for (index, (byte, old)) in self.content[start..].iter_mut().zip(old).enumerate() {
            let undone: u8 =
                (0..8).map(|bit| u8::from(index >= reached || rng.f32() < unfinished) << bit).sum();
            *byte = *byte & !undone | old & undone;
        }
    }

    /// Carries out a command that ends at `now`. `data` is what it sends, or the room for its answer.
    pub(crate) fn execute(&mut self, command: &Command, data: &mut [u8], now: Cycles) -> Checked {
        let (action, address) = (self.admit(command, now)?, command.address as usize);
        match action {
            Action::Identify => {
                data.iter_mut().zip(JEDEC_ID.iter().cycle()).for_each(|(byte, id)| *byte = *id);
            }
            Action::Read => {
                require!(address + data.len() <= FLASH_SIZE, "a read from {address:#x} goes past the flash");
                data.copy_from_slice(&self.content[address..][..data.len()]);
                if self.suspended.is_some() {
                    let erasing = self.replaced.0..self.replaced.0 + self.replaced.1.len();
                    for (_, byte) in (address..).zip(&mut *data).filter(|(at, _)| erasing.contains(at)) {
                        *byte = self.noise.u8(..);
                    }
                }
                self.bytes_read += data.len() as u64;
            }
            Action::ReadStatus(0) if now < self.busy_until => {
                data.fill(self.status[0] | BUSY | WRITES_ENABLED)
            }
            Action::ReadStatus(0) if self.writes_enabled => data.fill(self.status[0] | WRITES_ENABLED),
            Action::ReadStatus(1) if self.suspended.is_some() => data.fill(self.status[1] | SUSPENDED),
            Action::ReadStatus(register) => data.fill(self.status[register]),
            Action::EnableWrites(enabled) => self.writes_enabled = enabled,
            Action::WriteStatus(first) => self.write_status(first, data, now)?,
            Action::Program => {
                require!(
                    address % PAGE + data.len() <= PAGE,
                    "a program of {} bytes at {address:#x} wraps round in its page",
                    data.len()
                );
                let time = 100 * MICROSECOND + 200 * MICROSECOND * data.len() as u64 / PAGE as u64;
                self.change(address, data.len(), time, now, |index, old| old & data[index])?;
            }
            Action::Erase(size) => {
                let (start, time) = (address / size * size, if size == SECTOR { 48 } else { 132 });
                if !self.is_protected()? {
                    self.erases[start / SECTOR..][..size / SECTOR].iter_mut().for_each(|count| *count += 1);
                }
                self.left_at_resume = Cycles::MAX;
                self.change(start, size, time * MILLISECOND, now, |_, _| 0xFF)?;
            }
            Action::Suspend if now < self.busy_until && self.suspended.is_none() => {
                require!(self.replaced.1.len() >= SECTOR, "only an erase is modelled as suspended");
                self.suspended = Some(self.left_at_resume.min(self.busy_until - now));
                self.busy_until = now + SUSPEND_TIME;
            }
            Action::Suspend => {}
            Action::Resume => {
                if let Some(left) = self.suspended.take() {
                    (self.left_at_resume, self.busy_until) = (left, now + RESUME_TIME + left);
                }
            }
        }
        Ok(())
    }

    /// Checks that the flash would take a command that begins at `now`.
    pub(crate) fn admit(&self, command: &Command, now: Cycles) -> Checked<Action> {
        let (action, opcode) = (command.action()?, command.opcode);
        require!(
            now >= self.busy_until || matches!(action, Action::ReadStatus(_) | Action::Suspend),
            "the flash gets the opcode {opcode:#04x} while it is busy"
        );
        require!(
            !command.uses_four_lines() || self.status[1] & QUAD_ENABLED != 0,
            "the flash gets the opcode {opcode:#04x} while its quad enable bit is clear"
        );
        let writes = matches!(action, Action::WriteStatus(_) | Action::Program | Action::Erase(_));
        require!(
            self.suspended.is_none() || !writes,
            "the flash gets the opcode {opcode:#04x} while an erase is suspended"
        );
        require!(
            self.writes_enabled || !writes,
            "the flash gets the opcode {opcode:#04x} with no write enable before it"
        );
        require!(
            (command.address as usize) < FLASH_SIZE,
            "the address {:#x} is past the flash",
            command.address
        );
        Ok(action)
    }

    fn write_status(&mut self, first: usize, values: &[u8], now: Cycles) -> Checked {
        require!(first + values.len() <= 2, "the flash has only two status registers to write");
        if first == 0 {
            // Many parts clear the second register when only the first is written.
            self.status[1] = 0;
        }
        for (register, value) in (first..).zip(values) {
            require!(value & LOCKS[register] == 0, "a lock bit is set in the flash's status: {value:#04x}");
            self.status[register] = value & WRITABLE[register];
        }
        self.replaced.1.clear();
        (self.writes_enabled, self.busy_until) = (false, now + 8 * MILLISECOND * self.slowdown);
        Ok(())
    }

    fn is_protected(&self) -> Checked<bool> {
        let inverted = self.status[1] & PROTECT_THE_REST != 0;
        match self.status[0] & PROTECT_ALL {
            0 => Ok(inverted),
            PROTECT_ALL => Ok(!inverted),
            _ => violation!("a part of the flash is protected, and only all or nothing is modelled"),
        }
    }

    /// A program or an erase. A protected flash ignores it without a sign.
    fn change(
        &mut self,
        start: usize,
        length: usize,
        time: Cycles,
        now: Cycles,
        new: impl Fn(usize, u8) -> u8,
    ) -> Checked {
        self.writes_enabled = false;
        if self.is_protected()? {
            return Ok(());
        }
        let bytes = &mut self.content[start..][..length];
        self.replaced = (start, bytes.to_vec());
        bytes.iter_mut().enumerate().for_each(|(index, byte)| *byte = new(index, *byte));
        self.busy_until = now + time * self.slowdown;
        let cut = self.cut_power_at.take_if(|count| *count == self.operations).is_some();
        self.operations += 1;
        if cut {
            self.power_off(now);
            return Err(Cause::PowerCut);
        }
        Ok(())
    }
}
