//! A NOR flash behind its host, which checks that it is driven by the rules and can lose its power.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::ops::Range;

use capsules_flash::{Nor, PAGE, Port, SECTOR};
use fastrand::Rng;
use kernel::cells::OptionalCell;
use kernel::dma::{DmaBuffer, LINE, Line};
use kernel::hil::qspi::{Command, Data, Qspi, QspiClient};
use kernel::hil::time::Time;
use kernel::task::Task;

use crate::bench::leak;
use crate::fakes::{FakeAlarm, fake};

const ERASE_US: u64 = 48_000;
const PROGRAM_US: u64 = 300;

/// What outlasts the power.
#[derive(Clone, Default)]
pub struct Cells {
    /// By their addresses. The others are erased.
    pub sectors: BTreeMap<u32, Vec<u8>>,
    pub erases: BTreeMap<u32, u32>,
    pub status: [u8; 2],
    /// Addresses that programming does not change.
    pub worn: Range<u32>,
}

impl Cells {
    pub fn byte(&mut self, address: u32) -> &mut u8 {
        let offset = address % SECTOR as u32;
        &mut self.sectors.entry(address - offset).or_insert_with(|| vec![0xFF; SECTOR])[offset as usize]
    }

    fn read(&self, address: u32) -> u8 {
        let offset = address % SECTOR as u32;
        self.sectors.get(&(address - offset)).map_or(0xFF, |sector| sector[offset as usize])
    }
}

#[derive(Default)]
pub struct FakeFlash {
    pub cells: RefCell<Cells>,
    /// Counts microseconds.
    alarm: OptionalCell<&'static FakeAlarm>,
    /// Programs and erases until the one that the power fails in.
    pub changes_left: OptionalCell<u32>,
    pub is_off: Cell<bool>,
    pub is_absent: Cell<bool>,
    may_write: Cell<bool>,
    busy_until: Cell<u64>,
    is_erasing: Cell<bool>,
    /// The time that a suspended erase still needs.
    suspended: OptionalCell<u64>,
    pending: OptionalCell<(Command, DmaBuffer)>,
    client: OptionalCell<&'static dyn QspiClient>,
}

impl FakeFlash {
    pub fn new(cells: Cells) -> &'static Self {
        let alarm: &FakeAlarm = fake();
        alarm.frequency.set(Some(1_000_000));
        leak(Self { cells: RefCell::new(cells), alarm: OptionalCell::new(alarm), ..Self::default() })
    }

    /// The capsule that drives it, with the smallest buffer.
    pub fn nor(&'static self, task: &'static Task) -> Nor {
        let port = leak(Port::new(self, self.alarm.get().unwrap(), task));
        Nor::new(port, DmaBuffer::new(vec![Line::ZERO; PAGE / LINE].leak()))
    }

    pub fn now(&self) -> u64 {
        self.alarm.map(Time::now).unwrap()
    }

    pub fn is_erasing(&self) -> bool {
        self.is_erasing.get() && self.now() < self.busy_until.get()
    }

    /// Carries out a command, or lets a little time pass.
    pub fn step(&self) {
        let Some((command, mut buffer)) = self.pending.take() else {
            return self.alarm.get().unwrap().advance(100);
        };
        let bytes = buffer.bytes().unwrap();
        if self.is_absent.get() {
            bytes.fill(0xFF)
        } else {
            self.obey(command, bytes)
        }
        if !self.is_off.get() {
            self.client.get().unwrap().command_done(buffer, Ok(()));
        }
    }

    fn obey(&self, Command { opcode, address, dummy_clocks, data }: Command, bytes: &mut [u8]) {
        let (cells, now, address) = (&mut *self.cells.borrow_mut(), self.now(), address.unwrap_or(0));
        let is_busy = now < self.busy_until.get();
        assert!(!is_busy || matches!(opcode, 0x05 | 0x35 | 0x75), "command {opcode:#x} while busy");
        match (opcode, dummy_clocks, data) {
            (0x9F, 0, Data::Read) => bytes.copy_from_slice(&[0x85, 0x20, 0x18]),
            (0x05, 0, Data::Read) => bytes[0] = cells.status[0] | u8::from(is_busy),
            (0x35, 0, Data::Read) => bytes[0] = cells.status[1] | u8::from(self.suspended.is_some()) << 7,
            (0x06, 0, Data::None) => self.may_write.set(true),
            (0x0B, 8, Data::Read) | (0x6B, 8, Data::ReadOnFourLines) => {
                assert!(opcode == 0x0B || cells.status[1] & 2 != 0, "four lines are not enabled");
                bytes.iter_mut().zip(address..).for_each(|(byte, address)| *byte = cells.read(address));
            }
            (0x75, 0, Data::None) if self.is_erasing() => {
                self.suspended.set(self.busy_until.replace(now + 30) - now)
            }
            (0x75, 0, Data::None) => {}
            (0x7A, 0, Data::None) => self.busy_until.set(now + self.suspended.take().unwrap_or(0)),
            (0x01 | 0x31 | 0x02, 0, Data::Write) | (0x20, 0, Data::None) => {
                assert!(
                    self.may_write.take() && self.suspended.is_none(),
                    "command {opcode:#x} is not enabled"
                );
                self.is_erasing.set(opcode == 0x20);
                self.busy_until.set(now + if opcode == 0x20 { ERASE_US } else { PROGRAM_US });
                self.change(cells, opcode, address, bytes);
            }
            _ => panic!("no such command: {opcode:#x}"),
        }
    }

    fn change(&self, cells: &mut Cells, opcode: u8, address: u32, bytes: &[u8]) {
        match opcode {
            0x01 => return cells.status.copy_from_slice(bytes),
            0x31 => return cells.status[1] = bytes[0],
            _ if cells.status[0] != 0 => return,
            _ => {}
        }
        self.is_off.set(self.changes_left.get() == Some(0));
        self.changes_left.insert(self.changes_left.map(|left| left.saturating_sub(1)));
        // A cut leaves any of the bits as they were.
        let mut random = Rng::with_seed(self.now());
        let mut left_out = || if self.is_off.get() && random.bool() { random.u8(..) } else { 0 };
        if opcode == 0x20 {
            assert!(address.is_multiple_of(SECTOR as u32));
            *cells.erases.entry(address).or_default() += 1;
            cells.sectors.get_mut(&address).into_iter().flatten().for_each(|byte| *byte |= !left_out());
        } else if !cells.worn.contains(&address) {
            assert!(address as usize % PAGE + bytes.len() <= PAGE);
            bytes.iter().zip(address..).for_each(|(byte, address)| *cells.byte(address) &= byte | left_out());
        }
    }
}

impl Qspi<'static> for FakeFlash {
    fn set_client(&self, client: &'static dyn QspiClient) {
        self.client.set(client);
    }

    fn run(&self, command: Command, buffer: DmaBuffer) {
        assert!(self.pending.replace((command, buffer)).is_none());
    }
}
