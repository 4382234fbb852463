//! The screen's layout, and drawing it: a heading, a grid of tiles that scrolls under it, and perhaps a notice.

use alloc::collections::BTreeMap;
use alloc::string::String;
use core::arch::asm;
use core::ops::Range;

use libtock::display::Frame;
use libtock::process;

use crate::face::{CAPTION_HEIGHT, Face};
use crate::menu::Notice;
use crate::sheet::{AMBER, Colour, Ink, Palette, Sheet, Style, inks_on, rgb};
use crate::wad_file::{TITLE_HEIGHT, TITLE_WIDTH};

pub const WIDTH: usize = 1024;
pub const HEIGHT: usize = 768;
pub const COLUMNS: usize = 3;

const HEADING_HEIGHT: usize = 80;
const GRID_HEIGHT: usize = HEIGHT - HEADING_HEIGHT;
const GAP: usize = 16;
/// Doom's pixels are a fifth taller than wide.
const PICTURE_HEIGHT: usize = TITLE_HEIGHT * 6 / 5;
const TILE_HEIGHT: usize = PICTURE_HEIGHT + CAPTION_HEIGHT;
const ROW_PITCH: usize = TILE_HEIGHT + GAP;
const COLUMN_PITCH: usize = TITLE_WIDTH + GAP;
const OUTLINE: usize = 5;
const SCROLL_BAR: Range<usize> = WIDTH - 10..WIDTH - 4;

const NOTICE_COLUMNS: Range<usize> = 112..912;
const LINE_HEIGHT: usize = 42;
const NOTICE_ROWS: Range<usize> = 250..550;

const BACKGROUND: Colour = [16, 12, 16];
const PANEL: Colour = [44, 38, 44];
const NOTICE: Colour = [64, 28, 28];
const RULE: Colour = [104, 96, 104];

pub fn most_scroll(tiles: usize) -> usize {
    (tiles.div_ceil(COLUMNS) * ROW_PITCH + GAP).saturating_sub(GRID_HEIGHT)
}

/// The scroll nearest to `scroll` at which all of a tile shows.
pub fn scroll_to_show(index: usize, scroll: usize) -> usize {
    let top = index / COLUMNS * ROW_PITCH;
    scroll.clamp((top + ROW_PITCH + GAP).saturating_sub(GRID_HEIGHT), top)
}

/// The places in the grid that show, at least in part.
pub fn visible(scroll: usize) -> Range<usize> {
    scroll / ROW_PITCH * COLUMNS..(scroll + GRID_HEIGHT - GAP).div_ceil(ROW_PITCH) * COLUMNS
}

/// The place under a point of the screen. A tile has half of each gap.
pub fn place_at(x: usize, y: usize, scroll: usize) -> Option<usize> {
    let row = (y.checked_sub(HEADING_HEIGHT)? + scroll).saturating_sub(GAP / 2) / ROW_PITCH;
    Some(row * COLUMNS + (x.saturating_sub(GAP / 2) / COLUMN_PITCH).min(COLUMNS - 1))
}

pub fn heading(status: &str, ink: Ink) -> Sheet {
    let mut sheet = Sheet::new(WIDTH, HEADING_HEIGHT);
    sheet.write("HELLCAT", Style::HEADING.in_ink(Ink::Amber), GAP + 4, 56);
    let style = Style::BODY.in_ink(ink);
    let status = style.shorten(status, 720);
    sheet.write(&status, style, WIDTH - GAP - 4 - style.width(&status), 52);
    sheet
}

pub fn notice(Notice { title, reason }: &Notice) -> Sheet {
    let (mut sheet, width) = (Sheet::new(NOTICE_COLUMNS.len(), NOTICE_ROWS.len()), NOTICE_COLUMNS.len() - 80);
    let mut letters = reason.chars();
    let capital = letters.next().into_iter().flat_map(char::to_uppercase);
    let lines = Style::BODY.wrap(&String::from_iter(capital.chain(letters).chain(['.'])), width, 3);
    let baseline = 156 - lines.len() * LINE_HEIGHT / 2;
    sheet.write_centred(&Style::HEADING.shorten(title, width), Style::HEADING, baseline);
    for (line, baseline) in lines.iter().zip((baseline + 66..).step_by(LINE_HEIGHT)) {
        sheet.write_centred(line, Style::BODY.in_ink(Ink::White), baseline);
    }
    sheet
}

pub struct Scene<'a> {
    pub heading: &'a Sheet,
    /// How much of the countdown is left, in pixels.
    pub countdown: usize,
    pub tiles: usize,
    pub faces: &'a BTreeMap<usize, Face>,
    pub selected: Option<usize>,
    pub scroll: usize,
    pub notice: Option<&'a Sheet>,
}

pub struct Palettes {
    heading: Palette,
    caption: Palette,
    notice: Palette,
}

impl Palettes {
    pub fn new() -> Self {
        Self { heading: inks_on(BACKGROUND), caption: inks_on(PANEL), notice: inks_on(NOTICE) }
    }
}

impl Scene<'_> {
    /// Goes row by row, so that each line of the frame is fetched once.
    pub fn draw(&self, frame: &mut Frame, palettes: &Palettes) {
        let (thumb, may_zero) = (self.thumb(), process::has_cache_block_zero());
        for (y, row) in frame.rows_mut().enumerate() {
            if may_zero {
                take_lines(row);
            }
            match y.checked_sub(HEADING_HEIGHT) {
                None if y >= HEADING_HEIGHT - OUTLINE => {
                    row[..self.countdown].fill(rgb(AMBER));
                    row[self.countdown..].fill(rgb(PANEL));
                }
                None => colour(row, self.heading.row(y), &palettes.heading),
                Some(y) => {
                    self.draw_grid_row(row, y + self.scroll, palettes);
                    if thumb.contains(&y) {
                        row[SCROLL_BAR].fill(rgb(RULE));
                    }
                }
            }
            if let Some(notice) = self.notice {
                // Half as bright.
                row.iter_mut()
                    .filter(|_| y >= HEADING_HEIGHT)
                    .for_each(|pixel| *pixel = *pixel >> 1 & 0x7BEF);
                if NOTICE_ROWS.contains(&y) {
                    colour(&mut row[NOTICE_COLUMNS], notice.row(y - NOTICE_ROWS.start), &palettes.notice);
                }
            }
        }
    }

    fn draw_grid_row(&self, row: &mut [u16], y: usize, palettes: &Palettes) {
        // The gap above a tile belongs to its row.
        let (first, line) = (y / ROW_PITCH * COLUMNS, (y % ROW_PITCH).checked_sub(GAP));
        let (cells, margin) = row.split_at_mut(COLUMNS * COLUMN_PITCH);
        margin.fill(rgb(BACKGROUND));
        for (index, cell) in (first..).zip(cells.chunks_exact_mut(COLUMN_PITCH)) {
            let (gap, tile) = cell.split_at_mut(GAP);
            gap.fill(rgb(BACKGROUND));
            let Some(line) = line.filter(|_| index < self.tiles) else {
                tile.fill(rgb(BACKGROUND));
                continue;
            };
            match (self.faces.get(&index), line.checked_sub(PICTURE_HEIGHT)) {
                (Some(face), None) => {
                    colour(tile, face.picture.row(line * TITLE_HEIGHT / PICTURE_HEIGHT), &face.palette)
                }
                (Some(Face { caption: Some(caption), .. }), Some(line)) => {
                    colour(tile, caption.row(line), &palettes.caption)
                }
                _ => tile.fill(rgb(PANEL)),
            }
            if self.selected == Some(index) {
                let side =
                    if (OUTLINE..TILE_HEIGHT - OUTLINE).contains(&line) { OUTLINE } else { TITLE_WIDTH };
                tile[..side].fill(rgb(AMBER));
                tile[TITLE_WIDTH - side..].fill(rgb(AMBER));
            }
        }
    }

    /// The rows of the grid that the scroll bar covers.
    fn thumb(&self) -> Range<usize> {
        let most = most_scroll(self.tiles);
        let len = (GRID_HEIGHT * GRID_HEIGHT / (GRID_HEIGHT + most)).max(48);
        ((GRID_HEIGHT - len) * self.scroll).checked_div(most).map_or(0..0, |top| top..top + len)
    }
}

/// Brings a row into the cache as zeros, which spares fetching pixels that are about to be replaced.
fn take_lines(row: &mut [u16]) {
    for line in row.as_chunks_mut::<32>().0.iter_mut().filter(|line| line.as_ptr().addr().is_multiple_of(64))
    {
        // SAFETY: this zeroes the aligned 64 bytes at the address, which are the chunk.
        unsafe {
            asm!(".option push", ".option arch, +zicboz", "cbo.zero ({})", ".option pop", in(reg) line.as_mut_ptr())
        }
    }
}

/// Sixteen at a time, which the compiler unrolls. Every width here is a multiple of that.
#[inline(never)]
fn colour(row: &mut [u16], indices: &[u8], palette: &Palette) {
    for (pixels, indices) in row.as_chunks_mut::<16>().0.iter_mut().zip(indices.as_chunks::<16>().0) {
        pixels.iter_mut().zip(indices).for_each(|(pixel, &index)| *pixel = palette[usize::from(index)]);
    }
}
