//! The simulation's tables once more, unfolded, for what is read in every column and every span.

use doom_world::{FINE_ANGLES, Fixed, cosine, sine, tabulate, tangent};

pub const QUARTER_TURN: usize = FINE_ANGLES / 4;
pub const HALF_TURN: usize = FINE_ANGLES / 2;

/// From 90 degrees to the left, so that columns read it forward, as the prefetcher likes.
pub static TANGENTS: [Fixed; HALF_TURN] = tabulate!(HALF_TURN, |fine| tangent(HALF_TURN - 1 - fine));

/// The fractions of each cosine and sine. Their whole parts are 0 or -1.
static DIRECTIONS: [[u16; 2]; FINE_ANGLES] =
    tabulate!(FINE_ANGLES, |fine| [cosine(fine).0 as u16, sine(fine).0 as u16]);

/// The cosine and the sine of a fine angle.
#[inline]
pub fn direction(fine: usize) -> [Factor; 2] {
    let factor = |fraction: u16, fine: usize| Factor {
        whole: -i32::from(fine & HALF_TURN != 0),
        fraction: u32::from(fraction) << 16,
    };
    let [cosine, sine] = DIRECTIONS[fine % FINE_ANGLES];
    [factor(cosine, fine + QUARTER_TURN), factor(sine, fine)]
}

/// A number that is laid out so that multiplying by it takes two instructions instead of five.
#[derive(Clone, Copy)]
pub struct Factor {
    whole: i32,
    fraction: u32,
}

impl Factor {
    #[inline]
    pub const fn new(Fixed(value): Fixed) -> Self {
        Self { whole: value >> 16, fraction: (value as u32) << 16 }
    }

    #[inline]
    pub const fn times(self, Fixed(other): Fixed) -> Fixed {
        Fixed(
            other.wrapping_mul(self.whole).wrapping_add(((other as i64 * self.fraction as i64) >> 32) as i32),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directions_multiply_as_the_folded_tables_do() {
        for fine in 0..FINE_ANGLES {
            for length in [Fixed::ONE, Fixed(-0x1234_5677), Fixed::MAX] {
                let expected = [cosine(fine) * length, sine(fine) * length];
                assert_eq!(direction(fine).map(|it| it.times(length)), expected, "{fine}");
            }
        }
    }
}
