//! The trigonometry tables, computed at compile time with the roundings of id's table generator,
//! and folded by symmetry so that they take few cache lines.

use super::{Angle, Fixed};

/// Steps in a whole turn.
pub const FINE_ANGLES: usize = 8192;
/// The argument of [`arctangent`] that stands for a slope of 1.
pub const SLOPE_RANGE: usize = 2048;

const QUARTER: usize = FINE_ANGLES / 4;

/// The sine of a fine angle. It goes on for a quarter past the whole turn, for the cosine's sake.
#[inline]
pub const fn sine(fine: usize) -> Fixed {
    let step = fold(fine);
    let entry = SINE_ABOVE_CHORD[step];
    let mut magnitude = (entry & !IRREGULAR) as i32 + CHORD_SLOPE * step as i32;
    if entry & IRREGULAR != 0 {
        magnitude += irregularity(fine);
    }
    Fixed(if fine & (2 * QUARTER) == 0 { magnitude } else { -magnitude })
}

#[inline]
pub const fn cosine(fine: usize) -> Fixed {
    sine(fine + QUARTER)
}

/// The tangent over half a turn: 0 is -90 degrees, and 4095 is +90. Other indices wrap.
#[inline]
pub const fn tangent(index: usize) -> Fixed {
    let falling = TANGENT[fold(index)];
    Fixed(if index & QUARTER == 0 { falling } else { -falling })
}

/// The angle of a slope in `0..=SLOPE_RANGE`.
#[inline]
pub fn arctangent(slope: usize) -> Angle {
    Angle(ARCTANGENT[slope.min(SLOPE_RANGE)])
}

/// Mirrors every second quarter onto the first.
#[inline]
const fn fold(fine: usize) -> usize {
    (if fine & QUARTER == 0 { fine } else { !fine }) % QUARTER
}

#[cold]
const fn irregularity(fine: usize) -> i32 {
    let mut rest = IRREGULARITIES.as_slice();
    while let [(at, error), others @ ..] = rest {
        if *at as usize == fine {
            return *error as i32;
        }
        rest = others;
    }
    0
}

/// `core::array::from_fn` for constants.
#[macro_export]
macro_rules! tabulate {
    ($length:expr, |$index:ident| $value:expr) => {{
        let mut $index = 0;
        let mut table = [$value; $length];
        while $index < $length {
            table[$index] = $value;
            $index += 1;
        }
        table
    }};
}

/// Storing the sine less a straight line leaves room for the [`IRREGULAR`] bit.
const CHORD_SLOPE: i32 = 31;
/// Marks a step whose mirror image in some other quarter was rounded differently.
const IRREGULAR: u16 = 1 << 15;

static SINE_ABOVE_CHORD: [u16; QUARTER] = {
    let mut table = tabulate!(QUARTER, |step| (sine_magnitude(step) - CHORD_SLOPE * step as i32) as u16);
    let mut index = 0;
    while index < IRREGULARITIES.len() {
        table[fold(IRREGULARITIES[index].0 as usize)] |= IRREGULAR;
        index += 1;
    }
    table
};

/// Each fine angle whose sine differs in magnitude from that in the first quarter, and by how much.
const IRREGULARITIES: [(u16, i8); 31] = {
    let mut found = [(0, 0); 31];
    let (mut fine, mut count) = (QUARTER, 0);
    while fine < FINE_ANGLES + QUARTER {
        let error = sine_magnitude(fine) - sine_magnitude(fold(fine));
        if error != 0 {
            found[count] = (fine as u16, error as i8);
            count += 1;
        }
        fine += 1;
    }
    found
};

static TANGENT: [i32; QUARTER] = tabulate!(QUARTER, |index| {
    let angle = radians(index as f64 - QUARTER as f64);
    (65536.0 * sin(angle) / sin(angle + core::f64::consts::FRAC_PI_2)) as f32 as i32
});

static ARCTANGENT: [u32; SLOPE_RANGE + 1] = tabulate!(SLOPE_RANGE + 1, |slope| {
    let turns = (atan(slope as f64 / SLOPE_RANGE as f64) / TURN) as f32;
    (turns * u32::MAX as f32) as u32
});

/// id's value of 2π is a little too large.
const TURN: f64 = 6.283185314;

/// The middle of a fine angle, in single precision.
const fn radians(fine: f64) -> f64 {
    ((fine + 0.5) * TURN / FINE_ANGLES as f64) as f32 as f64
}

const fn sine_magnitude(fine: usize) -> i32 {
    (65536.0 * sin(radians(fine as f64))).abs() as i32
}

/// Taylor's series, summed until it stops changing.
const fn sin(x: f64) -> f64 {
    let (mut sum, mut term, mut power) = (0.0, x, 1.0);
    while sum + term != sum {
        sum += term;
        term *= -x * x / ((power + 1.0) * (power + 2.0));
        power += 2.0;
    }
    sum
}

/// Euler's series, which converges quickly even at 1.
const fn atan(x: f64) -> f64 {
    let (mut sum, mut term, mut even) = (0.0, x / (1.0 + x * x), 2.0);
    while sum + term != sum {
        sum += term;
        term *= even / (even + 1.0) * x * x / (1.0 + x * x);
        even += 2.0;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(values: impl Iterator<Item = i32>) -> u32 {
        values.fold(0, |sum, value| sum.wrapping_mul(31).wrapping_add(value as u32))
    }

    #[test]
    fn tables_equal_those_of_the_original() {
        assert_eq!(digest((0..FINE_ANGLES + QUARTER).map(|fine| sine(fine).0)), 0x3e10_edcf);
        assert_eq!(digest((0..FINE_ANGLES / 2).map(|index| tangent(index).0)), 0xbf22_fe60);
        assert_eq!(digest((0..=SLOPE_RANGE).map(|slope| arctangent(slope).0 as i32)), 0xe565_4f16);
    }
}
