//! Points and lines. Each test of a point against a line rounds in its own way, and demos depend
//! on every one of them.

use core::ops::{Add, AddAssign, Mul, Sub};

use super::{Angle, Fixed};
use bytemuck::{Pod, Zeroable};

/// A position or a displacement on the map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Point {
    pub x: Fixed,
    pub y: Fixed,
}

impl Point {
    pub const ORIGIN: Self = Self::new(Fixed::ZERO, Fixed::ZERO);

    #[inline]
    pub const fn new(x: Fixed, y: Fixed) -> Self {
        Self { x, y }
    }

    /// The length to within 12%, without a square root.
    #[inline]
    pub fn rough_length(self) -> Fixed {
        let (x, y) = (self.x.abs(), self.y.abs());
        x + y - (x.min(y) >> 1)
    }

    /// The larger of the distances along the two axes.
    #[inline]
    pub fn axis_distance(self, other: Self) -> Fixed {
        (self.x - other.x).abs().max((self.y - other.y).abs())
    }

    #[inline]
    pub fn angle_to(self, other: Self) -> Angle {
        Angle::of(other - self)
    }
}

impl Add for Point {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl AddAssign for Point {
    #[inline]
    fn add_assign(&mut self, step: Self) {
        *self = *self + step;
    }
}

impl Sub for Point {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<Fixed> for Point {
    type Output = Self;

    #[inline]
    fn mul(self, factor: Fixed) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

/// A point in whole map units, as a WAD holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub x: i16,
    pub y: i16,
}

impl Vertex {
    #[inline]
    pub fn point(self) -> Point {
        Point::new(self.x.into(), self.y.into())
    }
}

/// A directed line. Its front is on the right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ray {
    pub origin: Point,
    pub delta: Point,
}

impl Ray {
    #[inline]
    pub fn between(origin: Point, end: Point) -> Self {
        Self { origin, delta: end - origin }
    }

    #[inline]
    pub fn end(&self) -> Point {
        self.origin + self.delta
    }

    /// Whether a point is behind a wall.
    #[inline]
    pub fn wall_hides(&self, point: Point) -> bool {
        self.axis_hides(point).unwrap_or_else(|| self.whole_units_hide(point - self.origin))
    }

    /// Whether a point is behind a BSP partition or a seg.
    #[inline]
    pub fn partition_hides(&self, point: Point) -> bool {
        let offset = point - self.origin;
        let obvious = self.axis_hides(point).or_else(|| self.signs_hide(offset));
        obvious.unwrap_or_else(|| self.whole_units_hide(offset))
    }

    /// Whether a point is behind the path of a shot or a move.
    #[inline]
    pub fn path_hides(&self, point: Point) -> bool {
        let offset = point - self.origin;
        let obvious = self.axis_hides(point).or_else(|| self.signs_hide(offset));
        obvious
            .unwrap_or_else(|| (offset.y >> 8) * (self.delta.x >> 8) >= (self.delta.y >> 8) * (offset.x >> 8))
    }

    /// How far along this ray it meets `other`, where 1 is its end. Parallel rays give 0.
    pub fn fraction_at(&self, other: &Self) -> Fixed {
        let cross = (other.delta.y >> 8) * self.delta.x - (other.delta.x >> 8) * self.delta.y;
        if cross.is_zero() {
            return Fixed::ZERO;
        }
        let along_x = ((other.origin.x - self.origin.x) >> 8) * other.delta.y;
        let along_y = ((self.origin.y - other.origin.y) >> 8) * other.delta.x;
        (along_x + along_y) / cross
    }

    /// The answer for a ray that runs along an axis.
    #[inline]
    pub(crate) fn axis_hides(&self, point: Point) -> Option<bool> {
        let (dx, dy) = (self.delta.x.0, self.delta.y.0);
        if dx == 0 {
            Some(if point.x <= self.origin.x { dy > 0 } else { dy < 0 })
        } else if dy == 0 {
            Some(if point.y <= self.origin.y { dx < 0 } else { dx > 0 })
        } else {
            None
        }
    }

    /// The answer where the two halves of the cross product differ in sign.
    #[inline]
    fn signs_hide(&self, offset: Point) -> Option<bool> {
        let left = self.delta.y.0 ^ offset.x.0;
        ((left ^ self.delta.x.0 ^ offset.y.0) < 0).then_some(left < 0)
    }

    #[inline]
    fn whole_units_hide(&self, offset: Point) -> bool {
        offset.y * (self.delta.x >> 16) >= (self.delta.y >> 16) * offset.x
    }
}
