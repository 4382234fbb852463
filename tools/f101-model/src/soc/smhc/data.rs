//! The SD host's data path: blocks between the card and the FIFO, and its own DMA engine.

use super::{
    A12A, BBCR, BCNTR, BLKSZ, CBCR, Context, DLBA, DMAC, FIFO_WORDS, FTRGL, GCTRL, IDIE, IDST, Smhc, Step,
    TMOUT, command, raised,
};
use crate::bits::Bits;
use crate::parts::card::Block;
use crate::stop::{Checked, require};
use crate::time::{Cycles, MICROSECOND, NEVER, ticks};

/// What the cost model gives the card.
const CARD_BYTES_PER_SECOND: u64 = 20_000_000;

// A descriptor's first word
const OWNED: u32 = 31;
const CHAINED: u32 = 4;
const FIRST: u32 = 3;
const LAST: u32 = 2;
const SILENT: u32 = 1;
const LARGEST_BUFFER: u32 = 8192;

// IDST
const SENT: u32 = 1 << 0;
const RECEIVED: u32 = 1 << 1;
const NORMAL_SUMMARY: u32 = 1 << 8;

pub struct Transfer {
    /// When the next block is through.
    pub next: Cycles,
    command: u32,
    /// The card has gone silent, and `next` is when the host gives up.
    timing_out: bool,
}

/// Where the DMA engine is in its chain.
#[derive(Default)]
pub struct Cursor {
    descriptor: u32,
    flags: u32,
    buffer: u32,
    left: u32,
    following: u32,
}

impl Smhc {
    fn uses_dma(&self) -> bool {
        !self.registers[GCTRL].has(31)
    }

    fn block_time(&self) -> Cycles {
        let (bus, bytes) = (self.bus(0), u64::from(self.registers[BLKSZ]));
        let framing_clocks = 20;
        ticks(8 * bytes / bus.lanes + framing_clocks, bus.hz).max(ticks(bytes, CARD_BYTES_PER_SECOND))
    }

    pub(super) fn prepare_data(&mut self, word: u32, context: &mut Context) -> Checked {
        let (block, total) = (self.registers[BLKSZ], self.registers[BCNTR]);
        require!(
            (4..=512).contains(&block) && block.is_multiple_of(4) && total > 0 && total.is_multiple_of(block),
            "BCNTR ({total}) is no multiple of a usable BLKSZ ({block})"
        );
        require!(self.fifo.is_empty(), "the FIFO still holds words of an earlier transfer");
        self.registers.expect(&[(A12A, 0xFFFF, if word.has(command::AUTO_STOP) { 0 } else { 0xFFFF })])?;
        (self.registers[CBCR], self.registers[BBCR]) = (0, 0);
        if self.uses_dma() {
            self.registers.expect(&[
                (GCTRL, 1 << 5, 1 << 5),
                (DMAC, 0x82, 0x82),
                (FTRGL, 0x70FF_0000, 0x2007_0000),
            ])?;
            self.load_descriptor(self.registers[DLBA] << 2, context)?;
            require!(self.cursor.flags.has(FIRST), "the first descriptor is not marked as first");
        }
        Ok(())
    }

    pub(super) fn begin_data(&mut self, command: u32, now: Cycles) {
        self.transfer = Some(Transfer { next: now + self.block_time(), command, timing_out: false });
    }

    pub(super) fn advance_data(&mut self, context: &mut Context) -> Checked {
        let now = context.now;
        if self.drain_at <= now {
            self.drain_at = NEVER;
            let mut bytes: Vec<u8> = self.fifo.drain(..).flat_map(u32::to_le_bytes).collect();
            self.move_by_dma(&mut bytes, RECEIVED, context)?;
        }
        let Some(mut transfer) = self.transfer.take_if(|transfer| transfer.next <= now) else {
            return Ok(());
        };
        if transfer.timing_out {
            self.raise(raised::DATA_TIMEOUT);
            return Ok(());
        }
        let writing = transfer.command.has(command::WRITE);
        transfer.next = now + self.block_time();
        match if writing { self.send_block(context)? } else { self.receive_block(context)? } {
            Some(Block::Moved) => self.registers[CBCR] += self.registers[BLKSZ],
            Some(Block::Corrupt) => {
                self.raise(raised::DATA_CRC);
                return Ok(());
            }
            Some(Block::Silence) if writing => {
                self.raise(raised::NO_CRC_STATUS);
                return Ok(());
            }
            Some(Block::Silence) => {
                transfer.next = now + ticks(self.registers[TMOUT].field(31, 8).into(), self.bus(now).hz);
                transfer.timing_out = true;
            }
            None => {}
        }
        if self.registers[CBCR] < self.registers[BCNTR] {
            self.transfer = Some(transfer);
            return Ok(());
        }
        self.raise(raised::DATA_DONE);
        if transfer.command.has(command::AUTO_STOP) {
            self.step = Some((now + ticks(48 + 8 + 48, self.bus(now).hz), Step::AutoStop));
        }
        Ok(())
    }

    /// `None` while the FIFO has no room, which stops the card's clock.
    fn receive_block(&mut self, context: &Context) -> Checked<Option<Block>> {
        let mut bytes = vec![0; self.registers[BLKSZ] as usize];
        if self.fifo.len() + bytes.len() / 4 > FIFO_WORDS {
            return Ok(None);
        }
        let bus = self.bus(context.now);
        let outcome = self.card.as_mut().map_or(Ok(Block::Silence), |card| card.send(&mut bytes, bus))?;
        if outcome != Block::Silence {
            self.fifo.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
            if self.uses_dma() {
                let delay = if context.choices.slow_card_dma { 20 * MICROSECOND } else { MICROSECOND };
                self.drain_at = self.drain_at.min(context.now + delay);
            }
        }
        Ok(Some(outcome))
    }

    /// `None` while the FIFO lacks a block, or the card is busy with the one before.
    fn send_block(&mut self, context: &mut Context) -> Checked<Option<Block>> {
        let mut bytes = vec![0; self.registers[BLKSZ] as usize];
        if self.card_busy(context.now) || !self.uses_dma() && self.fifo.len() < bytes.len() / 4 {
            return Ok(None);
        }
        if self.uses_dma() {
            self.move_by_dma(&mut bytes, SENT, context)?;
        } else {
            bytes = self.fifo.drain(..bytes.len() / 4).flat_map(u32::to_le_bytes).collect();
        }
        let bus = self.bus(context.now);
        self.card.as_mut().map_or(Ok(Block::Silence), |card| card.receive(&bytes, bus)).map(Some)
    }

    fn load_descriptor(&mut self, address: u32, context: &Context) -> Checked {
        let [flags, size, buffer, following] = context.memory.dma_read_words(address)?;
        require!(flags.has(OWNED), "the descriptor at {address:#010x} is not owned by the DMA engine");
        require!(
            flags.has(CHAINED),
            "the descriptor at {address:#010x} is not chained, and only that is modelled"
        );
        require!(
            size <= LARGEST_BUFFER && size.is_multiple_of(4),
            "the descriptor at {address:#010x} has {size} bytes"
        );
        let left = if size == 0 { LARGEST_BUFFER } else { size };
        self.cursor =
            Cursor { descriptor: address, flags, buffer: buffer << 2, left, following: following << 2 };
        Ok(())
    }

    /// Copies between `bytes` and the chain's buffers, in the direction that `done` is the flag of.
    fn move_by_dma(&mut self, mut bytes: &mut [u8], done: u32, context: &mut Context) -> Checked {
        while !bytes.is_empty() {
            if self.cursor.left == 0 {
                require!(!self.cursor.flags.has(LAST), "the descriptors end before BCNTR bytes");
                self.load_descriptor(self.cursor.following, context)?;
            }
            let cursor = &mut self.cursor;
            let piece;
            (piece, bytes) = bytes.split_at_mut(bytes.len().min(cursor.left as usize));
            if done == RECEIVED {
                context.memory.dma_write(cursor.buffer, piece)?;
            } else {
                piece.copy_from_slice(context.memory.dma_read(cursor.buffer, piece.len())?);
            }
            cursor.buffer += piece.len() as u32;
            cursor.left -= piece.len() as u32;
            self.registers[BBCR] += piece.len() as u32;
            if cursor.left == 0 {
                context.memory.dma_write_status(cursor.descriptor, cursor.flags & !(1 << OWNED))?;
                let latches = self.registers[IDIE] & done != 0 || !context.choices.flags_need_enable;
                if latches && !cursor.flags.has(SILENT) {
                    self.registers[IDST] |= done | NORMAL_SUMMARY;
                }
            }
        }
        let ended = self.cursor.left == 0 && self.cursor.flags.has(LAST);
        require!(
            ended || self.registers[BBCR] < self.registers[BCNTR],
            "the descriptors go on past BCNTR bytes"
        );
        Ok(())
    }
}
