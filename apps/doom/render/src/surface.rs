use core::ops::Range;

use wad::{Picture, Posts};

use crate::{Flat, Sheet};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    /// What a picture covers when it is drawn at `x`, `y`.
    pub fn of_picture(x: i32, y: i32, picture: &Picture) -> Self {
        let header = picture.header;
        Self::new(
            x - i32::from(header.left),
            y - i32::from(header.top),
            header.width.into(),
            header.height.into(),
        )
    }

    pub fn columns(self) -> Range<i32> {
        self.x..self.x + self.width
    }

    pub fn rows(self) -> Range<i32> {
        self.y..self.y + self.height
    }

    pub fn is_empty(self) -> bool {
        self.width <= 0 || self.height <= 0
    }

    pub fn contains(self, x: i32, y: i32) -> bool {
        self.columns().contains(&x) && self.rows().contains(&y)
    }

    pub fn intersection(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = self.columns().end.min(other.columns().end) - x;
        let height = self.rows().end.min(other.rows().end) - y;
        if width > 0 && height > 0 { Self::new(x, y, width, height) } else { Self::default() }
    }
}

/// Something that takes palette indices. The provided methods clip to its bounds.
pub trait Surface {
    fn bounds(&self) -> Rect;

    /// Writes downward from a point. The caller has clipped.
    fn put_column(&mut self, x: usize, y: usize, indices: &[u8]);

    /// Writes rightward from a point. The caller has clipped.
    fn put_row(&mut self, x: usize, y: usize, indices: &[u8]);

    fn plot(&mut self, x: i32, y: i32, index: u8) {
        if self.bounds().contains(x, y) {
            self.put_row(x as usize, y as usize, &[index]);
        }
    }

    fn picture(&mut self, x: i32, y: i32, picture: &Picture) {
        self.picture_within(self.bounds(), x, y, picture);
    }

    fn picture_within(&mut self, clip: Rect, x: i32, y: i32, picture: &Picture) {
        let area = Rect::of_picture(x, y, picture);
        draw_columns(self, clip, area, |x| picture.column((x - area.x) as usize));
    }

    fn mirrored_picture(&mut self, x: i32, y: i32, picture: &Picture) {
        let area = Rect::of_picture(x, y, picture);
        draw_columns(self, self.bounds(), area, |x| picture.column((area.columns().end - 1 - x) as usize));
    }

    fn fill(&mut self, area: Rect, index: u8) {
        let row = [index; 64];
        repeat_rows(self, area, |_| &row);
    }

    /// Tiles an area with a flat whose origin is that of the surface.
    fn tile(&mut self, area: Rect, flat: &Flat) {
        repeat_rows(self, area, |y| &flat.as_chunks().0[y % 64]);
    }

    /// Copies an area of a sheet, so that its top left corner lands on `x`, `y`.
    fn copy(&mut self, x: i32, y: i32, sheet: &Sheet, area: Rect) {
        let (dx, dy) = (x - area.x, y - area.y);
        let area = area.intersection(sheet.bounds()).intersection(Rect { x: -dx, y: -dy, ..self.bounds() });
        for y in area.rows() {
            let indices = &sheet.row(y as usize)[area.x as usize..][..area.width as usize];
            self.put_row((area.x + dx) as usize, (y + dy) as usize, indices);
        }
    }
}

/// Goes across a band of rows at a time, since a whole column's lines would not stay in the cache
/// until the next column.
fn draw_columns<'a>(
    surface: &mut (impl Surface + ?Sized),
    clip: Rect,
    area: Rect,
    posts_at: impl Fn(i32) -> Posts<'a>,
) {
    const BAND_ROWS: i32 = 67;
    let clip = clip.intersection(surface.bounds());
    let shown = clip.intersection(area);
    for y in shown.rows().step_by(BAND_ROWS as usize) {
        // Some pictures have posts below their stated height, and those are drawn.
        let band = y..if y + BAND_ROWS < shown.rows().end { y + BAND_ROWS } else { clip.rows().end };
        for x in shown.columns() {
            for post in posts_at(x) {
                let top = area.y + i32::from(post.top);
                let rows = top.max(band.start)..(top + post.pixels.len() as i32).min(band.end);
                if !rows.is_empty() {
                    let indices = &post.pixels[(rows.start - top) as usize..][..rows.len()];
                    surface.put_column(x as usize, rows.start as usize, indices);
                }
            }
        }
    }
}

fn repeat_rows<'a>(surface: &mut (impl Surface + ?Sized), area: Rect, row: impl Fn(usize) -> &'a [u8; 64]) {
    let area = area.intersection(surface.bounds());
    for y in area.rows().map(|y| y as usize) {
        let (mut x, end) = (area.x as usize, area.columns().end as usize);
        while x < end {
            let indices = &row(y)[x % 64..];
            surface.put_row(x, y, &indices[..indices.len().min(end - x)]);
            x += indices.len();
        }
    }
}
