//! Pictures of palette indices, and smooth text on them.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::convert::Infallible;

use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::*;
use u8g2_fonts::types::{FontColor, VerticalPosition};
use u8g2_fonts::{FontRenderer, fonts};

pub type Colour = [u8; 3];
/// RGB565.
pub type Palette = [u16; 256];

pub const AMBER: Colour = [255, 176, 32];
const INKS: [Colour; 3] = [[244, 240, 236], [168, 160, 160], AMBER];
/// An index is an ink's number times this, plus how many sixteenths of the pixel it covers.
const INK_STEP: usize = 32;

pub const fn rgb([red, green, blue]: Colour) -> u16 {
    (red as u16 >> 3) << 11 | (green as u16 >> 2) << 5 | blue as u16 >> 3
}

/// The palette of a sheet that holds only text.
pub fn inks_on(paper: Colour) -> Palette {
    core::array::from_fn(|index| {
        let (ink, cover) = (INKS[index / INK_STEP % INKS.len()], (index % INK_STEP).min(16));
        rgb([0, 1, 2].map(|part| {
            ((usize::from(ink[part]) * cover + usize::from(paper[part]) * (16 - cover)) / 16) as u8
        }))
    })
}

#[derive(Clone, Copy)]
pub enum Ink {
    White,
    Grey,
    Amber,
}

/// A large bitmap font, shrunk to so many quarters. The shrinking smooths its edges.
#[derive(Clone, Copy)]
pub struct Style {
    font: &'static FontRenderer,
    quarters: usize,
    ink: Ink,
}

const BOLD: &FontRenderer = &FontRenderer::new::<fonts::u8g2_font_fub42_tf>();
const REGULAR: &FontRenderer = &FontRenderer::new::<fonts::u8g2_font_fur42_tf>();
const SMALL: &FontRenderer = &FontRenderer::new::<fonts::u8g2_font_fur35_tf>();

impl Style {
    pub const HEADING: Self = Self { font: BOLD, quarters: 3, ink: Ink::White };
    pub const NAME: Self = Self { font: BOLD, quarters: 2, ink: Ink::White };
    pub const BODY: Self = Self { font: REGULAR, quarters: 2, ink: Ink::Grey };
    pub const NOTE: Self = Self { font: SMALL, quarters: 2, ink: Ink::Grey };

    pub const fn in_ink(self, ink: Ink) -> Self {
        Self { ink, ..self }
    }

    /// In the font's own pixels, or `None` if it has no such letter.
    fn advance(self, letter: char) -> Option<usize> {
        let size =
            self.font.get_rendered_dimensions(letter, Point::zero(), VerticalPosition::Baseline).ok()?;
        size.advance.x.try_into().ok()
    }

    /// A letter as it is drawn, with its width in quarter pixels.
    fn drawn(self, letter: char) -> (char, usize) {
        let known = |letter| Some((letter, self.advance(letter)? * self.quarters));
        known(letter).or_else(|| known('?')).unwrap_or_default()
    }

    fn letters(self, text: &str) -> impl Iterator<Item = (char, usize)> {
        text.chars().map(move |letter| self.drawn(letter))
    }

    pub fn width(self, text: &str) -> usize {
        self.letters(text).map(|(_, width)| width).sum::<usize>().div_ceil(4)
    }

    /// Makes text fit by dots in its middle, since the names of a series differ at their ends.
    pub fn shorten(self, text: &str, width: usize) -> String {
        if self.width(text) <= width {
            return text.into();
        }
        let tail = ["...", &text[text.char_indices().nth_back(3).map_or(0, |(at, _)| at)..]].concat();
        let room = width.saturating_sub(self.width(&tail));
        [text[..wrap::fitting(text, 4 * room, |letter| self.drawn(letter).1)].trim_end(), &tail].concat()
    }

    /// Breaks text into at most `most` lines, at spaces where it can. The last is shortened.
    pub fn wrap(self, text: &str, width: usize, most: usize) -> Vec<String> {
        let lines = (1..=most).zip(wrap::lines(text, 4 * width, |letter| self.drawn(letter).1));
        lines
            .map(|(number, (line, rest))| if number < most { line.into() } else { self.shorten(rest, width) })
            .collect()
    }
}

pub struct Sheet {
    width: usize,
    pixels: Vec<u8>,
}

impl Sheet {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, pixels: vec![0; width * height] }
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.pixels[y * self.width..][..self.width]
    }

    pub fn column_mut(&mut self, x: usize, top: usize) -> impl Iterator<Item = &mut u8> {
        self.pixels.iter_mut().skip(top * self.width + x).step_by(self.width)
    }

    pub fn write(&mut self, text: &str, style: Style, x: usize, baseline: usize) {
        let mut pen = Pen { sheet: self, style, origin: Point::new(4 * x as i32, 4 * baseline as i32) };
        for (letter, advance) in style.letters(text) {
            let colour = FontColor::Transparent(BinaryColor::On);
            _ = style.font.render(letter, Point::zero(), VerticalPosition::Baseline, colour, &mut pen);
            pen.origin.x += advance as i32;
        }
    }

    pub fn write_centred(&mut self, text: &str, style: Style, baseline: usize) {
        self.write(text, style, self.width.saturating_sub(style.width(text)) / 2, baseline);
    }
}

/// Takes a font's pixels, and adds up what they cover on a grid four times as fine as the sheet.
struct Pen<'a> {
    sheet: &'a mut Sheet,
    style: Style,
    origin: Point,
}

impl OriginDimensions for Pen<'_> {
    fn size(&self) -> Size {
        Size::new_equal(u16::MAX.into())
    }
}

impl DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let (side, width) = (self.style.quarters, self.sheet.width);
        let ink = self.style.ink as usize * INK_STEP;
        for Pixel(point, _) in pixels {
            let corner = self.origin + point * side as i32;
            let (Ok(left), Ok(top)) = (usize::try_from(corner.x), usize::try_from(corner.y)) else {
                continue;
            };
            for y in top..top + side {
                for x in left..(left + side).min(4 * width) {
                    if let Some(pixel) = self.sheet.pixels.get_mut(y / 4 * width + x / 4) {
                        *pixel = (ink + (usize::from(*pixel) % INK_STEP + 1).min(16)) as u8;
                    }
                }
            }
        }
        Ok(())
    }
}
