use alloc::vec::Vec;

use doom_world::{Angle, FINE_ANGLES, Fixed, cosine, sine, tangent};

use super::Extent;
use super::light::Ramp;
use crate::{Rect, Resolution};

const FINE_QUARTER: usize = FINE_ANGLES / 4;

/// The ray through a column.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub struct Ray {
    bearing: u16,
    cosine: u16,
    /// The distance to a point on it for each unit of that point's depth.
    pub secant: Fixed,
}

impl Ray {
    fn new(bearing: u16) -> Self {
        // Vanilla reads two places of its table for these, and they need not agree in the last bit.
        let secant = Fixed::ONE / cosine(bearing.into()).abs();
        Self { bearing, cosine: sine((FINE_QUARTER + usize::from(bearing)) % FINE_ANGLES).0 as u16, secant }
    }

    /// Its fine angle in a view along `facing`.
    #[inline]
    pub fn fine(self, facing: usize) -> usize {
        (facing + usize::from(self.bearing)) % FINE_ANGLES
    }

    #[inline]
    pub fn cosine(self) -> Fixed {
        Fixed(self.cosine.into())
    }
}

/// How directions and distances fall on the pixels of a window with a 90-degree view.
pub struct Projection {
    pub window: Rect,
    pub width: usize,
    pub height: usize,
    /// Half the width, which is also the distance from the eye to the screen.
    pub focal_length: Fixed,
    pub horizon: i32,
    /// The angle from the middle to the left edge.
    pub half_view: Angle,
    /// By fine angle, counted from 90 degrees to the right: the first column at or right of it.
    columns: Vec<u16>,
    /// By column, the fine angle from the middle. Walls read these alone, so they lie apart.
    pub bearings: Vec<u16>,
    pub rays: Vec<Ray>,
    /// By row, the depth of a flat for each unit of its height from the eye.
    pub row_depths: Vec<Fixed>,
    pub ramps: Vec<Ramp>,
}

impl Projection {
    #[cold]
    pub fn new(window: Rect, resolution: Resolution) -> Self {
        let [width, height] = [window.width, window.height].map(|units| units as usize * resolution.scale());
        let (centre, horizon) = (Fixed::from_int(width as i32 / 2), height as i32 / 2);

        // The tables sample the middle of each fine angle, so this is not quite `centre`.
        let lens = centre / tangent(FINE_QUARTER + FINE_QUARTER / 2);
        let column_of = |fine| {
            let slope = tangent(fine).clamp(Fixed::from_int(-2), Fixed::from_int(2));
            (centre - slope * lens + Fixed(0xffff)).to_int()
        };
        let mut fine = 2 * FINE_QUARTER - 1;
        let mut bearing_of = |column| {
            while column_of(fine - 1) <= column {
                fine -= 1;
            }
            ((fine + FINE_ANGLES - FINE_QUARTER) % FINE_ANGLES) as u16
        };
        let bearings: Vec<_> = (0..width as i32).map(&mut bearing_of).collect();
        let row_depth = |row| centre / (Fixed::from_int(row - horizon) + (Fixed::ONE >> 1)).abs();
        Self {
            window,
            width,
            height,
            focal_length: centre,
            horizon,
            half_view: Angle(u32::from(bearings[0]) << 19),
            columns: (0..2 * FINE_QUARTER)
                .map(|fine| column_of(fine).clamp(0, width as i32) as u16)
                .collect(),
            rays: bearings.iter().copied().map(Ray::new).collect(),
            row_depths: (0..height as i32).map(row_depth).collect(),
            ramps: Ramp::table(window.width, resolution),
            bearings,
        }
    }

    pub fn all_rows(&self) -> Extent {
        Extent { top: 0, bottom: self.height as u16 }
    }

    /// The columns between two angles from the line of sight, the left one first.
    /// They must be less than half a turn apart.
    #[inline]
    pub fn columns_between(&self, left: Angle, right: Angle) -> core::ops::Range<usize> {
        let span = left - right;
        let whole_view = self.half_view + self.half_view;
        let clip = |angle: Angle| {
            let from_far_edge = angle + self.half_view;
            match from_far_edge > whole_view {
                true => (from_far_edge - whole_view < span).then_some(self.half_view),
                false => Some(angle),
            }
        };
        let (Some(left), Some(mirrored_right)) = (clip(left), clip(-right)) else { return 0..0 };
        let column = |angle: Angle| usize::from(self.columns[(angle + Angle::DEG_90).fine()]);
        column(left)..column(-mirrored_right)
    }

    /// Pixels to a unit of the 320x200 screen, which is how the weapon and the sky are scaled.
    pub fn screen_scale(&self) -> Fixed {
        Fixed::from_int(self.width as i32) / crate::WIDTH
    }

    /// The inverse of [`screen_scale`](Self::screen_scale).
    pub fn screen_step(&self) -> Fixed {
        Fixed::from_int(crate::WIDTH) / self.width as i32
    }
}
