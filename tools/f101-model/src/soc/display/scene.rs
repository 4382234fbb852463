//! What the display engine's registers describe, checked.

use super::engine::{self, Engine};
use super::scaler::Scaler;
use super::{HEIGHT, WIDTH};
use crate::bits::Bits;
use crate::memory::Memory;
use crate::stop::{Checked, require, violation};

const VIDEO_CHANNEL: usize = 0;
const LAYERS: u32 = 4;
const PIPES: u32 = 3;
const SOURCE_OVER: u32 = 0x0301_0301;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    pub fn from_word(word: u32) -> Self {
        Self { width: word.field(12, 0) as usize + 1, height: word.field(28, 16) as usize + 1 }
    }

    fn holds(self, (x, y): (usize, usize), inner: Self) -> bool {
        x + inner.width <= self.width && y + inner.height <= self.height
    }
}

fn position(word: u32) -> (usize, usize) {
    (word.field(15, 0) as usize, word.field(31, 16) as usize)
}

/// A rectangle of pixels that the display engine reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layer {
    /// 0 is the video channel, which holds the picture plane; 1 and 2 are the overlays'.
    pub channel: usize,
    pub address: u32,
    /// From one row to the next, in bytes.
    pub pitch: usize,
    pub size: Size,
    /// Inside the channel's window.
    pub position: (usize, usize),
    /// The hardware's code: 0x0A is RGB565.
    pub format: u32,
    pub(super) attributes: u32,
    pub(super) fill: Option<u32>,
}

impl Layer {
    pub fn bytes_per_pixel(&self) -> usize {
        match self.format {
            0..=7 => 4,
            8 | 9 => 3,
            _ => 2,
        }
    }

    /// What showing it once reads from PSRAM.
    pub fn bytes_per_frame(&self) -> usize {
        if self.fill.is_some() { 0 } else { self.size.width * self.size.height * self.bytes_per_pixel() }
    }

    pub(crate) fn row<'a>(&self, y: usize, memory: &'a Memory) -> &'a [u8] {
        memory.peek(self.address + (y * self.pitch) as u32, self.size.width * self.bytes_per_pixel())
    }
}

pub struct Channel {
    pub window: Size,
    pub global_alpha: u32,
    pub layers: Vec<Layer>,
    pub scaler: Option<Scaler>,
}

/// One level of the blender's stack.
pub struct Pipe {
    /// Shown outside the channel's rectangle.
    pub fill: Option<u32>,
    pub content: Option<Channel>,
    pub position: (usize, usize),
    pub premultiplied: bool,
}

#[derive(Default)]
pub struct Scene {
    pub background: u32,
    /// From the bottom.
    pub pipes: Vec<Pipe>,
}

/// Where a channel keeps its registers.
struct Layout {
    base: u32,
    layer_stride: u32,
    address: u32,
    window: u32,
}

const LAYOUTS: [Layout; 3] = [
    Layout { base: engine::VI_OVERLAY, layer_stride: 0x30, address: 0x18, window: 0xE8 },
    Layout { base: engine::UI0_OVERLAY, layer_stride: 0x20, address: 0x10, window: 0x88 },
    Layout { base: engine::UI1_OVERLAY, layer_stride: 0x20, address: 0x10, window: 0x88 },
];

fn require_zero(engine: &Engine, offsets: &[u32], mask: u32, feature: &str) -> Checked {
    offsets.iter().try_for_each(|&offset| {
        require!(
            engine.word(offset)? & mask == 0,
            "{} turns on {feature}, which is not modelled",
            engine::MAP.name(offset)
        );
        Ok(())
    })
}

impl Scene {
    pub fn read(engine: &Engine) -> Checked<Self> {
        let blender = |offset: u32| engine.word(engine::BLENDER + offset);
        let colour_blocks = [
            engine::OUTPUT_MATRIX,
            engine::DITHER,
            engine::GAMMA,
            engine::GAMMA + 0x40,
            engine::GAMMA + 0x50,
        ];
        require_zero(engine, &colour_blocks, 1, "a colour block")?;
        require_zero(
            engine,
            &[engine::BLENDER + 0xB0, engine::BLENDER + 0xFC],
            !0,
            "a colour key or interlace",
        )?;
        require!(blender(0x8C)? == engine::PANEL_SIZE, "the blender's output size is not the panel's");
        let pipes: Vec<_> = (0..PIPES).map(|pipe| Pipe::read(engine, pipe)).collect::<Checked<_>>()?;
        let scene = Self { background: blender(0x88)?, pipes };
        for channel in 0..LAYOUTS.len() {
            let users = scene.pipes.iter().filter_map(|pipe| pipe.content.as_ref()?.layers.first());
            require!(
                users.filter(|layer| layer.channel == channel).count() <= 1,
                "channel {channel} feeds two pipes"
            );
        }
        Ok(scene)
    }

    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.pipes.iter().flat_map(|pipe| &pipe.content).flat_map(|channel| &channel.layers)
    }

    pub fn picture(&self) -> Option<&Layer> {
        self.layers().find(|layer| layer.channel == VIDEO_CHANNEL && layer.fill.is_none())
    }

    pub fn require_clean(&self, memory: &Memory) -> Checked {
        self.layers().filter(|layer| layer.fill.is_none()).try_for_each(|layer| {
            memory
                .dma_scan(
                    layer.address,
                    layer.size.width * layer.bytes_per_pixel(),
                    layer.pitch,
                    layer.size.height,
                )
                .map_err(|cause| cause.within(format_args!("DE channel {}", layer.channel)))
        })
    }
}

impl Pipe {
    fn read(engine: &Engine, pipe: u32) -> Checked<Self> {
        let blender = |offset: u32| engine.word(engine::BLENDER + offset);
        let control = blender(0)?;
        let fill = control.has(pipe).then(|| blender(0x04 + 0x10 * pipe)).transpose()?;
        if !control.has(8 + pipe) {
            return Ok(Self { fill, content: None, position: (0, 0), premultiplied: false });
        }
        for factors in pipe.saturating_sub(1)..=pipe {
            require!(blender(0x90 + 4 * factors)? == SOURCE_OVER, "only source-over blending is modelled");
        }
        let channel = Channel::read(engine, blender(0x80)?.field(4 * pipe + 3, 4 * pipe) as usize)?;
        let (size, position) =
            (Size::from_word(blender(0x08 + 0x10 * pipe)?), position(blender(0x0C + 0x10 * pipe)?));
        let output = channel.scaler.as_ref().map_or(channel.window, |scaler| scaler.output);
        require!(size == output, "pipe {pipe} has {size:?}, and its channel gives {output:?}");
        require!(
            Size { width: WIDTH, height: HEIGHT }.holds(position, size),
            "pipe {pipe} reaches off the screen"
        );
        Ok(Self { fill, content: Some(channel), position, premultiplied: blender(0x84)?.has(pipe) })
    }
}

impl Channel {
    fn read(engine: &Engine, channel: usize) -> Checked<Self> {
        let Some(layout) = LAYOUTS.get(channel) else { violation!("the blender has no input {channel}") };
        let window = Size::from_word(engine.word(layout.base + layout.window)?);
        let first = engine.word(layout.base)?;
        let layers: Vec<_> = (0..LAYERS)
            .filter_map(|layer| Layer::read(engine, channel, layer).transpose())
            .collect::<Checked<_>>()?;
        require!(!layers.is_empty(), "a pipe is on, and its channel {channel} has no layer on");
        let inside = layers.iter().all(|layer| window.holds(layer.position, layer.size));
        require!(inside, "a layer of channel {channel} reaches out of its window of {window:?}");
        if channel == VIDEO_CHANNEL {
            require!(first.has(15), "YUV is not modelled");
            require_zero(engine, &[engine::VI_MATRIX, engine::VI_SECOND_MATRIX], 1, "a colour matrix")?;
            require_zero(
                engine,
                &[0xF0, 0xF4, 0xF8, 0xFC].map(|offset| layout.base + offset),
                !0,
                "decimation",
            )?;
        }
        let scaler = match channel {
            VIDEO_CHANNEL => Scaler::read_video(engine)?,
            1 => Scaler::read_graphics(engine)?,
            _ => None,
        };
        let fits = scaler.as_ref().is_none_or(|scaler| scaler.input == window);
        require!(fits, "the scaler of channel {channel} does not take its window of {window:?}");
        Ok(Self { window, global_alpha: first.field(31, 24), layers, scaler })
    }
}

impl Layer {
    fn read(engine: &Engine, channel: usize, layer: u32) -> Checked<Option<Self>> {
        let layout = &LAYOUTS[channel];
        let word = |offset: u32| engine.word(layout.base + layer * layout.layer_stride + offset);
        let attributes = word(0)?;
        if !attributes.has(0) {
            return Ok(None);
        }
        let (fill, high_address) = match channel {
            VIDEO_CHANNEL => (layout.base + 0xC0 + 4 * layer, layout.base + 0xD0),
            _ => (layout.base + layer * layout.layer_stride + 0x18, layout.base + 0x80),
        };
        require_zero(engine, &[high_address], 0xFF << (8 * layer), "an address above 4 GiB")?;
        let this = Self {
            channel,
            address: word(layout.address)?,
            pitch: word(0x0C)? as usize,
            size: Size::from_word(word(0x04)?),
            position: position(word(0x08)?),
            format: attributes.field(12, 8),
            attributes,
            fill: attributes.has(4).then(|| engine.word(fill)).transpose()?,
        };
        let name = || format!("layer {layer} of channel {channel}");
        require!(
            this.format <= 0x13 && !attributes.has(23),
            "{} has the unknown format {:#x}",
            name(),
            this.format
        );
        let rows_fit = this.pitch.is_multiple_of(4) && this.pitch >= this.size.width * this.bytes_per_pixel();
        require!(this.fill.is_some() || rows_fit, "{} has the impossible pitch {}", name(), this.pitch);
        Ok(Some(this))
    }
}
