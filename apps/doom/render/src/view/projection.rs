use alloc::borrow::Cow;
use core::ops::Range;

use doom_world::{Angle, FINE_ANGLES, Fixed, cosine, sine, tabulate, tangent};

use super::light::{ByScale, LEVELS, by_scale};
use super::trig::{Factor, HALF_TURN, QUARTER_TURN, TANGENTS};
use crate::{HEIGHT, Rect, Resolution, WIDTH};

/// The tables of a window that is 320 pixels wide take no heap.
const USUAL: Lens = Lens::new(WIDTH as usize);
static USUAL_COLUMNS: [u16; QUARTER_TURN] =
    tabulate!(QUARTER_TURN, |fine| USUAL.column(QUARTER_TURN / 2 + fine) as u16);
static USUAL_BEARINGS: [i16; WIDTH as usize] = tabulate!(WIDTH as usize, |column| USUAL.bearing(column));
static USUAL_RAYS: [Ray; WIDTH as usize] = tabulate!(WIDTH as usize, |column| USUAL.ray(column));
static USUAL_COSINES: [u16; WIDTH as usize] = tabulate!(WIDTH as usize, |column| USUAL.cosine(column));
static USUAL_ROW_DEPTHS: [Fixed; HEIGHT as usize] =
    tabulate!(HEIGHT as usize, |row| USUAL.row_depth(row as i32 - HEIGHT / 2));
static USUAL_LIGHT: [ByScale; LEVELS] = tabulate!(LEVELS, |level| by_scale(level, WIDTH));

/// The ray through a column.
#[derive(Clone, Copy)]
#[repr(align(4))]
pub struct Ray {
    bearing: i16,
    secant_above_one: u16,
}

impl Ray {
    /// Its fine angle in a view along `facing`.
    #[inline]
    pub fn fine(self, facing: usize) -> usize {
        facing.wrapping_add_signed(self.bearing.into()) % FINE_ANGLES
    }

    /// The distance to a point on it for each unit of that point's depth.
    #[inline]
    pub fn secant(self) -> Factor {
        Factor::new(Fixed::ONE + Fixed(self.secant_above_one.into()))
    }
}

/// Spreads a 90-degree view over some columns.
#[derive(Clone, Copy)]
struct Lens {
    centre: Fixed,
    /// Columns for each unit of slope. The tables sample the middle of each fine angle, so this is
    /// not quite `centre`.
    power: Fixed,
}

const fn quotient(dividend: Fixed, divisor: Fixed) -> Fixed {
    Fixed((((dividend.0 as i64) << 16) / divisor.0 as i64) as i32)
}

impl Lens {
    const fn new(width: usize) -> Self {
        let centre = Fixed::from_int(width as i32 / 2);
        Self { centre, power: quotient(centre, tangent(QUARTER_TURN + QUARTER_TURN / 2)) }
    }

    /// The first column at or right of a fine angle, which is counted from 90 degrees to the right.
    #[inline]
    const fn column(self, fine: usize) -> i32 {
        (self.centre.0 + 0xffff - Factor::new(self.power).times(TANGENTS[HALF_TURN - 1 - fine]).0) >> 16
    }

    /// The fine angle from the middle.
    const fn bearing(self, column: usize) -> i16 {
        let (mut right, mut left) = (QUARTER_TURN / 4, HALF_TURN - QUARTER_TURN / 4);
        while right < left {
            let middle = right.midpoint(left);
            if self.column(middle) <= column as i32 { left = middle } else { right = middle + 1 }
        }
        left as i16 - QUARTER_TURN as i16
    }

    const fn ray(self, column: usize) -> Ray {
        let bearing = self.bearing(column);
        let secant = quotient(Fixed::ONE, cosine(bearing as usize % FINE_ANGLES).abs());
        Ray { bearing, secant_above_one: secant.0 as u16 }
    }

    /// Vanilla reads another place of its table for this than for the secant, and they need not agree in the last bit.
    const fn cosine(self, column: usize) -> u16 {
        sine(QUARTER_TURN.wrapping_add_signed(self.bearing(column) as isize)).0 as u16
    }

    const fn row_depth(self, below_horizon: i32) -> Fixed {
        quotient(self.centre, Fixed(Fixed::from_int(below_horizon).0 + Fixed::ONE.0 / 2).abs())
    }
}

/// How directions and distances fall on the pixels of a window.
pub struct Projection {
    pub window: Rect,
    pub resolution: Resolution,
    pub width: usize,
    pub height: usize,
    /// Half the width, which is also the distance from the eye to the screen.
    pub focal_length: Fixed,
    pub horizon: i32,
    /// The angle from the middle to the left edge.
    pub half_view: Angle,
    /// The column of that angle to the right.
    right_edge: usize,
    lens: Lens,
    /// What the lens gives from 45 degrees to the right on, if there is a table of it.
    columns: &'static [u16],
    /// By column, the fine angle from the middle. Walls read these alone, so they lie apart.
    pub bearings: Cow<'static, [i16]>,
    /// The fractions of their cosines.
    pub cosines: Cow<'static, [u16]>,
    pub rays: Cow<'static, [Ray]>,
    /// By row, the depth of a flat for each unit of its height from the eye.
    pub row_depths: Cow<'static, [Fixed]>,
    pub light: Cow<'static, [ByScale]>,
}

impl Projection {
    #[cold]
    pub fn new(window: Rect, resolution: Resolution) -> Self {
        let [width, height] = [window.width, window.height].map(|units| units as usize * resolution.scale());
        let (lens, horizon) = (Lens::new(width), height as i32 / 2);
        let half_view = lens.bearing(0) as usize;
        let is_usual = (window.width, resolution) == (WIDTH, Resolution::Original);
        let usual_rows = USUAL_ROW_DEPTHS.get((HEIGHT / 2 - horizon) as usize..).unwrap_or_default();
        fn table<T: Clone>(usual: Option<&'static [T]>, all: impl Iterator<Item = T>) -> Cow<'static, [T]> {
            usual.map_or_else(|| all.collect(), Cow::Borrowed)
        }
        Self {
            window,
            resolution,
            width,
            height,
            focal_length: lens.centre,
            horizon,
            half_view: Angle((half_view as u32) << 19),
            right_edge: lens.column(QUARTER_TURN - half_view) as usize,
            lens,
            columns: if is_usual { &USUAL_COLUMNS } else { &[] },
            bearings: table(is_usual.then_some(&USUAL_BEARINGS), (0..width).map(|it| lens.bearing(it))),
            cosines: table(is_usual.then_some(&USUAL_COSINES), (0..width).map(|it| lens.cosine(it))),
            rays: table(is_usual.then_some(&USUAL_RAYS), (0..width).map(|it| lens.ray(it))),
            row_depths: table(
                is_usual.then_some(usual_rows),
                (-horizon..horizon).map(|it| lens.row_depth(it)),
            ),
            light: table(is_usual.then_some(&USUAL_LIGHT), (0..LEVELS).map(|it| by_scale(it, window.width))),
        }
    }

    #[inline]
    pub fn all_rows(&self) -> Range<i32> {
        0..self.height as i32
    }

    /// The columns between two angles from the line of sight, the left one first.
    /// They must be less than half a turn apart.
    #[inline]
    pub fn columns_between(&self, left: Angle, right: Angle) -> Range<usize> {
        let span = left - right;
        let whole_view = self.half_view + self.half_view;
        // The column of an angle, where `edge` stands for all beyond the view.
        let column = |from_far_edge: Angle, angle: Angle, edge: usize| match from_far_edge > whole_view {
            true => (from_far_edge - whole_view < span).then_some(edge),
            false => Some(self.column_at(angle)),
        };
        let Some(start) = column(self.half_view + left, left, 0) else { return 0..0 };
        let Some(end) = column(self.half_view - right, right, self.right_edge) else { return 0..0 };
        start..end.min(self.width)
    }

    #[inline]
    fn column_at(&self, angle: Angle) -> usize {
        match self.columns.get((angle + Angle::DEG_45).fine()) {
            Some(&column) => column.into(),
            None => self.lens.column((angle + Angle::DEG_90).fine() % HALF_TURN).max(0) as usize,
        }
    }

    /// Pixels to a unit of the 320x200 screen, which is how the weapon and the sky are scaled.
    pub fn screen_scale(&self) -> Fixed {
        Fixed::from_int(self.width as i32) / WIDTH
    }

    /// The inverse of [`screen_scale`](Self::screen_scale).
    pub fn screen_step(&self) -> Fixed {
        Fixed::from_int(WIDTH) / self.width as i32
    }
}
