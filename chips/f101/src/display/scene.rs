//! Turns a picture and its overlays into the display engine's register values.

use kernel::hil::display::{Geometry, Layer, PixelFormat, Rectangle, Size};
use tock_registers::fields::FieldValue;
use tock_registers::register_bitfields;

use super::engine::{self, Block, size_word};
use super::queue::Queue;

register_bitfields![u32,
    LAYER [
        GLOBAL_ALPHA OFFSET(24) NUMBITS(8) [Opaque = 0xFF],
        RGB OFFSET(15) NUMBITS(1) [],
        FORMAT OFFSET(8) NUMBITS(5) [Argb8888 = 0x00, Rgb565 = 0x0A, Argb4444 = 0x0C],
        ALPHA OFFSET(1) NUMBITS(2) [OfPixel = 0, Global = 1],
        ENABLE OFFSET(0) NUMBITS(1) [],
    ],
    SCALER [TAKE_TABLES 4, ENABLE 0],
    PIPES [
        ENABLED OFFSET(8) NUMBITS(3) [],
        FILL_BOTTOM OFFSET(0) NUMBITS(1) [],
    ],
];

const LAYERS_PER_CHANNEL: usize = 4;
pub(super) const OVERLAYS: usize = 2 * LAYERS_PER_CHANNEL;

const BLACK: u32 = 0xFF00_0000;
/// Blending factors: the upper colour as it is, the lower one times one minus the upper alpha.
const SOURCE_OVER: u32 = 0x0301_0301;

#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub address: usize,
    pub geometry: Geometry,
}

impl Plane {
    /// The first four words of a layer in either kind of channel.
    fn words(&self, attributes: FieldValue<u32, LAYER::Register>, position: u32) -> [u32; 4] {
        let format = match self.geometry.format {
            PixelFormat::Rgb565 => LAYER::FORMAT::Rgb565,
            PixelFormat::Argb4444 => LAYER::FORMAT::Argb4444,
            PixelFormat::Argb8888 => LAYER::FORMAT::Argb8888,
        };
        let attributes = attributes + format + LAYER::GLOBAL_ALPHA::Opaque + LAYER::ENABLE::SET;
        [attributes.value, size_word(self.geometry.size), position, self.geometry.stride.into()]
    }
}

pub(super) fn supports(layer: Layer, geometry: &Geometry) -> bool {
    let (from, to) = (geometry.size, geometry.destination.size);
    // The filter is one for enlarging, and drops detail unevenly below half size.
    let scales =
        |from: u16, to: u16, least| from.min(to) >= least && from / 2 <= to && to.div_ceil(16) <= from;
    match layer {
        Layer::Picture => from == to || scales(from.width, to.width, 32) && scales(from.height, to.height, 8),
        Layer::Overlay(index) => from == to && index < OVERLAYS,
    }
}

pub(super) struct Scene {
    pub queue: Queue,
    panel: Size,
    picture: Option<Geometry>,
    /// The rectangle that each channel covers on the panel.
    windows: [Option<Rectangle>; 3],
    overlays: [[Option<Plane>; LAYERS_PER_CHANNEL]; 2],
}

impl Scene {
    pub fn new(panel: Size) -> Self {
        Self { queue: Queue::new(), panel, picture: None, windows: [None; 3], overlays: Default::default() }
    }

    /// Starts the engine, showing black.
    pub fn start(&self) {
        engine::start(self.panel, &self.queue);
        let (pipes, blending) = self.blender_words();
        engine::set_now(Block::PIPES, &pipes);
        engine::set_now(Block::BLENDING, &blending);
    }

    pub fn set(&mut self, layer: Layer, plane: Option<Plane>) {
        let (channel, window) = match layer {
            Layer::Picture => (0, self.set_picture(plane)),
            Layer::Overlay(index) => {
                let channel = index / LAYERS_PER_CHANNEL;
                self.overlays[channel][index % LAYERS_PER_CHANNEL] = plane;
                (1 + channel, self.arrange_overlays(channel))
            }
        };
        if core::mem::replace(&mut self.windows[channel], window) != window {
            let (pipes, blending) = self.blender_words();
            self.queue.set(Block::PIPES, &pipes);
            self.queue.set(Block::BLENDING, &blending);
        }
    }

    fn set_picture(&mut self, plane: Option<Plane>) -> Option<Rectangle> {
        let [attributes, size, position, stride] =
            plane.map_or([0; 4], |plane| plane.words(LAYER::RGB::SET + LAYER::ALPHA::Global, 0));
        let address = plane.map_or(0, |plane| plane.address as u32);
        self.queue.set(Block::PICTURE_LAYER, &[attributes, size, position, stride, 0, 0, address]);

        let geometry = plane.map(|plane| plane.geometry);
        if core::mem::replace(&mut self.picture, geometry) != geometry {
            self.queue.set(Block::PICTURE_WINDOW, &[0, 0, 0, 0, 0, 0, size]);
            match geometry {
                Some(Geometry { size, destination, .. }) if size != destination.size => {
                    self.scale(size, destination.size)
                }
                _ => self.queue.set(Block::SCALER_CONTROL, &[0]),
            }
        }
        geometry.map(|geometry| geometry.destination)
    }

    fn scale(&mut self, from: Size, to: Size) {
        // Steps have 20 fraction bits, of which the lowest is zero.
        let step = |from: u16, to: u16| (u32::from(from) << 19) / u32::from(to) * 2;
        self.queue.set(Block::SCALER_CONTROL, &[(SCALER::ENABLE::SET + SCALER::TAKE_TABLES::SET).value]);
        self.queue.set(Block::SCALER_OUTPUT, &[size_word(to)]);
        for block in Block::SCALER_INPUTS {
            self.queue
                .set(block, &[size_word(from), 0, step(from.width, to.width), step(from.height, to.height)]);
        }
        Block::SCALER_TABLES.into_iter().for_each(|block| self.queue.include(block));
    }

    /// A channel's layers are placed inside its window, which is the box around them all.
    fn arrange_overlays(&mut self, channel: usize) -> Option<Rectangle> {
        let planes = &self.overlays[channel];
        let window = planes.iter().flatten().map(|plane| plane.geometry.destination).reduce(box_around);
        for (layer, plane) in planes.iter().enumerate() {
            let block = Block::overlay_layer(channel, layer);
            if let Some((plane, window)) = plane.zip(window) {
                let position = position_word(plane.geometry.destination) - position_word(window);
                let [attributes, size, position, stride] = plane.words(LAYER::ALPHA::OfPixel, position);
                self.queue.set(block, &[attributes, size, position, stride, plane.address as u32]);
            } else {
                // The whole channel takes its global alpha from layer 0, even when that is off.
                self.queue.set(block, &[LAYER::GLOBAL_ALPHA::Opaque.value]);
            }
        }
        self.queue
            .set(Block::overlay_window(channel), &[0, 0, window.map_or(0, |window| size_word(window.size))]);
        window
    }

    /// The channels that show something fill the blender's pipes from the bottom.
    fn blender_words(&self) -> ([u32; 12], [u32; 8]) {
        let mut pipes = [0, BLACK, 0, 0, 0, BLACK, 0, 0, 0, BLACK, 0, 0];
        let (mut enabled, mut routes) = (0, 0);
        let shown = (0..).zip(self.windows).filter_map(|(channel, window)| Some((channel, window?)));
        for (pipe, (channel, window)) in shown.enumerate() {
            enabled |= 1 << pipe;
            routes |= channel << (4 * pipe);
            pipes[4 * pipe + 2] = size_word(window.size);
            pipes[4 * pipe + 3] = position_word(window);
        }
        pipes[0] = (PIPES::FILL_BOTTOM::SET + PIPES::ENABLED.val(enabled)).value;
        (pipes, [routes, 0, BLACK, size_word(self.panel), SOURCE_OVER, SOURCE_OVER, SOURCE_OVER, SOURCE_OVER])
    }
}

fn position_word(rectangle: Rectangle) -> u32 {
    u32::from(rectangle.y) << 16 | u32::from(rectangle.x)
}

fn box_around(a: Rectangle, b: Rectangle) -> Rectangle {
    let (x, y) = (a.x.min(b.x), a.y.min(b.y));
    let right = (a.x + a.size.width).max(b.x + b.size.width);
    let bottom = (a.y + a.size.height).max(b.y + b.size.height);
    Rectangle { x, y, size: Size { width: right - x, height: bottom - y } }
}
