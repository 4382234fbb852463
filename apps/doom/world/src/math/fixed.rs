use core::ops::{Add, AddAssign, Div, Mul, Neg, Shl, Shr, Sub, SubAssign};

/// A 16.16 fixed-point number.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct Fixed(pub i32);

impl Fixed {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1 << 16);
    pub const MIN: Self = Self(i32::MIN);
    pub const MAX: Self = Self(i32::MAX);

    #[inline]
    pub const fn from_int(whole: i32) -> Self {
        Self(whole << 16)
    }

    /// Rounds down.
    #[inline]
    pub const fn to_int(self) -> i32 {
        self.0 >> 16
    }

    #[inline]
    pub const fn abs(self) -> Self {
        Self(self.0.wrapping_abs())
    }

    #[inline]
    pub const fn is_zero(self) -> bool {
        self.0 == 0
    }
}

impl From<i16> for Fixed {
    #[inline]
    fn from(whole: i16) -> Self {
        Self::from_int(whole.into())
    }
}

macro_rules! operators {
    ($($Trait:ident<$Right:ty>::$method:ident($a:ident, $b:ident) => $result:expr;)*) => {$(
        impl $Trait<$Right> for Fixed {
            type Output = Self;

            #[inline]
            fn $method(self, $b: $Right) -> Self {
                let $a = self.0;
                Self($result)
            }
        }
    )*};
}

operators! {
    Add<Fixed>::add(a, b) => a.wrapping_add(b.0);
    Sub<Fixed>::sub(a, b) => a.wrapping_sub(b.0);
    Mul<Fixed>::mul(a, b) => ((i64::from(a) * i64::from(b.0)) >> 16) as i32;
    Mul<i32>::mul(a, b) => a.wrapping_mul(b);
    Div<Fixed>::div(a, b) => divide(a, b.0);
    Div<i32>::div(a, b) => a.checked_div(b).unwrap_or(a);
    Shl<u32>::shl(a, b) => a << b;
    Shr<u32>::shr(a, b) => a >> b;
}

impl Neg for Fixed {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

impl AddAssign for Fixed {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Fixed {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// `(a << 16) / b` in 32-bit divisions, saturating once the quotient reaches 16,384.
fn divide(a: i32, b: i32) -> i32 {
    let negative = (a ^ b) < 0;
    let (dividend, divisor) = (a.unsigned_abs(), b.unsigned_abs());
    if dividend >> 14 >= divisor {
        return if negative { i32::MIN } else { i32::MAX };
    }
    // The quotient has at most 30 bits. The divisor's top 16 give each half to within 2 or 3.
    let whole = if dividend < divisor { 0 } else { dividend / divisor };
    let shift = divisor.leading_zeros();
    let (rest, divisor) = ((dividend - whole * divisor) << shift, divisor << shift);
    let (high, low) = (divisor >> 16 | 0x8000, divisor & 0xffff);
    let mut fraction = rest / high;
    let (taken, left) = (fraction * low, (rest - fraction * high) << 16);
    if taken > left {
        fraction -= 1 + u32::from(taken - left > divisor);
    }
    let quotient = (whole << 16 | fraction) as i32;
    if negative { -quotient } else { quotient }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn division_equals_the_64_bit_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1_000_000 {
            let [a, b] = [(); 2].map(|()| random.i32(..) >> random.u32(..32));
            let expected = match a.unsigned_abs() >> 14 < b.unsigned_abs() {
                true => ((i64::from(a) << 16) / i64::from(b)) as i32,
                false if (a ^ b) < 0 => i32::MIN,
                false => i32::MAX,
            };
            assert_eq!(Fixed(a) / Fixed(b), Fixed(expected), "{a} / {b}");
        }
    }
}
