//! A sketch in bits. Strokes come nearly in the order of their right ends, which makes those cheap.

use alloc::vec::Vec;

use doom_render::{Class, Figure, HEIGHT, Mark, Sketch, Stroke, WIDTH};
use doom_world::Kind;

use crate::bits::{Reader, Writer};

/// Of strokes, and of figures. The nearest are kept. With so many, a frame still fits its 16-bit length.
const MOST: usize = 2047;
const COUNT_BITS: u32 = 11;

/// A depth as a float with four bits each of exponent and fraction.
fn depth_code(depth: u16) -> u8 {
    let shift = (depth | 16).ilog2() - 4;
    (16 * shift + u32::from(depth >> shift)) as u8
}

fn depth_of(code: u8) -> Option<u16> {
    let shift = (code / 16).saturating_sub(1);
    (u32::from(code - 16 * shift) << shift).try_into().ok()
}

pub fn write(sketch: &Sketch, bytes: &mut Vec<u8>) {
    let mut bits = Writer::new(bytes);
    let mut nearest;
    let mut strokes = &sketch.strokes;
    if strokes.len() > MOST {
        nearest = strokes.clone();
        nearest.sort_unstable_by_key(|stroke| stroke.to.depth);
        nearest.truncate(MOST);
        strokes = &nearest;
    }
    let figures = &sketch.figures[sketch.figures.len().saturating_sub(MOST)..];
    bits.fixed(strokes.len() as u32, COUNT_BITS);
    bits.fixed(figures.len() as u32, COUNT_BITS);

    let mut before = Mark::default();
    for &Stroke { from, to } in strokes {
        write_pair(&mut bits, &mut before, from, to);
    }
    for figure in figures {
        bits.fixed(figure.kind as u32, 8);
        bits.fixed(figure.class as u32, 2);
        write_pair(&mut bits, &mut before, figure.top_left, figure.bottom_right);
    }
    bits.finish();
}

fn write_pair(bits: &mut Writer, before: &mut Mark, from: Mark, to: Mark) {
    bits.change(before.x, to.x, 0);
    bits.change(before.y, to.y, 4);
    bits.change(depth_code(before.depth), depth_code(to.depth), 2);
    bits.change(to.x, from.x, 2);
    bits.change(to.y, from.y, 2);
    bits.change(depth_code(to.depth), depth_code(from.depth), 0);
    *before = to;
}

pub fn read(bytes: &[u8]) -> Option<Sketch> {
    let mut bits = Reader::new(bytes);
    let (strokes, figures) = (bits.fixed(COUNT_BITS)?, bits.fixed(COUNT_BITS)?);
    let (mut sketch, mut before) = (Sketch::default(), Mark::default());
    for _ in 0..strokes {
        let [from, to] = read_pair(&mut bits, &mut before)?;
        sketch.strokes.push(Stroke { from, to });
    }
    for _ in 0..figures {
        let (kind, class) = (*Kind::ALL.get(bits.fixed(8)? as usize)?, Class::ALL[bits.fixed(2)? as usize]);
        let [top_left, bottom_right] = read_pair(&mut bits, &mut before)?;
        sketch.figures.push(Figure { kind, class, top_left, bottom_right });
    }
    Some(sketch)
}

fn read_pair(bits: &mut Reader, before: &mut Mark) -> Option<[Mark; 2]> {
    let mut mark = |base: Mark, orders: [u32; 3]| {
        let (x, y) = (bits.change(base.x, orders[0])?, bits.change(base.y, orders[1])?);
        let depth = depth_of(bits.change(depth_code(base.depth), orders[2])?)?;
        (i32::from(x) <= WIDTH && i32::from(y) <= HEIGHT).then_some(Mark { x, y, depth })
    };
    *before = mark(*before, [0, 4, 2])?;
    Some([mark(*before, [2, 2, 0])?, *before])
}
