//! The display engine's registers, and the queue that loads them at a frame's start.

use std::collections::HashMap;

use crate::bits::Bits;
use crate::soc::Context;
use crate::soc::ccu::{Gate, Module};
use crate::soc::registers::registers;
use crate::stop::{Checked, require, violation};

registers! {
    RESET = 0x010,
    BUS_GATE = 0x014,
    MBUS_GATE = 0x018,
    CORE_CLOCK = 0x01C,
    ENABLE = 0x100,
    STATUS = 0x104,
    SIZE = 0x108,
    QUEUE_CONTROL = 0x110,
    QUEUE_STATUS = 0x114,
    QUEUE_ADDRESS = 0x118,
    QUEUE_ADDRESS_HIGH = 0x11C,
    QUEUE_LENGTH = 0x120,
    VI_MATRIX = 0x10_0100 [16],
    VI_SECOND_MATRIX = 0x10_0200 [16],
    VI_OVERLAY = 0x10_1000 [64],
    VSU = 0x10_4000 [56],
    VSU_LUMA_ACROSS_0 = 0x10_4200 [32],
    VSU_LUMA_ACROSS_1 = 0x10_4300 [32],
    VSU_LUMA_DOWN = 0x10_4400 [32],
    VSU_CHROMA_ACROSS_0 = 0x10_4600 [32],
    VSU_CHROMA_ACROSS_1 = 0x10_4700 [32],
    VSU_CHROMA_DOWN = 0x10_4800 [32],
    UI0_OVERLAY = 0x16_1000 [36],
    GSU = 0x16_4000 [40],
    GSU_TABLE = 0x16_4200 [16],
    UI1_OVERLAY = 0x18_1000 [36],
    OUTPUT_MATRIX = 0x1C_0100 [16],
    BLENDER = 0x1C_1000 [64],
    DITHER = 0x1C_8000 [2],
    GAMMA = 0x1C_9000 [27],
    GAMMA_TABLE = 0x1C_9100 [1024],
}

/// Where the registers that can be queued begin.
pub const MIXER: u32 = 0x10_0000;
pub const PANEL_SIZE: u32 = 0x02FF_03FF;
const DESCRIPTOR_BYTES: u32 = 16;

pub struct Engine {
    /// A mixer register has been written since a scene was last read.
    pub changed: bool,
    /// Only what has been written: the mixer's registers lie in SRAM, and start as anything.
    words: HashMap<u32, u32>,
    queued: bool,
}

impl Engine {
    pub fn new() -> Self {
        Self { changed: true, words: HashMap::new(), queued: false }
    }

    fn top(&self, offset: u32) -> u32 {
        self.words.get(&offset).copied().unwrap_or(0)
    }

    /// A register that scan-out depends on.
    pub fn word(&self, offset: u32) -> Checked<u32> {
        let Some(&word) = self.words.get(&offset) else {
            violation!("{} is used but was never written, and its reset value is unknown", MAP.name(offset))
        };
        Ok(word)
    }

    fn require_on(&self, switches: &[u32]) -> Checked {
        switches.iter().try_for_each(|&switch| {
            require!(self.top(switch).has(0), "{} bit 0 is clear", MAP.name(switch));
            Ok(())
        })
    }

    fn require_reachable(&self, offset: u32, context: &Context) -> Checked {
        context.ccu.require_rate(&Module::ENGINE, (200, 300), context.now)?;
        if !self.top(ENABLE).has(0) {
            context.system.require_sram_for_display()?;
        }
        self.require_on(if offset >= ENABLE { &[RESET, BUS_GATE, CORE_CLOCK] } else { &[] })
    }

    pub fn require_running(&self, context: &Context) -> Checked {
        context.ccu.require_running(Gate::ENGINE)?;
        self.require_reachable(MIXER, context)?;
        self.require_on(&[MBUS_GATE, ENABLE])?;
        require!(self.top(SIZE) == PANEL_SIZE, "SIZE is not the panel's");
        context.system.require_display_priority()
    }

    pub fn read(&self, offset: u32, context: &Context) -> Checked<u32> {
        self.require_reachable(offset, context)?;
        if offset >= MIXER { self.word(offset) } else { Ok(self.top(offset)) }
    }

    pub fn write(&mut self, offset: u32, value: u32, context: &Context) -> Checked {
        self.require_reachable(offset, context)?;
        let stored = match offset {
            STATUS | QUEUE_STATUS => self.top(offset) & !value,
            _ => value,
        };
        self.queued |= offset == QUEUE_CONTROL && value.has(0);
        self.changed |= offset >= MIXER;
        self.words.insert(offset, stored);
        Ok(())
    }

    pub fn load_queue(&mut self, context: &Context) -> Checked {
        if !std::mem::take(&mut self.queued) {
            return Ok(());
        }
        let (table, length) = (self.top(QUEUE_ADDRESS), self.top(QUEUE_LENGTH));
        require!(
            table.is_multiple_of(32)
                && length.is_multiple_of(DESCRIPTOR_BYTES)
                && self.top(QUEUE_ADDRESS_HIGH) == 0,
            "the table of {length} bytes at {table:#010x} is misaligned"
        );
        for descriptor in (0..length).step_by(DESCRIPTOR_BYTES as usize) {
            let [block, bytes, flags, destination] =
                context.memory.dma_read_words(table.wrapping_add(descriptor))?;
            if flags.has(0) {
                self.load_block(block, bytes, destination, context)?;
            }
        }
        self.words.insert(QUEUE_STATUS, self.top(QUEUE_STATUS) | 1);
        if !context.choices.queue_bit_sticks {
            self.words.insert(QUEUE_CONTROL, self.top(QUEUE_CONTROL) & !1);
        }
        Ok(())
    }

    fn load_block(&mut self, block: u32, bytes: u32, destination: u32, context: &Context) -> Checked {
        require!(
            block.is_multiple_of(32) && bytes.is_multiple_of(4),
            "the block at {block:#010x} is misaligned"
        );
        let (words, _) = context.memory.dma_read(block, bytes as usize)?.as_chunks();
        for (offset, &word) in (destination..).step_by(4).zip(words) {
            let known = offset >= MIXER && offset.is_multiple_of(4) && MAP.find(offset).is_some();
            require!(known, "it loads +{offset:#x}, which is no register that can be queued");
            self.words.insert(offset, u32::from_le_bytes(word));
        }
        self.changed = true;
        Ok(())
    }
}
