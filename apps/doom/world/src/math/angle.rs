use core::ops::{Add, AddAssign, Neg, Sub, SubAssign};

use super::{Fixed, Point, SLOPE_RANGE, arctangent, cosine, sine};

/// A direction, anticlockwise from east. A whole turn is 2³².
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Angle(pub u32);

impl Angle {
    pub const ZERO: Self = Self(0);
    pub const DEG_45: Self = Self(1 << 29);
    pub const DEG_90: Self = Self(2 << 29);
    pub const DEG_180: Self = Self(4 << 29);
    pub const DEG_270: Self = Self(6 << 29);

    /// The index into the trigonometry tables.
    #[inline]
    pub const fn fine(self) -> usize {
        (self.0 >> 19) as usize
    }

    #[inline]
    pub fn sin(self) -> Fixed {
        sine(self.fine())
    }

    #[inline]
    pub fn cos(self) -> Fixed {
        cosine(self.fine())
    }

    /// The vector of this length in this direction.
    pub fn vector(self, length: Fixed) -> Point {
        Point::new(length * self.cos(), length * self.sin())
    }

    /// The direction of a vector.
    pub fn of(vector: Point) -> Self {
        if vector == Point::ORIGIN {
            return Self::ZERO;
        }
        let (x, y) = (vector.x.abs(), vector.y.abs());
        let flat = x > y;
        let from_axis = arctangent(if flat { slope(y, x) } else { slope(x, y) });
        let tick = Self(1);
        match (vector.x.0 < 0, vector.y.0 < 0, flat) {
            (false, false, true) => from_axis,
            (false, false, false) => Self::DEG_90 - tick - from_axis,
            (true, false, false) => Self::DEG_90 + from_axis,
            (true, false, true) => Self::DEG_180 - tick - from_axis,
            (true, true, true) => Self::DEG_180 + from_axis,
            (true, true, false) => Self::DEG_270 - tick - from_axis,
            (false, true, false) => Self::DEG_270 + from_axis,
            (false, true, true) => -from_axis,
        }
    }
}

#[inline]
fn slope(rise: Fixed, run: Fixed) -> usize {
    let (rise, run) = (rise.0 as u32, run.0 as u32);
    if run < 512 { SLOPE_RANGE } else { (((rise << 3) / (run >> 8)) as usize).min(SLOPE_RANGE) }
}

impl Add for Angle {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Neg for Angle {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

impl Sub for Angle {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl AddAssign for Angle {
    #[inline]
    fn add_assign(&mut self, turn: Self) {
        *self = *self + turn;
    }
}

impl SubAssign for Angle {
    #[inline]
    fn sub_assign(&mut self, turn: Self) {
        *self = *self - turn;
    }
}
