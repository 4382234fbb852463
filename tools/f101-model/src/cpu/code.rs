//! Decoded blocks, kept for each line of PSRAM for as long as its bytes stay the same.

use super::pmp::Access;
use super::{Abort, Core, Exception, Link, Op, decode};
use crate::memory::{LINE, LINES, Line, boxed, in_ram, line_index, line_start};
use crate::stop::require;
use crate::time::cost;

const HALVES: usize = LINE / 2;

#[derive(Clone)]
struct DecodedLine {
    /// By the halfword at which they are entered; empty until then.
    blocks: [Box<[Op]>; HALVES],
    /// The block whose first instruction starts in the line before, and that instruction's first half.
    straddling: Option<(u16, Box<[Op]>)>,
    /// As the instruction cache was last filled.
    bytes: Line,
}

pub struct Code {
    lines: Box<[Option<Box<DecodedLine>>; LINES]>,
}

fn is_long(half: u16) -> bool {
    half & 3 == 3
}

#[inline(always)]
fn half_index(pc: u32) -> usize {
    pc as usize % LINE / 2
}

impl DecodedLine {
    fn new(bytes: Line) -> Self {
        Self { blocks: Default::default(), straddling: None, bytes }
    }

    fn halves(&self) -> impl Iterator<Item = u16> {
        self.bytes.as_chunks().0.iter().map(|&half| u16::from_le_bytes(half))
    }

    fn last_half(&self) -> u16 {
        u16::from_le_bytes([self.bytes[LINE - 2], self.bytes[LINE - 1]])
    }
}

fn decode_block(mut pc: u32, mut halves: impl Iterator<Item = u16>) -> Box<[Op]> {
    let mut block = Vec::new();
    while let Some(low) = halves.next() {
        let Some(high) = (if is_long(low) { halves.next() } else { Some(0) }) else { break };
        let op = decode::decode(u32::from(high) << 16 | u32::from(low), pc, block.len() as u8 + 1);
        block.push(op);
        pc = op.next_pc;
        if op.link != Link::Next {
            break;
        }
    }
    block.into()
}

impl Code {
    pub fn new() -> Self {
        Self { lines: boxed(None) }
    }

    /// The block at `pc`, if running it needs no decoding and changes nothing in the instruction cache.
    #[inline(always)]
    pub(super) fn cached_block(&self, core: &Core, pc: u32) -> Option<&[Op]> {
        if !core.memory.fetch_hit(pc, core.mode) {
            return None;
        }
        let line = self.lines[line_index(pc)].as_ref()?;
        let block = &line.blocks[half_index(pc)];
        if !block.is_empty() {
            return Some(block);
        }
        if half_index(pc) != HALVES - 1 || !core.memory.fetch_hit(pc + 2, core.mode) {
            return None;
        }
        let (first_half, block) = self.lines[line_index(pc + 2)].as_ref()?.straddling.as_ref()?;
        (*first_half == line.last_half()).then_some(block)
    }

    /// Fetches and decodes the block at the program counter.
    pub(super) fn block(&mut self, core: &mut Core) -> Result<&[Op], Abort> {
        let pc = core.pc;
        let (line, suspect) = self.fetch(core, pc)?;
        let first_half = line.last_half();
        if half_index(pc) == HALVES - 1 && is_long(first_half) {
            if suspect {
                require_current(core, &line.bytes, pc, pc + 2)?;
            }
            return self.straddling_block(core, first_half);
        }
        let line = self.lines[line_index(pc)].as_mut().expect("it was just fetched");
        if line.blocks[half_index(pc)].is_empty() {
            line.blocks[half_index(pc)] = decode_block(pc, line.halves().skip(half_index(pc)));
        }
        checked(core, &line.bytes, pc, &line.blocks[half_index(pc)], suspect)
    }

    fn straddling_block(&mut self, core: &mut Core, first_half: u16) -> Result<&[Op], Abort> {
        let pc = core.pc;
        let (line, suspect) = self.fetch(core, pc + 2)?;
        let kept = line.straddling.take().filter(|(half, _)| *half == first_half);
        let entry = kept
            .unwrap_or_else(|| (first_half, decode_block(pc, [first_half].into_iter().chain(line.halves()))));
        checked(core, &line.bytes, pc + 2, &line.straddling.insert(entry).1, suspect)
    }

    /// Brings a line into the instruction cache, and tells whether it may be out of date there.
    fn fetch(&mut self, core: &mut Core, address: u32) -> Result<(&mut DecodedLine, bool), Abort> {
        if !core.pmp.allows(address, Access::Execute, core.mode) {
            return Err(Abort::Trap(Exception::FetchFault, address));
        }
        require!(in_ram(address, 2), "instruction fetch from {address:#010x}, outside PSRAM");
        let fetch = core.memory.fetch(address, core.mode);
        let line =
            self.lines[line_index(address)].get_or_insert_with(|| Box::new(DecodedLine::new([0; LINE])));
        if fetch.filled {
            core.stall(cost::FILL);
            let bytes = core.memory.line_behind_cache(address);
            if line.bytes != *bytes {
                **line = DecodedLine::new(*bytes);
            }
        }
        Ok((line, fetch.suspect))
    }
}

fn checked<'a>(
    core: &Core,
    cached: &Line,
    start: u32,
    block: &'a [Op],
    suspect: bool,
) -> Result<&'a [Op], Abort> {
    if let Some(last) = block.last().filter(|_| suspect) {
        require_current(core, cached, start, last.next_pc)?;
    }
    Ok(block)
}

fn require_current(core: &Core, cached: &Line, start: u32, end: u32) -> Result<(), Abort> {
    let (first, length) = ((start - line_start(start)) as usize, (end - start) as usize);
    require!(
        cached[first..first + length] == *core.memory.peek(start, length),
        "the code at {start:#010x} was written, then run without a data cache clean and an instruction cache invalidate"
    );
    Ok(())
}
