//! The panel's pixels, from a scene and the memory that it points to.

use super::scaler::Pixel;
use super::scene::{Channel, Layer, Pipe, Scene};
use crate::bits::Bits;
use crate::memory::Memory;

pub const WIDTH: usize = 1024;
pub const HEIGHT: usize = 768;
const OPAQUE: u32 = 255;

/// The whole panel, before the backlight dims it.
#[derive(Clone, PartialEq, Eq)]
pub struct Screenshot {
    /// `0x00RRGGBB`, row by row.
    pub pixels: Vec<u32>,
}

impl Screenshot {
    pub(super) fn black() -> Self {
        Self { pixels: vec![0; WIDTH * HEIGHT] }
    }

    pub(super) fn test_pattern(pattern: u32) -> Self {
        const WHITE: u32 = 0xFF_FFFF;
        const BARS: [u32; 8] = [WHITE, 0xFF_FF00, 0x00_FFFF, 0x00_FF00, 0xFF_00FF, 0xFF_0000, 0x00_00FF, 0];
        let pixel = |x: usize, y: usize| match pattern {
            1 => BARS[x * BARS.len() / WIDTH],
            2 => (x * 256 / WIDTH) as u32 * 0x01_0101,
            3 if x * 2 >= WIDTH => WHITE,
            5 => WHITE,
            7 if x.is_multiple_of(32) || y.is_multiple_of(32) => WHITE,
            _ => 0,
        };
        Self { pixels: (0..WIDTH * HEIGHT).map(|index| pixel(index % WIDTH, index / WIDTH)).collect() }
    }

    /// Red, green and blue.
    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let [_, red, green, blue] = self.pixels[y * WIDTH + x].to_be_bytes();
        [red, green, blue]
    }

    /// Three bytes a pixel, as image files have them.
    pub fn to_rgb(&self) -> Vec<u8> {
        (0..WIDTH * HEIGHT).flat_map(|index| self.pixel(index % WIDTH, index / WIDTH)).collect()
    }
}

/// Where a format keeps blue, green, red and alpha: each one's lowest bit and width.
fn fields(format: u32) -> [(u32, u32); 4] {
    let ([colour, green, alpha], order) = match format {
        0..=7 => ([8, 8, 8], format % 4),
        8 | 9 => ([8, 8, 0], format % 2),
        0x0A | 0x0B => ([5, 6, 0], format % 2),
        0x0C..=0x0F => ([4, 4, 4], format % 4),
        _ => ([5, 5, 1], format % 4),
    };
    let (lowest, alpha_at) = if order >= 2 { (alpha, 0) } else { (0, 2 * colour + green) };
    let (low, high) = ((lowest, colour), (lowest + colour + green, colour));
    let (blue, red) = if order % 2 == 0 { (low, high) } else { (high, low) };
    [blue, (lowest + colour, green), red, (alpha_at, if (4..=7).contains(&format) { 0 } else { alpha })]
}

/// Rounds `a * b / 255`.
fn scale(a: u8, b: u8) -> u8 {
    let product = u16::from(a) * u16::from(b) + 128;
    ((product + (product >> 8)) >> 8) as u8
}

fn draw_layer(layer: &Layer, channel: &Channel, window: &mut [Pixel], memory: &Memory) {
    let fields = fields(layer.format).map(|(low, width)| {
        let most = (1u32 << width) - 1;
        let widened = |value: u32| (value * OPAQUE + most / 2).checked_div(most).unwrap_or(OPAQUE) as u8;
        (low, most, std::array::from_fn::<u8, 256, _>(|value| widened(value as u32)))
    });
    let finish = |[blue, green, red, own]: Pixel| {
        let alpha = match layer.attributes.field(2, 1) {
            0 => own,
            1 => channel.global_alpha as u8,
            _ => scale(own, channel.global_alpha as u8),
        };
        let factor = if layer.attributes.field(17, 16) == 1 { alpha } else { OPAQUE as u8 };
        [scale(blue, factor), scale(green, factor), scale(red, factor), alpha]
    };
    let (x, y) = layer.position;
    for (index, row) in window.chunks_mut(channel.window.width).skip(y).take(layer.size.height).enumerate() {
        let row = &mut row[x..x + layer.size.width];
        if let Some(colour) = layer.fill {
            row.fill(finish(colour.to_le_bytes()));
            continue;
        }
        for (pixel, bytes) in row.iter_mut().zip(layer.row(index, memory).chunks(layer.bytes_per_pixel())) {
            let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
            *pixel = finish(
                fields
                    .each_ref()
                    .map(|(low, most, widened)| widened[usize::from((word >> low & most) as u8)]),
            );
        }
    }
}

/// Gives `take` each row of the channel's output in turn.
fn draw_channel(channel: &Channel, memory: &Memory, take: impl FnMut(&[Pixel])) {
    let mut window = vec![Pixel::default(); channel.window.width * channel.window.height];
    channel.layers.iter().for_each(|layer| draw_layer(layer, channel, &mut window, memory));
    match &channel.scaler {
        Some(scaler) => scaler.scale(&window, take),
        None => window.chunks(channel.window.width).for_each(take),
    }
}

fn blend(lower: &mut u32, upper: Pixel, premultiplied: bool) {
    let (below, alpha) = (lower.to_le_bytes(), upper[3]);
    let weight = if premultiplied { 255 } else { alpha };
    let mix = |index: usize| scale(upper[index], weight).saturating_add(scale(below[index], 255 - alpha));
    *lower = u32::from_le_bytes([mix(0), mix(1), mix(2), 0]);
}

/// Most stretches of a row are all opaque or all empty, and those are quick.
fn blend_row(lower: &mut [u32], upper: &[Pixel], premultiplied: bool) {
    const STRETCH: usize = 64;
    for (lower, upper) in lower.chunks_mut(STRETCH).zip(upper.chunks(STRETCH)) {
        let words = upper.iter().map(|&pixel| u32::from_le_bytes(pixel));
        match words.clone().fold((!0, 0), |(all, any), word| (all & word, any | word)) {
            (_, 0) => {}
            (0xFF00_0000.., _) => {
                lower.iter_mut().zip(words).for_each(|(lower, word)| *lower = word & 0xFF_FFFF)
            }
            _ => lower.iter_mut().zip(upper).for_each(|(lower, &upper)| blend(lower, upper, premultiplied)),
        }
    }
}

fn draw_pipe(pipe: &Pipe, screen: &mut [u32], memory: &Memory) {
    let filler = pipe.fill.map_or(Vec::new(), |colour| vec![colour.to_le_bytes(); WIDTH]);
    let fill = |pixels: &mut [u32]| blend_row(pixels, &filler, false);
    let (x, y) = pipe.position;
    let mut lines = screen.chunks_mut(WIDTH);
    lines.by_ref().take(y).for_each(fill);
    if let Some(channel) = &pipe.content {
        draw_channel(channel, memory, |row| {
            let (left, rest) = lines.next().expect("the pipe fits on the screen").split_at_mut(x);
            let (inside, right) = rest.split_at_mut(row.len());
            blend_row(inside, row, pipe.premultiplied);
            [left, right].into_iter().for_each(fill);
        });
    }
    lines.for_each(fill);
}

pub fn compose(scene: &Scene, memory: &Memory) -> Screenshot {
    let mut pixels = vec![scene.background & 0xFF_FFFF; WIDTH * HEIGHT];
    scene.pipes.iter().for_each(|pipe| draw_pipe(pipe, &mut pixels, memory));
    Screenshot { pixels }
}
