//! The two polyphase scalers: the video channel's (VSU) and the first overlay channel's (GSU).

use super::engine::{self, Engine};
use super::scene::Size;
use crate::bits::Bits;
use crate::stop::{Checked, require};

const FRACTION_BITS: u32 = 20;
const UNITY: i32 = 64;
const WIDEST_INPUT: usize = 2048;
const SMALLEST: Size = Size { width: 32, height: 8 };

/// Blue, green, red and alpha.
pub type Pixel = [u8; 4];

/// The filter of one direction.
#[derive(PartialEq)]
struct Axis {
    step: u32,
    start: u32,
    /// How many of a phase's taps lie before the pixel that it is centred on.
    lead: usize,
    /// The weights of each phase.
    phases: Vec<Vec<i8>>,
}

#[derive(PartialEq)]
pub struct Scaler {
    pub input: Size,
    pub output: Size,
    across: Axis,
    down: Axis,
}

impl Axis {
    /// Each table gives a phase four more taps.
    fn read(engine: &Engine, step: u32, start: u32, tables: &[u32], phases: u32) -> Checked<Self> {
        let phase = |index: u32| {
            let words: Vec<u32> =
                tables.iter().map(|table| engine.word(table + 4 * index)).collect::<Checked<_>>()?;
            let weights: Vec<i8> =
                words.into_iter().flat_map(u32::to_le_bytes).map(|byte| byte as i8).collect();
            let sum: i32 = weights.iter().copied().map(i32::from).sum();
            require!(
                sum == UNITY,
                "phase {index} of {} adds up to {sum}, not {UNITY}",
                engine::MAP.name(tables[0])
            );
            Ok(weights)
        };
        Ok(Self {
            step: engine.word(step)?,
            start: engine.word(start)?,
            lead: 2 * tables.len() - 1,
            phases: (0..phases).map(phase).collect::<Checked<_>>()?,
        })
    }

    /// The input pixels that make output pixel `index`, with their weights. The edges repeat.
    fn taps(&self, index: usize, inputs: usize) -> impl Iterator<Item = (usize, i16)> {
        let position = self.start as usize + index * self.step as usize;
        let phase = ((position % (1 << FRACTION_BITS)) * self.phases.len()) >> FRACTION_BITS;
        let weights = self.phases[phase].iter().enumerate().filter(|(_, weight)| **weight != 0);
        weights.map(move |(tap, &weight)| {
            (((position >> FRACTION_BITS) + tap).saturating_sub(self.lead).min(inputs - 1), weight.into())
        })
    }

    /// Makes `outputs` rows out of those in `pixels`, each `width` long, and gives them to `take` in turn.
    fn scale_rows(&self, pixels: &[Pixel], width: usize, outputs: usize, mut take: impl FnMut(&[Pixel])) {
        let rows: Vec<&[u8]> = pixels.as_flattened().chunks(4 * width).collect();
        let (mut sums, mut output) = (vec![0i16; 4 * width], vec![Pixel::default(); width]);
        for index in 0..outputs {
            sums.fill(UNITY as i16 / 2);
            for (row, weight) in self.taps(index, rows.len()) {
                sums.iter_mut()
                    .zip(rows[row])
                    .for_each(|(sum, &byte)| *sum = sum.wrapping_add(weight * i16::from(byte)));
            }
            let bytes = output.as_flattened_mut().iter_mut();
            bytes.zip(&sums).for_each(|(byte, sum)| *byte = (sum >> UNITY.ilog2()).clamp(0, 255) as u8);
            take(&output);
        }
    }
}

fn transpose(pixels: &[Pixel], width: usize) -> Vec<Pixel> {
    let height = pixels.len() / width;
    let mut turned = vec![Pixel::default(); pixels.len()];
    for (x, column) in turned.chunks_mut(height).enumerate() {
        column.iter_mut().zip(pixels[x..].iter().step_by(width)).for_each(|(to, from)| *to = *from);
    }
    turned
}

impl Scaler {
    pub fn read_video(engine: &Engine) -> Checked<Option<Self>> {
        let set = |settings: u32, across: [u32; 2], down: u32| {
            Self::read(engine, engine::VSU, settings, &across, down, 32)
        };
        let luma = set(0x80, [engine::VSU_LUMA_ACROSS_0, engine::VSU_LUMA_ACROSS_1], engine::VSU_LUMA_DOWN)?;
        let chroma =
            set(0xC0, [engine::VSU_CHROMA_ACROSS_0, engine::VSU_CHROMA_ACROSS_1], engine::VSU_CHROMA_DOWN)?;
        require!(luma == chroma, "for RGB, the VSU's chroma settings and tables must repeat its luma ones");
        Ok(luma)
    }

    pub fn read_graphics(engine: &Engine) -> Checked<Option<Self>> {
        Self::read(engine, engine::GSU, 0x80, &[engine::GSU_TABLE], engine::GSU_TABLE, 16)
    }

    fn read(
        engine: &Engine,
        base: u32,
        settings: u32,
        across: &[u32],
        down: u32,
        phases: u32,
    ) -> Checked<Option<Self>> {
        let (control, name, settings) = (engine.word(base)?, engine::MAP.name(base), base + settings);
        if !control.has(0) {
            return Ok(None);
        }
        require!(control.has(4), "{name} is on without taking its coefficients");
        let this = Self {
            input: Size::from_word(engine.word(settings)?),
            output: Size::from_word(engine.word(base + 0x40)?),
            across: Axis::read(engine, settings + 0x08, settings + 0x10, across, phases)?,
            down: Axis::read(engine, settings + 0x0C, settings + 0x18, &[down], phases)?,
        };
        let (input, output) = (this.input, this.output);
        let large_enough = |size: Size| size.width >= SMALLEST.width && size.height >= SMALLEST.height;
        let steps_fit =
            [(input.width, output.width, &this.across), (input.height, output.height, &this.down)]
                .into_iter()
                .all(|(from, to, axis)| {
                    (axis.step as usize).abs_diff((from << FRACTION_BITS) / to) < 4
                        && from <= 16 * to
                        && to <= 16 * from
                });
        require!(
            large_enough(input) && large_enough(output) && input.width <= WIDEST_INPUT && steps_fit,
            "{name} cannot scale {input:?} to {output:?} with these steps"
        );
        Ok(Some(this))
    }

    /// Gives `take` each row of the output in turn.
    pub fn scale(&self, pixels: &[Pixel], take: impl FnMut(&[Pixel])) {
        let (input, output) = (self.input, self.output);
        let mut columns = Vec::with_capacity(input.height * output.width);
        let turned = transpose(pixels, input.width);
        self.across
            .scale_rows(&turned, input.height, output.width, |column| columns.extend_from_slice(column));
        self.down.scale_rows(&transpose(&columns, input.height), output.width, output.height, take);
    }
}
