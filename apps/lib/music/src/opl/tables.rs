//! The chip's two tables. It multiplies by adding logarithms, in units of 1/256 of a halving.
//!
//! A logarithm here is doubled, with the sign of its number in the lowest bit.

pub const WAVE_LENGTH: usize = 1024;
const HALVING: usize = 256;
/// An operator's output has 12 bits, so this many halvings leave nothing.
pub const NOTHING: u16 = 2 * 12 * HALVING as u16;

#[repr(align(64))]
pub struct Tables {
    /// Logarithms of a sine, its positive half, its absolute value, and the rising quarters of that.
    pub waves: [[u16; WAVE_LENGTH]; 4],
    /// The numbers of the first halving. The chip negates by inverting the bits.
    powers: [i16; 2 * HALVING],
}

pub static TABLES: Tables = {
    let (mut waves, mut powers) = ([[NOTHING; WAVE_LENGTH]; 4], [0; 2 * HALVING]);
    let mut index = 0;
    while index < HALVING {
        let power = 2 * scaled_power(2048.0, index + 1) as i16;
        (powers[2 * index], powers[2 * index + 1]) = (power, !power);

        let (value, rising, falling) = (2 * log_sine(index), index, WAVE_LENGTH / 2 - 1 - index);
        let (rising_again, falling_again) = (rising + WAVE_LENGTH / 2, falling + WAVE_LENGTH / 2);
        let [sine, half, absolute, quarters] = &mut waves;
        (sine[rising], sine[falling], sine[rising_again], sine[falling_again]) =
            (value, value, value + 1, value + 1);
        (half[rising], half[falling]) = (value, value);
        (absolute[rising], absolute[falling], absolute[rising_again], absolute[falling_again]) =
            (value, value, value, value);
        (quarters[rising], quarters[rising_again]) = (value, value);
        index += 1;
    }
    Tables { waves, powers }
};

/// `scale`, less `units` of a halving, rounded.
const fn scaled_power(mut scale: f64, mut units: usize) -> i32 {
    /// 2 to the power of -1/256.
    const UNIT: f64 = 0.997_296_056_085_470_1;
    while units > 0 {
        (scale, units) = (scale * UNIT, units - 1);
    }
    (scale + 0.5) as i32
}

/// Rounded through ten bits, as `oplon` does it. That is within one unit of the chip's table, and it lets
/// the tests compare sample by sample: with feedback, one unit is enough to turn noise into other noise.
const fn log_sine(place: usize) -> u16 {
    let angle = (place as f64 + 0.5) * core::f64::consts::TAU / WAVE_LENGTH as f64;
    let (mut sine, mut term, mut power) = (0.0, angle, 1.0);
    while power < 20.0 {
        (sine, term, power) =
            (sine + term, -term * angle * angle / ((power + 1.0) * (power + 2.0)), power + 2.0);
    }
    let mut halvings = 0;
    while sine < 0.5 {
        (sine, halvings) = (2.0 * sine, halvings + 1);
    }
    let (target, mut units) = ((1024.0 * sine + 0.5) as i32, 0);
    while units < HALVING - 1 && TEN_BIT_POWERS[units] - target > target - TEN_BIT_POWERS[units + 1] {
        units += 1;
    }
    (halvings * HALVING + units) as u16
}

const TEN_BIT_POWERS: [i32; HALVING] = {
    let (mut table, mut units) = ([0; HALVING], 0);
    while units < HALVING {
        table[units] = scaled_power(1024.0, units);
        units += 1;
    }
    table
};

/// An envelope's attenuation as a logarithm.
#[inline(always)]
pub fn logarithm(attenuation: u32) -> u32 {
    (16 * attenuation).min(NOTHING.into())
}

#[inline(always)]
pub fn power(logarithm: u32) -> i32 {
    let powers = &TABLES.powers;
    i32::from(powers[logarithm as usize % powers.len()]).wrapping_shr(logarithm / powers.len() as u32)
}
