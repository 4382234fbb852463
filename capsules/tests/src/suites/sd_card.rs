use alloc::vec;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use capsules_storage::sd_card::SdCard;
use kernel::ErrorCode;
use kernel::cells::OptionalCell;
use kernel::dma::{DmaBuffer, Line};
use kernel::hil::block::{BlockClient, BlockDevice};
use kernel::hil::sd::{Command, Data, SdHost, SdHostClient};

use crate::bench::leak;
use crate::fakes::{FakeAlarm, fake};

tests!(
    a_card_is_identified_and_sped_up,
    an_old_card_stays_slow_and_counts_bytes,
    a_failed_transfer_is_tried_four_times,
    a_write_that_the_card_could_not_store_fails,
    a_card_that_goes_fails_its_transfer_and_is_looked_for,
    a_transfer_beyond_the_card_is_refused,
);

/// The card-specific data of a real 8 GB card, and its size.
const SDHC: (u128, u64) = (0x400E_0032_5B59_0000_3BFF_7F80_0A40_4023, 15_728_640);
/// 1,024 units of 512 blocks of 512 bytes.
const SDSC: (u128, u64) = (1023 << 62 | 7 << 47 | 9 << 80, 1024 * 512);
const READY: u128 = 0x900;

/// A host with a card in its slot, and the block device's client.
#[derive(Default)]
struct Slot {
    is_old: Cell<bool>,
    is_empty: Cell<bool>,
    transfers_to_fail: Cell<u32>,
    status_errors: Cell<u128>,
    bus: Cell<(u32, u8)>,
    sent: RefCell<Vec<(u8, u32)>>,
    pending: OptionalCell<(Command, Option<Data>)>,
    client: OptionalCell<&'static dyn SdHostClient>,
    changes: Cell<u32>,
    outcome: Cell<Option<Result<(), ErrorCode>>>,
}

impl Slot {
    fn respond(&self, index: u8, data: Option<&mut Data>) -> Result<u128, ErrorCode> {
        let is_old = self.is_old.get();
        match (index, data) {
            (0, _) => Ok(0),
            _ if self.is_empty.get() => Err(ErrorCode::NOACK),
            (8, _) => (!is_old).then_some(0x1AA).ok_or(ErrorCode::NOACK),
            (41, _) => Ok(if is_old { 0x80FF_8000 } else { 0xC0FF_8000 }),
            (3, _) => Ok(0x1234_0500),
            (9, _) => Ok(if is_old { SDSC.0 } else { SDHC.0 }),
            (51, Some(data)) => data.buffer.write(0, if is_old { &[0, 1] } else { &[2, 5] }).map(|()| READY),
            (6, Some(data)) => data.buffer.write(16, &[1]).map(|()| READY),
            (_, Some(_)) if self.transfers_to_fail.get() > 0 => {
                self.transfers_to_fail.update(|left| left - 1);
                Err(ErrorCode::FAIL)
            }
            (13, _) => Ok(READY | self.status_errors.get()),
            _ => Ok(READY),
        }
    }
}

impl SdHost<'static> for Slot {
    fn set_client(&self, client: &'static dyn SdHostClient) {
        self.client.set(client);
    }

    fn configure(&self, hertz: u32, data_lines: u8) -> Result<(), ErrorCode> {
        self.bus.set((hertz, data_lines));
        Ok(())
    }

    fn max_transfer(&self) -> usize {
        1 << 16
    }

    fn send(&self, command: Command, data: Option<Data>) -> Result<(), (ErrorCode, Option<Data>)> {
        assert!(self.pending.replace((command, data)).is_none(), "two commands at once");
        Ok(())
    }
}

impl BlockClient for Slot {
    fn transfer_done(&self, _: DmaBuffer, result: Result<(), ErrorCode>) {
        self.outcome.set(Some(result));
    }

    fn medium_changed(&self) {
        self.changes.update(|changes| changes + 1);
    }
}

struct Rig {
    slot: &'static Slot,
    alarm: &'static FakeAlarm,
    card: &'static SdCard,
}

impl Rig {
    fn new(is_old: bool) -> Self {
        let (slot, alarm): (&Slot, &FakeAlarm) = (fake(), fake());
        let rig = Self { slot, alarm, card: leak(SdCard::new(slot, alarm)) };
        slot.is_old.set(is_old);
        rig.card.set_client(slot);
        rig.card.start();
        assert_eq!(rig.card.blocks(), Err(ErrorCode::BUSY));
        rig.run(10);
        rig
    }

    /// Returns the commands that were sent meanwhile.
    fn run(&self, ms: u32) -> Vec<(u8, u32)> {
        for _ in 0..ms {
            self.alarm.advance(1);
            while let Some((command, mut data)) = self.slot.pending.take() {
                self.slot.sent.borrow_mut().push((command.index, command.argument));
                let response = self.slot.respond(command.index, data.as_mut());
                self.slot.client.get().unwrap().command_done(response, data);
            }
        }
        self.slot.sent.take()
    }

    fn read(&self, first_block: u64, count: usize) -> (Vec<(u8, u32)>, Result<(), ErrorCode>) {
        match self.card.read(first_block, blocks(count)) {
            Ok(()) => (self.run(1), self.slot.outcome.take().unwrap()),
            Err((error, _)) => (Vec::new(), Err(error)),
        }
    }
}

fn blocks(count: usize) -> DmaBuffer {
    DmaBuffer::new(vec![Line::ZERO; 8 * count].leak())
}

fn a_card_is_identified_and_sped_up() {
    let rig = Rig::new(false);
    assert_eq!((rig.card.blocks(), rig.slot.bus.get(), rig.slot.changes.get()), (Ok(SDHC.1), (50_000_000, 4), 1));
    assert_eq!(rig.read(7, 1), (vec![(17, 7)], Ok(())));
    assert_eq!(rig.read(SDHC.1 - 2, 2), (vec![(18, SDHC.1 as u32 - 2)], Ok(())));
    assert_eq!(rig.run(300), [(13, 0x1234_0000)]);
}

fn an_old_card_stays_slow_and_counts_bytes() {
    let rig = Rig::new(true);
    assert_eq!((rig.card.blocks(), rig.slot.bus.get()), (Ok(SDSC.1), (25_000_000, 1)));
    assert_eq!(rig.read(7, 1), (vec![(17, 7 * 512)], Ok(())));
}

fn a_failed_transfer_is_tried_four_times() {
    let rig = Rig::new(false);
    for (failures, outcome) in [(3, Ok(())), (4, Err(ErrorCode::FAIL))] {
        rig.slot.transfers_to_fail.set(failures);
        let (sent, result) = rig.read(0, 1);
        assert_eq!((sent.iter().filter(|(index, _)| *index == 17).count(), result), (4, outcome));
    }
    assert_eq!(rig.slot.changes.get(), 1);
}

fn a_write_that_the_card_could_not_store_fails() {
    let rig = Rig::new(false);
    for (status_errors, outcome) in [(0, Ok(())), (1 << 21, Err(ErrorCode::FAIL))] {
        rig.slot.status_errors.set(status_errors);
        assert!(rig.card.write(9, blocks(2)).is_ok());
        assert_eq!(rig.run(1)[..2], [(25, 9), (13, 0x1234_0000)]);
        assert_eq!(rig.slot.outcome.take(), Some(outcome));
    }
}

fn a_card_that_goes_fails_its_transfer_and_is_looked_for() {
    let rig = Rig::new(false);
    rig.slot.is_empty.set(true);
    assert_eq!(rig.read(0, 1).1, Err(ErrorCode::UNINSTALLED));
    rig.run(20);
    assert_eq!(rig.card.blocks(), Err(ErrorCode::UNINSTALLED));
    rig.slot.is_empty.set(false);
    rig.run(260);
    assert_eq!(rig.read(0, 1).1, Ok(()));
}

fn a_transfer_beyond_the_card_is_refused() {
    let rig = Rig::new(false);
    assert_eq!(rig.read(SDHC.1 - 1, 2).1, Err(ErrorCode::INVAL));
    assert_eq!(rig.read(0, 0).1, Err(ErrorCode::SIZE));
}
