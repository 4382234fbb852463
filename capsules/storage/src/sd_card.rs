//! An SDSC, SDHC or SDXC card as a block device.
//!
//! The slot's detect pin cannot be trusted, so only an answer proves a card. An empty slot is asked for a card
//! four times a second, and an idle card for its status. A card that was swapped in has no address yet, and so
//! fails that question too.

use alloc::boxed::Box;
use core::cell::Cell;

use kernel::cells::OptionalCell;
use kernel::dma::DmaBuffer;
use kernel::hil::block::{BLOCK, BlockClient, BlockDevice, Started};
use kernel::hil::sd::{Command, Data, Direction, ResponseKind, SdHost, SdHostClient};
use kernel::hil::time::{Alarm, AlarmClient};
use kernel::{ErrorCode, debug};

use crate::lines;
use kernel::task::{Task, until};

/// A command's number, and the response that it has.
type Kind = (u8, ResponseKind);

const GO_IDLE: Kind = (0, ResponseKind::None);
const SEND_IDENTITY: Kind = (2, ResponseKind::Long);
const SEND_ADDRESS: Kind = (3, ResponseKind::Short);
const SWITCH_FUNCTION: Kind = (6, ResponseKind::Short);
const SELECT: Kind = (7, ResponseKind::ShortThenBusy);
const CHECK_VOLTAGE: Kind = (8, ResponseKind::Short);
const SEND_SPECIFICS: Kind = (9, ResponseKind::Long);
const STOP: Kind = (12, ResponseKind::ShortThenBusy);
const SEND_STATUS: Kind = (13, ResponseKind::Short);
const SET_BLOCK_LEN: Kind = (16, ResponseKind::Short);
const READ_BLOCK: Kind = (17, ResponseKind::Short);
const READ_BLOCKS: Kind = (18, ResponseKind::Short);
const WRITE_BLOCK: Kind = (24, ResponseKind::Short);
const WRITE_BLOCKS: Kind = (25, ResponseKind::Short);
/// Makes the next command one of the three below.
const APP_COMMAND: Kind = (55, ResponseKind::Short);
const SET_BUS_WIDTH: Kind = (6, ResponseKind::Short);
const POWER_UP: Kind = (41, ResponseKind::ShortUnchecked);
const SEND_CONFIGURATION: Kind = (51, ResponseKind::Short);

/// 2.7 to 3.6 V, and a pattern for the card to echo.
const VOLTAGE_AND_PATTERN: u32 = 0x1AA;
const VOLTAGE_WINDOW: u32 = 0x00FF_8000;
const HIGH_CAPACITY: u32 = 1 << 30;
const POWERED_UP: u32 = 1 << 31;
const SWITCH_TO_HIGH_SPEED: u32 = 0x80FF_FFF1;

/// The error bits of a card's status, but for three that only tell of an earlier, harmless command.
const STATUS_ERRORS: u32 = 0x7D39_0008;
const TRANSFER_STATE: u32 = 4;

const LOOK_EVERY_MS: u32 = 250;
const POWER_UP_POLL_MS: u32 = 10;
const POWER_UP_POLLS: u32 = 150;
/// For a transfer, or for an answer from a card that was there a moment ago.
const TRIES: u32 = 4;

#[derive(Clone, Copy)]
struct Card {
    /// In the upper half, where commands take it.
    address: u32,
    blocks: u64,
    /// SDSC cards count in bytes.
    counts_blocks: bool,
}

struct Request {
    direction: Direction,
    first_block: u64,
    buffer: DmaBuffer,
}

pub struct SdCard {
    host: &'static dyn SdHost<'static>,
    alarm: &'static dyn Alarm<'static>,
    task: Task,
    blocks: Cell<Result<u64, ErrorCode>>,
    request: OptionalCell<Request>,
    has_request: Cell<bool>,
    answer: OptionalCell<(Result<u128, ErrorCode>, Option<Data>)>,
    /// For the registers that the card sends as data.
    reply: OptionalCell<DmaBuffer>,
    client: OptionalCell<&'static dyn BlockClient>,
}

impl SdCard {
    pub fn new(host: &'static dyn SdHost<'static>, alarm: &'static dyn Alarm<'static>) -> Self {
        Self {
            host,
            alarm,
            task: Task::default(),
            blocks: Cell::new(Err(ErrorCode::BUSY)),
            request: OptionalCell::empty(),
            has_request: Cell::new(false),
            answer: OptionalCell::empty(),
            reply: OptionalCell::new(lines(64)),
            client: OptionalCell::empty(),
        }
    }

    pub fn start(&'static self) {
        self.host.set_client(self);
        self.alarm.set_alarm_client(self);
        self.task.start(Box::leak(Box::new(self.run())));
    }

    async fn run(&self) {
        let mut failures = 0;
        loop {
            let card = self.identify().await;
            failures = if card.is_ok() { 0 } else { TRIES.min(failures + 1) };
            match card {
                Ok(card) => {
                    self.announce(Ok(card.blocks));
                    self.serve(card).await;
                }
                // Only repeated failure shows the slot empty, so that a glitch at boot is not taken for that.
                Err(_) if failures < TRIES => {}
                Err(_) => {
                    self.announce(Err(ErrorCode::UNINSTALLED));
                    self.sleep(LOOK_EVERY_MS).await;
                }
            }
        }
    }

    fn announce(&self, blocks: Result<u64, ErrorCode>) {
        if self.blocks.replace(blocks) != blocks {
            match blocks {
                Ok(blocks) => debug!("card: {} MiB", blocks >> 11),
                Err(ErrorCode::UNINSTALLED) => debug!("card: none"),
                Err(_) => {}
            }
            self.client.map(BlockClient::medium_changed);
        }
    }

    async fn identify(&self) -> Result<Card, ErrorCode> {
        let configured = self.host.configure(400_000, 1);
        self.sleep(2).await;
        configured?;
        self.command(GO_IDLE, 0).await?;
        // Cards of version 1 do not know this command.
        let is_version_2 = self
            .short(CHECK_VOLTAGE, VOLTAGE_AND_PATTERN)
            .await
            .is_ok_and(|echo| echo & 0xFFF == VOLTAGE_AND_PATTERN);
        let conditions = self.power_up(VOLTAGE_WINDOW | if is_version_2 { HIGH_CAPACITY } else { 0 }).await?;
        self.command(SEND_IDENTITY, 0).await?;
        let address = self.short(SEND_ADDRESS, 0).await? & 0xFFFF_0000;
        let blocks = capacity(self.command(SEND_SPECIFICS, address).await?).ok_or(ErrorCode::NOSUPPORT)?;
        let card = Card { address, blocks, counts_blocks: conditions & HIGH_CAPACITY != 0 };
        self.command(SELECT, address).await?;
        self.speed_up(card).await?;
        if !card.counts_blocks {
            self.command(SET_BLOCK_LEN, BLOCK as u32).await?;
        }
        Ok(card)
    }

    async fn power_up(&self, offer: u32) -> Result<u32, ErrorCode> {
        for _ in 0..POWER_UP_POLLS {
            self.command(APP_COMMAND, 0).await?;
            let conditions = self.short(POWER_UP, offer).await?;
            if conditions & POWERED_UP != 0 {
                return Ok(conditions);
            }
            self.sleep(POWER_UP_POLL_MS).await;
        }
        Err(ErrorCode::NOACK)
    }

    /// Goes to four data lines and 50 MHz, as far as the card can.
    async fn speed_up(&self, card: Card) -> Result<(), ErrorCode> {
        self.host.configure(25_000_000, 1)?;
        self.command(APP_COMMAND, card.address).await?;
        let [version, widths, ..] = self.read_reply::<8>(SEND_CONFIGURATION, 0).await?;
        let data_lines = if widths & 0b100 != 0 { 4 } else { 1 };
        if data_lines == 4 {
            self.command(APP_COMMAND, card.address).await?;
            self.command(SET_BUS_WIDTH, 2).await?;
            self.host.configure(25_000_000, data_lines)?;
        }
        if version & 0x0F != 0
            && self.read_reply::<64>(SWITCH_FUNCTION, SWITCH_TO_HIGH_SPEED).await?[16] & 0x0F == 1
        {
            self.host.configure(50_000_000, data_lines)?;
        }
        Ok(())
    }

    /// Carries out requests until the card is gone.
    async fn serve(&self, card: Card) {
        loop {
            self.alarm.set_alarm_in_ms(LOOK_EVERY_MS);
            until(|| (self.has_request.get() || !self.alarm.is_armed()).then_some(())).await;
            let is_there = match self.request.take() {
                Some(request) => self.carry_out(card, request).await,
                None => self.settle(card).await.is_ok(),
            };
            if !is_there {
                self.announce(Err(ErrorCode::BUSY));
                // A request that came meanwhile was meant for the old card.
                if let Some(request) = self.request.take() {
                    self.complete(request.buffer, Err(ErrorCode::UNINSTALLED));
                }
                return;
            }
        }
    }

    /// Tells whether the card is still there.
    async fn carry_out(&self, card: Card, mut request: Request) -> bool {
        let mut tries = 1;
        let result = loop {
            let result;
            (request, result) = self.transfer(card, request).await;
            if result.is_ok() {
                break result;
            }
            if self.settle(card).await.is_err() {
                break Err(ErrorCode::UNINSTALLED);
            }
            if tries == TRIES {
                break Err(ErrorCode::FAIL);
            }
            tries += 1;
        };
        self.complete(request.buffer, result);
        result != Err(ErrorCode::UNINSTALLED)
    }

    fn complete(&self, buffer: DmaBuffer, result: Result<(), ErrorCode>) {
        self.has_request.set(false);
        self.client.map(|client| client.transfer_done(buffer, result));
    }

    async fn transfer(&self, card: Card, request: Request) -> (Request, Result<(), ErrorCode>) {
        let Request { direction, first_block, buffer } = request;
        let kind = match (direction, buffer.len() > BLOCK) {
            (Direction::Read, false) => READ_BLOCK,
            (Direction::Read, true) => READ_BLOCKS,
            (Direction::Write, false) => WRITE_BLOCK,
            (Direction::Write, true) => WRITE_BLOCKS,
        };
        let address = if card.counts_blocks { first_block } else { first_block * BLOCK as u64 };
        let (buffer, mut result) =
            self.move_data(kind, address as u32, Data { direction, block_len: BLOCK, buffer }).await;
        // A failure to store shows only in the next status.
        if result.is_ok() && direction == Direction::Write {
            result = self.short(SEND_STATUS, card.address).await.and_then(check_status);
        }
        (Request { direction, first_block, buffer }, result)
    }

    /// Brings the card back to waiting for a command, wherever a failure left it.
    async fn settle(&self, card: Card) -> Result<(), ErrorCode> {
        for _ in 0..TRIES {
            match self.short(SEND_STATUS, card.address).await {
                Ok(status) if status >> 9 & 0xF == TRANSFER_STATE => return Ok(()),
                Ok(_) => _ = self.command(STOP, 0).await,
                Err(_) => {}
            }
        }
        Err(ErrorCode::UNINSTALLED)
    }

    async fn read_reply<const N: usize>(&self, kind: Kind, argument: u32) -> Result<[u8; N], ErrorCode> {
        let mut buffer = self.reply.take().ok_or(ErrorCode::BUSY)?;
        buffer.reset();
        buffer.slice(0..N)?;
        let (buffer, result) =
            self.move_data(kind, argument, Data { direction: Direction::Read, block_len: N, buffer }).await;
        let mut reply = [0; N];
        let result = result.and(buffer.read(0, &mut reply));
        self.reply.set(buffer);
        result.map(|()| reply)
    }

    async fn move_data(&self, kind: Kind, argument: u32, data: Data) -> (DmaBuffer, Result<(), ErrorCode>) {
        let (response, data) = self.exchange(kind, argument, Some(data)).await;
        let data = data.expect("the SD host kept a buffer");
        (data.buffer, response.and_then(|status| check_status(status as u32)))
    }

    async fn short(&self, kind: Kind, argument: u32) -> Result<u32, ErrorCode> {
        self.command(kind, argument).await.map(|response| response as u32)
    }

    async fn command(&self, kind: Kind, argument: u32) -> Result<u128, ErrorCode> {
        self.exchange(kind, argument, None).await.0
    }

    async fn exchange(
        &self,
        kind: Kind,
        argument: u32,
        data: Option<Data>,
    ) -> (Result<u128, ErrorCode>, Option<Data>) {
        let (index, response) = kind;
        match self.host.send(Command { index, argument, response }, data) {
            Ok(()) => until(|| self.answer.take()).await,
            Err((error, data)) => {
                // The client must not hear of it from inside its own call.
                self.sleep(1).await;
                (Err(error), data)
            }
        }
    }

    async fn sleep(&self, ms: u32) {
        self.alarm.set_alarm_in_ms(ms);
        until(|| (!self.alarm.is_armed()).then_some(())).await;
    }

    fn submit(&self, direction: Direction, first_block: u64, buffer: DmaBuffer) -> Started {
        let count = (buffer.len() / BLOCK) as u64;
        let refusal = match self.blocks.get() {
            Err(error) => error,
            Ok(_) if self.has_request.get() => ErrorCode::BUSY,
            Ok(_)
                if count == 0
                    || !buffer.len().is_multiple_of(BLOCK)
                    || buffer.len() > self.max_transfer() =>
            {
                ErrorCode::SIZE
            }
            Ok(blocks) if first_block.saturating_add(count) > blocks => ErrorCode::INVAL,
            Ok(_) => {
                self.request.set(Request { direction, first_block, buffer });
                self.has_request.set(true);
                self.task.wake();
                return Ok(());
            }
        };
        Err((refusal, buffer))
    }
}

fn check_status(status: u32) -> Result<(), ErrorCode> {
    if status & STATUS_ERRORS == 0 { Ok(()) } else { Err(ErrorCode::FAIL) }
}

/// The number of blocks, from the card-specific data register.
fn capacity(specifics: u128) -> Option<u64> {
    let field = |lowest: u32, bits: u32| (specifics >> lowest) as u64 & ((1 << bits) - 1);
    match field(126, 2) {
        0 => Some(((field(62, 12) + 1) << (field(47, 3) + 2 + field(80, 4))).min(1 << 32) / BLOCK as u64),
        1 => Some((field(48, 22) + 1) * 1024),
        _ => None,
    }
}

impl BlockDevice<'static> for SdCard {
    fn set_client(&self, client: &'static dyn BlockClient) {
        self.client.set(client);
    }

    fn blocks(&self) -> Result<u64, ErrorCode> {
        self.blocks.get()
    }

    fn max_transfer(&self) -> usize {
        self.host.max_transfer()
    }

    fn read(&self, first_block: u64, buffer: DmaBuffer) -> Started {
        self.submit(Direction::Read, first_block, buffer)
    }

    fn write(&self, first_block: u64, buffer: DmaBuffer) -> Started {
        self.submit(Direction::Write, first_block, buffer)
    }
}

impl SdHostClient for SdCard {
    fn command_done(&self, response: Result<u128, ErrorCode>, data: Option<Data>) {
        self.answer.set((response, data));
        self.task.wake();
    }
}

impl AlarmClient for SdCard {
    fn alarm(&self) {
        self.task.wake();
    }
}
